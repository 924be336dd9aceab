"""What instructions cost on a core: the `[costs]` table of a core.toml."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from nttbench.catalog.manifest import ManifestSection

CostKind = Literal[
    "alu", "shift_left", "shift_right", "mul", "mulh", "mulw", "div", "load", "store", "branch", "taken", "jal", "jalr"
]
KINDS: tuple[CostKind, ...] = get_args(CostKind)
MOST_CYCLES = 100_000

Cycles = Annotated[int, Field(ge=0, le=MOST_CYCLES, strict=True)]
Positive = Annotated[int, Field(ge=1, le=MOST_CYCLES, strict=True)]


class EarlyExit(ManifestSection):
    """A unit that saves a cycle for each `bits` leading zeros of one operand, and at most `most` cycles.

    A divider that is slower for a small divisor has a negative `most`, and loses those cycles instead.
    """

    operand: Literal[1, 2]
    bits: Annotated[int, Field(ge=1, le=64, strict=True)]
    most: Annotated[int, Field(ge=-64, le=64, strict=True)]


class KindCost(ManifestSection):
    """One kind of instruction. Each time counts from the cycle in which the instruction starts.

    The next instruction may start after `cycles`, one that reads the result after `latency`, and one that needs the
    same unit after `interval`. `port` is how long it holds the fetch port, once the fetches under way have ended.
    A shift takes `by_distance[distance]` cycles more.
    """

    cycles: Positive = 1
    latency: Cycles = 0
    interval: Cycles = 0
    port: Cycles = 0
    by_distance: Annotated[tuple[Cycles, ...], Field(max_length=64)] = ()
    early_exit: EarlyExit | None = None


class Fetch(ManifestSection):
    """A fetch port that takes `cycles` for each word, and runs up to `ahead` words ahead of the instruction."""

    cycles: Positive
    ahead: Annotated[int, Field(ge=1, le=16, strict=True)] = 1


class CacheCosts(ManifestSection):
    """A cache of `bytes` in lines of `line` bytes, each of which takes `miss` cycles to bring in."""

    bytes: Annotated[int, Field(gt=0, strict=True)]
    line: Annotated[int, Field(ge=4, le=1024, strict=True)]
    ways: Annotated[int, Field(ge=1, le=64, strict=True)] = 1
    miss: Cycles
    write_through: bool = False


class Costs(ManifestSection):
    """The cost model of a core with one memory. `width` instructions may start in a cycle."""

    width: Annotated[int, Field(ge=1, le=16, strict=True)] = 1
    alu: KindCost = Field(default_factory=KindCost)
    shift_left: KindCost = Field(default_factory=KindCost)
    shift_right: KindCost = Field(default_factory=KindCost)
    mul: KindCost = Field(default_factory=KindCost)
    mulh: KindCost = Field(default_factory=KindCost)
    mulw: KindCost = Field(default_factory=KindCost)
    div: KindCost = Field(default_factory=KindCost)
    load: KindCost = Field(default_factory=KindCost)
    store: KindCost = Field(default_factory=KindCost)
    branch: KindCost = Field(default_factory=KindCost)
    taken: KindCost = Field(default_factory=KindCost)
    jal: KindCost = Field(default_factory=KindCost)
    jalr: KindCost = Field(default_factory=KindCost)
    fetch: Fetch | None = None
    icache: CacheCosts | None = None
    dcache: CacheCosts | None = None

    def of(self, kind: CostKind) -> KindCost:
        """The cost of one kind of instruction."""
        cost: KindCost = getattr(self, kind)
        return cost
