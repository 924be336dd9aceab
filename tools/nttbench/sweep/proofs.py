"""Proves many jobs at once, with no measurement."""

import functools
from collections.abc import Generator, Sequence
from contextlib import closing

from nttbench.backends.backend import Backend
from nttbench.backends.registry import backend_for, edge_checker
from nttbench.errors import NttbenchError, Refuted
from nttbench.image.build import build_image
from nttbench.measure.costs import tuned_for_its_core
from nttbench.measure.proof import Unproved, prove_image
from nttbench.measure.stages import Progress, Stage
from nttbench.prove.claim import Proved
from nttbench.records import RingJob
from nttbench.sweep.batch import JobStatus, require_tools
from nttbench.sweep.estimate import longest_first
from nttbench.toolchain.parallel import in_parallel

ProofOutcome = Proved | Refuted | Unproved


def prove_jobs(
    jobs: Sequence[RingJob], seconds: int, threads: int | None, status: JobStatus
) -> Generator[tuple[int, ProofOutcome], None, None]:
    """Yields each job's index and verdict, as it ends. A job that does not build is not proved."""

    def work(index: int) -> ProofOutcome:
        job = jobs[index]
        try:
            status(index, Progress(Stage.COMPILING))
            job = tuned_for_its_core(job, functools.partial(_own_backend, job))
            image = build_image(job)
            status(index, Progress(Stage.PROVING))
            return prove_image(job, image, seconds, lambda: _simulator(job))
        except Refuted as refuted:
            return refuted
        except NttbenchError as error:
            return Unproved(str(error))

    with closing(in_parallel(work, longest_first(jobs), threads)) as outcomes:
        yield from outcomes


def _simulator(job: RingJob) -> Backend:
    return edge_checker(job.system, job.site) or _own_backend(job)


def _own_backend(job: RingJob) -> Backend:
    require_tools([job])
    return backend_for(job.system, job.site)
