"""The standard cells in which gate equivalents are counted: Oklahoma State University's, for 180 nm."""

import re
from dataclasses import dataclass
from pathlib import Path

from nttbench.errors import NttbenchError
from nttbench.files import digest

UNIT_CELL = "NAND2X1"
STORAGE_CELLS = {"DFF*": 1, "LATCH": 1}

_OUTLINE = re.compile(r"^MACRO\s+(\w+).*?^\s*SIZE\s+([\d.]+)\s+BY\s+([\d.]+)", re.MULTILINE | re.DOTALL)
_AREA = re.compile(r"(\bcell\s*\((\w+)\).*?\barea\s*:\s*)[\d.]+", re.DOTALL)


@dataclass(frozen=True)
class CellLibrary:
    """A Liberty file, and the area of each of its cells in square micrometres."""

    liberty: str
    areas: dict[str, int]

    @property
    def name(self) -> str:
        """The library as a result names it. It has no version, so a hash stands for one."""
        return f"osu018 cells {digest(self.liberty)[:8]}"


def load_library(folder: Path) -> CellLibrary:
    """Reads the library, and gives each cell the area of its outline in the layout.

    The Liberty file's own areas differ from those in three cells. Its latch has none, and its OAI21 is smaller than
    a NAND2.
    """
    liberty, layout = ((folder / f"osu018_stdcells.{kind}").read_text(encoding="latin-1") for kind in ("lib", "lef"))
    outlines = {cell: round(float(width) * float(height)) for cell, width, height in _OUTLINE.findall(layout)}
    areas = {cell: outlines.get(cell, 0) for _, cell in _AREA.findall(liberty)}
    if UNIT_CELL not in areas or not all(areas.values()):
        raise NttbenchError(f"the cell library in {folder} is damaged; delete it, and run `nttbench setup --for synth`")
    return CellLibrary(_AREA.sub(lambda cell: f"{cell[1]}{areas[cell[2]]}", liberty), areas)
