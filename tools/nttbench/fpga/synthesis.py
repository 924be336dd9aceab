"""Synthesis and placement for an FPGA, each run once for the same input."""

import json
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nttbench.cache import build_once
from nttbench.errors import NttbenchError
from nttbench.files import digest, file_digest, read_text
from nttbench.fpga import yosys
from nttbench.fpga.families import Family, Router
from nttbench.fpga.yosys import NETLIST, Flow, Netlist, Say, folder_name
from nttbench.rtl.bundle import Bundle
from nttbench.toolchain.process import excerpt, run

DEFAULT_SEED = 1
ROUTED = "routed.txt"
_LOG = "nextpnr.log"
_REPORT = "report.json"
_RESOURCES = {
    "ICESTORM_LC": "logic cells",
    "ICESTORM_RAM": "block RAMs",
    "ICESTORM_SPRAM": "SPRAMs",
    "ICESTORM_DSP": "DSPs",
    "TRELLIS_COMB": "LUTs",
    "TRELLIS_FF": "flip-flops",
    "DP16KD": "block RAMs",
    "MULT18X18D": "DSPs",
}


@dataclass(frozen=True)
class Usage:
    """How much of one of a device's resources a design takes."""

    resource: str
    used: int
    available: int

    def __str__(self) -> str:
        kind = f"{_RESOURCES[self.resource]} ({self.resource})" if self.resource in _RESOURCES else self.resource
        return f"{self.used:,} of {self.available:,} {kind}"


@dataclass(frozen=True)
class Clock:
    """The rate that a placed design can reach on one clock, and the rate that it must."""

    name: str
    reached_mhz: float
    needed_mhz: float


@dataclass(frozen=True)
class Placement:
    """What nextpnr made of a design. If nothing is `lacking`, `folder` holds ROUTED."""

    folder: Path
    usage: list[Usage]
    clocks: list[Clock]

    @property
    def lacking(self) -> list[Usage]:
        return [usage for usage in self.usage if usage.used > usage.available]

    @property
    def has_untimed_paths(self) -> bool:
        """Whether paths escape timing: nextpnr-ice40 takes every port of a DSP for a register."""
        return any(usage.resource == "ICESTORM_DSP" and usage.used for usage in self.usage)

    @property
    def summary(self) -> list[Usage]:
        """The usage of logic, memory and DSPs, without pins and the like."""
        return [usage for usage in self.usage if usage.resource in _RESOURCES]


def synthesise(
    name: str, sources: Bundle, family: Family, say: Say, before: Sequence[str] = (), after: Sequence[str] = ()
) -> Netlist:
    """The netlist for an FPGA. `before` and `after` are commands around the family's own script."""
    flow = Flow(before, [f"{family.synth} -top {sources.top}", *after], family.primitives)
    return yosys.synthesise(name, sources, flow, say)


def place_and_route(
    name: str, netlist: Path, router: Router, options: Sequence[str], say: Say, pins: Path | None = None
) -> Placement:
    """Runs nextpnr. A design that does not fit or misses timing is an outcome like any other, and is kept too."""
    arguments = [*options, "--json", NETLIST, "--report", _REPORT, "--timing-allow-fail", "-q", "-l", _LOG]
    if pins:
        arguments += [router.pins_flag, "pins.txt", router.output_flag, ROUTED]

    def build(folder: Path) -> list[Path]:
        say(f"{name}: placing and routing with nextpnr")
        shutil.copy(netlist, folder)
        if pins:
            (folder / "pins.txt").write_text(read_text(pins))
        done = run([router.nextpnr.path(), *arguments], cwd=folder)
        (folder / _LOG).touch()
        if done.returncode and not _placement(folder).lacking:
            raise NttbenchError(f"nextpnr cannot place and route {name}{excerpt(done.stderr, 6)}")
        (folder / NETLIST).unlink()
        return []

    recipe = digest(file_digest(netlist), pins and file_digest(pins), arguments, router.nextpnr.version())
    return _placement(build_once(folder_name("placements", name), recipe, build, [_LOG, _REPORT, ROUTED]))


def device_options(device: str, package: str | None, seed: int) -> list[str]:
    """The options that tell nextpnr the device and the seed."""
    return [f"--{device}", f"--package={package}", f"--seed={seed}"]


def _placement(folder: Path) -> Placement:
    """Reads nextpnr's files. Usage comes from the log, since a design that does not fit gets no report."""
    rows = re.findall(r"^Info:\s+(\w+):\s+(\d+)/\s*(\d+)\s+\d+%$", (folder / _LOG).read_text(errors="replace"), re.M)
    report = json.loads((folder / _REPORT).read_text()) if (folder / _REPORT).exists() else {}
    return Placement(
        folder,
        [Usage(resource, int(used), int(available)) for resource, used, available in rows],
        [
            Clock(re.sub(r"^\$glbnet\$|\$.*", "", net), timing["achieved"], timing["constraint"])
            for net, timing in report.get("fmax", {}).items()
        ],
    )
