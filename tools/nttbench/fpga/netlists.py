"""Counts the cells of a netlist."""

import fnmatch
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from nttbench.errors import NttbenchError

_NO_LOGIC = ("$scopeinfo", "$print", "$check")  # What Yosys keeps of a flattened module, $display and an assertion.


def count_cells(netlist: Path, top: str) -> Counter[str]:
    """How many cells of each type a netlist has, in `top` and all modules below it."""
    modules = json.loads(netlist.read_bytes())["modules"]

    def inside(module: str) -> Counter[str]:
        cells: Counter[str] = Counter()
        for kind in (cell["type"] for cell in modules[module]["cells"].values()):
            kept_apart = kind in modules and not {"blackbox", "whitebox"} & modules[kind]["attributes"].keys()
            cells.update(inside(kind) if kept_apart else [kind])
        return cells

    return inside(top)


def check_cells(name: str, cells: Counter[str], known: Iterable[str]) -> None:
    """Refuses a netlist with a cell that matches none of the `known` patterns, since its area would be too low."""
    patterns = [*known, *_NO_LOGIC]
    unknown = sorted(kind for kind in cells if not any(fnmatch.fnmatchcase(kind, each) for each in patterns))
    if unknown:
        listed = ", ".join(f"{cells[kind]:,} {kind}" for kind in unknown)
        raise NttbenchError(
            f"{name} has cells whose area nttbench does not know: {listed}\n"
            "  give the RTL of each black box, or leave these cells out of the design"
        )


def total(cells: Counter[str], weights: Mapping[str, int]) -> int:
    """The sum of the cells' weights, which are given by pattern."""
    return sum(weight * cells[kind] for pattern, weight in weights.items() for kind in fnmatch.filter(cells, pattern))
