from nttbench.bench.select_cores import one_core
from nttbench.cli.board_options import AccelName, AccelScheme, BoardName, CoreName, Seed, WaitStates
from nttbench.cli.console import say
from nttbench.cli.options import BuildDir
from nttbench.fpga.bitstream import build_bitstream, flash
from nttbench.fpga.boards import find_board
from nttbench.fpga.flow import DEFAULT_SEED
from nttbench.fpga.tools import PROGRAMMER
from nttbench.toolchain import needs


def command(
    board: BoardName,
    core: CoreName,
    wait_states: WaitStates = None,
    accel: AccelName = None,
    scheme: AccelScheme = None,
    seed: Seed = DEFAULT_SEED,
    build_dir: BuildDir = None,
) -> None:
    """Load a bitstream into a board with openFPGALoader, building it first if need be."""
    target, inside = find_board(board), one_core(core, wait_states, accel, scheme)
    needs.require([PROGRAMMER])
    flash(build_bitstream(inside, target, say, seed).file, target)
    say(f"{target.name} now holds {inside.label}")
