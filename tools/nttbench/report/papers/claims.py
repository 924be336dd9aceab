"""Whether the papers' claims hold for our designs."""

import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nttbench.report.papers.designs import ComparedDesign
from nttbench.report.papers.figures_of_merit import FIGURES_OF_MERIT
from nttbench.report.papers.published import PaperClaim, papers
from nttbench.report.study.entries import grouped, ranks
from nttbench.report.text.grid import Cell, Column, Table, about, breaks_between, times

_MARGIN = 0.1


class _Trial(NamedTuple):
    """By how much the winners lead. Without `ours`, `why_open` says what is missing."""

    scheme: str
    published: float | None
    in_cycles: float | None = None
    ours: float | None = None
    why_open: str = "no Fmax"

    @property
    def verdict(self) -> str:
        if not self.ours or not self.published:
            return f"open: {self.why_open}"
        if self.ours >= (1 - _MARGIN) * self.published:
            return "reproduced"
        return "ahead, by less than published" if self.ours >= 1 + _MARGIN else "not reproduced"


def claims_table(designs: Sequence[ComparedDesign]) -> Table:
    """Holds each paper's claim against our designs, ring by ring and on average."""
    rows, subjects, notes = [], [], []
    for claim in _claims_in_order(designs):
        trials = list(_trials(claim, designs))
        for trial in (*trials, *_mean(trials)):
            ratios = (Cell(times(ratio) or "-", ratio) for ratio in (trial.published, trial.in_cycles, trial.ours))
            rows.append([Cell(claim.text), Cell(trial.scheme), *ratios, Cell(trial.verdict)])
            subjects.append(about(trial.scheme, core=designs[0].entry.host.core))
        if trials and claim.note:
            notes.append(claim.note)
    columns = [Column("claim"), Column("scheme"), Column("published", numeric=True)]
    columns += [Column("ours", (unit,), True) for unit in ("in bare cycles", "in its figure of merit")]
    rule = (
        f"Reproduced means at least {1 - _MARGIN:.0%} of the factor that the paper's figures give. A lead of less than "
        f"{_MARGIN:.0%} is no lead, as Fmax varies from seed to seed. Several winners count by their mean."
    )
    breaks = breaks_between([row[0].text for row in rows])
    return Table("The papers' claims", [*columns, Column("verdict")], rows, [rule, *notes], breaks, subjects=subjects)


def _claims_in_order(designs: Sequence[ComparedDesign]) -> list[PaperClaim]:
    """The claims about these designs, in the order of the designs."""
    place = ranks(design.accel for design in designs if design.published)
    claims = [claim for paper in papers() for claim in paper.claims if claim.loser in place]
    return sorted(claims, key=lambda claim: place[claim.loser])


def _trials(claim: PaperClaim, designs: Sequence[ComparedDesign]) -> Iterator[_Trial]:
    names = (claim.loser, *claim.winners)
    for scheme, found in grouped((design for design in designs if design.published), lambda d: d.scheme).items():
        versions = grouped(found, lambda design: design.accel)
        if not versions.keys() >= {*names}:
            continue
        rivals, figure = [versions[name][0] for name in names], FIGURES_OF_MERIT[claim.figure_of_merit]
        published = lead([rival.published[claim.figure_of_merit] for rival in rivals], figure.more_is_better)
        if any(len(versions[name]) > 1 for name in names):
            yield _Trial(scheme, published, why_open="several versions")
        else:
            ours = lead([*map(figure.of, rivals)], figure.more_is_better)
            yield _Trial(scheme, published, lead([rival.bare_cycles for rival in rivals], False), ours)


def lead(values: Sequence[float | None], more_is_better: bool) -> float | None:
    """The factor by which the winners' mean beats the loser, whose value is the first."""
    known = [value for value in values if value]
    if len(known) < len(values):
        return None
    ratio = statistics.mean(known[1:]) / known[0]
    return ratio if more_is_better else 1 / ratio


def _mean(trials: Sequence[_Trial]) -> list[_Trial]:
    whole = [(t.published, t.in_cycles, t.ours) for t in trials if t.published and t.in_cycles and t.ours]
    if len(whole) < 2:
        return []
    published, in_cycles, ours = map(statistics.mean, zip(*whole, strict=True))
    return [_Trial(f"mean of {len(whole)}", published, in_cycles, ours)]
