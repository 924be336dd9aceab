"""Finds for each measurement of an old file its partner in a new one."""

from collections.abc import Callable, Hashable, Sequence

from nttbench.report.study.entries import Entry, grouped

Pair = tuple[Entry, Entry]
Aspect = Callable[[Entry], Hashable]

# What makes two set-ups near, the weightiest first: what a sweep varies, and then what an upgrade changes.
_ASPECTS: tuple[Aspect, ...] = (
    lambda entry: (entry.host.timing, entry.host.vlen),
    lambda entry: entry.row.build.level,
    lambda entry: entry.row.build.compiler_family,
    lambda entry: entry.row.build.flags,
    lambda entry: (entry.host.memory, entry.host.isa, entry.host.parameters),
    lambda entry: entry.row.build,
)


def job_of(entry: Entry) -> tuple[str, ...]:
    """The kernel, op, accelerator, transform and core, which partners always share."""
    return (*entry.row.job, entry.host.name)


def pair_up(old: Sequence[Entry], new: Sequence[Entry]) -> list[Pair]:
    """Pairs entries of one job and unit, in the order of `new`: equal set-ups first, and then the nearest."""
    pairs: list[Pair] = []
    for before, after in _alike(old, new, lambda entry: (job_of(entry), entry.host, entry.row.build)):
        if len(before) == len(after):
            pairs += zip(before, after, strict=True)
    for before, after in _alike(*left_over(old, new, pairs), lambda entry: (job_of(entry), entry.host.timed)):
        pairs += _nearest(before, after, _ASPECTS)
    place = {id(entry): index for index, entry in enumerate(new)}
    return sorted(pairs, key=lambda pair: place[id(pair[1])])


def left_over(old: Sequence[Entry], new: Sequence[Entry], pairs: Sequence[Pair]) -> tuple[list[Entry], list[Entry]]:
    """The old and the new entries that are in no pair."""
    paired = {id(entry) for pair in pairs for entry in pair}
    return [entry for entry in old if id(entry) not in paired], [entry for entry in new if id(entry) not in paired]


def _nearest(old: list[Entry], new: list[Entry], aspects: Sequence[Aspect]) -> list[Pair]:
    """Pairs those that agree in the first aspect, and then the rest without it. In a tie nothing is paired."""
    if len(old) == len(new) == 1:
        return [(old[0], new[0])]
    if not (old and new and aspects):
        return []
    aspect, later = aspects[0], aspects[1:]
    if len({aspect(entry) for entry in (*old, *new)}) == 1:
        return _nearest(old, new, later)
    pairs = [pair for before, after in _alike(old, new, aspect) for pair in _nearest(before, after, later)]
    return pairs + _nearest(*left_over(old, new, pairs), later)


def _alike(old: Sequence[Entry], new: Sequence[Entry], aspect: Aspect) -> list[tuple[list[Entry], list[Entry]]]:
    """The old and the new entries for each value of the aspect that both sides have."""
    before, after = grouped(old, aspect), grouped(new, aspect)
    return [(before[value], after[value]) for value in after if value in before]
