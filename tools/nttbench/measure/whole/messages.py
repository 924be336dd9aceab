"""Signs many messages, since the count of rounds, and so the time, differs from one to the next."""

from collections.abc import Iterator
from dataclasses import replace

from nttbench.backends.backend import Backend
from nttbench.catalog.cores import MAX_CYCLES
from nttbench.measure.calls import warm_up_and_timed
from nttbench.measure.runs import CheckedCall, checked_calls, request_for
from nttbench.measure.stages import Progress, Stage, Status
from nttbench.records import Count, Image, Job
from nttbench.results import Measurement, OverMessages
from nttbench.workloads.workload import Input

_LIMIT_PER_TYPICAL_CYCLE = 32  # A typical message takes 4 rounds or more, and fewer than 1 in 10^12 takes 128.


def with_messages(
    measurement: Measurement, job: Job, image: Image, backend: Backend, timed: CheckedCall, status: Status
) -> Measurement:
    """Adds the mean, least and most over the messages that the job asks for, if any. Each signature is checked."""
    if not (job.options.messages and measurement.whole):
        return measurement
    figures = []
    for count in _counts(job, image, backend, timed, job.options.messages):
        figures.append(count.cycles if backend.counts_cycles else count.instret)
        status(Progress(Stage.RUNNING, f"message {len(figures):,} of {job.options.messages:,}"))
    mean = round(sum(figures) / len(figures))
    over = OverMessages(count=len(figures), mean=mean, min=min(figures), max=max(figures))
    return measurement.model_copy(update={"whole": measurement.whole.model_copy(update={"over_messages": over})})


def _counts(job: Job, image: Image, backend: Backend, timed: CheckedCall, total: int) -> Iterator[Count]:
    """Each message's count in a call that follows one under another key, as the timed call does.

    A run signs two messages if the count is the same in a first call, and in one that follows a call under its own key.
    """
    from nttbench.workloads.whole.signing import Sign  # Other sweeps start sooner without it.

    workload = job.workload
    assert isinstance(workload, Sign)

    def run(*inputs: Input) -> list[Count]:
        request = request_for(job, *inputs)
        limit = job.options.max_cycles or max(request.max_cycles, _LIMIT_PER_TYPICAL_CYCLE * timed.count.cycles)
        request = replace(request, max_cycles=min(limit, MAX_CYCLES), inspect=not job.core.spec.slow)
        return [call.count for call in checked_calls(job, image, backend, inputs, request)]

    if not job.core.spec.caches and run(timed.given, timed.given) == [timed.count, timed.count]:
        for start in range(0, total, 2):
            yield from run(*map(workload.numbered_input, range(start, min(start + 2, total))))
        return
    warm_up, _ = warm_up_and_timed(job)
    for number in range(total):
        yield run(warm_up, workload.numbered_input(number))[-1]
