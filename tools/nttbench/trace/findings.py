"""What a retire trace shows of a kernel: its profile, and its timing leaks."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from nttbench.image.places import Place
from nttbench.measure.proof import Unproved
from nttbench.prove.claim import Proved

LeakKind = Literal["branch", "address", "time"]
Cause = Literal["product", "quotient", "shift", "load", "store", "register", "fetch", "branch", "other"]
CAUSES: tuple[Cause, ...] = get_args(Cause)


@dataclass(frozen=True)
class Cost:
    """The cycles that one instruction took in all, and how often it ran. In the `lost` ones, none retired."""

    place: Place
    cycles: int
    instructions: int
    lost: Counter[Cause] = field(default_factory=Counter)


@dataclass(frozen=True)
class CallEdge:
    """All the calls from one site to one callee. Their cost is inclusive, but nothing for recursive ones."""

    site: Place
    callee: Place
    calls: int
    cycles: int
    instructions: int


@dataclass(frozen=True)
class Prediction:
    """The `cycles` that the timing model gives to a call, beside those `measured`. Without any, it says `why_not`."""

    measured: int
    cycles: int | None
    assumes_hits: bool = False
    why_not: str = ""

    @property
    def error(self) -> float:
        """By what share the prediction is too high."""
        assert self.cycles is not None
        return self.cycles / self.measured - 1


@dataclass(frozen=True)
class Profile:
    """Where the cycles of a call go. `costs` are in the order of their addresses, and add up to the measurement.

    Lost cycles are named only on a core that is `pipelined`.
    """

    job: str
    input: str
    warm: bool
    elf: Path
    costs: tuple[Cost, ...]
    calls: tuple[CallEdge, ...]
    pipelined: bool = False
    prediction: Prediction | None = None

    @property
    def cycles(self) -> int:
        return sum(cost.cycles for cost in self.costs)

    @property
    def instructions(self) -> int:
        return sum(cost.instructions for cost in self.costs)

    @property
    def lost(self) -> Counter[Cause]:
        """The cycles in which no instruction retired, by cause."""
        return sum(self.lost_by_function.values(), Counter())

    @property
    def lost_by_function(self) -> dict[str, Counter[Cause]]:
        found: dict[str, Counter[Cause]] = {}
        for cost in self.costs:
            found.setdefault(cost.place.function, Counter()).update(cost.lost)
        return found


@dataclass(frozen=True)
class Leak:
    """An instruction at which `inputs` first depart from the baseline in one way.

    The first of them does so earliest: at the call's instruction number `index`, counted from 0, under
    `callers`, the innermost first. `expected` and `seen` are what the baseline and that input gave there:
    the next instruction's address, the data address or the cycles, as a reader would name them.
    """

    kind: LeakKind
    place: Place
    index: int
    callers: tuple[Place, ...]
    inputs: tuple[str, ...]
    expected: str
    seen: str


@dataclass(frozen=True)
class LeakCheck:
    """What a leak check saw.

    `cycles` has every input, the baseline first. `leaks` are in the order in which they happen. `proof` is None if
    none was tried.
    """

    job: str
    cold: bool
    cycles: dict[str, int]
    leaks: tuple[Leak, ...]
    proof: Proved | Unproved | None = None
