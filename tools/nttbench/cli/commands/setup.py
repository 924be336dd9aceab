from typing import Annotated

from typer import Option

from nttbench.catalog.accels import find_accel
from nttbench.catalog.boards import find_board
from nttbench.catalog.cores import find_cores
from nttbench.cli.console import say
from nttbench.sweep.requirements import (
    FpgaWork,
    accel_tools,
    all_tools,
    basic_tools,
    fpga_tools,
    optional_fpga_tools,
    optional_tools,
    required_tools,
)
from nttbench.toolchain.install import install


def command(
    core: Annotated[list[str] | None, Option(metavar="NAME", help="What it needs; picorv32-im by default.")] = None,
    accel: Annotated[list[str] | None, Option(metavar="NAME", help="Also what this accelerator needs.")] = None,
    compiler: Annotated[list[str] | None, Option(metavar="NAME", help="gcc (the default) or clang.")] = None,
    work: Annotated[FpgaWork | None, Option("--for", help="The tools of this command, in place of bench's.")] = None,
    board: Annotated[str | None, Option(metavar="NAME", help="With --for bitstream or flash.")] = None,
    everything: Annotated[bool, Option("--all", help="All that `nttbench doctor` lists.")] = False,
) -> None:
    """Install the missing tools, with apt and pip. An optional one that cannot be had is left out."""
    cores = [found for name in core or ["picorv32-im"] for found in find_cores(name)]
    if everything:
        required, optional = basic_tools(), all_tools()
    elif work or board:
        work, target = work or "bitstream", find_board(board) if board else None
        required, optional = fpga_tools(work, cores, target), optional_fpga_tools(work, target)
    else:
        required, optional = required_tools(cores, compiler or ()), optional_tools(cores, compiler or ())
    install([*required, *accel_tools(map(find_accel, accel or ()))], optional, say)
