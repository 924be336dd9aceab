"""Estimates a design's area on an ASIC: its gate equivalents, and the bits of SRAM beside them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nttbench.errors import UsageError
from nttbench.fpga import yosys
from nttbench.fpga.cell_library import STORAGE_CELLS, UNIT_CELL, CellLibrary, load_library
from nttbench.fpga.netlists import check_cells, count_cells, total
from nttbench.fpga.yosys import Flow, Netlist, Say
from nttbench.results import ASIC, MOST_REGISTER_BITS, Synthesis
from nttbench.rtl.bundle import Bundle
from nttbench.toolchain.fpga_programs import CELL_LIBRARY, RECENT_YOSYS

ASIC_NEEDS = (RECENT_YOSYS, CELL_LIBRARY)
MOST_FLIP_FLOP_MEMORY_BITS = 1 << 17

_SRAM = "nttbench_sram"
_SRAM_PORTS = 2
_REGISTER_STYLES = ("registers", "logic")
# Maps for area. Yosys's own script maps for delay, and its search for equal nodes can take very long on a multiplier.
_ABC_SCRIPT = b"strash; dc2; &get -n; &dch; &nf -R 10000; &put\n"


@dataclass(frozen=True)
class _Memory:
    """One of Yosys's $mem_v2 cells, as its JSON has it."""

    cell: dict[str, Any]

    @property
    def bits(self) -> int:
        return self._parameter("SIZE") * self._parameter("WIDTH")

    @property
    def is_rom(self) -> bool:
        return self._ports("WR") == 0

    @property
    def is_sram(self) -> bool:
        """Whether a chip would take an SRAM macro for it: it is large, has few ports, and reads on a clock edge."""
        if self.is_rom or self.cell["attributes"].get("ram_style") in _REGISTER_STYLES:
            return False
        has_few_ports = max(self._ports("RD"), self._ports("WR")) <= _SRAM_PORTS
        is_clocked = self._parameter("RD_CLK_ENABLE").bit_count() == self._parameter("RD_PORTS")
        return self.bits > MOST_REGISTER_BITS and has_few_ports and is_clocked

    def _ports(self, kind: str) -> int:
        """The number of ports. Yosys lists one that is several words wide as several."""
        listed = self._parameter(f"{kind}_PORTS")
        return listed - self._parameter(f"{kind}_WIDE_CONTINUATION").bit_count() if listed else 0

    def _parameter(self, name: str) -> int:
        return int(self.cell["parameters"][name], 2)


def asic_area(name: str, sources: Bundle, say: Say, before: Sequence[str] = ()) -> Synthesis:
    """The area of any design in standard cells, with no timing constraint. The commands `before` are run first."""
    title, top, library = f"{name} for {ASIC}", sources.top, load_library(CELL_LIBRARY.path())
    design = json.loads(_in_words(title, sources, say, before).file.read_bytes())
    sram_bits = _set_srams_apart(title, design["modules"][top])
    netlist = _in_gates(title, design, top, library, say)
    cells = count_cells(netlist.file, top)
    check_cells(title, cells, [*library.areas, _SRAM])
    return Synthesis(
        core=name,
        family=ASIC,
        luts=0,
        flip_flops=total(cells, STORAGE_CELLS),
        dsps=0,
        block_rams=0,
        block_ram_bytes=0,
        gate_equivalents=round(total(cells, library.areas) / library.areas[UNIT_CELL]),
        sram_bits=sram_bits,
        estimate=True,
        tools=f"{netlist.tools}, {library.name}",
    )


def _in_words(title: str, sources: Bundle, say: Say, before: Sequence[str]) -> Netlist:
    """The design as one module, with its memories still whole, and without what only observes it."""
    commands = [
        "proc",
        "delete t:$print t:$check",
        "setattr -unset keep_hierarchy",
        "setattr -mod -unset keep_hierarchy",
        "flatten",
        "tribuf -logic",
        "opt_clean",
        f"synth -top {sources.top} -run :fine",
    ]
    return yosys.synthesise(title, sources, Flow(before, commands, yosys=RECENT_YOSYS), say)


def _set_srams_apart(title: str, module: dict[str, Any]) -> int:
    """Makes a black box of each SRAM, and returns their bits. Other memories will become flip-flops or logic."""
    memories = [_Memory(cell) for cell in module["cells"].values() if cell["type"] == "$mem_v2"]
    in_flip_flops = sum(memory.bits for memory in memories if not (memory.is_sram or memory.is_rom))
    if in_flip_flops > MOST_FLIP_FLOP_MEMORY_BITS:
        raise UsageError(
            f"{title} has {in_flip_flops:,} bits of memory that would be flip-flops, "
            f"and the limit is {MOST_FLIP_FLOP_MEMORY_BITS:,}\n"
            f"  a memory counts as SRAM if it is read on a clock edge, through at most {_SRAM_PORTS} ports"
        )
    srams = [memory for memory in memories if memory.is_sram]
    for sram in srams:
        sram.cell["type"] = _SRAM
    return sum(sram.bits for sram in srams)


def _in_gates(title: str, design: dict[str, Any], top: str, library: CellLibrary, say: Say) -> Netlist:
    liberty = library.liberty.encode("latin-1")
    files = {"words.json": json.dumps(design).encode(), "cells.lib": liberty, "area.abc": _ABC_SCRIPT}
    commands = [
        "read_json words.json",
        f"synth -top {top} -noabc -run fine:check",
        "dfflibmap -liberty cells.lib",
        "abc -liberty cells.lib -script area.abc",
        "opt_clean",
    ]
    return yosys.run_script(f"{title}, gates", RECENT_YOSYS, commands, files, say, f"Yosys cannot synthesise {title}")
