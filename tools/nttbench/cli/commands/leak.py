from dataclasses import replace
from typing import Annotated

import typer

from nttbench.cli.console import say
from nttbench.cli.counterexample import replay_advice
from nttbench.cli.options import ProofSeconds, selecting
from nttbench.cli.single import working_on
from nttbench.cli.traced_job import traced_job
from nttbench.errors import Refusal, Refuted, UsageError
from nttbench.records import WholeJob, is_whole_job
from nttbench.sweep.plan import plan_one, proof_limit
from nttbench.sweep.selection import Selection
from nttbench.trace.leak import RANDOM_INPUTS, check_leaks
from nttbench.trace.leak_text import leak_report
from nttbench.trace.secrets.check import check_secrets
from nttbench.trace.secrets.text import secrets_report


@selecting
def command(
    selection: Selection,
    random: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=100_000,
            metavar="N",
            help="Random inputs, besides the edge inputs: 32, or fewer for long calls.",
        ),
    ] = None,
    public: Annotated[
        list[str] | None,
        typer.Option(metavar="FUNCTION", help="Leave out this function of a whole scheme; it may be a pattern."),
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, metavar="N", help="Inputs at once; all processors by default."),
    ] = None,
    prove: Annotated[
        bool | None, typer.Option("--prove/--no-prove", help="Also try to prove it for all inputs, as by default.")
    ] = None,
    seconds: ProofSeconds = None,
) -> None:
    """Look for timing that depends on the data.

    Compares one kernel's cycles, PCs and data addresses over many inputs, and follows the secrets of a whole scheme.
    The exit status is 1 if it finds a leak.
    """
    job = replace(traced_job(selection, "leak"), proof_seconds=proof_limit(prove, seconds))
    if is_whole_job(job):
        if prove:
            say("skipped the proof: the prover knows only transforms and products")
        with working_on(job) as status:
            secrets = check_secrets(job, random, public or (), workers, status, _unswapped(selection))
        print(secrets_report(secrets))
        raise typer.Exit(1 if secrets.leaks else 0)
    if public:
        raise UsageError(f"--public is for whole schemes; in {job.op.name}, all the data is secret")
    with working_on(job) as status:
        try:
            check = check_leaks(job, random or RANDOM_INPUTS, workers, status)
        except Refuted as refuted:
            raise Refusal(refuted.cause, f"{refuted}\n{replay_advice(selection, job, refuted.values)}") from None
    print(leak_report(check))
    raise typer.Exit(1 if check.leaks else 0)


def _unswapped(selection: Selection) -> WholeJob | None:
    """The job with its own transform, if --ntt has replaced that."""
    job = plan_one(replace(selection, ntt=())) if selection.ntt else None
    return job if job and is_whole_job(job) else None
