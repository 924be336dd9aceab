from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nttbench import outputs, seals
from nttbench.cli.console import say
from nttbench.errors import UsageError
from nttbench.report.page.page import WRITERS, as_html, gather
from nttbench.report.study.area_time import Fpga
from nttbench.report.study.entries import load_study


def command(
    files: Annotated[list[Path], Argument(metavar="FILE.json...", help="From `nttbench bench` and `synth`.")],
    out: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="The page (.html), its tables (.md) or its speed-ups (.svg); may repeat."),
    ] = None,
    headline: Annotated[str | None, Option(metavar="CORE", help="The core to show first.")] = None,
    fpga: Annotated[str | None, Option(metavar="FAMILY", help="For time and area: ecp5, ice40 or xc7.")] = None,
    mhz: Annotated[float | None, Option(metavar="N", help="Assume this clock, in place of each core's Fmax.")] = None,
) -> None:
    """Write one HTML page of plots and tables that works offline. Without --out it goes to standard output."""
    for path in out or ():
        if path.suffix.lower() not in WRITERS and not outputs.is_stream(path):
            raise UsageError(f"cannot write {path}: --out takes a file that ends in {', '.join(WRITERS)}")
    study = load_study(files)
    data = gather(study, Fpga(study.syntheses, fpga, mhz), headline)
    if not out:
        print(seals.MARKUP.sealed(as_html(data)), end="")
    texts = {path: WRITERS.get(path.suffix.lower(), as_html)(data) for path in out or ()}
    outputs.write_texts(texts, seals.MARKUP)
    for path in texts:
        say(f"wrote {path}")
