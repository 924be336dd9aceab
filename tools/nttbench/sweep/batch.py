"""Runs many jobs at once. One that fails costs only its own figure."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import NamedTuple

from nttbench.backends.backend import Backend
from nttbench.backends.registry import backend_for
from nttbench.catalog.system import System
from nttbench.errors import NttbenchError, Refusal, Refuted
from nttbench.measure.measure import Backends, measure
from nttbench.measure.stages import Progress, Status
from nttbench.records import Job, Site, is_whole_job
from nttbench.results import Failure, Measurement, Results, SweptSetting, without_paths
from nttbench.sweep.estimate import longest_first
from nttbench.sweep.requirements import job_tools, required_tools
from nttbench.toolchain import needs
from nttbench.toolchain.compiler import find_compiler
from nttbench.toolchain.parallel import in_parallel

Outcome = Measurement | Failure


class Ended(NamedTuple):
    """The outcome of the job at this position in its batch."""

    position: int
    outcome: Outcome


JobStatus = Callable[[int, Progress], None]  # With the job's position
Runner = Callable[[int, JobStatus], Generator[Ended, None, None]]  # Runs a batch, given a number of threads.


def require_tools(jobs: Sequence[Job]) -> None:
    """Checks that the jobs' tools are installed, with one message for all that is missing."""
    needs.require(job_tools(jobs))
    require_compilers(jobs)


def require_compilers(jobs: Sequence[Job]) -> None:
    """Checks that the jobs' images can be built."""
    needs.require(required_tools((), (job.options.compiler for job in jobs)))
    for choice in {job.options.compiler for job in jobs}:
        find_compiler(choice)


def attempt(job: Job, status: Status = lambda _: None, backends: Backends = backend_for) -> Outcome:
    """Measures a job, or says why it has no figure."""
    try:
        return measure(job, status, backends)
    except NttbenchError as error:
        cause = error.cause if isinstance(error, Refusal) else "toolchain"
        return Failure(
            kernel=job.kernel.id,
            op=job.op.name,
            shape=str(job.op.shape) if job.op.shape else None,
            ntt=job.kernel.ntt if is_whole_job(job) else None,
            core=job.core.name,
            accel=job.system.accel_name,
            cause=cause,
            message=str(error),
            counterexample=error.values if isinstance(error, Refuted) else None,
        )


def run_locally(jobs: Sequence[Job], threads: int, status: JobStatus) -> Generator[Ended, None, None]:
    """Runs the jobs on this machine, and yields each as it ends. Closing the generator ends the running ones."""
    prepared: dict[tuple[int, int, int], Backend] = {}

    def backend(system: System, site: Site) -> Backend:
        """Gives jobs on the same hardware one back end, so that its RTL is looked at once."""
        key = id(system.core), id(system.accel), id(site)
        if key not in prepared:
            prepared[key] = backend_for(system, site)
        return prepared[key]

    def work(index: int) -> Outcome:
        return attempt(jobs[index], lambda progress: status(index, progress), backend)

    with closing(in_parallel(work, longest_first(jobs), threads)) as outcomes:
        for index, outcome in outcomes:
            yield Ended(index, outcome)


def settings(jobs: Sequence[Job]) -> list[SweptSetting]:
    """For each job, what sets it apart from the sweep's other jobs of that kernel, op and core."""
    axes: dict[str, Sequence[str | int | None]] = {
        "compiler": [job.options.compiler and without_paths(job.options.compiler) for job in jobs],
        "opt": [job.options.opt for job in jobs],
        "wait_states": [job.core.spec.wait_states if job.core.has_rtl else None for job in jobs],
        "memory_ports": [job.core.spec.memory_ports if job.core.is_pipelined else None for job in jobs],
        "fetch_wait_states": [job.core.spec.fetch_wait_states if job.core.has_fetch_port else None for job in jobs],
        "simulator": [job.site.simulator.name if job.site.simulator else None for job in jobs],
        "vlen": [job.options.vlen for job in jobs],
    }
    cores = [job.core.name for job in jobs]
    swept = [name for name, axis in axes.items() if len(set(zip(cores, axis, strict=True))) > len(set(cores))]
    return [SweptSetting.model_validate({name: axes[name][index] for name in swept}) for index in range(len(jobs))]


def collect(outcomes: dict[int, Outcome], settings: Sequence[SweptSetting] = ()) -> Results:
    """Gathers the outcomes in the order of the jobs. A failure is labelled with its job's setting."""
    ordered = sorted(outcomes.items())
    return Results(
        measurements=tuple(outcome for _, outcome in ordered if isinstance(outcome, Measurement)),
        failures=tuple(
            _with_swept(outcome, settings[index]) if settings else outcome
            for index, outcome in ordered
            if isinstance(outcome, Failure)
        ),
    )


def _with_swept(failure: Failure, setting: SweptSetting) -> Failure:
    words = str(setting)
    return failure.model_copy(update={"setting": words, "swept": setting}) if words else failure
