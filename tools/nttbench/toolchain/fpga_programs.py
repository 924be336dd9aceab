"""The FPGA programs. One on PATH is preferred to YoWASP's, which pip can install but is slower."""

import shutil
import sys
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

from nttbench.toolchain.needs import Need, on_path, unpacked_program, version_number

_YOWASP = "yowasp-"
_FIRST_WITH_SLANG = (0, 67)  # As in pyproject.toml.
_CELLS_IN_DEB = "usr/share/qflow/tech/osu018"


@dataclass(frozen=True)
class _FpgaTool(Need):
    def version(self) -> str:
        """The program's version, or for YoWASP its package's, since the first call of such a tool takes minutes."""
        if self.path().name.startswith(_YOWASP):
            return f"{self.pip} {metadata.version(str(self.pip))}"
        return super().version().replace('"', "") if self.version_flag else ""


def _from_yowasp(name: str) -> Path | None:
    found = shutil.which(_YOWASP + name, path=Path(sys.executable).parent)
    return Path(found) if found else None


def _tool(name: str, purpose: str, package: str, version_flag: str | None = "-V") -> Need:
    def find() -> Path | None:
        return on_path(name)() or _from_yowasp(name)

    return _FpgaTool(name, purpose, find, pip=_YOWASP + package, version_flag=version_flag)


def _find_recent_yosys() -> Path | None:
    """Finds a Yosys that has read_slang. One on PATH that is older, such as Debian's, gives way to YoWASP's."""
    usable = (tool for tool in (YOSYS, _YOWASP_YOSYS) if tool.find())
    return next((tool.path() for tool in usable if version_number(tool.version()) >= _FIRST_WITH_SLANG), None)


def _find_cell_library() -> Path | None:
    folders = (unpacked_program(CELL_LIBRARY.name), Path("/", _CELLS_IN_DEB))
    return next((folder for folder in folders if folder.is_dir()), None)


YOSYS = _tool("yosys", "synthesises RTL", "yosys")
_YOWASP_YOSYS = replace(YOSYS, locate=lambda: _from_yowasp("yosys"))
RECENT_YOSYS = replace(
    YOSYS, name="yosys with read_slang", purpose="reads SystemVerilog, and counts gates", locate=_find_recent_yosys
)
# Installing this package would bring all of qflow, whose old Yosys would then be preferred to YoWASP's.
CELL_LIBRARY = Need(
    "osu018",
    "is the cell library for gate equivalents",
    _find_cell_library,
    apt="qflow-tech-osu018",
    version_flag=None,
    in_deb=_CELLS_IN_DEB,
    elsewhere="`nttbench setup --for synth` on Debian or Ubuntu; "
    f"otherwise copy the folder tech/osu018 of qflow's sources to /{_CELLS_IN_DEB}",
)
NEXTPNR_ICE40 = _tool("nextpnr-ice40", "places and routes for iCE40", "nextpnr-ice40")
NEXTPNR_ECP5 = _tool("nextpnr-ecp5", "places and routes for ECP5", "nextpnr-ecp5")
ICEPACK = _tool("icepack", "writes iCE40 bitstreams", "nextpnr-ice40", None)
ECPPACK = _tool("ecppack", "writes ECP5 bitstreams", "nextpnr-ecp5", None)
PROGRAMMER = Need(
    "openFPGALoader", "loads a bitstream into a board", on_path("openFPGALoader"), "openfpgaloader", version_flag="-V"
)
VIVADO = Need("vivado", "makes 7-series bitstreams; get it from AMD and put it on PATH", on_path("vivado"))
