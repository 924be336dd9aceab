"""Shows `compact` and `fast` as one where the generator wrote the same code for both."""

from collections.abc import Callable, Hashable, Mapping, Sequence

from nttbench.report.study.entries import Entry, Row, figures_of, grouped, ranks
from nttbench.report.text.grid import Repeat

FIRST, SECOND = "compact", "fast"
BOTH = f"{FIRST} = {SECOND}"

Line = Callable[[Entry], Hashable]


def _cell(entry: Entry) -> Hashable:
    return (entry.row.build, entry.row.origin, entry.host)


def joined(
    entries: Sequence[Entry],
    line: Line = _cell,
    beside: Callable[[Entry], object] = lambda _: None,
) -> list[Entry]:
    """Drops the entries of `fast` that repeat `compact`, and gives those of `compact` both names.

    Entries of one job and one `line` are shown together, so they are joined only if they all are the same code.
    `beside` gives whatever else is shown with an entry, and must agree as well.
    """
    renamed: set[int] = set()
    dropped: set[int] = set()
    tuned = (entry for entry in entries if entry.row.impl in (FIRST, SECOND))
    for shown in grouped(tuned, lambda e: (e.row.scheme, e.row.op, e.row.accel, e.row.ntt, line(e))).values():
        firsts, seconds = (
            {(e.row.build, e.row.origin, e.host): e for e in shown if e.row.impl == name} for name in (FIRST, SECOND)
        )
        if firsts.keys() == seconds.keys() and all(
            _is_same_code(first, seconds[key]) and beside(first) == beside(seconds[key])
            for key, first in firsts.items()
        ):
            renamed.update(map(id, firsts.values()))
            dropped.update(map(id, seconds.values()))
    return [_with_both_names(e) if id(e) in renamed else e for e in entries if id(e) not in dropped]


def repeats(entries: Sequence[Entry], line: Line = _cell) -> list[Entry]:
    """The entries of `fast` that `joined` drops."""
    kept = {id(entry.measurement) for entry in joined(entries, line)}
    return [entry for entry in entries if id(entry.measurement) not in kept]


def repeated_rows(rows: Mapping[Row, Sequence[Entry]]) -> dict[int, Repeat]:
    """For each row of `fast`, by its index, the cores on which it is the same code as the row of `compact`."""
    entries = [entry for row in rows.values() for entry in row]
    found = repeats(entries, lambda entry: (entry.row.build, entry.row.origin, entry.host.core))
    index = ranks(rows)
    return {
        index[row]: Repeat(
            index[row._replace(kernel=f"{row.scheme}/{FIRST}")],
            f"{row.scheme}/{BOTH}",
            tuple(entry.host.core for entry in alike),
        )
        for row, alike in grouped(found, lambda entry: entry.row).items()
    }


def _is_same_code(one: Entry, other: Entry) -> bool:
    """Equal counts prove nothing: the images must have one hash. Nor may joining hide any other difference."""
    ours, theirs = one.measurement, other.measurement
    if not ours.image_sha256 or ours.image_sha256 != theirs.image_sha256:
        return False
    terms = ("ring", "contract", "first_call", "spread_unknown", "stack_exact", "proved")
    return figures_of(one) == figures_of(other) and all(getattr(ours, term) == getattr(theirs, term) for term in terms)


def _with_both_names(entry: Entry) -> Entry:
    return entry._replace(row=entry.row._replace(kernel=f"{entry.row.scheme}/{BOTH}"))
