"""Says what a comparison found: a table for each kind of change, and the verdict."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from nttbench.report.study.area_time import NO_FPGA
from nttbench.report.study.entries import Entry, Study, grouped
from nttbench.report.study.labels import HOST_FACETS, build_labels, host_labels
from nttbench.report.study.metrics import CYCLES, Metric
from nttbench.report.tables.compare import Change, Comparison, watched_metrics
from nttbench.report.tables.marks import PROVED, mark_notes
from nttbench.report.tables.pairing import Pair
from nttbench.report.tables.source_changes import source_changes
from nttbench.report.tables.whole import SHARES
from nttbench.report.text.grid import Cell, Column, Table, number, percent
from nttbench.wording import plural

_SETUP_FACETS: dict[str, Callable[[Entry], str]] = {
    "compiler": lambda e: e.row.build.compiler,
    "-O level": lambda e: e.row.build.level,
    "flags": lambda e: " ".join(e.row.build.flags),
    "prebuilt code": lambda e: e.row.build.prebuilt,
    "input": lambda e: e.row.build.input,
    "supplied code": lambda e: ", ".join(e.whole.supplied),
    "adapted terms": lambda e: ", ".join(e.whole.adapted),
    "transforms not swapped": lambda e: ", ".join(e.whole.not_swapped),
    "transform's flags": lambda e: " ".join(e.whole.ntt_flags),
}


def describe(comparison: Comparison, metrics: Sequence[Metric]) -> list[Table]:
    """A table for each kind of change that there was."""
    names = _JobColumns([*(new for _, new in comparison.pairs), *comparison.appeared])
    old_names = _JobColumns([*(old for old, _ in comparison.pairs), *comparison.vanished])
    past = set(map(id, comparison.regressions))

    def changed(title: str, changes: list[Change], with_verdict: bool = False) -> Table:
        columns = [*names.columns, Column("unit"), *(Column(name, numeric=True) for name in ("old", "new", "change"))]
        if with_verdict:
            columns.append(Column("verdict"))
        rows = []
        for change in changes:
            entry = change.pair[1]
            row = [*names.of(entry), Cell(change.metric.heading_on(entry.host))]
            row += [number(change.old, _mark(change.pair[0])), number(change.new, _mark(entry))]
            row.append(percent(change.old, change.new))
            if with_verdict:
                row.append(Cell("regression" if id(change) in past else "within the threshold"))
            rows.append(row)
        return Table(title, columns, rows, mark_notes(rows))

    def listed(title: str, entries: list[Entry], names: _JobColumns) -> Table:
        rows = [
            [*names.of(e), Cell(CYCLES.heading_on(e.host)), number(CYCLES.value(e, NO_FPGA), _mark(e))] for e in entries
        ]
        return Table(title, [*names.columns, Column("unit"), Column("count", numeric=True)], rows, mark_notes(rows))

    rose = [change for change in comparison.changes if change.new > change.old]
    fell = [change for change in comparison.changes if change.new < change.old]
    dependence = [[*names.of(e), Cell(finding.what), Cell(finding.verdict)] for e, finding in comparison.dependence]
    skipped = [[*names.of(entry), Cell(reason)] for entry, reason in comparison.skipped]
    sources = [[*names.of(pair[1]), Cell(text)] for pair in comparison.pairs if (text := source_changes(pair))]
    worse, better = _words(metrics)
    tables = [
        changed(worse.capitalize(), rose, with_verdict=True),
        changed(better.capitalize(), fell),
        _moved_cycles(comparison.changes, names),
        _failures(comparison),
        Table("Dependence on the data", [*names.columns, Column("what"), Column("verdict")], dependence),
        _proof_changes(comparison.pairs, names),
        Table("Not compared", [*names.columns, Column("why")], skipped),
        listed("Appeared", comparison.appeared, names),
        listed("Vanished", comparison.vanished, old_names),
        _setup_changes(comparison.pairs),
        Table("Changes in the sources", [*names.columns, Column("what")], sources),
        changed("Other figures that changed", comparison.others),
    ]
    return [table for table in tables if table.rows]


def verdict(comparison: Comparison, metrics: Sequence[Metric], threshold: Fraction) -> str:
    """Sums the comparison up: the counts, the outcome, and what was and was not held fixed."""
    rose = {id(change.pair) for change in comparison.changes if change.new > change.old}
    moved = {id(change.pair) for change in comparison.changes}
    worse, better = _words(metrics)
    skipped = {id(entry) for entry, _ in comparison.skipped}
    held = [
        pair
        for pair in comparison.pairs
        if id(pair[1]) not in skipped and any(metric.value(pair[1], NO_FPGA) is not None for metric in metrics)
    ]
    counts = {worse: len(rose), better: len(moved - rose), "unchanged": len(set(map(id, held)) - moved)}
    counts |= {"appeared": len(comparison.appeared), "vanished": len(comparison.vanished)}
    summary = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    past = f" past {float(threshold * 100):g}%" if threshold else ""
    faults = []
    if comparison.regressions:
        faults.append(plural(len(comparison.regressions), "regression") + past)
    if comparison.broken:
        faults.append(f"{plural(len(comparison.broken), 'job')} that worked and now failed")
    if exposed := comparison.exposed:
        faults.append(f"{plural(len(exposed), 'job')} that gained a timing spread or data-indexed tables")
    if skipped:
        faults.append(f"{plural(len(skipped), 'job')} in both files that could not be compared")
    if not comparison.pairs:
        return f"{summary}. FAILED: {' and '.join(faults) or 'nothing was compared, as no job is in both files'}."
    outcome = f"FAILED: {' and '.join(faults)}" if faults else f"No regression{past}"
    units = dict.fromkeys(metric.unit_on(new.host) for metric in metrics for _, new in comparison.pairs)
    fixed = ", ".join([*units, "the contract", "independence of the data"])
    latest = [*(new for _, new in comparison.pairs), *comparison.appeared]
    if proved := sum(bool(entry.measurement.proved) for entry in latest):
        summary += f"; {proved:,} proved, {len(latest) - proved:,} only tested"
    return f"{summary}. {outcome}. Held fixed: {fixed}. Not held: {', '.join(_not_held(comparison, metrics))}."


def _not_held(comparison: Comparison, metrics: Sequence[Metric]) -> list[str]:
    """What may get worse without failing the comparison, and how far it did."""
    rises = grouped((c for c in comparison.others if c.new > c.old), lambda c: c.metric.unit_on(c.pair[1].host))
    units = dict.fromkeys(
        metric.unit_on(host)
        for host, pairs in grouped(comparison.pairs, lambda pair: pair[1].host).items()
        for metric in watched_metrics(host, metrics)
        if any(metric.value(new, NO_FPGA) is not None for _, new in pairs)
    )
    terms = []
    for unit in units:
        if unit in rises:
            worst = max(rises[unit], key=lambda change: Fraction(change.new, max(change.old, 1)))
            terms.append(f"{unit} (rose in {plural(len(rises[unit]), 'job')}, at worst {worst.old:,} to {worst.new:,})")
        else:
            terms.append(unit)
    if unseen := sum(finding.is_unseen for _, finding in comparison.dependence):
        terms.append(f"the spread of {plural(unseen, 'job')} that one file timed on a single input")
    if any(new.row.kind == "whole" for _, new in comparison.pairs):
        terms.append("the spread of whole schemes, whose work differs with the input")
    vanished = f" ({len(comparison.vanished):,} vanished)" if comparison.vanished else ""
    if edited := sum(1 for pair in comparison.pairs if source_changes(pair)):
        terms.append(f"the sources (which differ in {plural(edited, 'job')})")
    return [*terms, "the set-up", f"the list of jobs{vanished}"]


class _JobColumns:
    """The leading columns, for the jobs of one file."""

    def __init__(self, entries: list[Entry]) -> None:
        self._hosts = host_labels(Study(entries).hosts)
        self._builds = build_labels(entry.row.build for entry in entries)
        self._shown = {
            "accelerator": any(entry.row.other_accel for entry in entries),
            "transform": any(entry.row.ntt for entry in entries),
            "setting": len(self._builds) > 1,
        }
        self.columns = [Column(name) for name in ("kernel", "op", "core", *self._shown) if self._shown.get(name, True)]

    def of(self, entry: Entry) -> list[Cell]:
        optional = {
            "accelerator": entry.row.other_accel,
            "transform": entry.row.ntt,
            "setting": self._builds[entry.row.build],
        }
        texts = [text for name, text in optional.items() if self._shown[name]]
        return [*map(Cell, (entry.row.kernel, entry.row.op, self._hosts[entry.host], *texts))]


def _words(metrics: Sequence[Metric]) -> tuple[str, str]:
    return ("slower", "faster") if all(metric.timing for metric in metrics) else ("worse", "better")


def _mark(entry: Entry) -> str:
    return PROVED if entry.measurement.proved else ""


def _moved_cycles(changes: list[Change], names: _JobColumns) -> Table:
    """For each whole scheme whose cycles changed, the change in each share."""
    rows = []
    for old, new in (change.pair for change in changes if change.metric is CYCLES):
        if (was := old.whole.breakdown) and (now := new.whole.breakdown):
            moved = (now.cycles[share] - was.cycles[share] for share in SHARES)
            rows.append([*names.of(new), *(Cell(f"{cycles:+,}" if cycles else "0", cycles) for cycles in moved)])
    columns = [*names.columns, *(Column(name, numeric=True) for name in SHARES.values())]
    return Table("Where the cycles changed", columns, rows)


def _proof_changes(pairs: list[Pair], names: _JobColumns) -> Table:
    """The jobs that are proved in one file, and that the prover gave up on in the other."""
    rows = []
    for old, new in pairs:
        if old.measurement.proved and new.measurement.not_proved:
            rows.append([*names.of(new), Cell(f"is now only tested: {new.measurement.not_proved}")])
        elif old.measurement.not_proved and new.measurement.proved:
            rows.append([*names.of(new), Cell("is now proved")])
    return Table("Proofs", [*names.columns, Column("what")], rows)


def _failures(comparison: Comparison) -> Table:
    broken = set(map(id, comparison.broken))
    rows = [
        [Cell(f.job), Cell(f.cause), Cell("regression" if id(f) in broken else "no earlier figure")]
        for f in comparison.failures
    ]
    return Table("Failed", [Column("job"), Column("cause"), Column("verdict")], rows)


def _setup_changes(pairs: list[Pair]) -> Table:
    found: dict[tuple[str, str, str], list[Entry]] = {}
    for old, new in pairs:
        facets = [(name, facet(old), facet(new)) for name, facet in _SETUP_FACETS.items()]
        was_task, task = ({**e.measurement.ring, **e.measurement.contract} for e in (old, new))
        facets += [(f"declared {name}", str(was_task[name]), str(task[name])) for name in task if name in was_task]
        if old.host != new.host:
            facets += [(name, facet(old.host), facet(new.host)) for name, facet in HOST_FACETS.items()]
        for name, was, now in facets:
            if was != now:
                found.setdefault((name, was or "none", now or "none"), []).append(new)
    rows = [
        [*map(Cell, (*change, ", ".join(dict.fromkeys(e.host.name for e in entries)))), number(len(entries))]
        for change, entries in found.items()
    ]
    columns = [*map(Column, ("what", "old", "new", "on")), Column("jobs", numeric=True)]
    return Table("Changes in the set-up", columns, rows)
