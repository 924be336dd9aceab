"""A transform that was swapped into a whole scheme: its check alone, and what its adapters do."""

from collections.abc import Callable

from nttbench.catalog.kernels.kernel import TRANSFORMS
from nttbench.catalog.kernels.whole import WholeKernel
from nttbench.codegen.adapters.adapter import adapter_for
from nttbench.errors import Refusal, Refuted
from nttbench.records import Job


def check_swapped_alone(job: Job, measure: Callable[[Job], object]) -> None:
    """Measures each transform that was swapped in alone, with any proof. Raises Refusal if one fails.

    A scheme's inputs reach none of a transform's edge cases, and an adapter trusts the declared contract.
    """
    for part in (part for part in job.kernel.parts if part.wanted):
        try:
            measure(job.of_part(part))
        except Refusal as refusal:
            advice = (
                "\n  `nttbench bench` of that transform alone gives the input" if isinstance(refusal, Refuted) else ""
            )
            message = f"the {part.name} of {part.kernel.id} fails alone: {refusal.message}{advice}"
            raise Refusal(refusal.cause, message) from None


def adaptations(kernel: WholeKernel) -> tuple[str, ...]:
    """What it took to swap the transforms in, as a phrase for each that was adapted or was left as it is."""
    phrases = []
    for part in (part for part in kernel.parts if kernel.swap and part.name in TRANSFORMS):
        if not part.wanted:
            phrases.append(f"{part.name}: not swapped, still {part.kernel.id}")
        elif adapter := adapter_for(part):
            phrases.append(f"{part.name}: {', '.join(adapter.adaptations)}")
    return tuple(phrases)
