"""The cycles that the timing model gives to a whole call. The image runs in Python, and no simulator takes part."""

import itertools

from nttbench import limits
from nttbench.errors import Refusal
from nttbench.image import access
from nttbench.image.build import build_image
from nttbench.measure.calls import warm_up_and_timed
from nttbench.measure.costs import with_costs
from nttbench.measure.measure import measure
from nttbench.measure.runs import request_for
from nttbench.measure.stages import Status
from nttbench.records import Image, Job
from nttbench.riscv.hart import Hart, Trap
from nttbench.timing.follow import follow_hart
from nttbench.timing.ops import TimedOp
from nttbench.timing.pipeline import Pipeline
from nttbench.trace.emulation import loaded_hart, run_to_call, too_long
from nttbench.trace.findings import Prediction


def compare_with_model(job: Job, status: Status = lambda _: None) -> Prediction:
    """Measures a job, with all its checks, and predicts the same call."""
    job = with_costs(job)
    cycles = measure(job, status).cycles
    assert cycles is not None, "a core that has costs counts cycles"
    return prediction_for(job, build_image(job), cycles)


def prediction_for(job: Job, image: Image, measured: int) -> Prediction:
    """The model's account of a call that took `measured` cycles, or why it has none."""
    if job.accel:
        return Prediction(measured, None, why_not="the model knows no accelerator")
    try:
        return Prediction(measured, predict(job, image), assumes_hits=job.core.spec.caches)
    except Refusal as refusal:
        return Prediction(measured, None, why_not=refusal.message)


def predict(job: Job, image: Image) -> int:
    """The cycles of the timed call by the core's costs, if every access hits the caches.

    Raises Refusal if the model cannot follow the call.
    """
    inputs = warm_up_and_timed(job)
    request = request_for(job, *inputs[0 if image.variables else 1 :])  # Only variables tell a later call apart.
    hart = loaded_hart(image, request)
    try:
        return [_next_call(job, image, hart) for _ in request.inputs][-1]
    except Trap as trap:
        raise Refusal("trap", f"the model cannot follow {trap.reason}, at {image.locate(trap.pc)}") from None


def _next_call(job: Job, image: Image, hart: Hart) -> int:
    run_to_call(image, hart)
    pipeline, tables = Pipeline(job.core.costs, hart.pc), access.constants(image)[0]
    ops = follow_hart(hart, image.markers.returned, range(tables.start, tables.end))
    for op in itertools.islice(ops, limits.PREDICTED_INSTRUCTIONS):
        pipeline.issue(op)
    if hart.pc != image.markers.returned:
        raise too_long()
    return pipeline.earliest(TimedOp("alu", size=2))
