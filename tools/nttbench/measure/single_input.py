"""Runs a kernel on one given input: a user's, or one that the prover found."""

from nttbench.backends.backend import Backend
from nttbench.measure.calls import warm_up_and_timed
from nttbench.measure.check import check_output
from nttbench.measure.faults import check_run
from nttbench.measure.runs import cached_run, request_for
from nttbench.records import Image, Job
from nttbench.ring.contract import Coefficients
from nttbench.workloads.workload import Input


def unchecked_output(job: Job, image: Image, backend: Backend, given: Input) -> Coefficients:
    """What a later call returns for this input, right or wrong, provided that the run ended cleanly."""
    warm_up, _ = warm_up_and_timed(job)
    return _last_output(job, image, backend, warm_up, given)


def check_input(job: Job, image: Image, backend: Backend, given: Input, output: Coefficients) -> None:
    """Raises Refusal unless that `output` is right, and that of a first call too.

    What an earlier call left in the variables or on the stack may hide a fault.
    """
    check_output(job, given, output)
    check_output(job, Input(f"{given.name}, in a first call", given.values), _last_output(job, image, backend, given))


def _last_output(job: Job, image: Image, backend: Backend, *inputs: Input) -> Coefficients:
    request = request_for(job, *inputs)
    run = cached_run(image, backend, request)
    check_run(job, image, [given.name for given in inputs], request, run)
    return job.workload.unpack(run.outputs[-1])
