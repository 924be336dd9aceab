"""What must be said beside a figure: the marks in its cell, and the notes below its table."""

import math
from collections.abc import Callable, Iterator, Sequence

from nttbench import limits
from nttbench.errors import UsageError
from nttbench.report.study.area_time import Fpga
from nttbench.report.study.baseline import Baseline
from nttbench.report.study.contracts import another_transform, contract_remarks
from nttbench.report.study.entries import BuildSetting, Entry, Study, grouped
from nttbench.report.study.labels import (
    common_flags,
    describe_build,
    describe_host,
    host_labels,
    row_columns,
    without_own_flags,
)
from nttbench.report.study.metrics import CYCLES, Metric, count
from nttbench.report.study.twins import joined
from nttbench.report.tables.contract_columns import contract_sentences
from nttbench.report.tables.marks import (
    ADAPTED,
    AT_LEAST,
    ESTIMATE,
    FIRST_CALL,
    INDEXED,
    NO_VECTORS,
    ONLY_TESTED,
    OTHER_SETTING,
    OUR_SHAKE,
    PROVED,
    SPREAD,
    SPREAD_UNKNOWN,
    UNCHECKED,
    mark_notes,
)
from nttbench.report.text.grid import Cell, Column, Table, number, one_note
from nttbench.results import SUPPLIED_SHAKE, Failure
from nttbench.wording import first_few, plural

_MOST_LISTED = 8


def figure(entry: Entry, metric: Metric, fpga: Fpga, baseline: Entry | None = None) -> Cell:
    """The cell of one measurement, with its ratio to a baseline of the same unit and transform."""
    m, value = entry.measurement, metric.value(entry, fpga)
    if value is None:
        return number(None)
    marks, remarks = _marks(entry, metric, fpga), contract_remarks(m, baseline.measurement if baseline else None)
    ratio = None
    if baseline and value and metric.unit_on(baseline.host) == metric.unit_on(entry.host):
        if not another_transform(m, baseline.measurement):
            ratio = (metric.value(baseline, fpga) or 0) / value or None
        if ratio and _built_otherwise(entry, baseline):
            marks[OTHER_SETTING] = f"the baseline has another setting, {describe_build(baseline.row.build)}"
        timing = baseline.host.timing
        if ratio and None not in (timing.wait_states, entry.host.wait_states) and timing != entry.host.timing:
            remarks.append(f"the baseline has {timing}")
    return number(value, "".join(marks), ratio, "; ".join([*marks.values(), *remarks]))


def _marks(entry: Entry, metric: Metric, fpga: Fpga) -> dict[str, str]:
    m, marks = entry.measurement, {}
    if m.spread and metric.timing:
        marks[SPREAD] = f"depends on the data, {m.spread.min} to {m.spread.max} {CYCLES.unit_on(entry.host)}"
    if m.spread_unknown and metric.timing:
        marks[SPREAD_UNKNOWN] = "only one input was timed"
    if m.first_call and metric.timing:
        first = m.first_call.cycles or m.first_call.instret
        marks[FIRST_CALL] = f"the first call takes {first} {CYCLES.unit_on(entry.host)}"
    if m.proved:
        marks[PROVED] = "proved"
    if m.ran_vectors is False:
        marks[NO_VECTORS] = "built for vectors, but used none"
    if m.data_indexed_tables:
        marks[INDEXED] = "a table index depends on the data"
    if metric.timing:
        marks |= _whole_marks(entry)
    if metric.of_stack and not m.stack_exact:
        marks[AT_LEAST] = "at least"
    if metric.of_area and fpga.is_estimate(entry):
        marks[ESTIMATE] = "estimate"
    return marks


def _whole_marks(entry: Entry) -> dict[str, str]:
    whole, marks = entry.whole, {}
    if whole.checks_inputs is False:
        marks[UNCHECKED] = "accepts invalid keys"
    if whole.adapted:
        marks[ADAPTED] = f"adapted: {', '.join(whole.adapted)}"
    if SUPPLIED_SHAKE in whole.supplied:
        marks[OUR_SHAKE] = "runs on nttbench's SHAKE"
    return marks


def _built_otherwise(entry: Entry, baseline: Entry) -> bool:
    ours, theirs = entry.row.build, baseline.row.build
    return ours != theirs and _compilation(ours) != _compilation(theirs)


def _compilation(build: BuildSetting) -> BuildSetting:
    """Macros belong to a kernel's source, and say nothing of how it was compiled."""
    return build._replace(flags=tuple(flag for flag in build.flags if not flag.startswith("-D")))


def figure_notes(entries: Sequence[Entry], metric: Metric, fpga: Fpga, rows: Sequence[Sequence[Cell]]) -> list[str]:
    """Explains the units, marks and contracts of a plot, or of a table that has no columns for contracts."""
    return [*one_note(unit_notes(entries, metric, fpga)), *mark_notes(rows), *one_note(contract_sentences(entries))]


def unit_notes(
    entries: Sequence[Entry], metric: Metric, fpga: Fpga, pairs: Sequence[tuple[Entry, Entry]] = ()
) -> list[str]:
    """Says what the figures count. `pairs` gives entries their baselines, shown or not."""
    notes = []
    if any(entry.row.kind == "ring" for entry in entries) and not any(entry.measurement.proved for entry in entries):
        notes.append(ONLY_TESTED)
    hosts = {entry.host for entry in entries}
    if metric is CYCLES and not all(host.timed for host in hosts):
        notes.append("Instructions are not cycles: their simulator has no timing, and no ratio mixes the two.")
    if metric.of_warm_call and any(host.warm for host in hosts):
        notes.append("Warm: on a core with caches, this is the second call of a run.")
    if metric.of_clock:
        notes.append(fpga.clock_note([*entries, *(baseline for _, baseline in pairs)]))
    if metric.of_area:
        notes.append(fpga.area_note())
    return notes


def ratio_notes(baseline: Baseline, pairs: Sequence[tuple[Entry, Entry]]) -> list[str]:
    """Says what the ratios are taken over. `pairs` gives entries their baselines."""
    notes = [f"Each ratio is the figure of {baseline.description}, divided by the one shown."]
    if any(entry.is_swap and not other.is_swap for entry, other in pairs):
        notes.append("That kernel has its own transform.")
    return notes


def whole_notes(entries: Sequence[Entry]) -> list[str]:
    """Names the rounds that signing took, and what qualifies each transform that was swapped in."""
    notes = []
    rounds = dict.fromkeys((entry.row.scheme, entry.whole.rounds) for entry in entries)
    if parts := [f"{plural(taken, 'round')} in {scheme}" for scheme, taken in rounds if taken is not None]:
        notes.append(f"Signing the timed message takes {listed(parts, ', ')}.")
    for terms, named in _transforms_by(entries, lambda entry: entry.whole.adapted):
        notes.append(f"Adapted for {named}: {', '.join(terms)}.")
    for kept, named in _transforms_by(entries, lambda entry: entry.whole.not_swapped):
        notes.append(f"With {named}, the scheme keeps its own {' and '.join(kept)}.")
    for flags, named in _transforms_by(entries, lambda entry: entry.whole.ntt_flags):
        notes.append(f"Further flags for {named}: {' '.join(flags)}.")
    if names := list(dict.fromkeys(entry.row.ntt for entry in entries if entry.whole.ntt_proved is False)):
        notes.append(f"Tested, and not proved: {first_few(names)}. `nttbench prove` says why.")
    return notes


def _transforms_by(
    entries: Sequence[Entry], remarks_of: Callable[[Entry], tuple[str, ...]]
) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yields each set of remarks that is not empty, with the names of the transforms that have it."""
    for remarks, alike in grouped(entries, remarks_of).items():
        if remarks:
            yield remarks, first_few(list(dict.fromkeys(entry.row.ntt for entry in alike)))


def check_size(rows: int, columns: int, of: str) -> None:
    """Refuses a table of too many cells. `of` says what its columns are."""
    if rows * columns > limits.TABLE_CELLS:
        raise UsageError(
            f"{rows:,} rows by {columns:,} {of} pass the limit of {limits.TABLE_CELLS:,} cells; "
            "give fewer files, or choose with --kernel, --op or --core of `nttbench table`"
        )


def widest_spread_note(entries: Sequence[Entry]) -> list[str]:
    """Bounds the dependence on the data in one sentence, where the table of ranges is left out."""
    spreads = [(m.spread, count(m)) for entry in entries if (m := entry.measurement).spread and count(m)]
    if not spreads:
        return []
    widest = max(max(spread.max - shown, shown - spread.min) / shown for spread, shown in spreads)
    return [f"No timed input moved a count by more than {math.ceil(1000 * widest) / 10:g}%."]


def hidden_baseline_notes(
    shown: Sequence[Entry], metric: Metric, fpga: Fpga, pairs: Sequence[tuple[Entry, Entry]]
) -> list[str]:
    """What the rows and columns of the baselines would have said, had they not been filtered out."""
    visible = set(map(id, shown))
    pairs = [(entry, baseline) for entry, baseline in pairs if id(baseline) not in visible]
    hidden = Study([baseline for _, baseline in pairs])
    notes = setting_notes([baseline for entry, baseline in pairs if _built_otherwise(entry, baseline)])
    hosts = {entry.host for entry in shown}
    for host, label in host_labels(hidden.hosts).items():
        warm = "the warm call" if host.warm and metric.of_warm_call else ""
        if host not in hosts and (text := ", ".join(filter(None, (describe_host(host), warm)))):
            notes.append(f"The baseline {label}: {text}.")
    named: dict[str, dict[str, None]] = {}
    for entry in hidden.entries:
        said = [text for mark, text in _marks(entry, metric, fpga).items() if mark not in (INDEXED, PROVED)]
        if entry.row.origin:
            said.append(f"from {entry.row.origin}")
        if said:
            named.setdefault("; ".join(said), {})[f"{entry.row.kernel} {entry.row.op} on {entry.host.name}"] = None
    return notes + [f"The baseline {listed([*jobs], ', ')}: {text}." for text, jobs in named.items()]


def setting_notes(baselines: Sequence[Entry]) -> list[str]:
    """Says how these baselines were built."""
    return [
        f"Baselines built with {setting}: {listed([*dict.fromkeys(entry.row.kernel for entry in alike)], ', ')}."
        for setting, alike in grouped(baselines, lambda entry: describe_build(entry.row.build)).items()
    ]


def listed(names: Sequence[str], separator: str) -> str:
    """Joins the first few names, and counts the rest."""
    more = [f"and {len(names) - _MOST_LISTED:,} more"] if len(names) > _MOST_LISTED else []
    return separator.join([*names[:_MOST_LISTED], *more])


def setup_notes(study: Study) -> list[str]:
    """Says in one note all that the headings and the setting column leave out."""
    builds = list(dict.fromkeys(entry.row.build for entry in study.entries))
    compilers = "; ".join(dict.fromkeys(build.compiler for build in builds if build.compiler))
    levels = [builds[0].level] if len({build.level for build in builds}) == 1 else []
    common = common_flags(builds)
    flags = [flag for flag in builds[0].flags if flag in common] if builds else []
    inputs = ", ".join(dict.fromkeys(build.input for build in builds if build.input))
    parts = {"Compiler": compilers, "Flags": " ".join(filter(None, levels + flags)), "Input": inputs}
    if len(builds) == 1:  # Otherwise the setting column says so.
        parts["Code"] = builds[0].prebuilt
    notes = [" ".join(f"{name}: {text}." for name, text in parts.items() if text)]
    counted = {entry.host for entry in study.entries if entry.measurement.clock == "counters"}
    described: dict[str, list[str]] = {}
    for host, label in host_labels(study.hosts).items():
        if text := describe_host(host):
            if host in counted and host.timed:
                text += ", counted by its own counters"
            described.setdefault(text, []).append(label)
    notes += [f"{', '.join(labels)}: {text}." for text, labels in described.items()]
    if any(entry.row.origin for entry in study.entries):
        notes.append("Rows that name a file have the same set-up but different figures.")
    return one_note(notes)


def failure_notes(failures: Sequence[Failure]) -> list[str]:
    """Names the jobs that have no figure, if there are any."""
    if not failures:
        return []
    by_cause = grouped(failures, lambda failure: failure.cause)
    jobs = "; ".join(f"{listed([f.job for f in alike], ', ')}, {cause}" for cause, alike in by_cause.items())
    return [f"No figure for {plural(len(failures), 'failed job')}: {jobs}."]


def spread_table(study: Study) -> Table | None:
    """The range of each count that depends on the data, and the functions that cause it."""
    varying = [(entry, entry.measurement.spread) for entry in joined(study.entries) if entry.measurement.spread]
    if not varying:
        return None
    named, _ = without_own_flags([entry.row for entry, _ in varying])
    labels, leading = host_labels(study.hosts), row_columns(named)
    columns = [*map(Column, (*leading, "core", "unit")), *(Column(name, numeric=True) for name in ("least", "most"))]
    rows = [
        [
            *map(Cell, (*names, labels[entry.host], CYCLES.unit_on(entry.host))),
            number(spread.min),
            number(spread.max),
            Cell(", ".join(spread.functions[:3])),
        ]
        for (entry, spread), *names in zip(varying, *leading.values(), strict=True)
    ]
    title = "Counts that depend on the data, over the checked inputs"
    return Table(
        title, [*columns, Column("differs in")], rows, is_aside=True, subjects=[entry.subject for entry, _ in varying]
    )
