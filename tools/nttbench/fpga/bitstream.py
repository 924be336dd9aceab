"""From a core and a board to a bitstream that fits and meets timing."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from nttbench.cache import build_once
from nttbench.catalog.boards import Board
from nttbench.catalog.system import System
from nttbench.errors import NttbenchError, UsageError
from nttbench.files import digest, file_digest, program_stamp, read_text
from nttbench.fpga import synthesis
from nttbench.fpga.families import FAMILIES, Router
from nttbench.fpga.synthesis import DEFAULT_SEED, Placement
from nttbench.fpga.yosys import Say, call, folder_name
from nttbench.rtl.bundle import Bundle, synthesisable
from nttbench.rtl.soc import board_design
from nttbench.toolchain import needs
from nttbench.toolchain.fpga_programs import VIVADO, YOSYS
from nttbench.toolchain.needs import Need


@dataclass(frozen=True)
class Bitstream:
    """A bitstream file. Vivado's has no `placement`: its reports lie beside the file."""

    file: Path
    placement: Placement | None = None


def bitstream_needs(board: Board) -> list[Need]:
    """The tools that build this board's bitstream."""
    router = FAMILIES[board.spec.family].router
    return [YOSYS, router.nextpnr, router.packer] if router else [VIVADO]


def build_bitstream(system: System, board: Board, say: Say, seed: int = DEFAULT_SEED) -> Bitstream:
    """Synthesises, places and packs a system for a board. Raises unless it fits and meets timing."""
    name, router = f"{system.label} on {board.name}", FAMILIES[board.spec.family].router
    if not router and seed != DEFAULT_SEED:
        raise UsageError(f"--seed is for nextpnr, and {board.name} is placed by Vivado; leave it out")
    sources = synthesisable(system.label, board_design(system, board))
    needs.require(bitstream_needs(board))
    if not router:
        return Bitstream(_with_vivado(name, sources, board, say))
    options = [*synthesis.device_options(board.spec.device, board.spec.package, seed), f"--freq={board.clock_mhz}"]
    netlist = board_netlist(system, board, say)
    placement = synthesis.place_and_route(name, netlist, router, options, say, board.folder / board.spec.pins)
    check_placement(name, placement)
    return Bitstream(_pack(name, placement, router), placement)


def board_netlist(system: System, board: Board, say: Say) -> Path:
    """Yosys's netlist of a system on a board."""
    sources = synthesisable(system.label, board_design(system, board))
    return synthesis.synthesise(f"{system.label} on {board.name}", sources, FAMILIES[board.spec.family], say).file


def check_placement(name: str, placement: Placement) -> None:
    """Refuses a design that does not fit, or that misses timing."""
    if placement.lacking:
        raise NttbenchError(
            f"{name} does not fit: it needs {' and '.join(map(str, placement.lacking))}\n"
            "  choose a smaller core or a larger board, or lower `ram_bytes` in board.toml"
        )
    for clock in placement.clocks:
        if clock.reached_mhz < clock.needed_mhz:
            raise NttbenchError(
                f"{name} misses timing: the clock {clock.name} reaches {clock.reached_mhz:.2f} MHz, "
                f"and must run at {clock.needed_mhz:.2f} MHz\n"
                f"  try another --seed, or a slower clock; the critical path is in {placement.folder}/nextpnr.log"
            )


def _pack(name: str, placement: Placement, router: Router) -> Path:
    routed, output = placement.folder / synthesis.ROUTED, f"bitstream{router.suffix}"

    def build(folder: Path) -> list[Path]:
        copy = Path(shutil.copy(routed, folder))
        call(router.packer, [copy.name, output], folder, f"{router.packer.name} cannot pack {name}")
        copy.unlink()
        return []

    recipe = digest(file_digest(routed), program_stamp(router.packer.path()))
    return build_once(folder_name("bitstreams", name), recipe, build, [output]) / output


def _with_vivado(name: str, sources: Bundle, board: Board, say: Say) -> Path:
    spec, output = board.spec, "bitstream.bit"
    texts = {"vivado.tcl": read_text(board.folder / str(spec.script)), "pins.xdc": read_text(board.folder / spec.pins)}
    arguments = ["-mode", "batch", "-notrace", "-source", "vivado.tcl", "-tclargs", spec.device, "pins.xdc"]

    def build(folder: Path) -> list[Path]:
        say(f"{name}: running Vivado")
        sources.write(folder)
        for file, text in texts.items():
            (folder / file).write_text(text)
        call(VIVADO, arguments, folder, f"Vivado cannot build {name}")
        if not (folder / output).is_file():
            raise NttbenchError(f"Vivado ended without an error, but {spec.script} wrote no {output}")
        return []

    recipe = digest(sources.key, texts, arguments, program_stamp(VIVADO.path()))
    return build_once(folder_name("bitstreams", name), recipe, build, [output]) / output
