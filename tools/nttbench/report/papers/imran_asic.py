"""The claim of Imran et al. for an ASIC, held against the gate equivalents of our designs."""

from collections.abc import Sequence

from nttbench.report.papers.claims import lead
from nttbench.report.papers.designs import ComparedDesign
from nttbench.report.papers.published import load_paper
from nttbench.report.study.asic import GATES_NOTE, Asic
from nttbench.report.tables.marks import ESTIMATE, mark_notes
from nttbench.report.text.grid import Cell, Column, Table, about, number, times

_PUBLISHED = {"square_mm": False, "mhz": True, "throughput_per_area": True}  # Whether more is better.


def asic_table(designs: Sequence[ComparedDesign], asic: Asic) -> Table | None:
    """Splits the published factor into area and clock, and sets our area beside it. It needs all three designs."""
    paper = load_paper("imran")
    published, (claim,) = paper.tables["asic"], paper.claims
    names = (claim.loser, *claim.winners)
    rivals = [design for name in names for design in designs if design.accel == name and design.published]
    areas = [area for design in rivals if (area := asic.accel_alone(design.entry))]
    if tuple(area.accel for area in areas) != names or len({area.tools for area in areas}) > 1:
        return None
    theirs = [published.designs[name].area for name in names]
    leads = {key: lead([figures[key] for figures in theirs], is_gain) for key, is_gain in _PUBLISHED.items()}
    in_gates = lead([area.gate_equivalents for area in areas], more_is_better=False)

    rows = [
        [Cell(name), *(Cell(f"{figures[key]:,}", figures[key]) for key in _PUBLISHED), number(ours, ESTIMATE)]
        for name, figures, ours in zip(names, theirs, (area.gate_equivalents for area in areas), strict=True)
    ]
    factors = [Cell(times(factor), factor) for factor in leads.values()]
    rows.append([Cell("lead of the separate units"), *factors, Cell(times(in_gates), in_gates, ESTIMATE)])
    columns = [Column("design")]
    columns += [Column("published", (unit,), True) for unit in ("mm\N{SUPERSCRIPT TWO}", "MHz", "throughput per area")]
    columns.append(Column("ours", ("estimated gate equivalents",), True))
    notes = [
        f"Of the published {times(leads['throughput_per_area'])}, the area gives {times(leads['square_mm'])} and the "
        f"clock {times(leads['mhz'])}. Our area gives {times(in_gates)}. The clock's share is open, as nttbench "
        "has no clock rate on an ASIC.",
        f"Published in {published.source}, from {published.platform}. {published.counts}",
        f"{GATES_NOTE} Ours include the socket, and are from {areas[0].tools}.",
        *mark_notes(rows),
    ]
    subjects = [about(rivals[0].scheme, core=rivals[0].entry.host.core) for _ in rows]
    return Table("Separate and unified units on an ASIC", columns, rows, notes, subjects=subjects)
