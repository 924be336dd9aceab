"""Table 3 of Mert et al., as published, beside our unit as measured."""

from dataclasses import dataclass

from nttbench.report.papers.published import Figures, load_paper
from nttbench.report.study.area_time import UNIT_ALONE_NOTE, by_design, unit_alone
from nttbench.report.study.entries import Entry, Study, grouped
from nttbench.report.tables.marks import mark_notes
from nttbench.report.tables.syntheses import area_marks
from nttbench.report.text.grid import Cell, Column, Table, breaks_between, number
from nttbench.results import MemoryTiming

_FAMILY = "xc7"
_MEMORY = MemoryTiming(wait_states=1)
_BLOCK_BYTES = 4096  # The paper counts block RAMs of 36 Kibit.


@dataclass(frozen=True)
class PublishedUnit:
    """One row of the paper's table, and our accelerator for it."""

    scheme: str
    pe: int
    accel: str
    figures: Figures


def published_units() -> list[PublishedUnit]:
    """The rows of the table, scheme by scheme."""
    units = [
        PublishedUnit(scheme, design.pe, accel, figures)
        for accel, design in load_paper("mert").tables["hardware"].designs.items()
        for scheme, figures in design.figures.items()
    ]
    return [unit for alike in grouped(units, lambda unit: unit.scheme).values() for unit in alike]


def hardware_table(study: Study) -> Table | None:
    """Sets our unit beside each row that these files have a measurement for, if any."""
    paper, units = load_paper("mert").tables["hardware"], published_units()
    entries = [e for e in study.entries if e.row.op == "ntt" and e.row.impl == "accel" and e.host.timing == _MEMORY]
    entries = [entry for entry in entries if entry.row.accel in {unit.accel for unit in units}]
    # Every row is from one core: the one with the most.
    entries = max(grouped(entries, lambda entry: entry.host).values(), key=len, default=[])
    tried = grouped(entries, lambda entry: (entry.row.scheme, entry.row.accel))
    pairs = [
        (unit, min(found, key=lambda entry: entry.measurement.cycles or 0))
        for unit in units
        if (found := tried.get((unit.scheme, unit.accel)))
    ]
    if not pairs:
        return None
    designs = by_design(study.syntheses, _FAMILY)
    areas = [unit_alone(designs, entry) for _, entry in pairs]
    rows = []
    for (unit, entry), area in zip(pairs, areas, strict=True):
        m = entry.measurement
        row = [Cell(_size(entry)), Cell(unit.scheme), number(unit.pe)]
        row += [number(unit.figures["cycles"]), number(m.accel_cycles), number(m.cycles)]
        ours = (area.luts, area.dsps, area.block_rams * area.block_ram_bytes / _BLOCK_BYTES) if area else [None] * 3
        for name, own in zip(("luts", "dsps", "block_rams"), ours, strict=True):
            row += [_amount(unit.figures[name]), _amount(own, area_marks(area))]
        rows.append(row)
    columns = [Column("(n, K)"), Column("scheme"), Column("PEs", numeric=True)]
    columns += [Column(title, ("cycles",), True) for title in ("published", "bare", "end to end")]
    columns += [Column(title, (unit,), True) for unit in ("LUTs", "DSPs", "BRAMs") for title in ("published", "ours")]
    notes = [
        f"Published in {paper.source}, from {paper.platform}. The other cycles are measured; our areas are estimates.",
        "Bare is the unit's start to done, which is what the paper counts. End to end is the C call on "
        f"{entries[0].host.name}, at its best setting, with both transfers and the weighting by powers of psi.",
        "BRAMs are of 36 Kibit. Our area includes the socket, its DMA engine and the multiplier for the weights.",
        UNIT_ALONE_NOTE,
        *mark_notes(rows),
        *(f"Synthesised for {_FAMILY} with {tools}." for tools in dict.fromkeys(a.tools for a in areas if a)),
    ]
    breaks = breaks_between([unit.scheme for unit, _ in pairs])
    return Table(
        "Forward NTT in hardware: Table 3 of Mert et al. beside nttbench",
        columns,
        rows,
        notes,
        breaks,
        subjects=[entry.subject for _, entry in pairs],
    )


def _size(entry: Entry) -> str:
    ring = entry.measurement.ring
    return f"({ring['n']}, {ring['q'].bit_length()})" if {"n", "q"} <= ring.keys() else ""


def _amount(value: float | None, marks: str = "") -> Cell:
    """A whole number, or one with a half."""
    return Cell("-") if value is None else Cell(f"{value:,.1f}".removesuffix(".0"), value, marks)
