"""Runs an image on Spike, which counts instructions and knows nothing of time."""

import functools
from pathlib import Path

from nttbench.backends.htif import ELF, SIGNATURE_ARGUMENTS, run_htif
from nttbench.errors import Refusal
from nttbench.files import program_stamp
from nttbench.image.block import Platform, decoded_run
from nttbench.records import Image, Request, Run, Stop
from nttbench.riscv.isa import Isa
from nttbench.toolchain import needs
from nttbench.toolchain.process import ending, excerpt, run

_PAGE = 4096
_MTIMECMP = 0x0200_4000
_INSTRUCTIONS_PER_TICK = 100  # INSNS_PER_RTC_TICK in Spike's sim.h
_SLOWEST_RATE = 5_000_000  # Instructions a second; the time-out is only for a kernel that masks the timer.
# The stamps of Spikes that reject Zicntr. 1.1.0 does, and always has the counters; later ones have them on request.
_without_zicntr: set[str] = set()


class Spike:
    """The back end of the ISA simulator. It counts instructions only."""

    name = "spike"
    counts_cycles = False
    has_trace = False
    accel_rtl = None

    def __init__(self) -> None:
        self._program = needs.SPIKE.path()
        self.cache_key = program_stamp(self._program)

    @property
    def setup(self) -> dict[str, object]:
        return {"simulator": _version(self.cache_key)}

    def run(self, image: Image, request: Request) -> Run:
        limit = request.calls * request.max_cycles + 2 * len(image.ram) + 10_000
        ticks = limit // _INSTRUCTIONS_PER_TICK
        platform = Platform(image.tohost, timer_address=_MTIMECMP, timer_ticks=ticks, protect=True)
        memory = f"-m{image.ram.start:#x}:{len(image.ram) + -len(image.ram) % _PAGE:#x}"
        isa, vector_options = self._with_vector_length(image.isa, request.vlen or image.isa.least_vlen)
        counters = "" if self.cache_key in _without_zicntr else "_zicntr"
        command: list[str | Path] = [
            self._program,
            f"--isa={isa}{counters}",
            *vector_options,
            memory,
            *SIGNATURE_ARGUMENTS,
            ELF,
        ]
        done, record = run_htif(command, image, request, platform, 30 + limit / _SLOWEST_RATE)
        if counters and "unsupported extension: zicntr" in done.stderr:
            _without_zicntr.add(self.cache_key)
            return self.run(image, request)
        if done.returncode:
            raise Refusal("simulator", f"Spike {ending(done.returncode)}{excerpt(done.stderr)}")
        return decoded_run(image, request, Stop(), record)

    def _with_vector_length(self, isa: Isa, vlen: int) -> tuple[Isa, list[str]]:
        """The instruction set and the options that give this Spike vector registers of `vlen` bits."""
        if not isa.has_vectors:
            return isa, []
        if not _takes_varch(self._program, self.cache_key):
            return isa.plus(f"zvl{vlen}b"), []
        # 1.1.0 knows no Zve. V with narrower elements stands in, and the build has refused what Zve lacks.
        others = tuple(name for name in isa.extensions if not name.startswith(("zve", "zvl")))
        return Isa(isa.xlen, others).plus("v"), [f"--varch=vlen:{vlen},elen:{64 if isa.has('zve64x') else 32}"]


@functools.cache
def _takes_varch(program: Path, _stamp: str) -> bool:
    said = run([program, "--help"])
    return "--varch" in said.stdout + said.stderr


@functools.cache
def _version(_stamp: str) -> str:
    return needs.SPIKE.version()
