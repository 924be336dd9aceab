"""What one call of a kernel must compute, and on which inputs."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from nttbench.errors import Refusal
from nttbench.ring.formula import Interval
from nttbench.ring.order import Order, OrderName
from nttbench.ring.ring import Ring

Kind = Literal["ntt", "intt", "pointwise", "polymul", "dot", "matvec"]
ElementName = Literal["int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t"]
Coefficients = tuple[int, ...]
LIMB_BITS = 48
TAKES_SLOTS = ("intt", "pointwise", "dot")
GIVES_SLOTS = ("ntt", "pointwise", "dot")


@dataclass(frozen=True)
class Element:
    """The C type of a coefficient."""

    name: ElementName

    def __str__(self) -> str:
        return self.name

    @property
    def signed(self) -> bool:
        return not self.name.startswith("u")

    @property
    def bits(self) -> int:
        return int(self.name[-4:-2])

    @property
    def size(self) -> int:
        """The bytes that one coefficient takes."""
        return self.bits // 8

    @property
    def range(self) -> Interval:
        low = -(1 << (self.bits - 1)) if self.signed else 0
        return Interval(low, low + (1 << self.bits) - 1)

    def pack(self, values: Sequence[int]) -> bytes:
        return struct.pack(self._format(len(values)), *values)

    def unpack(self, data: bytes) -> Coefficients:
        return struct.unpack(self._format(len(data) // self.size), data)

    def _format(self, count: int) -> str:
        letter = {16: "h", 32: "i", 64: "q"}[self.bits]
        return f"<{count}{letter if self.signed else letter.upper()}"


@dataclass(frozen=True)
class Limbs(Element):
    """A coefficient of `count` words that hold LIMB_BITS bits each, the lowest first."""

    count: int

    def __str__(self) -> str:
        return f"{self.name}[{self.count}]"

    @property
    def size(self) -> int:
        return self.count * super().size

    @property
    def range(self) -> Interval:
        return Interval(0, (1 << LIMB_BITS * self.count) - 1)

    def pack(self, values: Sequence[int]) -> bytes:
        limbs = [(value >> LIMB_BITS * k) % (1 << LIMB_BITS) for value in values for k in range(self.count)]
        return Element(self.name).pack(limbs)

    def unpack(self, data: bytes) -> Coefficients:
        limbs = Element(self.name).unpack(data)
        if (largest := max(limbs)) >> LIMB_BITS:
            index, limb = divmod(limbs.index(largest), self.count)
            message = f"limb {limb} of coefficient {index} is {largest:#x}, which has more than {LIMB_BITS} bits"
            raise Refusal("out-of-bounds", f"{message}\n  carry into the next limb, and write every limb of the output")
        starts = range(0, len(limbs), self.count)
        return tuple(sum(limbs[start + k] << LIMB_BITS * k for k in range(self.count)) for start in starts)


@dataclass(frozen=True)
class Contract:
    """What one call must compute.

    The output is `scale` times the exact result, mod q, and lies in `output` if that is given.

    A product's input is its two operands, one after the other. A `cyclic` transform evaluates at the even powers of psi
    instead of the odd ones.
    """

    ring: Ring
    kind: Kind
    element: Element
    input: Interval
    output: Interval | None
    input_order: Order
    output_order: Order
    scale: int
    cyclic: bool = False

    @property
    def operands(self) -> int:
        """The polynomials in the input."""
        return 1 if self.kind in ("ntt", "intt") else 2

    @property
    def results(self) -> int:
        """The polynomials in the output."""
        return 1

    @property
    def input_ranges(self) -> tuple[Interval, ...]:
        """The range of each polynomial of the input."""
        return (self.input,) * self.operands

    def range_at(self, index: int) -> Interval:
        """The range of the coefficient at this place of the input."""
        return self.input_ranges[index // self.ring.n]

    @property
    def input_text(self) -> str:
        """The input's range for people."""
        return str(self.input)

    @property
    def input_group(self) -> int:
        """The coefficients in one slot of the input, or 1 if it is no transform."""
        return self.ring.degree if self.kind in TAKES_SLOTS else 1

    @property
    def output_group(self) -> int:
        """The coefficients in one slot of the output, or 1 if it is no transform."""
        return self.ring.degree if self.kind in GIVES_SLOTS else 1

    @property
    def usual_input_order(self) -> OrderName:
        """The order in which butterflies in place would take the input."""
        return "bit-reversed" if self.kind in TAKES_SLOTS else "natural"

    @property
    def opposite(self) -> "Contract":
        """The transform in the other direction. It undoes this one, but for the scale."""
        kind: Kind = "intt" if self.kind == "ntt" else "ntt"
        return replace(self, kind=kind, input_order=self.output_order, output_order=self.input_order)

    @property
    def array_bytes(self) -> int:
        """The size of one polynomial."""
        return self.ring.n * self.element.size

    @property
    def butterflies(self) -> int:
        """The butterflies of all the transforms in one call."""
        return self.ring.butterflies * {"pointwise": 0, "polymul": 3}.get(self.kind, 1)

    @property
    def steps(self) -> int:
        """A rough measure of one call's work, in butterflies or products of coefficients."""
        return self.butterflies or self.ring.n
