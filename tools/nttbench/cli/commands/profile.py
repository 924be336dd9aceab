from pathlib import Path
from typing import Annotated

import typer

from nttbench.bench.profile import profile
from nttbench.bench.selection import Selection
from nttbench.bench.traced import traced_job
from nttbench.cli.options import selecting, writable
from nttbench.cli.single import working_on
from nttbench.files import write_atomically
from nttbench.report.callgrind import callgrind
from nttbench.report.profile import annotated_listing, profile_tables


@selecting
def command(
    selection: Selection,
    listing: Annotated[bool, typer.Option("--listing", help="Also print each instruction with its cycles.")] = False,
    callgrind_file: Annotated[
        Path | None, typer.Option("--callgrind", callback=writable, metavar="FILE", help="Save it for KCachegrind.")
    ] = None,
    waveform: Annotated[
        Path | None, typer.Option(callback=writable, metavar="FILE.fst|vcd", help="Save the call's waveform.")
    ] = None,
) -> None:
    """Show where one kernel's cycles go.

    By function, instruction class and source line. The totals are those of `nttbench bench`.
    """
    job = traced_job(selection, "profile")
    with working_on(job) as status:
        result = profile(job, waveform, status)
    if callgrind_file:
        write_atomically(callgrind_file, callgrind(result).encode())
    print(profile_tables(result))
    if listing:
        print(f"\n{annotated_listing(result)}")
