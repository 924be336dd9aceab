"""A leak check as text."""

from nttbench.image.places import Place
from nttbench.prove.claim import Proved
from nttbench.trace.findings import Leak, LeakCheck, LeakKind
from nttbench.wording import plural

MOST_LEAKS = 5
_MOST_CALLERS = 4
_MOST_NAMES = 6

# What the leak is called, and how to say what one input did there.
_WORDS: dict[LeakKind, tuple[str, str]] = {
    "branch": ("A branch depends on the data", "goes on to {}"),
    "address": ("A data address depends on the data", "accesses {}"),
    "time": ("An instruction's time depends on the data", "takes {}"),
}


def leak_report(check: LeakCheck) -> str:
    """The verdict of a leak check, and its first leaks."""
    baseline, total = next(iter(check.cycles)), len(check.cycles)
    differing = {name for leak in check.leaks for name in leak.inputs}
    if not differing:
        return (
            f"{check.job}: timing leaks: none seen on {total:,} inputs\n"
            f"  {cycle_range(check)}, with the same PCs, data addresses and time for each instruction{_proof(check)}\n"
            "  Other inputs, cores or compiler flags may still leak (docs/timing-leaks.md)."
        )
    parts = [
        f"{check.job}: TIMING LEAK: {len(differing):,} of {total - 1:,} inputs differ from {baseline}\n"
        f"  {cycle_range(check)}{_proof(check)}",
        *(leak_text(leak, baseline) for leak in check.leaks[:MOST_LEAKS]),
    ]
    if later := len(check.leaks[MOST_LEAKS:]):
        parts.append(f"Inputs first differ at {plural(later, 'more instruction')}, later in the call.")
    return "\n\n".join([*parts, "One leak can hide those after it, so check again once these are gone."])


def _proof(check: LeakCheck) -> str:
    """A further line on what the prover says of all inputs."""
    match check.proof:
        case None:
            return ""
        case Proved(oblivious=True):
            return "\n  proved: no branch or address depends on the data; the time of each instruction is only tested"
        case Proved():
            return "\n  not proved: the prover met a branch or address that may depend on the data"
        case unproved:
            return f"\n  not proved: {unproved}"


def cycle_range(check: LeakCheck) -> str:
    cycles, unit = check.cycles, "cycles in the cold call" if check.cold else "cycles"
    least, most = min(cycles, key=cycles.__getitem__), max(cycles, key=cycles.__getitem__)
    if cycles[least] == cycles[most]:
        return f"{cycles[least]:,} {unit} on every input"
    return (
        f"{cycles[least]:,} ({least}) to {cycles[most]:,} ({most}) {unit}: a spread of {cycles[most] - cycles[least]:,}"
    )


def leak_text(leak: Leak, baseline: str) -> str:
    heading, action = _WORDS[leak.kind]
    lines = where_it_ran(leak.place, leak.callers)
    lines.append(f"{baseline} {action.format(leak.expected)}; {leak.inputs[0]} {action.format(leak.seen)}")
    inputs = ", ".join(leak.inputs[:_MOST_NAMES])
    if others := len(leak.inputs[_MOST_NAMES:]):
        inputs += f" and {others:,} more"
    lines.append(f"inputs that first differ here: {inputs}")
    return "\n  ".join([f"{heading}, first at instruction {leak.index + 1:,} of the call:", *lines])


def where_it_ran(place: Place, callers: tuple[Place, ...]) -> list[str]:
    """The lines that show an instruction, its source and its callers."""
    lines = [f"{place.address:08x}  {place.text}", *_where("in", place)]
    for caller in callers[:_MOST_CALLERS]:
        lines += _where("called from", caller)
    if outer := len(callers[_MOST_CALLERS:]):
        lines.append(f"and {plural(outer, 'more caller')}")
    return lines


def _where(lead: str, place: Place) -> list[str]:
    """The lines that say where an instruction is. A file that is not on this machine gets no path."""
    function, source = f"{lead} {place.function}+{place.offset:#x}", place.source
    if not source:
        return [function]
    if not source.text:
        return [f"{function}, {source.path.name}:{source.number}"]
    return [f"{function}, {source.path}:{source.number}", f"    {source.text}"]
