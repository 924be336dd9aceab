"""What instructions cost on a core: the `[costs]` table of a core.toml. docs/costs.md explains each key."""

import json
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from nttbench.catalog.manifest import ManifestSection
from nttbench.errors import UsageError
from nttbench.files import digest

# fmt: off
CostKind = Literal[
    "alu", "compare", "shift_left", "shift_right", "mul", "mulh", "mulw", "div",
    "load", "constant", "store", "branch", "taken", "jal", "jalr",
]
# fmt: on
KINDS: tuple[CostKind, ...] = get_args(CostKind)
SAME_AS: dict[CostKind, CostKind] = {"compare": "alu", "constant": "load"}
MOST_CYCLES = 100_000

Cycles = Annotated[int, Field(ge=0, le=MOST_CYCLES, strict=True)]
Positive = Annotated[int, Field(ge=1, le=MOST_CYCLES, strict=True)]


def _not_zero(bits: int) -> int:
    if not bits:
        raise UsageError("`bits` of an early exit must not be 0")
    return bits


class EarlyExit(ManifestSection):
    """A unit that saves a cycle for each `bits` leading zeros of one operand beyond the first `after`.

    It saves at most `most` cycles. With negative `bits`, it saves as the zeros fall short of `after`.
    """

    operand: Literal[1, 2]
    bits: Annotated[int, Field(ge=-64, le=64, strict=True), AfterValidator(_not_zero)]
    after: Annotated[int, Field(ge=0, le=64, strict=True)] = 0
    most: Positive

    def saved(self, zeros: int) -> int:
        """The cycles that it saves on an operand with so many leading zeros."""
        return max(0, min((zeros - self.after) // self.bits, self.most))


class KindCost(ManifestSection):
    """One kind of instruction. Each time counts from the cycle in which the instruction starts.

    The next instruction may start after `cycles`, one that reads the result after `latency`, and one that needs the
    same unit after `interval`. A shift takes `by_distance[distance]` cycles more. In the cycle `port`, it asks for
    the port that fetches use, and so waits for a fetch that has begun. A product that takes the write port holds up
    all but other products for `write_back` cycles more.
    """

    cycles: Positive = 1
    latency: Cycles = 0
    interval: Cycles = 0
    write_back: Cycles = 0
    port: Annotated[int, Field(ge=-16, le=MOST_CYCLES, strict=True)] | None = None
    by_distance: Annotated[tuple[Cycles, ...], Field(max_length=64)] = ()
    early_exit: EarlyExit | None = None


class Fetch(ManifestSection):
    """A port that is busy for `cycles` with each word, which can run `latency` later. It fetches `ahead` words.

    A 32-bit instruction that straddles two words starts no sooner than `straddle` cycles after the one before it ends.
    With `aligner`, a word that is half used no longer counts among those ahead. With `instructions`, no
    fetch begins while so many instructions have arrived and wait.
    """

    cycles: Positive
    latency: Cycles = 0
    ahead: Annotated[int, Field(ge=1, le=16, strict=True)] = 1
    straddle: Cycles = 0
    aligner: Annotated[bool, Field(strict=True)] = False
    instructions: Annotated[int, Field(ge=1, le=16, strict=True)] | None = None


class CacheCosts(ManifestSection):
    """A cache of `bytes` in lines of `line` bytes, each of which takes `miss` cycles to bring in."""

    bytes: Annotated[int, Field(gt=0, strict=True)]
    line: Annotated[int, Field(ge=4, le=1024, strict=True)]
    ways: Annotated[int, Field(ge=1, le=64, strict=True)] = 1
    miss: Cycles

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.bytes < self.ways * self.line:
            raise UsageError(f"a cache holds at least `ways` lines, and {self.bytes} bytes do not")
        return self


class Costs(ManifestSection):
    """The cost model of a core with one memory. `width` instructions may start in a cycle.

    If `overwrite` is given, an instruction writes a register no sooner than so long after its last result is ready.
    """

    width: Annotated[int, Field(ge=1, le=16, strict=True)] = 1
    overwrite: Cycles | None = None
    alu: KindCost = Field(default_factory=KindCost)
    compare: KindCost | None = None
    shift_left: KindCost = Field(default_factory=KindCost)
    shift_right: KindCost = Field(default_factory=KindCost)
    mul: KindCost = Field(default_factory=KindCost)
    mulh: KindCost = Field(default_factory=KindCost)
    mulw: KindCost = Field(default_factory=KindCost)
    div: KindCost = Field(default_factory=KindCost)
    load: KindCost = Field(default_factory=KindCost)
    constant: KindCost | None = None
    store: KindCost = Field(default_factory=KindCost)
    branch: KindCost = Field(default_factory=KindCost)
    taken: KindCost = Field(default_factory=KindCost)
    jal: KindCost = Field(default_factory=KindCost)
    jalr: KindCost = Field(default_factory=KindCost)
    fetch: Fetch | None = None
    icache: CacheCosts | None = None
    dcache: CacheCosts | None = None

    def of(self, kind: CostKind) -> KindCost:
        """The cost of one kind of instruction. By default `compare` is as `alu`, and `constant` as `load`."""
        cost: KindCost = getattr(self, kind) or getattr(self, SAME_AS[kind])
        return cost

    def with_kind(self, kind: CostKind, **changes: object) -> "Costs":
        """These costs, with other values for some keys of one kind."""
        return self.model_copy(update={kind: self.of(kind).model_copy(update=changes)})

    @property
    def fingerprint(self) -> str:
        """A short hash, by which a result names the costs that its kernel was tuned for."""
        return digest(self.as_toml("costs"))[:12]

    def as_toml(self, heading: str) -> str:
        """The table under this heading, as a core.toml has it. Keys that have their default are left out."""
        lines = [f"[{heading}]"]
        for key, value in self.model_dump(exclude_defaults=True).items():
            if isinstance(value, dict) and "by_distance" in value:
                lines += [f"{key}.{name} = {_toml(inner)}" for name, inner in value.items()]
            else:
                lines.append(f"{key} = {_toml(value)}")
        return "\n".join(lines)


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(inner)}" for key, inner in value.items()) + " }"
    return json.dumps(value)
