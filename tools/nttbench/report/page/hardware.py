"""Accelerators against software: what they gain end to end, and Figure 1 of Mert et al. from our own figures."""

from collections import Counter
from dataclasses import dataclass

from nttbench.report.page import svg
from nttbench.report.page.charts import Panels
from nttbench.report.page.svg import Point
from nttbench.report.study.area_time import (
    UNIT_ALONE_NOTE,
    Fpga,
    SynthesesByDesign,
    by_design,
    lut_equivalents,
    unit_alone,
)
from nttbench.report.study.entries import REFERENCE, Entry, Study, grouped, ranks
from nttbench.report.study.labels import host_labels
from nttbench.report.study.stored import runs_in_accelerator
from nttbench.report.study.twins import joined
from nttbench.report.text.grid import Cell, Column, Subject, Table, breaks_between, number, times

_REFERENCE, _TUNED = "reference C", "tuned software"
_SIZE = (620, 440)


@dataclass(frozen=True)
class _Dot:
    series: str
    label: str
    area: int
    cycles: int
    tip: str
    subject: Subject


def gains(study: Study, op: str) -> Table:
    """Each accelerated call, beside the fastest software on any core that has an accelerator in these files."""
    entries, labels = _fastest_builds(study, op), host_labels(study.hosts)
    rows, subjects = [], []
    for rivals in grouped(entries, lambda entry: entry.row.scheme).values():
        software = min((entry for entry in rivals if not entry.row.accel), key=_cycles, default=None)
        for entry in sorted((entry for entry in rivals if entry.row.accel), key=_cycles, reverse=True):
            subjects.append(entry.subject)
            gain = _cycles(software) / _cycles(entry) if software else None
            rows.append(
                [
                    *map(Cell, (entry.row.kernel, entry.row.accel, labels[entry.host])),
                    number(entry.measurement.accel_cycles),
                    number(_cycles(entry)),
                    Cell(f"{software.row.impl} on {labels[software.host]}" if software else "-"),
                    number(_cycles(software) if software else None),
                    Cell(times(gain) or "-", gain),
                ]
            )
    columns = [
        *map(Column, ("kernel", "accelerator", "core")),
        *(Column(title, ("cycles",), True) for title in ("bare", "end to end")),
        Column("software"),
        Column("its", ("cycles",), True),
        Column("speed-up", ("end to end",), True),
    ]
    notes = [
        "Bare is counted in the RTL: from the unit's start to its done, or, for custom instructions, while the core "
        "waits on them. End to end is the C call, with all transfers, reordering and weighting.",
        "The software is the fastest on those cores that have an accelerator in these files, without it: "
        f"{', '.join(dict.fromkeys(labels[entry.host] for entry in entries))}. Other cores may be faster.",
        "A call of an accelerator is tested on chosen inputs, and not proved.",
    ]
    breaks = breaks_between([subject.schemes for subject in subjects])
    return Table(f"{op} with an accelerator", columns, rows, notes, breaks, subjects=subjects)


def area_against_latency(study: Study, op: str) -> Panels | None:
    """Draws cycles against area for each scheme, on the FPGA family with the most accelerators."""
    families = Counter(s.family for s in study.syntheses if s.accel and s.core and not s.is_asic)
    if not families:
        return None
    fpga = Fpga(study.syntheses, families.most_common(1)[0][0])
    designs = by_design(study.syntheses, fpga.family)
    placed = [entry for entry in _fastest_builds(study, op) if fpga.area(entry)]
    by_scheme = {
        scheme: [dot for entry in rivals for dot in _dots(designs, fpga, entry)]
        for scheme, rivals in grouped(placed, lambda entry: entry.row.scheme).items()
        if any(entry.row.accel for entry in rivals)
    }
    series = ranks([_REFERENCE, *(dot.series for dots in by_scheme.values() for dot in dots)])
    estimated = any(map(fpga.is_estimate, placed))
    axes = (f"LUT equivalents on {fpga.family}" + (", estimated" if estimated else ""), "cycles")
    drawn = []
    for scheme, dots in by_scheme.items():
        points = [Point(dot.area, dot.cycles, series[dot.series], dot.label, dot.tip, dot.subject) for dot in dots]
        hardware = [point for point, dot in zip(points, dots, strict=True) if dot.series not in (_REFERENCE, _TUNED)]
        links = [*grouped(hardware, lambda point: point.series).values()]
        drawn.append(svg.scatter(scheme, points, axes, links, size=_SIZE))
    used = {dot.series for dots in by_scheme.values() for dot in dots}
    legend = {name: svg.colour(index) for index, name in enumerate(series) if name in used}
    notes = [
        fpga.area_note(),
        "End to end, the area has the core and the accelerator. Bare, it has only the accelerator in its socket.",
        UNIT_ALONE_NOTE,
    ]
    if estimated:
        notes.append("The area is an estimate from synthesis alone, which no place and route has confirmed.")
    return Panels(f"{op}: area against latency, as in Figure 1 of Mert et al.", drawn, legend, notes)


def _fastest_builds(study: Study, op: str) -> list[Entry]:
    """Each kernel at its best setting, on the cores that have an accelerator."""
    hosts = {entry.host for entry in study.entries if entry.row.accel}
    entries = [e for e in study.entries if e.row.op == op and e.host in hosts and e.measurement.cycles]
    jobs = grouped(entries, lambda entry: (entry.row.kernel, entry.row.accel, entry.host))
    return joined([min(tried, key=_cycles) for tried in jobs.values()])


def _dots(designs: SynthesesByDesign, fpga: Fpga, entry: Entry) -> list[_Dot]:
    row, core = entry.row, entry.host.name

    def dot(series: str, label: str, area: int, cycles: int) -> _Dot:
        what = " with ".join(filter(None, (f"{row.kernel} on {core}", row.accel)))
        return _Dot(series, label, area, cycles, f"{what} ({series}): {cycles:,} cycles, {area:,} LUTeq", entry.subject)

    area = fpga.area(entry) or 0
    if not row.accel:
        return [dot(_REFERENCE if row.impl == REFERENCE else _TUNED, f"{row.impl}, {core}", area, _cycles(entry))]
    design, _, options = row.accel.partition(":")
    dots = [dot(f"{design}, end to end", options or f"{design}, {core}", area, _cycles(entry))]
    alone, bare = unit_alone(designs, entry), entry.measurement.accel_cycles
    if alone and bare and runs_in_accelerator(entry.measurement):
        dots.append(dot(f"{design}, bare", options or design, lut_equivalents(alone), bare))
    return dots


def _cycles(entry: Entry) -> int:
    return entry.measurement.cycles or 0
