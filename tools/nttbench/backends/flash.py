"""Loads a bitstream into a board, and looks for evidence that the board took it.

openFPGALoader's exit status is no evidence: it is 0 when an iCE40 or a Xilinx device stays unconfigured.
"""

import re
import subprocess
import sys
import time
from pathlib import Path

from nttbench.backends.loader import SILENCE_SECONDS, Answer, Command, connect
from nttbench.catalog.boards import Board, FamilyName
from nttbench.catalog.system import System
from nttbench.errors import NttbenchError, Refusal
from nttbench.rtl.soc import identity
from nttbench.toolchain.fpga_programs import PROGRAMMER
from nttbench.toolchain.process import ending

# What openFPGALoader 0.10 to 1.1 prints once it has read back that the device is configured.
# For a Xilinx device it prints that since 0.13.
_CONFIGURED: dict[FamilyName, str] = {
    "ice40": r"Wait for CDONE:?\s*Done",
    "ecp5": r"(Disable configuration|Refresh):\s*Done",
    "xc7": r"^ir: .* done 1$",
}
_FAILED = r"^.*(\b(fail|failed|error)\b|flash overflow).*$|^ir: .* done 0$"
_RETRY_SECONDS = 0.25


def flash(bitstream: Path, system: System, board: Board, port: str | None) -> str:
    """Loads the bitstream, and says what the board now holds. Raises unless the programmer or the board confirms it."""
    said = _run_programmer(bitstream, board).replace(str(bitstream), "")
    flags = re.IGNORECASE | re.MULTILINE
    if failure := re.search(_FAILED, said, flags):
        raise NttbenchError(f"openFPGALoader could not load {board.name}: it said '{failure[0].strip()}'")
    if port:
        greeting, wanted = _greeting(port, board), identity(system, board)
        if greeting.identity != wanted:
            held = greeting.identity.label
            raise NttbenchError(f"the load did not take: {port} answers with another bitstream, of {held}")
        name = f"a virtual {board.name}" if greeting.simulated else board.name
        return f"{name} now holds {system.label}: its boot loader answers at {port}"
    if not re.search(_CONFIGURED[board.spec.family], said, flags):
        raise NttbenchError(
            f"cannot tell whether {board.name} took the bitstream: openFPGALoader did not say that it is configured\n"
            "  give the board's serial port with --port (make: PORT=), so that its boot loader can be asked"
        )
    return f"{board.name} now holds {system.label}: openFPGALoader saw the FPGA finish its configuration"


def _run_programmer(bitstream: Path, board: Board) -> str:
    """Runs openFPGALoader and returns all that it prints, which the user also sees as it comes."""
    command: list[str | Path] = [PROGRAMMER.path(), *board.spec.programmer, bitstream]
    lines = []
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace"
    ) as process:
        for line in process.stdout or ():
            print(line, end="", file=sys.stderr, flush=True)
            lines.append(line)
    if process.returncode:
        raise NttbenchError(
            f"openFPGALoader could not load {board.name}, and {ending(process.returncode)}\n"
            "  check that the board is plugged in, and that you may use its USB device (openFPGALoader's udev rules)"
        )
    return "".join(lines)


def _greeting(port: str, board: Board) -> Answer:
    """Asks the board what it holds, for some seconds: a port that the programmer shares is gone while it works."""
    deadline = time.monotonic() + SILENCE_SECONDS
    while True:
        try:
            with connect(port, board.spec.baud) as loader:
                return loader.ask(Command.READ, 0, 0)
        except Refusal as refusal:
            if time.monotonic() > deadline:
                raise NttbenchError(f"cannot tell whether {board.name} took the bitstream: {refusal}") from None
        time.sleep(_RETRY_SECONDS)
