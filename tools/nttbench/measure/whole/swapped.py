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
    """What the adapters do, as a phrase for each transform that has one."""
    adapters = {part.name: adapter_for(part) for part in kernel.parts}
    return tuple(f"{name} ({', '.join(adapter.adaptations)})" for name, adapter in adapters.items() if adapter)


def not_swapped(kernel: WholeKernel) -> tuple[str, ...]:
    """The transforms that a swap left as they were, since the new kernel lacks them."""
    return tuple(part.name for part in kernel.parts if kernel.swap and part.name in TRANSFORMS and not part.wanted)
