"""What the report says. A section is a function in SECTIONS; one that has nothing to show returns None."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from nttbench.errors import UsageError
from nttbench.report.page.charts import Charts, Panels
from nttbench.report.page.faster_ntt import by_core, headline_sentence, stacked_bars
from nttbench.report.page.hardware import area_against_latency, gains
from nttbench.report.page.which_core import WhichCore
from nttbench.report.papers.architectures import architecture_tables
from nttbench.report.papers.mert_table3 import hardware_table
from nttbench.report.papers.mert_table5 import comparable, paper_tables, published
from nttbench.report.study.area_time import Fpga
from nttbench.report.study.baseline import find_baseline
from nttbench.report.study.entries import REFERENCE, Entry, Study, grouped, sweeps
from nttbench.report.study.labels import HOST_FACETS, host_labels, row_columns, without_own_flags
from nttbench.report.study.metrics import CYCLES, METRICS, Metric
from nttbench.report.study.twins import joined
from nttbench.report.tables.contract_columns import contract_columns
from nttbench.report.tables.marks import mark_notes
from nttbench.report.tables.notes import figure, spread_table, unit_notes
from nttbench.report.tables.pivot import best_settings, kernels_by_cores
from nttbench.report.tables.swaps import swap_table
from nttbench.report.tables.syntheses import synthesis_tables
from nttbench.report.tables.whole import signing_table, units_note, whole_table
from nttbench.report.text.grid import Cell, Column, Subject, Table, about, all_of, breaks_between, one_note, times
from nttbench.results import Failure
from nttbench.sorting import by_name, by_op, by_scheme
from nttbench.wording import plural

Block: TypeAlias = "str | Table | Panels | Fold | None"


@dataclass(frozen=True)
class Fold:
    """Blocks that the reader opens."""

    summary: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class PageSection:
    """A heading of the report, and what stands under it."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class ReportData:
    """What the sections draw on. `headline` names the core to show first."""

    everything: Study
    fpga: Fpga
    headline: str | None

    @cached_property
    def rings(self) -> Study:
        """The ops of rings. Whole schemes and Keccak have their own section, and enter no other."""
        return self.everything.of_kinds("ring")

    @cached_property
    def study(self) -> Study:
        """`rings` without the accelerators, which have their own section."""
        with_software = {entry.host for entry in self.rings.entries if not entry.row.accel}
        return self.rings.where(lambda entry: not (entry.row.accel and entry.host in with_software))

    @cached_property
    def charts(self) -> Charts:
        return Charts(self.study, self.fpga, self.headline)

    @cached_property
    def op(self) -> str:
        """The op that stands open. The others are folded."""
        return self.study.where(lambda entry: entry.host == self.charts.headline).ops[0]

    @property
    def other_ops(self) -> list[str]:
        return [op for op in self.study.ops if op != self.op]

    def table(self, metric: Metric, op: str, timed: bool = True) -> Table | None:
        """The table of one op, on the cores that have cycles or on those that have none."""
        entries = self._by_op_and_timing.get((op, timed))
        return kernels_by_cores(Study(entries, (), self.study.syntheses), metric, self.fpga) if entries else None

    @cached_property
    def _by_op_and_timing(self) -> dict[tuple[str, bool], list[Entry]]:
        return grouped(self.study.entries, lambda entry: (entry.row.op, entry.host.timed))


def summary(data: ReportData) -> str:
    """Writes the opening sentences of the report."""
    study = data.everything
    kernels = plural(len({entry.row.kernel for entry in study.entries}), "kernel")
    cores = plural(len({host.name for host in study.hosts}), "core")
    text = f"{plural(len(study.entries), 'measurement')} of {kernels} on {cores}, each with its output checked."
    if proved := sum(bool(entry.measurement.proved) for entry in study.entries):
        text += f" In {proved:,} of them the kernel is also proved right for every input."
    if data.rings.entries and len(gains := data.charts.speed_ups(data.op)) > 1 and data.charts.headline.timed:
        charts = data.charts
        (least, slow), (most, quick) = gains[0], gains[-1]
        text += (
            f" For {data.op} on {charts.labels[charts.headline]}, each scheme's best rival to the reference has a "
            f"speed-up of {times(least)} ({slow}) to {times(most)} ({quick})."
        )
    if study.failures:
        text += f" {plural(len(study.failures), 'job')} failed; see the last section."
    return text


def choices(data: ReportData) -> Subject:
    """The schemes, ops and cores that the filter offers."""
    study = data.everything
    found = all_of([*(entry.subject for entry in study.entries), *map(_failed, study.failures)])
    return Subject(
        tuple(sorted(found.schemes, key=by_scheme)),
        tuple(sorted(found.ops, key=by_op)),
        tuple(sorted(found.cores, key=by_name)),
    )


def _failed(failure: Failure) -> Subject:
    return about(failure.kernel.partition("/")[0], failure.op_label, failure.core)


def _which_core(data: ReportData) -> PageSection | None:
    cores = WhichCore(data.study, data.op)
    if not cores.has_area:
        return None
    lead = (
        "On a scheme's Pareto front, no other core is both smaller and faster. Cycles are not time: the cores reach "
        "different clock rates, which this estimate of their area does not give."
    )
    return PageSection("Which core?", [lead, cores.plot(), cores.table()])


def _cycles(data: ReportData) -> PageSection:
    def of(op: str) -> list[Block]:
        timed, untimed = data.table(CYCLES, op), data.table(CYCLES, op, timed=False)
        panels = data.charts.by_scheme_and_core(op)
        return [
            panels,
            timed,
            Fold("Instruction counts, from simulators without timing", [untimed]) if timed else untimed,
        ]

    unit = "Cycles" if data.charts.headline.timed else "Instructions"
    folds = [Fold(f"The same for {op}", of(op)) for op in data.other_ops]
    return PageSection(f"{unit} by scheme and core", [*of(data.op), *folds])


def _tuned(data: ReportData) -> PageSection | None:
    charts = data.charts
    if all(entry.row.impl == REFERENCE and not entry.row.accel for entry in data.study.entries):
        return None
    others = [host for host in charts.labels if host != charts.headline and host.timed]
    blocks: list[Block] = [
        charts.reference_against_tuned(data.op),
        Fold("Other ops", [charts.reference_against_tuned(op) for op in data.other_ops]),
        Fold("Other cores", [charts.reference_against_tuned(data.op, host) for host in others]),
    ]
    return PageSection("Reference against tuned", blocks)


def _faster_ntt(data: ReportData) -> PageSection:
    schemes, keccak = data.everything.of_kinds("whole"), Study(data.everything.of_kinds("keccak").entries)
    blocks: list[Block] = []
    if schemes.entries:
        first, *others = by_core(schemes, data.headline)
        telling = [(core, found) for core, found in others if any(e.whole.breakdown or e.is_swap for e in found)]
        own = schemes.where(lambda entry: not entry.is_swap)
        blocks += _whole_schemes_on(*first)
        blocks += [Fold(f"The same on {core}", _whole_schemes_on(core, found)) for core, found in telling]
        if len(own.hosts) > 1:
            blocks.append(Fold("Whole schemes on every core", [kernels_by_cores(own, CYCLES, data.fpga)]))
        blocks.append(signing_table(schemes))
    if keccak.entries:
        blocks.append(kernels_by_cores(keccak, CYCLES, data.fpga))
    return PageSection("What does a faster NTT buy?", blocks)


def _whole_schemes_on(core: str, entries: list[Entry]) -> list[Block]:
    swaps, title = swap_table(entries, core), f"Whole schemes on {core}"
    table = whole_table(title, entries, find_baseline(Study(entries)), "html", [units_note(entries)])
    blocks: list[Block] = [headline_sentence(entries, core), stacked_bars(entries, core), swaps]
    return [*blocks, Fold(title, [table]) if swaps else table]


def _code_size(data: ReportData) -> PageSection:
    charts = data.charts
    others = [host for host in charts.labels if host != charts.headline and host.timed]
    entries = joined([entry for entry in data.study.entries if entry.host == charts.headline])
    metrics = [CYCLES] if charts.headline.timed else []
    metrics += [METRICS[name] for name in ("instructions", "code", "tables", "variables", "stack", "memory")]
    named, own_flags = without_own_flags([entry.row for entry in entries])
    leading, contracts = row_columns(named), contract_columns([[entry] for entry in entries])
    rows = [
        [*map(Cell, names), *(figure(entry, metric, data.fpga) for metric in metrics)]
        for entry, *names in zip(entries, *leading.values(), strict=True)
    ]
    columns = [*map(Column, leading), *(Column(metric.heading_on(charts.headline), numeric=True) for metric in metrics)]
    rows = [[*row, *cells] for row, *cells in zip(rows, *contracts.cells.values(), strict=True)]
    columns += map(Column, contracts.cells)
    notes = ["Memory is the sum of code, tables, variables, stack and the polynomials."]
    notes += [*unit_notes(entries, CYCLES, data.fpga), *mark_notes(rows), *one_note(contracts.sentences), *own_flags]
    breaks = breaks_between([entry.row.scheme for entry in entries])
    title = f"Counts and sizes on {charts.labels[charts.headline]}"
    blocks: list[Block] = [
        charts.against_code_size([data.op, *data.other_ops[:1]], [charts.headline]),
        Fold("Other cores", [charts.against_code_size([data.op], others)]),
        Fold(title, [Table(title, columns, rows, notes, breaks, subjects=[entry.subject for entry in entries])]),
    ]
    return PageSection(f"{CYCLES.unit_on(charts.headline).capitalize()} against code size", blocks)


def _area(data: ReportData) -> PageSection:
    study, fpga, title = data.study, data.fpga, "Area against time"
    if not study.syntheses:
        return PageSection(title, ["These files hold no synthesis. Add a file from nttbench synth to see this."])
    timed = [entry for entry in study.entries if entry.host.timed]
    gaps = " ".join(fpga.gaps([entry for entry in timed if fpga.area_time(entry) is None]))
    if all(fpga.area_time(entry) is None for entry in timed):
        return PageSection(title, [gaps, *synthesis_tables(study.syntheses)])
    blocks: list[Block] = [
        f"{fpga.area_note()} On the Pareto front, nothing else is both smaller and faster. {gaps}",
        data.charts.area_against_time(data.op),
        fpga.clock_note(timed),
    ]
    for metric in (METRICS["microseconds"], METRICS["area-time"]):
        blocks.append(Fold(f"{metric.title} of {data.op}", [data.table(metric, data.op)]))
    return PageSection(title, [*blocks, Fold("Area without the SoC and its RAM", [*synthesis_tables(study.syntheses)])])


def _hardware(data: ReportData) -> PageSection | None:
    study = data.rings
    ops = study.where(lambda entry: entry.row.accel).ops
    if not ops:
        return None
    shown = {op: [area_against_latency(study, op), gains(study, op)] for op in ops}
    folds = [Fold(f"The same for {op}", shown[op]) for op in ops[1:]]
    return PageSection("Hardware beside the core", [*shown[ops[0]], *folds, hardware_table(study)])


def _architectures(data: ReportData) -> PageSection | None:
    if not (tables := architecture_tables(data.rings, data.fpga.family)):
        return None
    *shown, folded = tables
    return PageSection("Architectures on equal terms", [*shown, Fold(folded.title, [folded])])


def _settings(data: ReportData) -> PageSection | None:
    swept = Study([entry for tried in sweeps(data.study.entries) if len(tried) > 1 for entry in tried])
    return PageSection("Best compiler settings", [best_settings(swept, CYCLES, data.fpga)]) if swept.entries else None


def _paper(data: ReportData) -> PageSection | None:
    """The section on Table 5 of Mert et al., for files that cover all its schemes and agree on their figures."""
    entries = comparable(data.study).entries
    if len({entry.row.scheme for entry in entries}) < len(published().rows):
        return None
    try:
        cycles, area = paper_tables(data.study)
    except UsageError as error:
        return PageSection("Beside published figures", [f"Left out: {error}."])
    return PageSection("Beside published figures", [cycles, area])


def _method(data: ReportData) -> PageSection:
    study = data.everything
    rows, labels = [], host_labels(study.hosts)
    by_host = grouped(study.entries, lambda entry: entry.host)
    for host in study.hosts:
        entries = by_host[host]
        clocks = " and ".join(sorted({entry.measurement.clock or "not recorded" for entry in entries}))
        memory = ", ".join(filter(None, (host.memory, HOST_FACETS["memory timing"](host))))
        count, parameters = HOST_FACETS["count"](host), HOST_FACETS["parameters"](host)
        texts = (labels[host], host.isa, f"{count}, by {clocks}", memory, host.simulator)
        rows.append([*map(Cell, (*texts, host.rtl, parameters))])
    columns = [*map(Column, ("core", "ISA", "count", "memory", "simulator", "RTL", "parameters"))]
    cores = Table("Cores", columns, rows, subjects=[about(core=host.core) for host in study.hosts])
    builds = dict.fromkeys(
        (e.measurement.setup.compiler or "", " ".join(e.measurement.setup.flags)) for e in study.entries
    )
    flags = Table("Compilers and flags", [Column("compiler"), Column("flags")], [[*map(Cell, b)] for b in builds])
    inputs = ", ".join(dict.fromkeys(entry.row.build.input or "not recorded" for entry in study.entries))
    blocks: list[Block] = [
        "A count covers one call, from the call instruction to the end of its return, with all that the kernel calls. "
        "Where the core reports retired instructions, two PC markers bound that window, and the core's own counters "
        "must agree with them. Elsewhere the counters serve. On a core with caches the figure is the warm call, the "
        f"second on the same input. The timed input is {inputs}.",
        "The output of the timed call is compared with an independent computation mod q, and so is the output for "
        "each edge input. For a slow core the edge inputs run on Spike, on the same image. A kernel that fails any "
        "check gets no figure. Code is what the call can reach, library routines included.",
        "The outputs of a whole scheme, and of Keccak, are compared byte for byte with an independent implementation."
        if study.of_kinds("whole", "keccak").entries
        else None,
        cores,
        flags,
        Fold("Counts that depend on the data", [spread_table(study)]),
    ]
    if study.failures:
        failed = [[*map(Cell, (f.job, f.cause, f.message.partition("\n")[0]))] for f in study.failures]
        blocks.append(
            Table(
                "Failed jobs",
                [*map(Column, ("job", "cause", "message"))],
                failed,
                subjects=[*map(_failed, study.failures)],
            )
        )
    return PageSection("How each figure was measured", blocks)


SECTIONS: list[Callable[[ReportData], PageSection | None]] = [
    _which_core,
    _tuned,
    _faster_ntt,
    _cycles,
    _code_size,
    _area,
    _hardware,
    _architectures,
    _settings,
    _paper,
    _method,
]


def sections(data: ReportData, with_plots: bool) -> list[PageSection]:
    """Makes all sections, and drops the blocks, folds and sections that turn out empty."""

    def pruned(blocks: Sequence[Block]) -> list[Block]:
        kept: list[Block] = []
        for block in blocks:
            if isinstance(block, Fold):
                block = Fold(block.summary, inner) if (inner := pruned(block.blocks)) else None
            empty_table = isinstance(block, Table) and not block.rows
            if block and not empty_table and not (isinstance(block, Panels) and not (with_plots and block.plots)):
                kept.append(block)
        return kept

    makers = SECTIONS if data.rings.entries else [_faster_ntt, _method]
    made = (section for make in makers if (section := make(data)))
    return [replace(section, blocks=blocks) for section in made if (blocks := pruned(section.blocks))]
