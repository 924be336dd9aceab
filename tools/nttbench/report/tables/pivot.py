"""The two comparative tables: kernels by cores, and the best setting of a sweep."""

from collections.abc import Sequence
from dataclasses import replace

from nttbench.errors import UsageError
from nttbench.report.study.area_time import UNKNOWN_SIZE, Fpga, no_syntheses
from nttbench.report.study.baseline import Baseline, find_baseline
from nttbench.report.study.entries import Entry, Host, Kind, Row, Study, grouped, sweeps
from nttbench.report.study.labels import (
    build_labels,
    host_details,
    host_labels,
    row_columns,
    without_own_flags,
)
from nttbench.report.study.metrics import CYCLES, Metric
from nttbench.report.study.twins import joined, repeated_rows, repeats
from nttbench.report.tables.contract_columns import Pairs, contract_columns
from nttbench.report.tables.headings import count_column, narrow_row_columns, with_one_setting
from nttbench.report.tables.marks import SAME_CODE, mark_notes
from nttbench.report.tables.notes import (
    check_size,
    failure_notes,
    figure,
    hidden_baseline_notes,
    listed,
    ratio_notes,
    setup_notes,
    spread_table,
    unit_notes,
    whole_notes,
    widest_spread_note,
)
from nttbench.report.tables.swaps import swap_tables
from nttbench.report.tables.syntheses import synthesis_sheet, synthesis_tables
from nttbench.report.tables.whole import signing_table, units_note, whole_table
from nttbench.report.text.formats import Format
from nttbench.report.text.grid import Cell, Column, Table, all_of, breaks_between, number, one_note

_KINDS: dict[Kind, str] = {"ring": "", "whole": "Whole schemes", "keccak": "Keccak"}


def tables(
    study: Study, metric: Metric, fpga: Fpga, baseline: Baseline | None, style: Format = "terminal"
) -> list[Table]:
    """What `nttbench table` prints. Without a baseline, that is the best settings."""
    if not study.entries:
        if study.syntheses:
            return [synthesis_sheet(study.syntheses)] if style == "csv" else synthesis_tables(study.syntheses)
        raise UsageError("\n  ".join(["these files hold no measurement", *failure_notes(study.failures)]))
    shown = study.where(lambda entry: metric.value(entry, fpga) is not None)
    if not shown.entries:
        if not study.syntheses and (metric.of_area or (metric.of_clock and not fpga.mhz)):
            raise no_syntheses()
        raise UsageError("\n  ".join([f"no measurement has a figure in {metric.unit}", *_gaps(study, metric, fpga)]))
    parts = [study] if style == "csv" else _by_kind(study, {entry.row.kind for entry in shown.entries})
    return [table for part in parts for table in _tables(part, metric, fpga, baseline, style)]


def _by_kind(study: Study, shown: set[Kind]) -> list[Study]:
    """Splits a study by the kinds that have a figure to show. The first part answers for the other kinds too."""
    first, *later = (kind for kind in _KINDS if kind in shown)
    return [study.of_kinds(first, *(_KINDS.keys() - shown)), *map(study.of_kinds, later)]


def _tables(study: Study, metric: Metric, fpga: Fpga, baseline: Baseline | None, style: Format) -> list[Table]:
    shown = study.where(lambda entry: metric.value(entry, fpga) is not None)
    if not baseline:
        table = best_settings(study, metric, fpga, style)
        return [replace(table, notes=[*table.notes, *setup_notes(study)])]
    made: list[Table | None]
    if metric is CYCLES and len(study.hosts) == 1 and not study.of_kinds("ring").entries:
        title = f"{_title(study, metric)} on {host_labels(study.hosts)[study.hosts[0]]}"
        notes = [units_note(study.entries), *setup_notes(study), *failure_notes(study.failures)]
        made = [whole_table(title, study.entries, baseline, style, notes)]
        if style != "csv":
            made.append(signing_table(study))
    else:
        made = [kernels_by_cores(study, metric, fpga, baseline, style, setup_notes(study))]
        if metric is CYCLES:
            made += [*swap_tables(study), signing_table(study)]
    if metric.timing:
        made.append(spread_table(shown))
    return [table for table in made if table]


def kernels_by_cores(
    study: Study,
    metric: Metric,
    fpga: Fpga,
    baseline: Baseline | None = None,
    style: Format = "html",
    setup: Sequence[str] = (),
) -> Table:
    """Makes the table with a row for each job and a column for each core, with ratios to the baseline.

    It has at most five notes: on the figures, their marks, the contracts, the `setup`, and what is missing.
    """
    baseline = baseline or find_baseline(study)
    shown = study.where(lambda entry: metric.value(entry, fpga) is not None)
    pairs = [(entry, other) for entry in shown.entries if (other := baseline.of(entry))]
    rows = _rows(shown.entries, pairs, metric, fpga, style)
    hosts = shown.hosts
    check_size(len(rows), len(hosts), "cores")
    cells = _cells([entry for row in rows.values() for entry in row], pairs, metric, fpga, style)
    with_ratio = {host for (_, host), cell in cells.items() if cell.ratio}

    named, own_flags = (list(rows), []) if style == "csv" else without_own_flags(list(rows))
    named, settings = with_one_setting(named) if style == "latex" else (named, [])
    leading, headings = narrow_row_columns(named) if style == "latex" else (row_columns(named), {})
    contracts, details = contract_columns(list(rows.values()), pairs, style), host_details(study.hosts)
    counts = [count_column(host, details[host], metric, host in with_ratio, style) for host in hosts]
    blank = number(None)
    body = [
        [
            *(Cell(names[index]) for names in leading.values()),
            *(cells.get((row, host), blank) for host in hosts),
            *(column[index] for column in contracts.cells.values()),
        ]
        for index, row in enumerate(rows)
    ]
    figures = ratio_notes(baseline, pairs) if with_ratio else []
    figures += unit_notes(shown.entries, metric, fpga, pairs) + hidden_baseline_notes(
        shown.entries, metric, fpga, pairs
    )
    if metric.timing:
        figures += whole_notes(shown.entries)
    marks = mark_notes(body) + (widest_spread_note(shown.entries) if style == "latex" and metric.timing else [])
    topics = (figures, marks, contracts.sentences, [*setup, *settings, *own_flags], _missing(study, metric, fpga))
    return Table(
        _title(shown, metric),
        [*map(Column, leading), *counts, *map(Column, contracts.cells)],
        body,
        [note for sentences in topics for note in one_note(sentences)],
        breaks_between([row.scheme for row in rows]),
        headings,
        subjects=[all_of(entry.subject for entry in row) for row in rows.values()],
        repeats=repeated_rows(rows),
    )


def _rows(entries: Sequence[Entry], pairs: Pairs, metric: Metric, fpga: Fpga, style: Format) -> dict[Row, list[Entry]]:
    """The entries of each row. Kernels of the same code share one, unless their speed-ups differ or it is for CSV."""
    baselines = {id(entry): other for entry, other in pairs}
    if style != "csv":
        entries = joined(
            entries, lambda e: (e.row.build, e.row.origin), lambda e: metric.value(baselines.get(id(e), e), fpga)
        )
    return grouped(entries, lambda entry: entry.row)


def _cells(
    entries: Sequence[Entry], pairs: Pairs, metric: Metric, fpga: Fpga, style: Format
) -> dict[tuple[Row, Host], Cell]:
    baselines = {id(entry.measurement): other for entry, other in pairs}
    cells = {(e.row, e.host): figure(e, metric, fpga, baselines.get(id(e.measurement))) for e in entries}
    if style not in ("csv", "latex"):
        for entry in repeats(entries):
            cell = cells[entry.row, entry.host]
            cells[entry.row, entry.host] = cell._replace(marks=cell.marks + SAME_CODE)
    return cells


def best_settings(study: Study, metric: Metric, fpga: Fpga, style: Format = "html") -> Table:
    """For each kernel and core, the compiler and flags that did best. Memory is the core's, and not a choice."""
    shown = study.where(lambda entry: metric.value(entry, fpga) is not None)
    hosts, builds = host_labels(study.hosts), build_labels(entry.row.build for entry in shown.entries)
    rank = {host: index for index, host in enumerate(hosts)}

    rows, schemes, winners = [], [], []
    job_columns = ["kernel", "op"]
    if any(entry.row.other_accel for entry in shown.entries):
        job_columns.append("accelerator")
    if any(entry.row.ntt for entry in shown.entries):
        job_columns.append("transform")
    if any(entry.row.origin for entry in shown.entries):
        job_columns.append("file")
    distinct = shown.entries if style == "csv" else joined(shown.entries, lambda entry: entry.host)
    for entries in grouped(distinct, lambda entry: entry.row.job).values():
        for tried in sweeps(sorted(entries, key=lambda entry: rank[entry.host])):
            ranked = sorted(tried, key=lambda entry: (metric.value(entry, fpga), entry.measurement.code_bytes))
            best, worst, usual = ranked[0], ranked[-1], _default_build(tried)
            cell = figure(best, metric, fpga)._replace(ratio=figure(best, metric, fpga, usual).ratio)
            row = best.row
            job = {
                "kernel": row.kernel,
                "op": row.op,
                "accelerator": row.other_accel,
                "transform": row.ntt,
                "file": row.origin,
            }
            names = [Cell(job[heading]) for heading in job_columns]
            names += map(Cell, (hosts[best.host], metric.heading_on(best.host), builds[best.row.build]))
            sizes = (number(best.measurement.code_bytes), number(len(tried)))
            rows.append([*names, cell, *sizes, Cell(builds[worst.row.build]), figure(worst, metric, fpga)])
            schemes.append(best.row.scheme)
            winners.append([best])
    contracts = contract_columns(winners, style=style)
    rows = [[*row, *cells] for row, *cells in zip(rows, *contracts.cells.values(), strict=True)]

    ratio = "gain" if any(cell.ratio for row in rows for cell in row) else ""
    columns = [
        *map(Column, (*job_columns, "core", "unit", "best setting")),
        Column("best", numeric=True, ratio=ratio),
        Column("code bytes", numeric=True),
        Column("tried", numeric=True),
        Column("worst setting"),
        Column("worst", numeric=True),
        *map(Column, contracts.cells),
    ]
    figures = ["The gain is the figure of GCC at -O2, divided by the best."] if ratio else []
    figures += ["Of settings that tie, the one with the least code is shown.", *unit_notes(shown.entries, metric, fpga)]
    topics = (figures, mark_notes(rows), contracts.sentences, _missing(study, metric, fpga))
    notes = [note for sentences in topics for note in one_note(sentences)]
    return Table(
        f"{_title(shown, metric)} at the best setting",
        columns,
        rows,
        notes,
        breaks_between(schemes),
        subjects=[best.subject for (best,) in winners],
    )


def _default_build(tried: list[Entry]) -> Entry | None:
    """GCC at -O2 with the fewest further flags, unless two GCCs leave that open."""
    usual = [entry for entry in tried if (entry.row.build.compiler_family, entry.row.build.level) == ("gcc", "-O2")]
    by_flags = grouped(usual, lambda entry: len(entry.row.build.flags))
    plainest = by_flags[min(by_flags)] if usual else []
    return plainest[0] if len(plainest) == 1 else None


def _title(study: Study, metric: Metric) -> str:
    timed, title = {host.timed for host in study.hosts}, metric.title
    if metric is CYCLES and False in timed:
        title = "Cycles and instructions" if True in timed else "Instructions"
    kinds = {entry.row.kind for entry in study.entries}
    name = _KINDS[kinds.pop()] if len(kinds) == 1 else ""
    return f"{name}: {title[0].lower()}{title[1:]}" if name else title


def _missing(study: Study, metric: Metric, fpga: Fpga) -> list[str]:
    return _gaps(study, metric, fpga) + failure_notes(study.failures)


def _gaps(study: Study, metric: Metric, fpga: Fpga) -> list[str]:
    if not (metric.of_area or metric.of_clock or metric.of_optional_size):
        return []
    missing = [entry for entry in study.entries if metric.value(entry, fpga) is None]
    if not metric.of_optional_size:
        return fpga.gaps(missing, metric.of_area)
    names = [*dict.fromkeys(f"{entry.row.kernel} on {entry.host.name}" for entry in missing)]
    return [f"No figure for {listed(names, ', ')}: {UNKNOWN_SIZE}."] if names else []
