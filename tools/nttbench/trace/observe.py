"""A run that the harness watches, with the checks of any other."""

from collections.abc import Sequence

from nttbench.backends.verilator import Observation, Verilator, Watch
from nttbench.measure.runs import check
from nttbench.records import Image, Job, Request
from nttbench.workloads.workload import Input


def checked_observation(
    job: Job, image: Image, simulator: Verilator, inputs: Sequence[Input], request: Request, watch: Watch
) -> Observation:
    """Runs the image under watch. Raises Refusal unless the run passes every check."""
    observation = simulator.observe(image, request, watch)
    check(job, image, simulator, inputs, request, observation.run)
    return observation
