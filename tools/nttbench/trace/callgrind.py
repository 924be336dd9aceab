"""A profile in the callgrind format, version 1, as KCachegrind and callgrind_annotate read it."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from nttbench.image.places import Place
from nttbench.trace.findings import CAUSES, CallEdge, Cause, Profile

_NO_FILE = "???"


def callgrind(profile: Profile) -> str:
    """The text of a callgrind file."""
    causes, lost = CAUSES if profile.pipelined else (), profile.lost
    totals = _counts(profile.cycles, profile.instructions, lost, causes)
    header = [
        "# callgrind format",
        "version: 1",
        "creator: nttbench",
        f"cmd: {_one_line(profile.job)}",
        f"desc: Input: {profile.input}",
        "positions: instr line",
        " ".join(["events: Cycles Instructions", *(f"Lost{cause.capitalize()}" for cause in causes)]),
        f"summary: {totals}",
    ]
    return "\n".join([*header, "", *_body(profile, causes), "", f"totals: {totals}", ""])


def _body(profile: Profile, causes: Sequence[Cause]) -> Iterator[str]:
    """The lines of costs and calls.

    Readers know a function by its file and name, so each has one home: the file of its first instruction.
    """
    files, functions = _NameNumbers(), _NameNumbers()
    homes = {cost.place.function: _file(cost.place) for cost in reversed(profile.costs)}
    calls_from: defaultdict[int, list[CallEdge]] = defaultdict(list)
    for call in profile.calls:
        calls_from[call.site.address].append(call)
    lost_in = _LostInCalls(profile)

    yield f"ob={_NameNumbers()(str(profile.elf))}"
    for function, costs in itertools.groupby(profile.costs, lambda cost: cost.place.function):
        current = homes[function]
        yield from ("", f"fl={files(current)}", f"fn={functions(function)}")
        for cost in costs:
            if _file(cost.place) != current:
                current = _file(cost.place)
                yield f"{'fe' if current == homes[function] else 'fi'}={files(current)}"
            yield f"{_position(cost.place)} {_counts(cost.cycles, cost.instructions, cost.lost, causes)}"
            for call in calls_from[cost.place.address]:
                if not homes[call.callee.function] == homes[function] == current:
                    yield f"cfi={files(homes[call.callee.function])}"
                yield f"cfn={functions(call.callee.function)}"
                yield f"calls={call.calls} {_position(call.callee)}"
                yield f"{_position(cost.place)} {_counts(call.cycles, call.instructions, lost_in(call), causes)}"


def _counts(cycles: int, instructions: int, lost: Counter[Cause], causes: Sequence[Cause]) -> str:
    return " ".join(map(str, [cycles, instructions, *(lost[cause] for cause in causes)]))


class _LostInCalls:
    """The cycles lost in the calls from one site. The sites of a callee share its losses as they share its cycles."""

    def __init__(self, profile: Profile) -> None:
        self._lost = profile.lost_by_function
        self._cycles: Counter[str] = Counter()
        calls_from: defaultdict[str, list[CallEdge]] = defaultdict(list)
        for call in profile.calls:
            self._cycles[call.callee.function] += call.cycles
            calls_from[call.site.function].append(call)
        for function in sorted(calls_from, key=lambda name: self._cycles[name]):  # As a rule, callees come first.
            self._lost[function] = sum(map(self, calls_from[function]), self._lost[function])

    def __call__(self, call: CallEdge) -> Counter[Cause]:
        callee = call.callee.function
        whole = self._cycles[callee] or 1
        return Counter({cause: cycles * call.cycles // whole for cause, cycles in self._lost[callee].items()})


class _NameNumbers:
    """The format's name compression, under which a name that starts with a bracket is still a name."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, name: str) -> str:
        if name in self._numbers:
            return f"({self._numbers[name]})"
        self._numbers[name] = len(self._numbers) + 1
        return f"({self._numbers[name]}) {_one_line(name)}"


def _file(place: Place) -> str:
    return str(place.source.path) if place.source else _NO_FILE


def _position(place: Place) -> str:
    return f"{place.address:#x} {place.source.number if place.source else 0}"


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
