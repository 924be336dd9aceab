"""Runs an image on a core's own RTL, in the harness of sim/."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from nttbench.backends.verilate import WaveFormat, build_simulator, verilator_version
from nttbench.catalog.cores import Core
from nttbench.errors import Refusal
from nttbench.files import digest, file_digest
from nttbench.image.block import Platform, filled_block
from nttbench.records import Count, Image, Job, Request, Run, Stop
from nttbench.toolchain.process import excerpt, run
from nttbench.toolchain.rtl import describe_rtl


@dataclass(frozen=True)
class Observation:
    """A run, with all that the harness saw of its last call (sim/profile.h)."""

    run: Run
    simulated_cycles: int
    costs: list[tuple[int, int, int]]  # PC, cycles, times executed
    calls: list[tuple[int, int, int, int, int]]  # call site, callee, calls, cycles, instructions
    chunks: list[tuple[int, int, int]]  # digests of the PCs, the data addresses and the timing
    excerpt: list[tuple[int, int, int]]  # PC, data address, cycles


class Verilator:
    counts_cycles = True

    def __init__(self, core: Core, waves: WaveFormat | None = None) -> None:
        self._core = core
        self._program: Path = build_simulator(core, waves)
        self.name = core.name
        self.cache_key = digest(file_digest(self._program), core.spec.monitor_address, core.spec.uncached_offset)

    @property
    def setup(self) -> dict[str, object]:
        spec = self._core.spec
        return {
            "rtl": describe_rtl(self._core),
            "parameters": spec.parameters | spec.defines,
            "memory": spec.memory,
            "wait_states": spec.wait_states,
            "simulator": verilator_version(),
        }

    def run(self, job: Job, image: Image, request: Request) -> Run:
        return self.observe(job, image, request).run

    def observe(self, job: Job, image: Image, request: Request, *more: str) -> Observation:
        """`more` are further lines for the harness, as sim/job.h reads them."""
        done = run([self._program], cwd=image.folder, stdin="\n".join([*self._lines(job, image, request), *more]))
        try:
            seen = json.loads(done.stdout.rstrip().rpartition("\n")[2])
        except json.JSONDecodeError:
            said = excerpt(done.stdout + done.stderr)
            raise Refusal(
                "simulator", f"the simulator ended with status {done.returncode} and no record{said}"
            ) from None
        stop = Stop(*seen["stop"])
        if seen["write_past_ram"] and stop.reason != "stray-write":
            stop = Stop("stray-write", None, seen["write_past_ram"])
        by_function: Counter[str] = Counter()
        for pc, cycles, _ in seen["costs"]:
            by_function[image.symbol_at(pc)[1]] += cycles
        windows = tuple(Count(*window) for window in seen["windows"])
        result = Run(stop, bytes.fromhex(seen["record"]), windows, dict(by_function))
        return Observation(result, seen["cycles"], seen["costs"], seen["calls"], seen["chunks"], seen["excerpt"])

    def _lines(self, job: Job, image: Image, request: Request) -> list[str]:
        spec, markers = self._core.spec, image.markers
        block = filled_block(job, image, request, Platform(spec.monitor_address, spec.uncached_offset))
        # The driver's longest loops take about two instructions a byte of the image.
        driver_limit = (1_000_000 + 100 * len(image.ram)) * (1 + spec.wait_states)
        return [
            f"ram {image.ram.start} {image.ram.end}",
            f"code {image.stack.end} {image.code.end}",
            f"record {image.record.start} {image.record.end}",
            *(f"writable {span.start} {span.end}" for span in (*image.arrays.values(), image.stack, image.statics)),
            f"block {image.block.start} {block.hex()}",
            f"markers {markers.call} {markers.returned} {markers.idle}",
            f"limits {request.max_cycles} {driver_limit}",
        ]
