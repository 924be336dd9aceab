"""The plain data that one measurement passes along: Job, Image, Request and Run."""

import bisect
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, Literal, TypeGuard

from pydantic import ConfigDict, with_config
from typing_extensions import TypeVar

from nttbench.catalog.accels import FittedAccel
from nttbench.catalog.boards import Board
from nttbench.catalog.cores import Core
from nttbench.catalog.kernels.kernel import Kernel, Op, Part
from nttbench.catalog.kernels.manifest import Share
from nttbench.catalog.kernels.ring import RingKernel, RingOp
from nttbench.catalog.kernels.whole import WholeKernel, WholeOp
from nttbench.catalog.system import System
from nttbench.ring.inputs import Edges
from nttbench.riscv.isa import Isa
from nttbench.workloads.workload import Workload


@dataclass(frozen=True)
class Options:
    """How to compile and check. None means what the core or the kernel says. `messages` are for signing alone."""

    opt: str = "-O2"
    cflags: tuple[str, ...] = ()
    march: Isa | None = None
    compiler: str | None = None
    edges: Edges | None = None
    max_cycles: int | None = None
    vlen: int | None = None
    messages: int | None = None


@dataclass(frozen=True)
class Site:
    """Where a core runs: on the user's own `simulator`, on a `board` at a serial `port`, or else on our simulator."""

    simulator: Path | None = None
    simulator_args: tuple[str, ...] = ()
    board: Board | None = None
    port: str | None = None


OUR_SIMULATOR = Site()

K = TypeVar("K", bound=Kernel, default=Kernel, covariant=True)
P = TypeVar("P", bound=Op, default=Op, covariant=True)


@dataclass(frozen=True)
class Job(Generic[K, P]):
    """One op of one kernel on one core, with the accelerator that is attached to it and the site where it runs.

    `proof_seconds` is the CPU time that a proof may take. Without it the job is only tested.
    """

    kernel: K
    op: P
    core: Core
    options: Options = field(default_factory=Options)
    accel: FittedAccel | None = None
    site: Site = OUR_SIMULATOR
    proof_seconds: int | None = None

    def __str__(self) -> str:
        text = f"{self.kernel.id} {self.op.label} on {self.system.label}"
        swap = self.kernel.swap if isinstance(self.kernel, WholeKernel) else None
        return f"{text}, NTT {swap.name}" if swap and swap.name != self.system.accel_name else text

    @property
    def workload(self) -> Workload:
        """What the call computes."""
        return self.op.workload(self.kernel.scheme)

    @property
    def sources(self) -> tuple[Path, ...]:
        """The kernel's source files, and those that only this op needs."""
        shared = {source.resolve() for source in self.kernel.sources}
        return (*self.kernel.sources, *(source for source in self.op.sources if source.resolve() not in shared))

    @property
    def system(self) -> System:
        """The hardware: the core with its accelerator."""
        return System(self.core, self.accel)

    @property
    def march(self) -> Isa:
        """What the compiler may use."""
        needed = self.kernel.isa.extensions if self.kernel.isa else ()
        return (self.options.march or self.core.isa).plus(*needed)

    @property
    def isa(self) -> Isa:
        """What the core can execute. Spike takes on any extension but those that its name fixes."""
        if not self.core.takes_any_extension:
            return self.core.isa
        used = (
            name for job in self.with_its_parts for name in job.march.extensions if not job.march.standard.has(name)
        )
        return self.core.isa.plus(*used)

    @property
    def given_flags(self) -> tuple[str, ...]:
        """The compiler flags of all manifests that go into the image, and those of the command line."""
        return (*(flag for job in self.with_its_parts for flag in job.kernel.flags), *self.options.cflags)

    @property
    def with_its_parts(self) -> "list[Job]":
        """The job, and the job of each of its parts."""
        return [self, *map(self.of_part, self.kernel.parts)]

    def of_part(self, part: Part) -> "Job":
        """The job that measures a part alone, with the same hardware and options."""
        return Job(part.kernel, part.op, self.core, self.options, self.accel, self.site, self.proof_seconds)


RingJob = Job[RingKernel, RingOp]
WholeJob = Job[WholeKernel, WholeOp]


def is_ring_job(job: Job) -> TypeGuard[RingJob]:
    """Whether the job is a transform or a product, with a ring and a contract."""
    return isinstance(job.kernel, RingKernel)


def is_whole_job(job: Job) -> TypeGuard[WholeJob]:
    """Whether the job is an operation of a whole scheme."""
    return isinstance(job.kernel, WholeKernel)


@dataclass(frozen=True)
class Span:
    """The addresses from `start` up to, but not including, `end`."""

    start: int
    end: int

    def __post_init__(self) -> None:
        if self.end < self.start:
            raise ValueError(f"{self} runs backwards")

    def __contains__(self, address: int) -> bool:
        return self.start <= address < self.end

    def __len__(self) -> int:
        return self.end - self.start


@dataclass(frozen=True)
class Markers:
    """Three PCs in the driver: the call, the instruction that it returns to, and the same with no call before it."""

    call: int
    returned: int
    idle: int


@dataclass(frozen=True)
class Footprint:
    """A kernel's sizes. `stack_bytes` comes from the listing; it is only a lower bound unless `stack_exact`."""

    code_bytes: int
    table_bytes: int
    static_bytes: int
    stack_bytes: int
    stack_exact: bool


@dataclass(frozen=True)
class Origin:
    """What an image was made from. `sources` has the SHA-256 of each file of the user's, by name.

    `prebuilt` names the tools that made code which came as objects. If all of it came so, there is no `compiler`.
    `supplied` names what nttbench linked in because the kernel lacks it.
    """

    sources: dict[str, str] = field(default_factory=dict)
    prebuilt: tuple[str, ...] = ()
    compiler: str | None = None
    flags: tuple[str, ...] = ()
    supplied: tuple[str, ...] = ()


@dataclass(frozen=True)
class LinkedPart:
    """Where the code of a part lies, with that of its adapter. Two transforms from one source are the part `ntt`."""

    name: str
    code: tuple[Span, ...]


@dataclass(frozen=True)
class Image:
    """A linked job. `sha256` is of the loadable bytes, which fill `ram`.

    `symbol` is the linker's name for the op's function. The driver calls `entry` with `args`: that function, or one
    that runs the op's `prepare` step first.

    A back end writes a request over `block`, runs, and brings `record` home. `isa` is what the core that runs it
    must execute. `variables` are the kernel's own, and `statics` takes in all of them with what lies between.
    Each of the `arrays` has one of the `spares`, where the second call's input waits, unless there is no room.
    `inputs` and `outputs` name the arrays that a request fills, and those that come home.
    `shares` has the code that a whole scheme's manifest assigns to a share of the breakdown.
    """

    folder: Path
    sha256: str
    isa: Isa
    origin: Origin
    symbol: str
    entry: str
    args: tuple[str | int, ...]
    data_indexed_tables: bool
    has_setup: bool
    markers: Markers
    footprint: Footprint
    symbols: tuple[tuple[int, str], ...]
    ram: Span
    stack: Span
    code: Span
    statics: Span
    variables: tuple[Span, ...]
    block: Span
    record: Span
    reply: int
    tohost: int
    arrays: dict[str, Span]
    spares: dict[str, Span]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    parts: tuple[LinkedPart, ...] = ()
    shares: tuple[tuple[Span, Share], ...] = ()

    @property
    def elf(self) -> Path:
        return self.folder / "image.elf"

    @property
    def hex(self) -> Path:
        return self.folder / "image.hex"

    @property
    def listing(self) -> Path:
        return self.folder / "image.lst"

    def symbol_at(self, address: int) -> tuple[int, str]:
        """The last symbol at or below the address."""
        index = bisect.bisect_right(self.symbols, address, key=lambda symbol: symbol[0])
        return self.symbols[index - 1] if index and address in self.ram else (address, "outside the image")

    def locate(self, address: int) -> str:
        """An address for people, with its symbol and offset."""
        start, name = self.symbol_at(address)
        return f"{address:#010x} ({name}{f'+{address - start:#x}' if address > start else ''})"


@dataclass(frozen=True)
class Request:
    """One call or two, each with the bytes of its input arrays. `inspect` has the firmware scan stack and guards.

    `vlen` is the length of the vector registers in bits, if the user chose it. A kernel that `reads_counters` may
    load those of the SoC. `follows_calls` asks for call trees, where there is a retire trace.
    """

    inputs: tuple[bytes, ...]
    max_cycles: int
    inspect: bool = True
    vlen: int | None = None
    reads_counters: bool = False
    follows_calls: bool = False

    @property
    def calls(self) -> int:
        return len(self.inputs)


@dataclass(frozen=True)
class Reply:
    """The firmware's account of a run, in 32-bit words. An address of 0 means none.

    `calls` counts those that have returned. The counts are the last call's, or with `first_` the first of two, and
    include the calibration's `empty_` ones. `vector_calls` has a bit for each call that changed a vector register.
    """

    end_marker: int
    trapped: int
    trap_cause: int
    trap_pc: int
    trap_value: int
    calls: int
    empty_cycles: int
    empty_instret: int
    cycles: int
    instret: int
    first_cycles: int
    first_instret: int
    changed_registers: int
    changed_float_registers: int
    deepest_write: int
    stray_write: int
    accel_cycles: int
    first_accel_cycles: int
    marchid: int
    vector_bytes: int
    vector_calls: int
    is_set_up: int


@dataclass(frozen=True)
class Count:
    """The cycles and the retired instructions of one call."""

    cycles: int
    instret: int


@dataclass(frozen=True)
class CallNode:
    """A function that was entered at `address` by one chain of callers, with the cycles of its own instructions.

    `caller` is the index of an earlier node of the tree. The first node is the driver.
    """

    caller: int
    address: int
    cycles: int


CallTree = tuple[CallNode, ...]
AccessFault = Literal["stray-write", "stray-read", "bad-address"]
CoreFault = Literal["silent", "lost", "stalled", "skipped", "mislabelled"]
DmaFault = Literal["dma-write", "dma-read", "dma-late"]


@dataclass(frozen=True)
class Stop:
    """Why a run ended, as far as the back end saw: a trap that the firmware caught is in its record."""

    reason: Literal["halt", "trap", "limit"] | AccessFault | CoreFault | DmaFault = "halt"
    pc: int | None = None
    address: int = 0


@with_config(ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
@dataclass(frozen=True)
class Run:
    """What came home. `reply` is None unless the record is whole and has the firmware's end marker.

    `outputs` has the bytes of each call's outputs. Where there is a retire trace, `windows` has the marker count of
    each call that returned, and `by_function` its cycles in each function. `hold_ups` are the cycles that the driver
    lost between its reading of the counter and each call, as to a miss in a cache with short lines.
    Each call has one of the `call_trees`, which is empty unless the request follows calls.
    """

    stop: Stop
    reply: Reply | None = None
    outputs: tuple[bytes, ...] = ()
    windows: tuple[Count, ...] | None = None
    by_function: tuple[dict[str, int], ...] = ()
    hold_ups: tuple[int, ...] = ()
    call_trees: tuple[CallTree, ...] = ()
