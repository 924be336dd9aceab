"""The options that name one bitstream, shared by the commands that make, load or emulate it."""

from typing import Annotated

from typer import Option

BoardName = Annotated[str, Option("--board", metavar="NAME", help="icebreaker, ulx3s, arty-a7, a variant or a folder.")]
CoreName = Annotated[str, Option("--core", metavar="NAME", help="A core of `nttbench list`, or your FOLDER[:VARIANT].")]
AccelName = Annotated[str | None, Option("--accel", metavar="NAME[:K=V,...]", help="An accelerator beside the core.")]
AccelScheme = Annotated[str | None, Option("--scheme", metavar="ID", help="The scheme that --accel is built for.")]
WaitStates = Annotated[int | None, Option(metavar="N", help="Of the board's RAM; by default 1, or 0 on an OBI core.")]
FetchWaitStates = Annotated[int | None, Option(metavar="N", help="Of a flash for code and constants; 0 is none.")]
PortsKind = Annotated[
    str | None, Option(metavar="KIND", help="separate or shared: a port each for code and data, or one.")
]
Seed = Annotated[int, Option(min=0, max=(1 << 31) - 1, metavar="N", help="For nextpnr's placement.")]
