"""Runs a sweep's jobs, here or on a cluster, and saves what they give, even if the sweep is stopped."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import Protocol

from nttbench.measure.stages import Progress
from nttbench.outputs import is_stream
from nttbench.records import Job
from nttbench.results import Failure, Results
from nttbench.sweep import batch, saving
from nttbench.toolchain.parallel import processors


class Listener(Protocol):
    """Hears how each job goes, by its index in the sweep."""

    def status(self, index: int, progress: Progress) -> None:
        """The job has come this far. Any thread may call it."""

    def finished(self, index: int, failed: bool) -> None:
        """The job has ended."""


class Sweep:
    """Jobs whose results go to `out`. If the run is stopped, `partial` is the file with the figures so far."""

    def __init__(self, jobs: Sequence[Job], out: Path | None) -> None:
        self.jobs, self.out = jobs, out
        self.partial: Path | None = None
        self._settings = batch.settings(jobs)
        self._outcomes: dict[int, batch.Outcome] = {}

    @property
    def names(self) -> list[str]:
        return job_names(self.jobs)

    @property
    def ended(self) -> int:
        """How many jobs have ended."""
        return len(self._outcomes)

    def results(self) -> Results:
        """What the jobs that have ended gave."""
        return batch.collect(self._outcomes, self._settings)

    def failures(self) -> list[tuple[Job, Failure]]:
        """The jobs that gave no figure, each with its failure as the results have it."""
        failed = [index for index, outcome in sorted(self._outcomes.items()) if isinstance(outcome, Failure)]
        return [(self.jobs[index], failure) for index, failure in zip(failed, self.results().failures, strict=True)]

    def run(
        self,
        threads: int | None,
        scheduler: str | None,
        listening: AbstractContextManager[Listener],
        say: Callable[[str], None],
    ) -> None:
        """Runs every job, on the cluster of `scheduler` if there is one. `listening` is entered as they start."""
        threads = threads or processors() + 1
        run_jobs = self._runner(scheduler, say)
        try:
            with listening as listener, closing(run_jobs(threads, listener.status)) as endings:
                for index, outcome in endings:
                    self._outcomes[index] = outcome
                    listener.finished(index, isinstance(outcome, Failure))
        except BaseException:
            results = self.results()
            if self.out and results.measurements and not is_stream(self.out):
                self.partial = saving.save_partial(results, self.out)
            raise

    def save(self) -> str | None:
        """Saves the results of a whole run. Returns a note if older figures had to move."""
        if not self.out:
            return None
        results = self.results()
        note = saving.save(results, self.out, "measurements")
        saving.drop_partial(results, self.out)
        return note

    def _runner(self, scheduler: str | None, say: Callable[[str], None]) -> batch.Runner:
        if scheduler is None:
            return lambda threads, status: batch.run_locally(self.jobs, threads, status)
        from nttbench.sweep.cluster.dispatch import Dispatcher  # Too slow to import for every run.

        return Dispatcher(scheduler, self.jobs, say).run


def job_names(jobs: Sequence[Job]) -> list[str]:
    """Each job's name for people, with the setting that tells it from the others."""
    pairs = zip(jobs, map(str, batch.settings(jobs)), strict=True)
    return [f"{job} ({setting})" if setting else str(job) for job, setting in pairs]
