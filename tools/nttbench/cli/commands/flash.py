from typing import Annotated

from typer import Option

from nttbench.backends.flash import flash
from nttbench.backends.virtual_board import VIRTUAL_PORT
from nttbench.catalog.boards import find_board
from nttbench.cli.board_options import (
    AccelName,
    AccelScheme,
    BoardName,
    CoreName,
    FetchWaitStates,
    PortsKind,
    Seed,
    WaitStates,
)
from nttbench.cli.console import say
from nttbench.cli.options import BuildDir
from nttbench.errors import UsageError
from nttbench.fpga.bitstream import build_bitstream
from nttbench.fpga.synthesis import DEFAULT_SEED
from nttbench.results import MemoryTiming
from nttbench.sweep.select_cores import one_system
from nttbench.toolchain import needs
from nttbench.toolchain.fpga_programs import PROGRAMMER


def command(
    board: BoardName,
    core: CoreName,
    port: Annotated[
        str | None, Option(metavar="DEVICE", help="The board's serial port, to ask it what it holds afterwards.")
    ] = None,
    wait_states: WaitStates = None,
    fetch_wait_states: FetchWaitStates = None,
    memory_ports: PortsKind = None,
    accel: AccelName = None,
    scheme: AccelScheme = None,
    seed: Seed = DEFAULT_SEED,
    build_dir: BuildDir = None,
) -> None:
    """Load a bitstream into a board with openFPGALoader, building it first if need be."""
    memory = MemoryTiming(wait_states, memory_ports, fetch_wait_states)
    target, inside = find_board(board), one_system(core, memory, accel, scheme)
    if port == VIRTUAL_PORT:
        raise UsageError("a virtual board needs no flashing; give --port the serial port of a real one")
    needs.require([PROGRAMMER])
    say(flash(build_bitstream(inside, target, say, seed).file, inside, target, port))
