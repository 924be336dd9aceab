"""Buffers of bytes, whose fields have the names that the standards give them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from nttbench.ring.contract import Coefficients, Element
from nttbench.workloads.workload import Buffer, Role


@dataclass(frozen=True)
class Byte(Element):
    """The element of keys, ciphertexts and signatures. No ring has it."""

    name: str = "uint8_t"  # type: ignore[assignment]

    @property
    def bits(self) -> int:
        return 8

    def _format(self, count: int) -> str:
        return f"{count}B"


BYTE = Byte()
WORD = Element("uint32_t")


class Field(NamedTuple):
    """A run of bytes in a buffer. Timing must not depend on one that is `secret`."""

    name: str
    size: int
    secret: bool = False


@dataclass(frozen=True)
class ByteBuffer(Buffer):
    """A buffer that is a row of fields."""

    fields: tuple[Field, ...] = ()

    @property
    def secret_bytes(self) -> tuple[range, ...]:
        return tuple(place for field, place in self.places() if field.secret)

    @property
    def secret_text(self) -> str:
        return f"{', '.join(field.name for field in self.fields if field.secret)} in {self.name}"

    def places(self) -> Iterator[tuple[Field, range]]:
        """Each field, with the offsets of its bytes."""
        start = 0
        for field in self.fields:
            yield field, range(start, start + field.size)
            start += field.size

    def difference(self, got: bytes, expected: bytes) -> str:
        """Says where two contents first differ."""
        wrong = [index for index, (one, other) in enumerate(zip(got, expected, strict=True)) if one != other]
        first = wrong[0]
        field, place = next((field, place) for field, place in self.places() if first in place)
        within = f" (byte {first - place.start} of {field.name})" if len(self.fields) > 1 else ""
        return (
            f"byte {first} of {self.name}{within} is {got[first]:#04x}, expected {expected[first]:#04x}; "
            f"{len(wrong)} of {len(got)} differ"
        )


def byte_buffer(name: str, role: Role, *fields: Field) -> ByteBuffer:
    size, secret = sum(field.size for field in fields), any(field.secret for field in fields)
    return ByteBuffer(name, BYTE, size, role, secret, fields)


class Report(NamedTuple):
    """What a function of firmware/whole/calls says of its call. `drawn` counts the bytes taken from randombytes."""

    returned: int
    drawn: int
    heap_bytes: int
    signature_length: int

    @classmethod
    def of(cls, outputs: Coefficients) -> "Report":
        """The report with which these outputs begin."""
        returned, drawn, heap_bytes, signature_length = outputs[: REPORT.length]
        return cls(returned - (returned >> 31 << 32), drawn, heap_bytes, signature_length)


REPORT = Buffer("report", WORD, len(Report._fields), "out", secret=False)


def flipped(data: bytes, index: int, bit: int = 0) -> bytes:
    """The bytes with one bit of one of them changed."""
    changed = bytearray(data)
    changed[index] ^= 1 << bit
    return bytes(changed)
