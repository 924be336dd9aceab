from contextlib import closing
from typing import Annotated

import typer

from nttbench import limits
from nttbench.cli.console import say
from nttbench.cli.counterexample import replay_advice
from nttbench.cli.options import ProofSeconds, selecting
from nttbench.cli.progress import sweep_progress
from nttbench.cli.single import ring_job
from nttbench.errors import Refuted
from nttbench.measure.proof import Unproved
from nttbench.prove.claim import Proved
from nttbench.records import RingJob
from nttbench.report.text.templating import printable
from nttbench.sweep.batch import require_compilers
from nttbench.sweep.estimate import weight
from nttbench.sweep.plan import plan
from nttbench.sweep.proofs import ProofOutcome, prove_jobs
from nttbench.sweep.run import job_names
from nttbench.sweep.selection import Selection


@selecting
def command(
    selection: Selection,
    seconds: ProofSeconds = None,
    threads: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Proofs at once; all processors by default.")
    ] = None,
) -> None:
    """Prove kernels right for every input, from the machine code that `bench` measures.

    Each is proved, wrong or not proved. The exit status is 0 only if all are proved.
    Beside --source, built-in kernels are proved only if --kernel names them.
    """
    planned = plan(selection, beside_builtins=False)
    jobs, names = [ring_job(job, "prove") for job in planned.jobs], job_names(planned.jobs)
    require_compilers(jobs)
    for reason in planned.skipped:
        say(f"skipped {reason}")

    outcomes: dict[int, ProofOutcome] = {}
    try:
        with (
            sweep_progress(names, [weight(job) for job in jobs]) as listener,
            closing(prove_jobs(jobs, seconds or limits.PROOF_SECONDS, threads, listener.status)) as endings,
        ):
            for index, outcome in endings:
                outcomes[index] = outcome
                listener.finished(index, isinstance(outcome, Refuted))
    finally:
        for index, outcome in sorted(outcomes.items()):
            text = f"{names[index]}: {_verdict(selection, jobs[index], outcome)}"
            print(*(printable(line.expandtabs()) for line in text.split("\n")), sep="\n")
    proved = sum(isinstance(outcome, Proved) for outcome in outcomes.values())
    if len(jobs) > 1:
        print(f"\n{proved} of {len(jobs)} proved")
    raise typer.Exit(0 if proved == len(jobs) else 1)


def _verdict(selection: Selection, job: RingJob, outcome: ProofOutcome) -> str:
    match outcome:
        case Proved(output):
            return f"proved for every input in {job.op.contract.input_text}; the output lies in {output}"
        case Unproved():
            return f"not proved\n  {outcome}"
        case Refuted():
            return f"wrong\n  {outcome}\n{replay_advice(selection, job, outcome.values)}"
