from pathlib import Path
from typing import Annotated

from typer import Option

from nttbench import outputs, seals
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
from nttbench.cli.console import say, show
from nttbench.cli.options import BuildDir
from nttbench.fpga.bitstream import build_bitstream
from nttbench.fpga.synthesis import DEFAULT_SEED
from nttbench.report.study.area_time import DSP_NOTE
from nttbench.results import MemoryTiming
from nttbench.sweep.select_cores import one_system


def command(
    board: BoardName,
    core: CoreName,
    out: Annotated[Path | None, Option(metavar="FILE", help="Copy the bitstream here.")] = None,
    wait_states: WaitStates = None,
    fetch_wait_states: FetchWaitStates = None,
    memory_ports: PortsKind = None,
    accel: AccelName = None,
    scheme: AccelScheme = None,
    seed: Seed = DEFAULT_SEED,
    build_dir: BuildDir = None,
) -> None:
    """Build a board's bitstream, and print its path. It runs every kernel."""
    if out:
        outputs.claim(out, seals.BINARY)
    memory = MemoryTiming(wait_states, memory_ports, fetch_wait_states)
    bitstream = build_bitstream(one_system(core, memory, accel, scheme), find_board(board), say, seed)
    if placement := bitstream.placement:
        for usage in placement.summary:
            say(f"uses {usage}")
        for clock in placement.clocks:
            say(f"the clock {clock.name} runs at {clock.needed_mhz:.0f} MHz, and could reach {clock.reached_mhz:.1f}")
        if placement.has_untimed_paths:
            say(f"{DSP_NOTE} Those paths are not known to meet timing.")
    if out:
        with bitstream.file.open("rb") as content:
            outputs.write(out, content, seals.BINARY)
    show(str(out or bitstream.file), out)
