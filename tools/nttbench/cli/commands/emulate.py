import contextlib

from nttbench.backends.verilate import rtl_needs
from nttbench.backends.virtual_board import build_virtual_board, switched_on
from nttbench.catalog.boards import find_board
from nttbench.cli.board_options import (
    AccelName,
    AccelScheme,
    BoardName,
    CoreName,
    FetchWaitStates,
    PortsKind,
    WaitStates,
)
from nttbench.cli.console import say
from nttbench.cli.options import BuildDir
from nttbench.errors import NttbenchError
from nttbench.results import MemoryTiming
from nttbench.sweep.select_cores import one_system
from nttbench.toolchain import needs


def command(
    board: BoardName,
    core: CoreName,
    wait_states: WaitStates = None,
    fetch_wait_states: FetchWaitStates = None,
    memory_ports: PortsKind = None,
    accel: AccelName = None,
    scheme: AccelScheme = None,
    build_dir: BuildDir = None,
) -> None:
    """Keep a virtual board running until Ctrl-C, and print its serial port."""
    memory = MemoryTiming(wait_states, memory_ports, fetch_wait_states)
    target, inside = find_board(board), one_system(core, memory, accel, scheme)
    needs.require(rtl_needs(inside.core))
    program = build_virtual_board(inside, target)
    with switched_on(program, target) as virtual, contextlib.suppress(KeyboardInterrupt):
        print(virtual.port, flush=True)
        say(f"A virtual {target.name} with {inside.label} is at that port. Ctrl-C switches it off.")
        raise NttbenchError(f"the virtual board stopped with status {virtual.process.wait()}")
