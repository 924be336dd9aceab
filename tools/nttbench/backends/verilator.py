"""Runs an image on a core's own RTL, in the harness of sim/."""

import functools
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from nttbench.backends.backend import driver_cycles, soc_setup
from nttbench.backends.crashes import simulator_crash
from nttbench.backends.data_files import NO_DATA_FILE, simulator_key, working_folder
from nttbench.backends.verilate import WaveFormat, build_simulator, verilator_version
from nttbench.catalog.accels import SOCKET_ADDRESS, SOCKET_BYTES
from nttbench.catalog.system import System
from nttbench.errors import Refusal
from nttbench.files import digest
from nttbench.image import access
from nttbench.image.block import Platform, decoded_run, filled_block
from nttbench.image.objdump import parse_listing
from nttbench.records import CallNode, Count, Image, Request, Run, Span, Stop
from nttbench.riscv.instructions import Listing
from nttbench.rtl.accel import describe_accel
from nttbench.toolchain.process import run

Rows = list[list[int]]


@dataclass(frozen=True)
class Watch:
    """What the harness is to collect of the last call, beyond each instruction's cost (sim/job.h).

    Calls are followed if the `listing` is given, and the trace is digested if `chunk` is. `callers_of` and
    `excerpt` count the call's instructions from 0. `cut_short` ends the run after so many of its cycles.
    Stretches are counted if `lead_in` is given (sim/stretches.h).
    An `unwatched` run collects and checks nothing, to show what watching costs.
    """

    listing: Listing | None = None
    callers_of: int | None = None
    chunk: int | None = None
    excerpt: range | None = None
    lead_in: int | None = None
    cut_short: int | None = None
    waveform: Path | None = None
    unwatched: bool = False


@dataclass(frozen=True)
class Observation:
    """A run, with all that the harness saw of its last call."""

    run: Run
    simulated_cycles: int
    costs: Rows  # PC, cycles, times executed
    calls: Rows  # call site, callee, calls, cycles, instructions
    callers: Rows  # call site, callee; the outermost first
    chunks: Rows  # digests of the PCs, the data addresses and the timing; cycles
    excerpt: Rows  # PC, data address, cycles
    stretches: Rows  # times, steps of the lead-in, all steps
    steps: Rows  # PC, cycles


class Verilator:
    """The back end of a core's own RTL. It sees every instruction retire."""

    counts_cycles = True
    has_trace = True

    def __init__(self, system: System, waves: WaveFormat | None = None) -> None:
        core = system.core
        self._core, self._has_dma = core, system.has_dma
        self._program: Path = build_simulator(system, waves)
        self.name = core.name
        self.accel_rtl = describe_accel(system.accel) if system.accel else None
        self.cache_key = digest(simulator_key(self._program), core.spec.monitor_address, core.spec.uncached_offset)

    @functools.cached_property
    def setup(self) -> dict[str, object]:
        return soc_setup(self._core) | {
            "simulator": verilator_version(),
        }

    def run(self, image: Image, request: Request) -> Run:
        listing = parse_listing(image.listing.read_text(), image.isa.xlen) if request.follows_calls else None
        return self.observe(image, request, Watch(listing)).run

    def observe(self, image: Image, request: Request, watch: Watch) -> Observation:
        """Runs the image, and collects what `watch` asks for."""
        lines = [*self._lines(image, request), *_watch_lines(image, request, watch)]
        with self._workplace(image) as folder:
            done = run([self._program], cwd=folder, stdin="\n".join(lines))
        if done.returncode == NO_DATA_FILE:
            raise Refusal("simulator", done.stderr.strip())
        try:
            seen = json.loads(done.stdout.rstrip().rpartition("\n")[2])
        except json.JSONDecodeError:
            raise simulator_crash(done.returncode, done.stdout + done.stderr) from None
        stop = Stop(*seen["stop"])
        if seen["write_past_ram"] and stop.reason != "stray-write":
            stop = Stop("stray-write", None, seen["write_past_ram"])
        windows = tuple(Count(cycles, instret) for cycles, instret, _ in seen["windows"])
        hold_ups = tuple(hold_up for _, _, hold_up in seen["windows"])
        profiles = [seen["first"], seen] if "first" in seen else [seen]
        by_function = tuple(_cycles_by_function(image, profile["costs"]) for profile in profiles)
        trees = tuple(tuple(CallNode(*row) for row in profile.get("call_tree", ())) for profile in profiles)
        result = decoded_run(image, request, stop, bytes.fromhex(seen["record"]))
        result = replace(result, windows=windows, by_function=by_function, hold_ups=hold_ups, call_trees=trees)
        names = ("costs", "calls", "callers", "chunks", "excerpt", "stretches", "steps")
        tables = (seen.get(name, []) for name in names)
        return Observation(result, seen["cycles"], *tables)

    @contextmanager
    def _workplace(self, image: Image) -> Iterator[Path]:
        """A folder with the image and the RTL's data files."""
        with working_folder(self._program) as folder:
            (folder / image.hex.name).unlink(missing_ok=True)
            (folder / image.hex.name).symlink_to(image.hex)
            yield folder

    def _lines(self, image: Image, request: Request) -> list[str]:
        spec, markers = self._core.spec, image.markers
        block = filled_block(image, request, Platform(spec.monitor_address, spec.uncached_offset))
        driver_limit = driver_cycles(self._core, image)
        return [
            f"ram {image.ram.start} {image.ram.end}",
            f"code {image.stack.end} {image.code.end}",
            f"record {image.record.start} {image.record.end}",
            f"kernel_start {image.code.start}",
            *(f"constants {span.start} {span.end}" for span in access.constants(image)),
            *self._access_lines(image),
            *([f"call_writes {spec.monitor_address + 4} {spec.monitor_address + 8}"] if request.reads_counters else []),
            f"block {image.block.start} {block.hex()}",
            f"markers {markers.call} {markers.returned} {markers.idle}",
            *(f"handler {address}" for address, name in image.symbols if name == "__nttbench_trap"),
            f"limits {request.max_cycles} {driver_limit}",
        ]

    def _access_lines(self, image: Image) -> Iterator[str]:
        socket = [Span(SOCKET_ADDRESS, SOCKET_ADDRESS + SOCKET_BYTES)] if self._has_dma else []
        for phase, in_call in (("call", True), ("setup", False)):
            for span in [*access.writable(image, in_call=in_call), *socket]:
                yield f"{phase}_writes {span.start} {span.end}"
            for span in access.hidden(image, in_call=in_call):
                yield f"{phase}_hidden {span.start} {span.end}"


def _cycles_by_function(image: Image, costs: Rows) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for pc, cycles, _ in costs:
        totals[image.symbol_at(pc)[1]] += cycles
    return dict(totals)


def _watch_lines(image: Image, request: Request, watch: Watch) -> Iterator[str]:
    if watch.listing:
        yield from (f"function {start}" for start, _ in image.symbols)
        for pc, instruction in watch.listing.items():
            if (pc in image.code or pc == image.markers.call) and (
                instruction.is_call or instruction.mnemonic == "jalr"
            ):
                yield f"jump {pc} {pc + instruction.size if instruction.is_call else 0}"
    for key in ("callers_of", "chunk", "lead_in", "cut_short"):
        if (value := getattr(watch, key)) is not None:
            yield f"{key} {value}"
    if watch.excerpt:
        yield f"excerpt {watch.excerpt.start} {watch.excerpt.stop}"
    if watch.waveform:
        yield f"waveform {request.calls} {watch.waveform.absolute()}"
    if watch.unwatched:
        yield "unwatched"
