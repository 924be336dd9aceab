"""The tables of syntheses, which `nttbench synth`, `table` and `report` all show."""

from collections.abc import Sequence
from dataclasses import replace

from nttbench.report.study.area_time import dsp_notes
from nttbench.report.study.asic import GATES_NOTE, SRAM_NOTE
from nttbench.report.study.entries import by_synthesis
from nttbench.report.tables.marks import ESTIMATE, mark_notes
from nttbench.report.text.grid import Cell, Column, Table, about, breaks_between, number
from nttbench.results import Synthesis

_ASIC_COLUMNS = (Column("estimated gate equivalents", numeric=True), Column("SRAM bits", numeric=True))


def synthesis_tables(syntheses: Sequence[Synthesis]) -> list[Table]:
    """Lists each design's area: one table for FPGAs and one for an ASIC, as far as there are such syntheses."""
    ordered = sorted(syntheses, key=by_synthesis)
    tables = []
    if on_fpgas := [synthesis for synthesis in ordered if not synthesis.is_asic]:
        tables.append(_fpga_table(on_fpgas))
    if on_asic := [synthesis for synthesis in ordered if synthesis.is_asic]:
        tables.append(_asic_table(on_asic))
    return tables


def synthesis_sheet(syntheses: Sequence[Synthesis]) -> Table:
    """Lists the same in one table, as CSV needs. Only if there is a synthesis for an ASIC does it get those columns."""
    ordered = sorted(syntheses, key=by_synthesis)
    table = _fpga_table(ordered)
    if not any(synthesis.is_asic for synthesis in ordered):
        return table
    rows = [[*row, *_asic_cells(synthesis)] for row, synthesis in zip(table.rows, ordered, strict=True)]
    return replace(
        table, columns=[*table.columns, *_ASIC_COLUMNS], rows=rows, notes=[*table.notes, GATES_NOTE, SRAM_NOTE]
    )


def _asic_cells(synthesis: Synthesis) -> list[Cell]:
    return [number(synthesis.gate_equivalents, ESTIMATE), number(synthesis.sram_bits, ESTIMATE)]


def _asic_table(ordered: Sequence[Synthesis]) -> Table:
    columns = [Column("core"), *_ASIC_COLUMNS, Column("flip-flops", numeric=True)]
    rows = [[Cell(s.design), *_asic_cells(s), number(s.flip_flops, ESTIMATE)] for s in ordered]
    tools = dict.fromkeys(f"{synthesis.family}: {synthesis.tools}." for synthesis in ordered)
    notes = [*mark_notes(rows), GATES_NOTE, SRAM_NOTE, *tools]
    subjects = [about(s.scheme, core=s.core) for s in ordered]
    return Table("Estimated area on an ASIC, without the SoC and its RAM", columns, rows, notes, subjects=subjects)


def _fpga_table(ordered: Sequence[Synthesis]) -> Table:
    columns = [Column("core"), Column("family"), Column("device")]
    columns += [Column(title, numeric=True) for title in ("LUTs", "flip-flops", "DSPs", "block RAMs", "Fmax, MHz")]
    rows = [_row(synthesis) for synthesis in ordered]
    tools = dict.fromkeys(f"{synthesis.family}: {tools_and_seed(synthesis)}." for synthesis in ordered)
    notes = [*mark_notes(rows), *dsp_notes(ordered), *tools]
    breaks, subjects = breaks_between([s.family for s in ordered]), [about(s.scheme, core=s.core) for s in ordered]
    return Table("Area without the SoC and its RAM", columns, rows, notes, breaks, subjects=subjects)


def area_marks(synthesis: Synthesis | None) -> str:
    """The marks for the counts of a synthesis."""
    return ESTIMATE if synthesis and synthesis.estimate else ""


def tools_and_seed(synthesis: Synthesis) -> str:
    return synthesis.tools if synthesis.seed is None else f"{synthesis.tools}, seed {synthesis.seed}"


def _row(synthesis: Synthesis) -> list[Cell]:
    device, marks = synthesis.device or "", area_marks(synthesis)
    on_fpga = (synthesis.luts, synthesis.dsps, synthesis.block_rams)
    luts, dsps, block_rams = (None if synthesis.is_asic else count for count in on_fpga)
    return [
        Cell(synthesis.design),
        Cell(synthesis.family),
        Cell(device if synthesis.fits else f"{device} (does not fit)"),
        number(luts, marks, remark="estimate" if synthesis.estimate else ""),
        *(number(count, marks) for count in (synthesis.flip_flops, dsps, block_rams)),
        number(synthesis.fmax_mhz),
    ]
