"""Explains the ways in which a user's implementation of a whole scheme typically fails."""

from nttbench.catalog.whole_schemes import standards
from nttbench.errors import Refusal
from nttbench.image.support.library import HEAP_SIZE_MACRO
from nttbench.records import Image, Job, is_whole_job

# By the function of firmware/whole/support in which the run trapped.
_STOPS = {
    "nttbench_stop_heap_full": (
        "heap",
        f"the heap has no room for a request\n  free what is no longer used, or enlarge it with -D {HEAP_SIZE_MACRO}=N",
    ),
    "nttbench_stop_bad_free": ("heap", "free or realloc got a pointer that is no block in use"),
    "nttbench_stop_exit": ("exit", "the code called exit"),
    "nttbench_stop_abort": ("exit", "the code called abort"),
    "nttbench_stop_assert": ("exit", "an assert failed"),
}


def stop_at(image: Image, pc: int) -> Refusal | None:
    """Why the code gave up, if that is what a trap at this PC means."""
    stop = _STOPS.get(image.symbol_at(pc)[1])
    return Refusal(*stop) if stop else None


def on_a_plain_input(refusal: Refusal, job: Job) -> Refusal:
    """Adds the likely causes if a user's code is wrong on an input that has nothing special about it."""
    if not is_whole_job(job) or job.op.interface.strict or refusal.cause not in ("wrong-result", "stray-write"):
        return refusal
    scheme = standards()[job.kernel.scheme]
    hint = (
        f"the code may be for another parameter set than {scheme.id}; many libraries choose it with a -D\n"
        f"  or it may be {scheme.old_name} of round 3 or a draft of the standard, which give other bytes\n"
        "  if it draws other random bytes than the standard's first, name its derandomised function with --symbol"
    )
    return Refusal(refusal.cause, f"{refusal.message}\n  {hint}")
