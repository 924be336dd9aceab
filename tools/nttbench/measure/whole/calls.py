"""Which calls measure an operation whose work differs with its input by design. docs/method.md gives the reasons.

These calls are long, so each input runs once. The figure is still that of a later call on the timed input.
"""

from dataclasses import replace

from nttbench.backends.backend import Backend
from nttbench.errors import Refusal
from nttbench.measure.calls import Calls, edges_of, rehearsed_request, warm_up_and_timed
from nttbench.measure.runs import CheckedCall, checked_calls, request_for
from nttbench.measure.stages import Progress, Stage, Status
from nttbench.measure.whole.stops import on_a_plain_input
from nttbench.records import Image, Job


def call_once_on_each(job: Job, image: Image, backend: Backend, status: Status) -> Calls:
    """Checks the warm-up input and the timed one in a first run, and then the edge inputs, two to a run.

    Only the first run follows the calls, for the breakdown.
    """
    edges = edges_of(job)
    groups = [warm_up_and_timed(job), *(edges[start : start + 2] for start in range(0, len(edges), 2))]
    calls: list[CheckedCall] = []
    for number, inputs in enumerate(groups, 1):
        status(Progress(Stage.RUNNING, f"run {number} of {len(groups)}"))
        request = replace(request_for(job, *inputs), follows_calls=number == 1)
        try:
            calls += checked_calls(job, image, backend, inputs, request)
        except Refusal as refusal:
            raise (refusal if calls else on_a_plain_input(refusal, job)) from None
    warm_up, timed, *others = calls
    return Calls(None, timed, (timed,), (timed, *others, warm_up))


def time_on_slow_core(job: Job, image: Image, backend: Backend, rehearsal: Calls, status: Status) -> Calls:
    """Makes the one run that gives the figure and the breakdown, after Spike has checked every input on this image."""
    status(Progress(Stage.RUNNING, f"{rehearsal.timed.count.instret:,} instructions a call"))
    inputs = warm_up_and_timed(job)
    rehearsed = [call for call in rehearsal.every if call.given in inputs]
    request = replace(rehearsed_request(job, inputs, rehearsed), follows_calls=True)
    warm_up, timed = checked_calls(job, image, backend, inputs, request)
    return Calls(None, timed, (timed,), (timed, warm_up))
