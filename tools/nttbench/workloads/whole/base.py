"""What the workloads of whole schemes share: inputs by buffer, and the check of a call that reports on itself."""

import hashlib
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from nttbench.errors import Refusal
from nttbench.ring.inputs import Edges
from nttbench.workloads.whole.buffers import ByteBuffer, Report
from nttbench.workloads.workload import Input, Values, Workload


@dataclass(frozen=True)
class Interface:
    """What an implementation offers.

    One that is not `strict` may leave a key's checks to its caller, sign without random bytes, and take no context.
    """

    strict: bool = True


STANDARD = Interface()


@dataclass(frozen=True)
class Facts:
    """What the checked calls showed. None means that the op has no such thing.

    `rounds` are those of the timed signature, and `checks_inputs` says whether every invalid key was refused.
    `skipped` names the inputs that the implementation cannot take, on which it was therefore not checked.
    """

    rounds: int | None = None
    heap_bytes: int = 0
    checks_inputs: bool | None = None
    skipped: tuple[str, ...] = ()


@dataclass(frozen=True)
class Case(Input):
    """An input, with a phrase that says what is special about it."""

    purpose: str = ""


@dataclass(frozen=True)
class Expectation:
    """What the standard makes of an input.

    With a `refusal`, which gives the reason, the call must fail. If that reason `is_key_check`, an implementation
    that is not strict may give the `outputs` instead. `drawn` counts the random bytes that the call takes.
    """

    outputs: Mapping[str, bytes]
    drawn: int = 0
    refusal: str | None = None
    is_key_check: bool = False


class WholeWorkload(Workload):
    """An op of a whole scheme, or Keccak's permutation.

    `published` names the values that it derives from secrets, and on which its time may depend all the same.
    """

    published: ClassVar[str | None] = None

    def published_values(self, given: Input, outputs: Values) -> tuple[bytes, ...]:
        """The bytes of those values, in a checked call."""
        return ()

    @abstractmethod
    def facts(self, calls: Sequence[tuple[Input, Values]]) -> Facts:
        """What these inputs and their checked outputs show. The timed call comes first."""

    @abstractmethod
    def _basic(self) -> Iterable[Input]:
        """The edge inputs of every measurement."""

    @abstractmethod
    def _further(self) -> Iterable[Input]:
        """The edge inputs that `--edges all` adds."""

    def edge_inputs(self, edges: Edges) -> list[Input]:
        return [*self._basic(), *self._further()] if edges == "all" else list(self._basic())


@dataclass(frozen=True)
class SchemeWorkload(WholeWorkload):
    """A call of the crypto_kem or crypto_sign interface. Its first buffer is its Report."""

    interface: Interface

    @abstractmethod
    def _expected(self, given: Input, report: Report) -> Expectation:
        """The oracle's answer."""

    def check(self, given: Input, outputs: Values) -> None:
        if not self._is_skipped(given, Report.of(outputs)) and (fault := self._fault(given, outputs)):
            raise wrong_result(given, fault)

    def facts(self, calls: Sequence[tuple[Input, Values]]) -> Facts:
        reports = [(given, Report.of(outputs)) for given, outputs in calls]
        refused = [report.returned != 0 for given, report in reports if self._expected(given, report).is_key_check]
        heap_bytes = max(report.heap_bytes for _, report in reports)
        skipped = tuple(given.name for given, report in reports if self._is_skipped(given, report))
        return Facts(None, heap_bytes, all(refused) if refused else None, skipped)

    def secret_edges(self, edges: Edges) -> list[Input]:
        """The edge inputs differ in their public data, so secrets of zeros take their place."""
        return [Input("zero-secrets", (0,) * sum(buffer.length for buffer in self.buffers if buffer.is_input))]

    def case(self, name: str, purpose: str, **contents: Sequence[int]) -> Case:
        """The input with these contents, by buffer. Zeros fill the rest of each."""
        values: list[int] = []
        for buffer in (buffer for buffer in self.buffers if buffer.is_input):
            values += [*contents[buffer.name], *bytes(buffer.length - len(contents[buffer.name]))]
        return Case(name, tuple(values), purpose)

    def contents(self, given: Input) -> dict[str, bytes]:
        """The bytes of each input buffer, by name."""
        return {buffer.name: buffer.element.pack(part) for buffer, part in self._parts(given)}

    def _is_skipped(self, given: Input, report: Report) -> bool:
        return False

    def _fault(self, given: Input, outputs: Values) -> str | None:
        """What is wrong with the outputs, if anything."""
        report = Report.of(outputs)
        wanted = self._expected(given, report)
        if report.returned:
            return None if wanted.refusal else f"the call returned {report.returned}, expected 0 for success"
        if wanted.refusal and (self.interface.strict or not wanted.is_key_check):
            return f"the call returned 0 for success, and must fail: {wanted.refusal}"
        drawn = f"the call drew {report.drawn} random bytes, where the standard draws {wanted.drawn}"
        if difference := self._difference(outputs, wanted):
            return difference if report.drawn == wanted.drawn else f"{difference}\n  {drawn}"
        return drawn if self.interface.strict and report.drawn != wanted.drawn else None

    def _difference(self, outputs: Values, wanted: Expectation) -> str | None:
        start = 0
        for buffer in (buffer for buffer in self.buffers if buffer.is_output):
            if isinstance(buffer, ByteBuffer):
                got, expected = bytes(outputs[start : start + buffer.length]), wanted.outputs[buffer.name]
                if got != expected:
                    return buffer.difference(got, expected)
            start += buffer.length
        return None


def wrong_result(given: Input, fault: str) -> Refusal:
    purpose = f"\n  this input has {given.purpose}" if isinstance(given, Case) and given.purpose else ""
    return Refusal("wrong-result", f"wrong result for input {given.name}\n  {fault}{purpose}")


def random_bytes(label: str, count: int) -> bytes:
    """Bytes that depend on nothing but the label."""
    return hashlib.shake_128(label.encode()).digest(count)


def numbered_seed(number: int) -> bytes:
    """The 32 bytes that stand for a number which a search has found."""
    return number.to_bytes(32, "little")
