from pathlib import Path
from typing import Annotated

import typer

from nttbench.bench import batch
from nttbench.bench.plan import plan
from nttbench.bench.selection import Selection
from nttbench.cli.console import BatchProgress, say
from nttbench.cli.options import selecting, writable
from nttbench.files import build_dir
from nttbench.report.terminal import measurement_tables
from nttbench.results import Failure, save_results


@selecting
def command(
    selection: Selection,
    out: Annotated[Path | None, typer.Option(callback=writable, metavar="FILE.json", help="Save the results.")] = None,
    workers: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, metavar="N", help="Jobs at once; all processors by default."),
    ] = None,
) -> None:
    """Measure kernels on cores, and print a table.

    Most options may repeat. Every combination of core, kernel, op, compiler, -O level and wait states runs.
    """
    planned = plan(selection)
    jobs, workers = planned.jobs, workers or batch.processors()
    batch.require_tools(jobs)
    for reason in planned.skipped:
        say(f"skipped {reason}")

    outcomes: dict[int, batch.Outcome] = {}
    with BatchProgress([str(job) for job in jobs], [batch.effort(job) for job in jobs], workers) as progress:
        for index, outcome in batch.run_locally(jobs, workers, progress.status):
            outcomes[index] = outcome
            progress.finished(index, isinstance(outcome, Failure))

    results = batch.collect(outcomes)
    if results.measurements:
        say(f"Each job's ELF, listing and hex file are in {build_dir('images')}\n")
        print(measurement_tables(results.measurements), flush=True)
    _report_failures(results.failures)
    if out:
        save_results(results, out)
    raise typer.Exit(1 if results.failures else 0)


def _report_failures(failures: tuple[Failure, ...]) -> None:
    """A cause that is not the kernel's hits many jobs alike, and is told once."""
    alike: dict[str, list[Failure]] = {}
    for failure in failures:
        alike.setdefault(failure.message, []).append(failure)
    for first, *others in alike.values():
        say(f"\n{first}")
        if others:
            names = ", ".join(f"{other.kernel} {other.op} on {other.core}" for other in others[:3])
            say(f"  the same for {len(others)} more: {names}{', ...' * (len(others) > 3)}")
