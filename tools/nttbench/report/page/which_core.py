"""Answers "which core?": the cycles of each core's fastest ML-KEM and ML-DSA kernels against its gate equivalents."""

from dataclasses import dataclass

from nttbench.report.page import svg
from nttbench.report.page.charts import Panels
from nttbench.report.page.svg import Point
from nttbench.report.study.area_time import Fpga
from nttbench.report.study.asic import GATES_NOTE, Asic
from nttbench.report.study.contracts import another_transform
from nttbench.report.study.entries import REFERENCE, Entry, Host, Study, grouped
from nttbench.report.study.labels import describe_memory, host_labels
from nttbench.report.study.metrics import CYCLES, count
from nttbench.report.tables.marks import ESTIMATE
from nttbench.report.tables.notes import figure, figure_notes
from nttbench.report.text.grid import Cell, Column, Table, about, number

STANDARDS = {"ml-kem": "ML-KEM", "ml-dsa": "ML-DSA"}

_SIZE = (760, 480)
_MEMORY_NOTE = "The area leaves out the memory that holds a kernel, so weigh its bytes of code and tables too."
_SRAM_NOTE = (
    "The gate equivalents leave out the SRAM of a core's caches. Such a core is larger than it is drawn, so it is "
    "not put on the front."
)


@dataclass(frozen=True)
class _Candidate:
    """A core on one memory, with its area if that is known, and its fastest kernel for each scheme.

    The area is known if the files hold just one of its `estimates`.
    """

    host: Host
    label: str
    gates: int | None
    sram_bits: int | None
    fastest: dict[str, Entry]
    estimates: int

    @property
    def can_be_weighed(self) -> bool:
        """Whether its gate equivalents are known, and are all of its area."""
        return bool(self.gates) and not self.sram_bits


class WhichCore:
    """Compares the cores that have cycles for one op of a standard scheme."""

    def __init__(self, study: Study, op: str) -> None:
        self._op, self._fpga = op, Fpga(())
        self._candidates = _candidates(study, op)
        self._schemes = [scheme for scheme in STANDARDS if any(scheme in c.fastest for c in self._candidates)]
        self._fronts = {scheme: self._front(scheme) for scheme in self._schemes}

    @property
    def has_area(self) -> bool:
        """Whether any of the cores has gate equivalents, without which there is nothing to weigh."""
        return any(candidate.gates for candidate in self._candidates)

    def plot(self) -> Panels:
        """Draws a dot for each core and scheme, and the Pareto front of each scheme."""
        drawn = [candidate for candidate in self._candidates if candidate.gates]
        links = [[self._point(c, scheme) for scheme in self._schemes if scheme in c.fastest] for c in drawn]
        points = []
        for candidate, link in zip(drawn, links, strict=True):
            name = f"{candidate.label} + SRAM" if candidate.sram_bits else candidate.label
            points += [link[0]._replace(label=name), *link[1:]]
        fronts = [[self._point(c, scheme) for c in front] for scheme, front in self._fronts.items() if front]
        plot = svg.scatter("", points, ("gate equivalents, estimated", "cycles"), links, fronts, _SIZE)
        legend = {STANDARDS[scheme]: svg.colour(_series(scheme)) for scheme in self._schemes}
        title = f"{self._op}: each core's fastest kernel against its area"
        return Panels(title, [plot], legend | {"Pareto front": "front"}, [])

    def table(self) -> Table:
        """Lists the cores from the smallest to the largest. Those without an area come last."""
        columns = [Column("core"), Column("gate", ("equivalents",), True), Column("SRAM", ("bits",), True)]
        for scheme in self._schemes:
            subject = about(scheme)
            columns += [
                Column(STANDARDS[scheme], ("cycles",), True, subject=subject),
                Column("by", ("kernel",), subject=subject),
                Column("code and", ("tables, bytes",), True, subject=subject),
            ]
        columns += [Column("on the", ("front of",)), Column("memory")]
        rows = [self._row(candidate) for candidate in self._candidates]
        entries = [entry for candidate in self._candidates for entry in candidate.fastest.values()]
        notes = [*figure_notes(entries, CYCLES, self._fpga, rows), GATES_NOTE, _MEMORY_NOTE]
        if any(candidate.sram_bits for candidate in self._candidates):
            notes.append(_SRAM_NOTE)
        if without := [candidate.label for candidate in self._candidates if not candidate.estimates]:
            notes.append(f"These files hold no gate equivalents for the measured RTL of {', '.join(without)}.")
        if several := [candidate.label for candidate in self._candidates if candidate.estimates > 1]:
            notes.append(f"These files hold several estimates of the area of {', '.join(several)}; give only one.")
        subjects = [about(op=self._op, core=candidate.host.core) for candidate in self._candidates]
        return Table(f"{self._op}: cycles against gate equivalents", columns, rows, notes, subjects=subjects)

    def _row(self, candidate: _Candidate) -> list[Cell]:
        gates = number(candidate.gates, ESTIMATE if candidate.gates else "")
        row = [Cell(candidate.label), gates, number(candidate.sram_bits)]
        for scheme in self._schemes:
            if entry := candidate.fastest.get(scheme):
                size = entry.measurement.code_bytes + entry.measurement.table_bytes
                row += [figure(entry, CYCLES, self._fpga), Cell(entry.row.impl), number(size)]
            else:
                row += [number(None), Cell("-"), number(None)]
        fronts = [STANDARDS[scheme] for scheme, front in self._fronts.items() if candidate in front]
        verdict = ", ".join(fronts) or ("neither" if candidate.can_be_weighed else "not weighed")
        return [*row, Cell(verdict), Cell(describe_memory(candidate.host))]

    def _front(self, scheme: str) -> list[_Candidate]:
        """The cores that no other beats in area or cycles without losing in the other, the smallest first."""
        rivals = [c for c in self._candidates if c.can_be_weighed and scheme in c.fastest]
        front = svg.pareto_front([self._point(candidate, scheme) for candidate in rivals])
        return [candidate for candidate in rivals if self._point(candidate, scheme) in front]

    def _point(self, candidate: _Candidate, scheme: str) -> Point:
        entry, gates = candidate.fastest[scheme], candidate.gates or 0
        cycles = count(entry.measurement)
        tip = f"{entry.row.kernel} {self._op} on {candidate.label}: {cycles:,} cycles, {gates:,} GE"
        return Point(gates, cycles, _series(scheme), tip=tip, subject=entry.subject)


def _candidates(study: Study, op: str) -> list[_Candidate]:
    software = study.where(lambda e: e.row.op == op and e.row.scheme in STANDARDS and not e.row.accel)
    timed = [entry for entry in _of_the_whole_transform(software) if entry.measurement.cycles]
    asic, labels, found = Asic(study.syntheses), host_labels(Study(timed).hosts), []
    on_host = grouped(timed, lambda entry: entry.host)
    for host, label in labels.items():
        by_scheme = grouped(on_host[host], lambda entry: entry.row.scheme)
        # Of kernels that tie, the last has the name that promises speed.
        fastest = {scheme: min(reversed(rivals), key=_cycles) for scheme, rivals in by_scheme.items()}
        entry = on_host[host][0]
        synthesis = asic.synthesis(entry)
        gates, sram_bits = (synthesis.gate_equivalents, synthesis.sram_bits) if synthesis else (None, None)
        found.append(_Candidate(host, label, gates, sram_bits, fastest, len(asic.syntheses(entry))))
    return sorted(found, key=lambda candidate: (not candidate.gates, candidate.gates or 0))


def _of_the_whole_transform(study: Study) -> list[Entry]:
    """Leaves out a kernel that computes another transform than its scheme's reference, such as a cyclic one."""
    references = {entry.row.scheme: entry.measurement for entry in study.entries if entry.row.impl == REFERENCE}
    return [
        entry
        for entry in study.entries
        if not another_transform(entry.measurement, references.get(entry.row.scheme, entry.measurement))
    ]


def _cycles(entry: Entry) -> int:
    return count(entry.measurement)


def _series(scheme: str) -> int:
    return 1 + list(STANDARDS).index(scheme)
