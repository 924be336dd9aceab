from typing import Annotated

from typer import Option

from nttbench.bench.tools import all_tools, useful_tools
from nttbench.catalog.cores import find_cores
from nttbench.cli.console import say
from nttbench.toolchain.install import install


def command(
    core: Annotated[list[str] | None, Option(metavar="NAME", help="What it needs; picorv32-im by default.")] = None,
    compiler: Annotated[list[str] | None, Option(metavar="NAME", help="gcc (the default) or clang.")] = None,
    everything: Annotated[bool, Option("--all", help="All that `nttbench doctor` lists.")] = False,
) -> None:
    """Install the missing tools, with apt and pip."""
    cores = [found for name in core or ["picorv32-im"] for found in find_cores(name)]
    install(all_tools() if everything else useful_tools(cores, compiler or ()), say)
