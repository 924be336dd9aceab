"""Times an op's `prepare` step alone, to say how much of the op's figure it takes."""

from dataclasses import replace

from nttbench.backends.backend import Backend
from nttbench.image.build import build_image
from nttbench.measure.calls import warm_up_and_timed
from nttbench.measure.counts import count_calls
from nttbench.measure.faults import check_run
from nttbench.measure.runs import cached_run, request_for
from nttbench.records import Count, Job


def count_prepare(job: Job, backend: Backend) -> Count | None:
    """The count of a later call on the timed input, if the op has such a step.

    What the step leaves is the kernel's own affair, and has been checked through the op's output.
    """
    if not (prepare := job.op.prepare):
        return None
    alone = replace(job, op=replace(job.op, symbol=prepare.symbol, args=prepare.args, prepare=None))
    image, inputs = build_image(alone), warm_up_and_timed(alone)
    request = request_for(alone, *inputs)
    run = cached_run(image, backend, request)
    reply = check_run(alone, image, [given.name for given in inputs], request, run)
    return count_calls(alone, run, reply, backend.counts_cycles)[-1]
