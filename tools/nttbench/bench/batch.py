"""Runs many jobs at once. One that fails costs only its own figure."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from nttbench.bench.measure import Status, measure
from nttbench.bench.tools import required_tools
from nttbench.errors import NttbenchError, Refusal
from nttbench.records import Job
from nttbench.results import Failure, Measurement, Results
from nttbench.toolchain import needs, process
from nttbench.toolchain.compiler import find_compiler

Outcome = Measurement | Failure
T = TypeVar("T")
R = TypeVar("R")

_CYCLES_PER_BUTTERFLY = 200
_WITHOUT_MULTIPLIER = 4


def require_tools(jobs: Sequence[Job]) -> None:
    """Gives one message for all that is missing, rather than one for each job."""
    choices = {job.options.compiler for job in jobs}
    needs.require(required_tools({job.core.name: job.core for job in jobs}.values(), choices))
    for choice in choices:
        find_compiler(choice)


def attempt(job: Job, status: Status = lambda _: None) -> Outcome:
    try:
        return measure(job, status)
    except NttbenchError as error:
        cause = error.cause if isinstance(error, Refusal) else "toolchain"
        return Failure(kernel=job.kernel.id, op=job.op.name, core=job.core.name, cause=cause, message=str(error))


def run_locally(
    jobs: Sequence[Job], workers: int | None, status: Callable[[int, str], None]
) -> Iterator[tuple[int, Outcome]]:
    """Yields each job's index and outcome as it ends. The longest start first, so that none is left to run alone."""
    order = sorted(range(len(jobs)), key=lambda index: -effort(jobs[index]))
    yield from in_parallel(lambda index: attempt(jobs[index], lambda text: status(index, text)), order, workers)


def in_parallel(work: Callable[[T], R], items: Iterable[T], workers: int | None = None) -> Iterator[tuple[T, R]]:
    """Threads are enough, as the time goes into child processes. An interrupt ends those too."""
    with ThreadPoolExecutor(workers or processors()) as pool:
        try:
            futures = {pool.submit(work, item): item for item in items}
            for future in as_completed(futures):
                yield futures[future], future.result()
        except (KeyboardInterrupt, GeneratorExit):
            process.stop_all()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def effort(job: Job) -> float:
    """A rough guess at the job's seconds, to order jobs and to weigh them in the progress bar."""
    contract = job.op.contract
    cycles = _CYCLES_PER_BUTTERFLY * (contract.butterflies or contract.ring.n)
    cycles *= max(1, contract.element.bits // job.isa.xlen) ** 2 * (1 if job.isa.has("m") else _WITHOUT_MULTIPLIER)
    return 0.02 + cycles / job.core.spec.cycles_per_second


def collect(outcomes: dict[int, Outcome]) -> Results:
    """In the order of the jobs, whatever order they ended in."""
    ordered = [outcomes[index] for index in sorted(outcomes)]
    return Results(
        measurements=tuple(outcome for outcome in ordered if isinstance(outcome, Measurement)),
        failures=tuple(outcome for outcome in ordered if isinstance(outcome, Failure)),
    )
