"""Proves a job's image, and has a simulator confirm any input that the prover holds against it."""

from collections.abc import Callable
from dataclasses import dataclass

from nttbench.backends.backend import Backend
from nttbench.errors import NttbenchError, Refusal, Refuted
from nttbench.image.places import Place, Places
from nttbench.measure.runs import KERNEL_FAULTS
from nttbench.measure.single_input import check_input, unchecked_output
from nttbench.prove.adapter import claim_for
from nttbench.prove.claim import NotProved, Proved, Witness
from nttbench.prove.verdicts import ProverFailed, verdict_on
from nttbench.records import Image, Job, is_ring_job
from nttbench.results import Measurement, without_paths
from nttbench.toolchain.compiler import find_compiler
from nttbench.workloads.workload import Input

COUNTEREXAMPLE = "counterexample"  # Its name as an input


@dataclass(frozen=True)
class Unproved:
    """Why there is no proof. If not `finished`, the attempt was cut short, which says nothing about the image."""

    reason: str
    place: Place | None = None
    finished: bool = True

    def __str__(self) -> str:
        return f"{self.reason}; at {_where(self.place)}" if self.place else self.reason


def prove_image(job: Job, image: Image, seconds: int, simulator: Callable[[], Backend]) -> Proved | Unproved:
    """The verdict within this much CPU time. Raises Refuted if `simulator`, called only at need, shows it wrong."""
    if not is_ring_job(job):
        return Unproved("the prover knows only transforms and products", finished=False)
    if job.accel:
        return Unproved("the prover has no model of an accelerator")
    try:
        verdict = verdict_on(claim_for(job, image), seconds)
    except ProverFailed as failure:
        return Unproved(f"the prover failed: {failure}", finished=False)
    match verdict:
        case Proved():
            return verdict
        case NotProved(out_of_time=True):
            return Unproved(f"the time limit of {seconds} s has passed; --prove-seconds raises it", finished=False)
        case NotProved(pc, reason):
            return Unproved(reason, _place(job, image, pc))
        case Witness():
            return _confirm(job, image, verdict, simulator)


def with_verdict(measurement: Measurement, verdict: Proved | Unproved) -> Measurement:
    """Records the verdict. `proved` is a fact about the image, so an attempt that was cut short leaves it None."""
    if isinstance(verdict, Proved):
        return measurement.model_copy(update={"proved": True, "output_proved": str(verdict.output)})
    proved = False if verdict.finished else None
    return measurement.model_copy(update={"proved": proved, "not_proved": without_paths(str(verdict))})


def _confirm(job: Job, image: Image, witness: Witness, simulator: Callable[[], Backend]) -> Unproved:
    """Raises Refuted if the simulator agrees. It lets some things pass that a proof does not, such as a stray load."""
    place = _place(job, image, witness.pc)
    try:
        backend, given = simulator(), Input(COUNTEREXAMPLE, witness.values)
        check_input(job, image, backend, given, unchecked_output(job, image, backend, given))
    except NttbenchError as error:
        if not (isinstance(error, Refusal) and error.cause in KERNEL_FAULTS):
            return Unproved(f"an input seems to go wrong, and no simulator confirmed it: {error}", finished=False)
        lines = [*error.message.split("\n")[:2], f"  the prover found this input; it goes wrong at {_where(place)}"]
        if place.source and place.source.text:
            lines.append(f"    {place.source.text}")
        raise Refuted(error.cause, "\n".join(lines), witness.values) from None
    return Unproved(f"on some input {witness.reason}, though the simulator's run of it passes", place)


def _place(job: Job, image: Image, pc: int) -> Place:
    return Places(image, find_compiler(job.options.compiler)).at(pc)


def _where(place: Place) -> str:
    """The instruction, its function and its source line, with no path of this machine."""
    line = f", {place.source.path.name}:{place.source.number}" if place.source else ""
    return f"`{' '.join(place.text.split())}` ({place.function}+{place.offset:#x}{line})"
