"""A board's top level in Verilator, with its UART pins on a pseudo-terminal."""

import os
import pty
import subprocess
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from nttbench.backends.data_files import working_folder
from nttbench.backends.verilate import verilate
from nttbench.catalog.boards import Board
from nttbench.catalog.system import System
from nttbench.errors import Refusal
from nttbench.files import shipped
from nttbench.rtl.design import RtlDesign
from nttbench.rtl.soc import board_design
from nttbench.toolchain.process import ending

VIRTUAL_PORT = "virtual"
_SECONDS_TO_END = 0.1  # The port of a simulator that crashes closes a moment before the process is gone.
_QUIET_CYCLES = 3 << 15  # A loader that works sends a dot every 2^16.


@dataclass(frozen=True)
class VirtualBoard:
    """A board's running simulator, and the serial port at which it answers."""

    port: str
    process: subprocess.Popen[bytes]


def build_virtual_board(system: System, board: Board, design: RtlDesign | None = None) -> Path:
    """The simulator of a whole board. A `design`, such as a netlist, may stand in for the board's RTL."""
    design = design or board_design(system, board)
    harness = shipped("sim", "board", "main.cpp")
    return verilate(f"{system.label} on {board.name}", design, harness, [])


@contextmanager
def switched_on(program: Path, board: Board) -> Iterator[VirtualBoard]:
    """Runs a virtual board for the length of a `with` block.

    If nttbench is killed, the terminal hangs up, and that ends the simulator too.
    """
    oscillator = board.spec.oscillator_mhz
    ticks = (board.bit_length(oscillator), round(_QUIET_CYCLES * oscillator / board.clock_mhz))
    master, slave = pty.openpty()
    with os.fdopen(slave, "rb"), working_folder(program) as folder:
        with os.fdopen(master, "rb"):
            tty.setraw(slave)
            port = os.ttyname(slave)
            process = subprocess.Popen([program, *map(str, ticks)], cwd=folder, stdin=master, stdout=subprocess.DEVNULL)
        with process:
            try:
                yield VirtualBoard(port, process)
            except Refusal:
                with suppress(subprocess.TimeoutExpired):
                    if process.wait(_SECONDS_TO_END) < 0:
                        raise Refusal("simulator", f"the virtual board {ending(process.returncode)}") from None
                raise
            finally:
                process.kill()
