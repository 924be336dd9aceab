from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nttbench.cli.console import say
from nttbench.report.entries import load_study
from nttbench.report.formats import Format, notes_left_out, write
from nttbench.report.paper import paper_tables


def command(
    files: Annotated[list[Path], Argument(metavar="FILE.json...", help="Results, such as results/*.json.")],
    style: Annotated[Format, Option("--format", help="How to write the table.")] = "terminal",
) -> None:
    """Set measured cycles beside Table 5 of Mert et al."""
    tables = paper_tables(load_study(files))
    print(write(tables, style), end="")
    for note in notes_left_out(tables, style):
        say(note)
