"""A transform that was swapped into a whole scheme: its check alone, and what a result says of it."""

from collections.abc import Callable, Sequence

from nttbench.catalog.kernels.kernel import TRANSFORMS
from nttbench.catalog.kernels.whole import WholeKernel
from nttbench.codegen.adapters.adapter import adapter_for
from nttbench.errors import Refusal, Refuted
from nttbench.records import Job, WholeJob
from nttbench.results import Measurement, without_paths


def check_swapped_alone(job: Job, measure: Callable[[Job], Measurement]) -> list[Measurement]:
    """Measures each transform that was swapped in alone, with any proof. Raises Refusal if one fails.

    A scheme's inputs reach none of a transform's edge cases, and an adapter trusts the declared contract.
    """
    alone = []
    for part in (part for part in job.kernel.parts if part.wanted):
        try:
            alone.append(measure(job.of_part(part)))
        except Refusal as refusal:
            advice = (
                "\n  `nttbench bench` of that transform alone gives the input" if isinstance(refusal, Refuted) else ""
            )
            message = f"the {part.name} of {part.kernel.id} fails alone: {refusal.message}{advice}"
            raise Refusal(refusal.cause, message) from None
    return alone


def with_swap(measurement: Measurement, job: WholeJob, alone: Sequence[Measurement]) -> Measurement:
    """Adds what the figure owes to the transforms that were swapped in. `alone` are their own measurements."""
    if not (measurement.whole and alone):
        return measurement
    facts = {
        "adapted": adaptations(job.kernel),
        "not_swapped": not_swapped(job.kernel),
        "ntt_flags": _own_flags(job),
        "ntt_proved": all(each.proved for each in alone) if job.proof_seconds else None,
    }
    return measurement.model_copy(update={"whole": measurement.whole.model_copy(update=facts)})


def adaptations(kernel: WholeKernel) -> tuple[str, ...]:
    """What the adapters do, as a phrase for each transform that has one."""
    adapters = {part.name: adapter_for(part) for part in kernel.parts}
    return tuple(f"{name} ({', '.join(adapter.adaptations)})" for name, adapter in adapters.items() if adapter)


def not_swapped(kernel: WholeKernel) -> tuple[str, ...]:
    """The transforms that a swap left as they were, since the new kernel lacks them."""
    return tuple(part.name for part in kernel.parts if kernel.swap and part.name in TRANSFORMS and not part.wanted)


def _own_flags(job: Job) -> tuple[str, ...]:
    """The flags that the manifest of the swapped-in kernel adds to those of the command line."""
    part = next(job.of_part(part) for part in job.kernel.parts if part.wanted)
    march = [f"-march={part.march}"] if part.march != job.march else []
    return tuple(map(without_paths, (*march, *(f"-D{each}" for each in part.kernel.defines), *part.kernel.flags)))
