"""Runs an image on the user's own Chipyard Verilator simulator. docs/boom.md has the command line.

The simulator wants a program at 0x80000000 with `tohost` and `fromhost`. A trap with no `mtvec` would start the program
again, so the firmware has a handler. The signature is read slowly, so it holds only the counters and the outputs.
"""

import os
import re
from pathlib import Path

from nttbench.backends.htif import ELF, SIGNATURE_ARGUMENTS, run_htif
from nttbench.catalog.cores import Core
from nttbench.errors import Refusal, UsageError
from nttbench.files import digest, file_digest
from nttbench.image.block import Platform, decoded_run
from nttbench.records import Image, Request, Run, Site, Stop
from nttbench.results import without_paths
from nttbench.toolchain.process import Completed, ending, excerpt

SETUP_PAGE = "https://chipyard.readthedocs.io/en/stable/Chipyard-Basics/Initial-Repo-Setup.html"
_NAME = re.compile(r"simulator-[\w.]+-(\w+?)(?:-debug)?")
_MIXED = re.compile(r"And[A-Z]")  # As in LargeBoomAndRocketConfig, whose hart 0 is the Rocket.
_BENCH_CYCLES_PER_CORE_CYCLE = 2
_BOOT_CYCLES = 200_000
_READ_OUT_CYCLES_PER_BYTE = 100  # About 26 were measured.
_SLOWEST_RATE = 200  # Core cycles a second.


class Chipyard:
    """The back end of a simulator that the user has built with Chipyard."""

    counts_cycles = True
    has_trace = False
    accel_rtl = None

    def __init__(self, core: Core, site: Site) -> None:
        if site.simulator is None:
            raise no_simulator(core)
        self._program, self._arguments = site.simulator, site.simulator_args
        self.name = core.name
        self.cache_key: str | None = None
        if not _is_script(self._program):  # Nothing shows which program a script starts.
            self.cache_key = digest(file_digest(self._program), self._arguments, _named_files(self._arguments))

    @property
    def setup(self) -> dict[str, object]:
        arguments = [without_paths(arg) for arg in self._arguments]
        return {
            "rtl": f"simulator {str(file_digest(self._program))[:12]}",
            "parameters": {"config": configuration(self._program)},
            "memory": "DRAMSim2" if "+dramsim" in arguments else "Chipyard's default memory model",
            "simulator": " ".join([self._program.name, *arguments]),
        }

    def run(self, image: Image, request: Request) -> Run:
        """Runs the image. Only the record's end marker shows success, as a killed simulator also exits with 0."""
        limit = request.calls * request.max_cycles + _BOOT_CYCLES + _READ_OUT_CYCLES_PER_BYTE * len(image.ram)
        command: list[str | Path] = [
            self._program,
            "+permissive",
            *self._arguments,
            f"+max-cycles={limit * _BENCH_CYCLES_PER_CORE_CYCLE}",
            f"+loadmem={ELF}",
            "+permissive-off",
            *SIGNATURE_ARGUMENTS,
            ELF,
        ]
        done, record = run_htif(command, image, request, Platform(image.tohost), limit / _SLOWEST_RATE)
        return decoded_run(image, request, how_it_ended(done), record)


def _is_script(program: Path) -> bool:
    with program.open("rb") as file:
        return file.read(2) == b"#!"


def _named_files(arguments: tuple[str, ...]) -> list[tuple[str, str | None]]:
    """The name and digest of each file that the arguments name, and of those in a folder that they name."""
    paths = [Path(argument.partition("=")[2]) for argument in arguments if "=/" in argument]
    return [(file.name, file_digest(file)) for path in paths for file in (path, *sorted(path.glob("*")))]


def how_it_ended(done: Completed) -> Stop:
    """Why the simulator stopped, from what it printed. Raises Refusal if it failed."""
    said = done.stdout + done.stderr
    if "can't communicate with target" in said:
        raise Refusal("simulator", "the simulator found no tohost and fromhost in the image")
    if "(timeout)" in said:
        return Stop("limit")
    if done.returncode or "*** FAILED ***" in said:
        how = ending(done.returncode) if done.returncode < 0 else f"failed with status {done.returncode}"
        # Verilog from firtool, as in a stock build, reports its assertions on stdout alone.
        assertions = "\n".join(line for line in done.stdout.splitlines() if "Assertion failed" in line)
        raise Refusal("simulator", f"the simulator {how}{excerpt(done.stderr, 4)}{excerpt(assertions, 2)}")
    return Stop()


def configuration(simulator: Path) -> str:
    """The Chipyard configuration that a simulator is named after."""
    match = _NAME.fullmatch(simulator.name) or _NAME.fullmatch(simulator.resolve().name)
    return match[1] if match else simulator.name


def find_simulators(core: Core, simulators: list[Path], chipyard: Path | None, arguments: list[str]) -> list[Site]:
    """A site for each simulator of the core that is given, or found in a Chipyard folder."""
    if chipyard:
        built = sorted((chipyard / "sims" / "verilator").glob("simulator-*"))
        found = [path for path in built if _is_of(core, path) and not path.name.endswith("-debug")]
        found = [path for path in found if not _MIXED.search(configuration(path))] or found
        if not found:
            raise UsageError(f"no {core.name} simulator in {chipyard / 'sims' / 'verilator'}\n{no_simulator(core)}")
        simulators = [*simulators, *found]
    if not simulators:
        raise no_simulator(core)
    for path in simulators:
        if not (path.is_file() and os.access(path, os.X_OK)):
            raise UsageError(f"{path} is not a program\n{no_simulator(core)}")
        if _NAME.fullmatch(path.resolve().name) and not _is_of(core, path):
            raise UsageError(
                f"{path.name} simulates {configuration(path)}, and nttbench will not record that as {core.name}\n"
                f"  if it does hold that core, put the core's name into the file's name"
            )
        if _MIXED.search(configuration(path)):
            raise UsageError(
                f"{path.name} simulates several kinds of core, and nttbench runs on hart 0 alone\n"
                f"  build a configuration with only {core.name}; if hart 0 is one, take `And` out of the file's name"
            )
    return [Site(simulator=path.absolute(), simulator_args=tuple(arguments)) for path in simulators]


def no_simulator(core: Core) -> UsageError:
    """The error that tells the user how to get a simulator of this core."""
    return UsageError(
        f"{core.name} runs on a Verilator simulator that you have built with Chipyard 1.10 or later, such as\n"
        "  sims/verilator/simulator-chipyard.harness-SmallBoomV3Config\n"
        "  give it as BOOM_SIM=path (--boom-sim), or Chipyard's folder as CHIPYARD=folder (--chipyard)\n"
        f"  setting Chipyard up: {SETUP_PAGE}\n"
        "  for RV64GC cycles without Chipyard, use CORE=rocket"
    )


def _is_of(core: Core, simulator: Path) -> bool:
    return core.name.lower() in configuration(simulator).lower()
