import io
import os
from pathlib import Path
from typing import Annotated

import typer

from nttbench import outputs, seals
from nttbench.cli.console import show
from nttbench.cli.options import selecting
from nttbench.cli.single import working_on
from nttbench.cli.traced_job import traced_job
from nttbench.errors import UsageError
from nttbench.sweep.selection import Selection
from nttbench.trace.callgrind import callgrind
from nttbench.trace.profile import profile
from nttbench.trace.profile_text import annotated_listing, profile_tables


@selecting
def command(
    selection: Selection,
    listing: Annotated[bool, typer.Option("--listing", help="Also print each instruction with its cycles.")] = False,
    callgrind_file: Annotated[
        Path | None, typer.Option("--callgrind", metavar="FILE", help="Save it for KCachegrind.")
    ] = None,
    waveform: Annotated[Path | None, typer.Option(metavar="FILE.fst|vcd", help="Save the call's waveform.")] = None,
) -> None:
    """Show where one kernel's cycles go.

    By function, cause of a stall, instruction class and source line. The totals are those of `nttbench bench`.
    """
    if callgrind_file:
        outputs.claim(callgrind_file, seals.CALLGRIND)
        if waveform and os.path.realpath(waveform) == os.path.realpath(callgrind_file):
            raise UsageError(f"--callgrind and --waveform both name {waveform}")
    job = traced_job(selection, "profile")
    with working_on(job) as status:
        result = profile(job, waveform, status)
    try:
        if callgrind_file:
            outputs.write(callgrind_file, io.BytesIO(callgrind(result).encode()), seals.CALLGRIND)
    finally:
        show(profile_tables(result), callgrind_file, waveform)
    if listing:
        show(f"\n{annotated_listing(result)}", callgrind_file, waveform)
