"""What the prover is asked, and what it answers."""

import copy
import time
from collections.abc import Mapping
from dataclasses import dataclass

from nttbench.ring.contract import Coefficients, Contract
from nttbench.ring.formula import Interval
from nttbench.riscv.isa import Isa


@dataclass(frozen=True)
class Regions:
    """Several spans of addresses."""

    spans: tuple[range, ...]

    def __contains__(self, address: int) -> bool:
        return self.hold(address, 1)

    def hold(self, address: int, size: int) -> bool:
        """Whether one of the spans has all of these bytes."""
        return any(span.start <= address <= span.stop - size for span in self.spans)


@dataclass(frozen=True)
class Claim:
    """That each call of `entry` keeps the contract on a core of this `isa`, once `setup` has run in order.

    `memory` starts at `base`, and is as the start-up code leaves it. `arguments` go into a0 and up. `arrays` has
    `a`, and `b`, `out` and `cache` if the call gets them; the output is in `out`, or else in `a`. The variables in
    `unset` have no first value.
    """

    contract: Contract
    isa: Isa
    base: int
    memory: bytes
    entry: int
    arguments: tuple[int, ...]
    setup: tuple[int, ...]
    stack: range
    code: range
    tables: Regions
    variables: Regions
    unset: tuple[range, ...]
    arrays: Mapping[str, range]

    @property
    def xlen(self) -> int:
        return self.isa.xlen

    @property
    def has_pairs(self) -> bool:
        """Whether a coefficient takes two registers."""
        return self.contract.element.bits > self.xlen

    @property
    def input_ranges(self) -> list[Interval]:
        """The range of each coefficient of the input."""
        return [valid for valid in self.contract.input_ranges for _ in range(self.contract.ring.n)]

    @property
    def output(self) -> range:
        return self.arrays.get("out", self.arrays["a"])


@dataclass(frozen=True)
class Proved:
    """The claim holds, and each output lies in `output`. If `oblivious`, no branch or address depends on the data."""

    output: Interval
    oblivious: bool


@dataclass(frozen=True)
class Witness:
    """An input on which the prover's own run goes wrong. It is a counterexample only once a simulator agrees."""

    values: Coefficients
    pc: int
    reason: str


@dataclass(frozen=True)
class NotProved:
    """Where the proof stopped, and why. The kernel may well be right, and if `out_of_time`, more time may prove it."""

    pc: int
    reason: str
    out_of_time: bool = False


Verdict = Proved | Witness | NotProved


class Stuck(Exception):
    """The proof cannot go on. A `pc` of None stands for the instruction that is being run."""

    def __init__(self, reason: str, pc: int | None = None) -> None:
        super().__init__(reason)
        self.reason, self.pc = reason, pc


class Violation(Stuck):
    """The code does what no kernel may, if the path that led here can be taken."""


class Imprecise(Stuck):
    """What is known of the values does not suffice. Another way to name them may do better."""


class OutOfTime(Stuck):
    """The time limit has passed."""


class CpuClock:
    """Counts the CPU time of this thread, so that a verdict does not depend on the machine's load."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._end = seconds, time.thread_time() + seconds

    @property
    def left(self) -> float:
        return self._end - time.thread_time()

    def part(self, seconds: float) -> "CpuClock":
        """A clock that runs out after this time, or with this one."""
        part = copy.copy(self)
        part._end = min(self._end, time.thread_time() + seconds)
        return part

    def check(self) -> None:
        if self.left <= 0:
            raise OutOfTime(f"the time limit of {self._seconds:g} s has passed")
