"""Sets each whole scheme whose transform was swapped beside the same code with its own transform."""

from collections.abc import Sequence
from typing import NamedTuple

from nttbench.report.study.baseline import own_transforms
from nttbench.report.study.entries import Entry, grouped
from nttbench.report.study.metrics import count


class SwapSet(NamedTuple):
    """One op of one implementation, on one core and at one setting, with each transform that was measured.

    `own` is the one of the `entries` that has the implementation's own transform, if it was measured.
    """

    own: Entry | None
    entries: Sequence[Entry]

    @property
    def swaps(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_swap]

    def saving(self, entry: Entry) -> float | None:
        """The percentage of the count with the own transform that this swap saves. A slower one's is negative."""
        if not (self.own and entry.is_swap and count(self.own.measurement)):
            return None
        return 100 * (1 - count(entry.measurement) / count(self.own.measurement))

    @property
    def bound(self) -> float | None:
        """The percentage that a transform of zero cycles would save."""
        if not (self.own and self.own.whole.breakdown and self.own.measurement.cycles):
            return None
        return 100 * self.own.whole.breakdown.ntt / self.own.measurement.cycles


def swap_sets(entries: Sequence[Entry]) -> list[SwapSet]:
    """Puts each entry into one set. The sets come in the order of their first entries."""
    own_of = own_transforms(entries)

    def key(entry: Entry) -> object:
        first = (own_of(entry) if entry.is_swap else None) or entry
        return (first.row._replace(accel="", ntt="") if first.is_swap else first.row, first.host, first.is_swap)

    return [
        SwapSet(next((entry for entry in alike if not entry.is_swap), None), alike)
        for alike in grouped(entries, key).values()
    ]


def transform_name(entry: Entry) -> str:
    """The transform's name, without its scheme where that is the one of the implementation's own transform."""
    scheme = (entry.whole.own_ntt or "").partition("/")[0]
    return entry.row.ntt.removeprefix(f"{scheme}/")
