import os
from pathlib import Path
from typing import Annotated

import typer

from nttbench import limits
from nttbench.cli.console import say, show
from nttbench.cli.counterexample import replay_advice
from nttbench.cli.options import ProofSeconds, selecting
from nttbench.cli.progress import sweep_progress
from nttbench.files import build_dir
from nttbench.records import is_whole_job
from nttbench.report.tables.terminal import measurement_tables
from nttbench.sweep import saving
from nttbench.sweep.batch import require_tools
from nttbench.sweep.estimate import weight
from nttbench.sweep.plan import plan
from nttbench.sweep.run import Sweep
from nttbench.sweep.selection import Selection
from nttbench.wording import first_few


@selecting
def command(
    selection: Selection,
    out: Annotated[Path | None, typer.Option(metavar="FILE.json", help="Save the results.")] = None,
    threads: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, metavar="N", help="Jobs at once here; the processors plus one by default."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster, such as tcp://HOST:8786.")
    ] = None,
    prove: Annotated[
        bool | None, typer.Option("--prove/--no-prove", help="Prove every kernel, or none; by default, your own.")
    ] = None,
    seconds: ProofSeconds = None,
    messages: Annotated[
        int | None,
        typer.Option(
            min=1, max=limits.MESSAGES, metavar="N", help="Also give the mean, least and most of signing N messages."
        ),
    ] = None,
) -> None:
    """Measure kernels on cores, and print a table.

    Most options may repeat. Every combination of core, kernel, op, compiler, -O level and memory runs.
    A run that was stopped goes on where it was, when the same command is given again.
    """
    if out:
        saving.claim(out)
    planned = plan(selection).signing(messages)
    require_tools(planned.jobs)
    for reason in planned.skipped:
        say(f"skipped {reason}")
    if prove and any(map(is_whole_job, planned.jobs)):
        say("skipped the proofs of whole schemes: the prover knows only transforms and products")

    sweep = Sweep(planned.proving(prove, seconds), out)
    try:
        sweep.run(threads, scheduler, sweep_progress(sweep.names, [weight(job) for job in sweep.jobs]), say)
    except BaseException:
        if sweep.ended:
            _show_stopped(selection, sweep)
        raise

    results = sweep.results()
    try:
        note = sweep.save()
    finally:
        if results.measurements and scheduler is None:
            say(f"Each job's ELF, listing and hex file are in {build_dir('images')}\n")
        _show(selection, sweep)
    if note:
        say(f"\n{note}")
    raise typer.Exit(1 if results.failures else 0)


def _show_stopped(selection: Selection, sweep: Sweep) -> None:
    _show(selection, sweep)
    say(f"\nStopped after {sweep.ended} of {len(sweep.jobs)} jobs. The same command goes on from here.")
    if sweep.out and sweep.partial:
        untouched = f", and {sweep.out} is as it was" if os.path.lexists(sweep.out) else ""
        say(f"The figures so far are in {sweep.partial}{untouched}.")


def _show(selection: Selection, sweep: Sweep) -> None:
    """Prints the table and the failures. A message that many jobs share is printed once."""
    if measurements := sweep.results().measurements:
        show(measurement_tables(measurements), sweep.out)
    alike: dict[str, list[str]] = {}
    for job, failure in sweep.failures():
        lines = [failure.message]
        if failure.counterexample:
            lines.append(replay_advice(selection, job, failure.counterexample))
        alike.setdefault("\n".join(lines), []).append(failure.job)
    for message, (first, *others) in alike.items():
        say(f"\n{first}: {message}")
        if others:
            say(f"  the same for {len(others)} more: {first_few(others)}")
