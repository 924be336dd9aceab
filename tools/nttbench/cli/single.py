"""Progress and errors of a command that looks at its jobs one by one."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, TextColumn, TimeElapsedColumn

from nttbench.errors import Refusal, UsageError
from nttbench.measure.stages import Status
from nttbench.records import Job, RingJob, is_ring_job


def ring_job(job: Job, command: str) -> RingJob:
    """The job of a command that works only on transforms and products."""
    if not is_ring_job(job):
        raise UsageError(
            f"{command} takes a transform or a product, and {job.kernel.scheme} is a whole scheme\n"
            "  `nttbench bench` measures and tests those (docs/whole-schemes.md)"
        )
    return job


@contextmanager
def working_on(job: Job) -> Iterator[Status]:
    """Shows the status on a terminal, and puts the job's name before a refusal."""
    live = Progress(
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True, quiet=not sys.stderr.isatty()),
        transient=True,
    )
    task = live.add_task(str(job), total=None)
    try:
        with live:
            yield lambda progress: live.update(task, description=f"{job}: {progress}")
    except Refusal as refusal:
        raise Refusal(refusal.cause, f"{job}: {refusal}") from None
