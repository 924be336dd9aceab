"""A profile as text: its tables, and an annotated listing."""

import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar

from nttbench.image.places import Place, SourceLine
from nttbench.report.text.formats import aligned
from nttbench.trace.findings import CAUSES, Cause, Cost, Profile

K = TypeVar("K", bound=Hashable)

_HOTTEST_LINES = 10
_SOURCE_WIDTH = 64
_INSTRUCTION_WIDTH = 32
_NOTE = (
    "each = cycles an instruction. It is charged the cycles since the one before it retired, so in a\n"
    "pipeline a stall falls on the instruction that waits. --listing shows every instruction."
)
_WAITS: dict[Cause, str] = {
    "product": "waiting for a product",
    "quotient": "waiting for a quotient",
    "shift": "waiting for a shift",
    "load": "waiting for a load",
    "store": "waiting for a store",
    "register": "waiting to overwrite a register",
    "fetch": "waiting for a fetch",
    "branch": "a taken or mispredicted branch",
    "other": "other stalls",
}


def profile_tables(profile: Profile) -> str:
    """The cycles by function, by cause of a stall, by class of instruction and by source line."""
    call = f"input {profile.input}, warm call" if profile.warm else f"input {profile.input}"
    title = f"{profile.job}: {profile.cycles:,} cycles, {profile.instructions:,} instructions ({call})"
    stalls = [_by_cause(profile), _lost_by_function(profile)] if profile.pipelined else []
    parts = [title, _by_function(profile), *stalls, _by_class(profile), _by_line(profile), _NOTE + _predicted(profile)]
    return "\n\n".join(filter(None, parts))


def annotated_listing(profile: Profile) -> str:
    """The instructions that ran. A row of dots stands for those that did not."""
    total = profile.cycles
    rows = itertools.chain.from_iterable(
        _listing_rows(function, list(costs), total)
        for function, costs in itertools.groupby(profile.costs, lambda cost: cost.place.function)
    )
    table = [("cycles", "share", "runs", "each", "address   instruction"), *rows]
    widths = [max(len(row[index]) for row in table) for index in range(4)]
    return "\n".join("  ".join([*map(str.rjust, row, widths), row[-1]]).rstrip() for row in table)


def _by_function(profile: Profile) -> str:
    calls: Counter[str] = Counter()
    inclusive: Counter[str] = Counter()
    for call in profile.calls:
        calls[call.callee.function] += call.calls
        inclusive[call.callee.function] += call.cycles
    rows = [
        [name, *cells, f"{calls[name]:,}", f"{inclusive[name]:,}"] if name in calls else [name, *cells, "", ""]
        for name, cells in _totals(profile, lambda place: place.function)
    ]
    total = ["total", *_cells(profile.cycles, profile.instructions, profile.cycles), "", ""]
    return aligned(["function", "cycles", "share", "instructions", "each", "calls", "with callees"], [*rows, total])


def _by_cause(profile: Profile) -> str:
    lost, total = profile.lost, profile.cycles
    rows = [("retiring instructions", total - lost.total()), *((_WAITS[cause], n) for cause, n in lost.most_common())]
    cells = [[name, f"{cycles:,}", f"{cycles / total:.1%}"] for name, cycles in [*rows, ("total", total)]]
    return aligned(["spent on", "cycles", "share"], cells)


def _lost_by_function(profile: Profile) -> str:
    lost = profile.lost
    causes = [cause for cause in CAUSES if lost[cause]]
    functions = sorted(profile.lost_by_function.items(), key=lambda pair: -pair[1].total())
    rows = [[name, f"{own.total():,}", *(f"{own[cause]:,}" for cause in causes)] for name, own in functions if own]
    return aligned(["function", "lost", *causes], rows) if rows else ""


def _predicted(profile: Profile) -> str:
    found = profile.prediction
    if not (found and found.cycles):
        return ""
    condition = ", if every access hits and every branch is predicted" if found.assumes_hits else ""
    return f"\nThe core's costs predict {found.cycles:,} cycles ({found.error:+z.1%}){condition}."


def _by_class(profile: Profile) -> str:
    rows = [[name, *cells] for name, cells in _totals(profile, lambda place: place.instruction_class)]
    return aligned(["class", "cycles", "share", "instructions", "each"], rows)


def _by_line(profile: Profile) -> str:
    totals = _totals(profile, lambda place: place.source or place.function)
    rows = [
        [_position(line), _shortened(line.text), *cells[:2]]
        if isinstance(line, SourceLine)
        else [line, "(no source line)", *cells[:2]]
        for line, cells in totals[:_HOTTEST_LINES]
    ]
    heading = "source" if len(rows) == len(totals) else f"source: the costliest {len(rows)} of {len(totals):,} lines"
    return aligned(["line", heading, "cycles", "share"], rows, left=2)


def _totals(profile: Profile, key: Callable[[Place], K]) -> list[tuple[K, list[str]]]:
    """The cells of each group of instructions, the costliest first."""
    cycles: Counter[K] = Counter()
    instructions: Counter[K] = Counter()
    for cost in profile.costs:
        cycles[key(cost.place)] += cost.cycles
        instructions[key(cost.place)] += cost.instructions
    total = cycles.total()
    return [(group, _cells(spent, instructions[group], total)) for group, spent in cycles.most_common()]


def _cells(cycles: int, instructions: int, total: int) -> list[str]:
    return [f"{cycles:,}", f"{cycles / total:.1%}", f"{instructions:,}", f"{cycles / instructions:.1f}"]


def _listing_rows(function: str, costs: list[Cost], total: int) -> Iterator[tuple[str, ...]]:
    def remark(text: str) -> tuple[str, ...]:
        return "", "", "", "", text

    own = sum(cost.cycles for cost in costs)
    yield remark("")
    yield f"{own:,}", f"{own / total:.1%}", "", "", f"{function}:"
    source, following = None, costs[0].place.address - costs[0].place.offset
    for cost in costs:
        place = cost.place
        if place.address != following:
            yield remark("...")
        if place.source and place.source != source:
            yield remark(f"# {_position(place.source)}  {place.source.text}")
        lost = ", ".join(f"{cause} {cycles:,}" for cause, cycles in cost.lost.most_common())
        text = f"{place.text.expandtabs():<{_INSTRUCTION_WIDTH}}  lost: {lost}" if lost else place.text
        yield *_cells(cost.cycles, cost.instructions, total), f"{place.address:08x}  {text}"
        source, following = place.source, place.address + place.size


def _position(line: SourceLine) -> str:
    return f"{line.path.name}:{line.number}"


def _shortened(text: str) -> str:
    return text if len(text) <= _SOURCE_WIDTH else text[: _SOURCE_WIDTH - 3] + "..."
