"""Chooses what each plot of the report shows."""

import math
from dataclasses import dataclass, replace

from nttbench.report.page import svg
from nttbench.report.page.svg import Plot, Point
from nttbench.report.study.area_time import Fpga
from nttbench.report.study.baseline import find_baseline
from nttbench.report.study.contracts import contract_remarks
from nttbench.report.study.entries import REFERENCE, Entry, Host, Study, grouped, ranks, sweeps
from nttbench.report.study.labels import describe_build, host_labels, names_host
from nttbench.report.study.metrics import CYCLES, MICROSECONDS, count
from nttbench.report.study.twins import joined
from nttbench.report.tables.notes import figure, figure_notes, setting_notes
from nttbench.report.text.grid import digits, times
from nttbench.sorting import by_kernel_name

_SCHEMES_IN_A_PANEL = 4
_PANELS_ABREAST = 3


@dataclass(frozen=True)
class Panels:
    """Plots that share a legend, which gives the class of each name's colour."""

    title: str
    plots: list[Plot]
    legend: dict[str, str]
    notes: list[str]


class Charts:
    """Draws the plots, with each kernel at its best setting. A plot of one core has the `headline` core by default."""

    def __init__(self, study: Study, fpga: Fpga, headline: str | None = None) -> None:
        jobs = sweeps(study.entries)
        best = [min(tried, key=lambda entry: count(entry.measurement)) for tried in jobs]
        self._entries = joined([entry for entry in best if count(entry.measurement)])
        self._baseline, self._fpga = find_baseline(Study(self._entries)), fpga
        self._series = ranks([REFERENCE, *sorted(set(map(_series, self._entries)), key=by_kernel_name)])
        self._by_op = grouped(self._entries, lambda entry: entry.row.op)
        self._by_op_and_host = grouped(self._entries, lambda entry: (entry.row.op, entry.host))
        self.labels = host_labels(study.hosts)
        self._short, self._order = _short_labels(self.labels), ranks(self.labels)
        self.swept = any(len(tried) > 1 for tried in jobs)
        named = [host for host, label in self.labels.items() if names_host(headline, host, label)] or self.labels
        sizes = {host: len(entries) for host, entries in grouped(best, lambda entry: entry.host).items()}
        self.headline = max(named, key=lambda host: (host.timed, sizes[host]))

    def on(self, op: str, host: Host | None = None) -> list[Entry]:
        """The entries of one op on one core."""
        return self._by_op_and_host.get((op, host or self.headline), [])

    def speed_ups(self, op: str) -> list[tuple[float, str]]:
        """Lists the speed-up of each scheme's fastest rival to the reference on the headline core, the least first.

        Each comes with the rival's name, and with whatever qualifies it.
        """
        found = []
        for rivals in grouped(self._pairs(self.on(op)), lambda pair: pair[0].row.scheme).values():
            ratios = [(figure(entry, CYCLES, self._fpga, other).ratio, entry, other) for entry, other in rivals]
            ratio, fastest, baseline = max(ratios, key=lambda item: item[0] or 0)
            if ratio:
                found.append((ratio, _qualified(fastest, baseline)))
        return sorted(found, key=lambda item: item[0])

    def by_scheme_and_core(self, op: str) -> Panels:
        """Draws a row of dots for each core. Instructions are drawn only where no core has cycles."""
        timed = any(host.timed for host in self.labels)
        entries = [entry for entry in self._by_op.get(op, []) if entry.host.timed == timed]
        unit, drawn = "cycles" if timed else "instructions", []
        for scheme, found in grouped(entries, lambda entry: entry.row.scheme).items():
            on = grouped(found, lambda entry: entry.host)
            rows = {
                self._short[host]: [self._point(e, count(e.measurement), label=self._marked(e)) for e in on[host]]
                for host in sorted(on, key=self._order.__getitem__)
            }
            drawn.append(svg.dots(scheme, rows, unit))
        return self._panels(f"{op}: {unit} of each kernel, and at the right the lowest count", drawn, entries)

    def reference_against_tuned(self, op: str, host: Host | None = None, whole_width: int | None = None) -> Panels:
        """Draws a bar for each kernel: in one plot of `whole_width`, or else in narrow ones on a common scale."""
        host = host or self.headline
        entries, unit = self.on(op, host), CYCLES.heading_on(host)
        each = all(entry.measurement.butterflies for entry in entries)
        groups: dict[str, list[Point]] = {}
        for entry in entries:
            cell = figure(entry, CYCLES, self._fpga, self._baseline.of(entry))
            length = count(entry.measurement) / (entry.measurement.butterflies if each else 1)
            label = cell.text + cell.marks + (f" ({times(cell.ratio)})" if cell.ratio else "")
            groups.setdefault(entry.row.scheme, []).append(self._point(entry, length, label=label))
        axis = f"bar length: {CYCLES.unit_on(host)} per butterfly" if each else unit
        panels = 1 if whole_width else min(math.ceil(len(groups) / _SCHEMES_IN_A_PANEL), _PANELS_ABREAST)
        title = f"{op} on {self.labels[host]}: {unit}"
        if self._pairs(entries):
            title += f" ({CYCLES.ratio_on(host)} over {REFERENCE})"
        drawn = self._panels(title, svg.bars(groups, axis, whole_width or 400, panels), entries)
        unusual = [baseline for _, baseline in self._pairs(entries) if not baseline.row.build.is_default]
        return replace(drawn, notes=drawn.notes + setting_notes(unusual))

    def against_code_size(self, ops: list[str], hosts: list[Host]) -> Panels:
        """Draws counts against code size, in a plot for each op and core."""
        drawn, shown = [], []
        for host in hosts:
            for op in ops:
                entries = [entry for entry in self.on(op, host) if entry.measurement.code_bytes]
                links = []
                for scheme, rivals in grouped(entries, lambda entry: entry.row.scheme).items():
                    link = [self._point(e, e.measurement.code_bytes, count(e.measurement)) for e in rivals]
                    link = [point._replace(tip=f"{point.tip}, {point.x:,} bytes of code") for point in sorted(link)]
                    links.append([*link[:-1], link[-1]._replace(label=scheme)])
                if links:
                    axes = ("bytes of code", CYCLES.heading_on(host))
                    points = [point for link in links for point in link]
                    drawn.append(svg.scatter(f"{op} on {self.labels[host]}", points, axes, links, size=(400, 380)))
                    shown += entries
        return self._panels("Each line joins the kernels of one scheme", drawn, shown, marked=False)

    def area_against_time(self, op: str) -> Panels:
        """Draws time against area with the Pareto front, in a plot for each scheme."""
        fpga = self._fpga
        entries = [e for e in self._by_op.get(op, []) if fpga.area(e) and fpga.microseconds(e)]
        drawn = []
        for scheme, rivals in grouped(entries, lambda entry: entry.row.scheme).items():
            links = [
                [self._in_area_and_time(entry) for entry in on_core]
                for on_core in grouped(rivals, lambda entry: entry.host).values()
            ]
            front = set(svg.pareto_front([point for link in links for point in link]))
            # Each core's name stands once: at its fastest point on the front, or else at its fastest.
            named = [min(link, key=lambda point: (point not in front, point.y)) for link in links]
            named.sort(key=lambda point: point not in front)
            has_name = set(named)
            points = [*named, *(point._replace(label="") for link in links for point in link if point not in has_name)]
            estimated = ", estimated" if any(map(fpga.is_estimate, rivals)) else ""
            axes = (f"LUT equivalents on {fpga.family}{estimated}", MICROSECONDS)
            drawn.append(svg.scatter(scheme, points, axes, links, [svg.pareto_front(points)]))
        panels = self._panels(f"{op}: each thin line joins the kernels on one core", drawn, entries, marked=False)
        return replace(panels, legend=panels.legend | {"Pareto front": "front"})

    def _in_area_and_time(self, entry: Entry) -> Point:
        area, time = self._fpga.area(entry) or 0, self._fpga.microseconds(entry) or 0
        point = self._point(entry, area, time, self._short[entry.host])
        return point._replace(tip=f"{point.tip}, {digits(time)} {MICROSECONDS}, {area:,} LUTeq")

    def _pairs(self, entries: list[Entry]) -> list[tuple[Entry, Entry]]:
        return [(entry, baseline) for entry in entries if (baseline := self._baseline.of(entry))]

    def _marked(self, entry: Entry) -> str:
        cell = figure(entry, CYCLES, self._fpga)
        return cell.text + cell.marks

    def _point(self, entry: Entry, x: float, y: float = 0, label: str = "") -> Point:
        counted = f"{count(entry.measurement):,} {CYCLES.heading_on(entry.host)}"
        tip = f"{entry.row.kernel} {entry.row.op} on {self.labels[entry.host]}{_variant(entry)}: {counted}"
        return Point(x, y, self._series[_series(entry)], label, tip, entry.subject)

    def _panels(self, title: str, drawn: list[Plot], entries: list[Entry], marked: bool = True) -> Panels:
        used = sorted(set(map(_series, entries)), key=self._series.__getitem__)
        legend = {name: svg.colour(self._series[name]) for name in used}
        cells = [figure(entry, CYCLES, self._fpga, self._baseline.of(entry)) for entry in entries if marked]
        notes = figure_notes(entries, CYCLES, self._fpga, [cells])
        if self.swept:
            title += ", each at its best setting"
        return Panels(title, drawn, legend, notes)


def _series(entry: Entry) -> str:
    return " ".join(filter(None, (entry.row.impl or entry.row.kernel, entry.row.accel, entry.row.origin)))


def _variant(entry: Entry) -> str:
    row = entry.row
    return (f" with {row.accel}" if row.accel else "") + (f" in {row.origin}" if row.origin else "")


def _qualified(entry: Entry, baseline: Entry) -> str:
    build = baseline.row.build
    setting = [] if build.is_default else [f"the reference built with {describe_build(build)}"]
    remarks = contract_remarks(entry.measurement, baseline.measurement)
    return "; ".join([entry.row.kernel + _variant(entry), *setting, *remarks])


def _short_labels(labels: dict[Host, str]) -> dict[Host, str]:
    """A configuration's name says which core it is, and plots have little room."""
    short = {
        host: host.config.removesuffix("Config") if label == f"{host.core} ({host.config})" else label
        for host, label in labels.items()
    }
    return short if len(set(short.values())) == len(short) else labels
