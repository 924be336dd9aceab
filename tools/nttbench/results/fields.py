"""The records of a results file. docs/results-format.md explains each field."""

import functools
import re
from typing import Annotated, Final, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, FailFast, Field, model_validator

from nttbench import limits
from nttbench.wording import plural

FORMAT = 1
BUILT_IN = "built-in sources"  # In `accel_rtl`, as the name alone does not say whose design it is.
ASIC: Final = "asic"  # The family of a synthesis in standard cells.
MOST_REGISTER_BITS = 2048  # There, a memory up to this size, such as a register file of RV64, is never SRAM.
LEAST_MHZ, MOST_MHZ = 0.001, 1_000_000
SUPPLIED_SHAKE = "SHAKE"  # In `whole.supplied`.

Amount = Annotated[int, Field(strict=True, ge=0, lt=1 << 64)]
Texts = Annotated[tuple[str, ...], FailFast()]
Megahertz = Annotated[float, Field(ge=LEAST_MHZ, le=MOST_MHZ, allow_inf_nan=False)]

_VIRTUAL = "virtual "


class Stored(BaseModel):
    """Part of a results file. Fields that this release does not know are kept."""

    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True)

    @model_validator(mode="after")
    def _check_unknown_fields(self) -> Self:
        """Refuses nesting that could be read but not shown or saved again."""
        if self.model_extra and _is_deeper(self.model_extra, limits.NESTING):
            raise ValueError(f"an unknown field is nested more than {limits.NESTING} deep")
        return self


def _is_deeper(value: object, levels: int) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    return isinstance(value, list) and (levels < 0 or any(_is_deeper(inner, levels - 1) for inner in value))


class MemoryTiming(NamedTuple):
    """What nttbench sets of a core's memory. Only a core with pipelined ports has `ports`."""

    wait_states: int | None = None
    ports: str | None = None
    fetch_wait_states: int | None = None

    def __str__(self) -> str:
        """The words that follow "RAM with"."""
        waits = "" if self.wait_states is None else plural(self.wait_states, "wait state")
        if self.fetch_wait_states:
            return f"{waits} and flash with {plural(self.fetch_wait_states, 'wait state')}"
        if self.ports == "separate":
            return f"{waits} for data and none for fetches" if self.wait_states else f"{waits} on each port"
        return f"{waits} on one {self.ports} port" if self.ports else waits


class Setup(Stored):
    """All that a figure depends on, besides the kernel and the input."""

    isa: str | None = None
    rtl: str | None = None
    parameters: dict[str, int | str] = Field(default_factory=dict)
    memory: str | None = None
    wait_states: int | None = None
    memory_ports: str | None = None
    fetch_wait_states: Amount | None = None
    vlen: Amount | None = None
    compiler: str | None = None
    flags: Texts = ()
    prebuilt: Texts = ()
    simulator: str | None = None
    board: str | None = None
    clock_mhz: Megahertz | None = None

    @property
    def memory_timing(self) -> MemoryTiming:
        return MemoryTiming(self.wait_states, self.memory_ports, self.fetch_wait_states)


class Spread(Stored):
    """The extremes of a count over the inputs that ran on the core, and the functions that differ."""

    min: Amount
    max: Amount
    functions: Texts = ()


class FirstCall(Stored):
    """The counts of a first call that does other work than a later one, on the same input."""

    cycles: Amount | None
    instret: Amount


class SourceFile(Stored):
    """A file of the user's that went into the image."""

    name: str
    sha256: str


class Breakdown(Stored):
    """The cycles of a whole scheme's timed call, by what they were spent on."""

    keccak: Amount
    ntt: Amount
    products: Amount
    sampling: Amount
    rest: Amount

    @property
    def cycles(self) -> dict[str, int]:
        """The five figures by name, without any field that this release does not know."""
        return {name: getattr(self, name) for name in Breakdown.model_fields}


class OverMessages(Stored):
    """The count of signing over many messages: cycles, or else instructions. `mean` is rounded."""

    count: Amount
    mean: Amount
    min: Amount
    max: Amount


class WholeScheme(Stored):
    """What only a measurement of a whole scheme has. With `by_name`, the functions' names decided the breakdown.

    `own_ntt` is the transform that the kernel has unless it is swapped. `ntt_flags` and `ntt_proved` are of one that
    was swapped in.
    """

    own_ntt: str | None = None
    breakdown: Breakdown | None = None
    by_name: bool = False
    rounds: Amount | None = None
    over_messages: OverMessages | None = None
    heap_bytes: Amount | None = None
    supplied: Texts = ()
    checks_inputs: bool | None = None
    adapted: Texts = ()
    not_swapped: Texts = ()
    ntt_flags: Texts = ()
    ntt_proved: Annotated[bool, Field(strict=True)] | None = None


class _OfOp(Stored):
    """A record about one op of a kernel. A matrix product has a `shape`, and a whole scheme may name its `ntt`."""

    kernel: str
    op: str
    shape: str | None = None
    ntt: str | None = None

    @property
    def op_label(self) -> str:
        """The op with its shape. Records that differ in it are of different tasks."""
        return f"{self.op} {self.shape}" if self.shape else self.op


class Measurement(_OfOp):
    """One checked call. An accelerator is named in `accel` alone: `setup` stays that of the core."""

    core: str
    accel: str | None = None
    cycles: Amount | None
    accel_cycles: Amount | None = None
    accel_rtl: str | None = None
    accel_port: str | None = None
    board_family: str | None = None
    instret: Amount
    prepare_cycles: Amount | None = None
    prepare_instret: Amount | None = None
    code_bytes: Amount
    table_bytes: Amount
    stack_bytes: Amount
    static_bytes: Amount | None = None
    array_bytes: Amount | None = None
    stack_exact: bool = True
    cold_cycles: Amount | None = None
    first_call: FirstCall | None = None
    spread: Spread | None = None
    data_indexed_tables: bool = False
    ran_vectors: bool | None = None
    clock: Literal["markers", "counters"] | None = None
    ring: dict[str, int] = Field(default_factory=dict)
    contract: dict[str, str | int] = Field(default_factory=dict)
    output_seen: str | None = None
    butterflies: Amount = 0
    input: str | None = None
    checked: dict[str, Texts] = Field(default_factory=dict)
    proved: Annotated[bool, Field(strict=True)] | None = None
    output_proved: str | None = None
    not_proved: str | None = None
    setup: Setup = Field(default_factory=Setup)
    costs: str | None = None
    image_sha256: str | None = None
    symbol: str | None = None
    sources: Annotated[tuple[SourceFile, ...], FailFast()] = ()
    nttbench: str | None = None
    whole: WholeScheme | None = None

    @model_validator(mode="after")
    def _check_breakdown(self) -> Self:
        if self.whole and self.whole.breakdown and sum(self.whole.breakdown.cycles.values()) != self.cycles:
            raise ValueError("whole.breakdown does not add up to cycles")
        return self

    @property
    def spread_unknown(self) -> bool:
        """Whether the core itself timed only one of the inputs, so that no spread could show."""
        counts = [len(names) for names in self.checked.values()]
        return self.spread is None and len(counts) > 1 and min(counts) == 1 < max(counts)


class SweptSetting(Stored):
    """What sets a job apart from the others of its sweep. All that the sweep did not vary is None."""

    compiler: str | None = None
    opt: str | None = None
    wait_states: int | None = None
    memory_ports: str | None = None
    fetch_wait_states: int | None = None
    simulator: str | None = None
    vlen: int | None = None

    def __str__(self) -> str:
        waits = None if self.wait_states is None else plural(self.wait_states, "wait state")
        ports = self.memory_ports and f"{self.memory_ports} ports"
        fetch = None if self.fetch_wait_states is None else plural(self.fetch_wait_states, "fetch wait state")
        words = (self.compiler, self.opt, waits, ports, fetch, self.simulator, vlen_text(self.vlen))
        return ", ".join(filter(None, words))


class Failure(_OfOp):
    """A job that gave no figure, and why."""

    core: str
    accel: str | None = None
    setting: str | None = None
    swept: SweptSetting | None = None
    cause: str
    message: str
    counterexample: Annotated[tuple[int, ...], Field(fail_fast=True)] | None = None

    @property
    def job(self) -> str:
        return job_text(self) + (f" ({self.setting})" if self.setting else "")

    def __str__(self) -> str:
        return f"{self.job}: {self.message}"


class Synthesis(Stored):
    """The area of a core, without the SoC, on one family, or of the core together with an `accel`.

    An accelerator is built for one `scheme`. If it stands alone in its socket, `core` is empty.
    `estimate` marks figures that no place and route confirmed.

    The family ASIC has `gate_equivalents` and, apart from those, `sram_bits`. It has no LUTs, DSPs or block RAMs.
    """

    core: str
    accel: str | None = None
    accel_rtl: str | None = None
    scheme: str | None = None
    family: str
    device: str | None = None
    luts: Amount
    flip_flops: Amount
    dsps: Amount
    block_rams: Amount
    block_ram_bytes: Amount  # of one block
    gate_equivalents: Amount | None = None
    sram_bits: Amount | None = None
    fmax_mhz: Megahertz | None = None
    fits: bool = True
    estimate: bool = False
    tools: str
    seed: int | None = None
    rtl: str | None = None
    parameters: dict[str, int | str] = Field(default_factory=dict)

    @property
    def is_asic(self) -> bool:
        return self.family == ASIC

    @property
    def design(self) -> str:
        hardware = " + ".join(filter(None, (self.core, self.accel)))
        return f"{hardware} for {self.scheme}" if self.scheme else hardware


class Results(Stored):
    """The whole of a results file."""

    format: int = FORMAT
    measurements: Annotated[tuple[Measurement, ...], FailFast()]
    failures: Annotated[tuple[Failure, ...], FailFast()] = ()
    syntheses: Annotated[tuple[Synthesis, ...], FailFast()] = ()


def job_text(record: Measurement | Failure) -> str:
    """Names a record's job, without its setting. An accelerator that is the transform is named once."""
    text = f"{record.kernel} {record.op_label} on {record.core}"
    if record.accel and record.accel != record.ntt:
        text += f" with {record.accel}"
    return f"{text}, NTT {record.ntt}" if record.ntt else text


def accel_hash(record: Measurement | Synthesis) -> str | None:
    """`accel_rtl` without the word on whose sources they are. Two records are of one accelerator if these are equal."""
    return record.accel_rtl and record.accel_rtl.replace(BUILT_IN, "sources")


def has_builtin_accel(record: Measurement | Synthesis) -> bool:
    """Whether `accel_rtl` says that the accelerator is one of nttbench's own."""
    return BUILT_IN in (record.accel_rtl or "")


@functools.cache
def read_range(term: str | int | None) -> tuple[int, int] | None:
    """The bounds of a contract's `input` or `output`, which is stored as "[low, high]". "any" has none."""
    found = re.fullmatch(r"\[(-?\d{1,2000}), *(-?\d{1,2000})\]", str(term))
    return (int(found[1]), int(found[2])) if found else None


def vlen_text(vlen: int | None) -> str:
    """A vector length as tables and messages give it, or nothing if there are no vectors."""
    return f"VLEN {vlen}" if vlen else ""


def board_text(name: str, *, simulated: bool) -> str:
    """A board as `setup.board` records it."""
    return _VIRTUAL + name if simulated else name


def board_name(text: str) -> str:
    """The name of the board, real or virtual, in a `setup.board`."""
    return text.removeprefix(_VIRTUAL)
