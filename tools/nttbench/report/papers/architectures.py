"""The published architectures side by side, and each paper's own figure of merit."""

from collections.abc import Iterable, Sequence

from nttbench.report.papers.claims import claims_table
from nttbench.report.papers.designs import ComparedDesign, compared_designs
from nttbench.report.papers.figures_of_merit import FIGURES_OF_MERIT, LUTS_PER_SLICE
from nttbench.report.papers.imran_asic import asic_table
from nttbench.report.papers.published import PublishedTable, published_architectures
from nttbench.report.study.area_time import LUTS_PER_4_KIB, LUTS_PER_DSP, dsp_notes
from nttbench.report.study.asic import Asic
from nttbench.report.study.entries import Study
from nttbench.report.study.labels import HOST_FACETS
from nttbench.report.study.metrics import MICROSECONDS
from nttbench.report.tables.marks import mark_notes
from nttbench.report.tables.syntheses import area_marks, tools_and_seed
from nttbench.report.text.grid import Cell, Column, Table, breaks_between, number
from nttbench.results import Synthesis

NO_POWER = "Power and energy cannot be measured with these tools, so no figure for them is given."


def architecture_tables(study: Study, family: str) -> list[Table]:
    """Compares the designs that have a published figure or were placed alone. One design is no comparison."""
    designs = [design for design in compared_designs(study, family) if design.area or design.published]
    if len(designs) < 2:
        return []
    on_asic = asic_table(designs, Asic(study.syntheses))
    return [_comparison(designs), claims_table(designs), *([on_asic] if on_asic else []), _figures_of_merit(designs)]


def _comparison(designs: list[ComparedDesign]) -> Table:
    rows = []
    for design in designs:
        area = design.area
        cells = [*map(Cell, (design.ring, design.scheme, _label(design, designs), design.entry.row.op))]
        cells.append(number(design.published.get("cycles")))
        cells += [number(design.bare_cycles), number(design.entry.measurement.cycles)]
        counts = (area.luts, area.flip_flops, area.dsps, area.block_rams) if area else [None] * 4
        cells += [number(count, area_marks(area)) for count in counts]
        cells.append(Cell("does not fit") if area and not area.fits else number(design.mhz))
        rows.append([*cells, number(design.microseconds(design.bare_cycles)), number(design.area_time)])
    columns = [*map(Column, ("ring", "scheme", "design", "op"))]
    columns += [Column(title, ("cycles",), True) for title in ("published", "bare", "end to end")]
    columns += [Column(title, numeric=True) for title in ("LUTs", "flip-flops", "DSPs", "block RAMs")]
    columns += [Column("Fmax", ("MHz",), True), Column("bare time", (MICROSECONDS,), True)]
    columns.append(Column("area \N{MULTIPLICATION SIGN} time", ("LUTeq \N{MULTIPLICATION SIGN} ms",), True))

    areas, host = [design.area for design in designs if design.area], designs[0].entry.host
    core = " with ".join(filter(None, (host.name, HOST_FACETS["memory timing"](host))))
    notes = [
        "Bare is a design's start to its done, with its input and output in its own memory. End to end is the C call "
        f"on {core}, transfers included, in its fastest build. A transform is weighed or scaled during its transfers, "
        "and a product within its bare cycles.",
    ]
    if areas:
        notes.append(
            f"Area and Fmax are of the design alone in its socket, on {_flow(areas[0])}. LUTeq is the LUTs, "
            f"{LUTS_PER_DSP} for each DSP and {LUTS_PER_4_KIB} for each 4 KiB of block RAM."
        )
    if len(areas) < len(rows):
        notes.append("A design without area was not synthesised alone with that device, tools and seed.")
    notes += [
        *mark_notes(rows),
        *dsp_notes(areas),
        *(f"Published for {_named(paper, designs)} in {paper.source}. {paper.counts}" for paper in _papers(designs)),
        NO_POWER,
    ]
    return Table(
        "The designs, ring by ring",
        columns,
        rows,
        notes,
        breaks_between([d.ring for d in designs]),
        subjects=[design.entry.subject for design in designs],
    )


def _figures_of_merit(designs: list[ComparedDesign]) -> Table:
    rows, subjects, used = [], [], {}
    for paper in _papers(designs):
        for design in (design for accel in paper.designs for design in designs if design.accel == accel):
            for name, theirs in design.published.items():
                if figure := FIGURES_OF_MERIT.get(name):
                    used[figure.title] = figure.meaning
                    names = map(Cell, (_label(design, designs), design.scheme, figure.title))
                    rows.append([*names, _as_printed(theirs), number(figure.of(design))])
                    subjects.append(design.entry.subject)
    columns = [*map(Column, ("design", "scheme", "figure")), *(Column(t, numeric=True) for t in ("published", "ours"))]
    platforms = "; ".join(f"{_named(paper, designs)}, {paper.platform}" for paper in _papers(designs))
    notes = [
        f"The published figures are from other devices and tools, so compare only their order: {platforms}.",
        *(f"{title[0].upper()}{title[1:]} is {meaning}." for title, meaning in used.items() if meaning),
        f"No tool here packs Xilinx slices, so a slice of ours is {LUTS_PER_SLICE} LUTs. "
        "A figure that needs a clock is missing where a design has no Fmax.",
    ]
    return Table(
        "Each paper's own figure of merit",
        columns,
        rows,
        notes,
        breaks_between([r[0].text for r in rows]),
        subjects=subjects,
    )


def _papers(designs: Sequence[ComparedDesign]) -> list[PublishedTable]:
    return [paper for paper in published_architectures() if _named(paper, designs)]


def _named(paper: PublishedTable, designs: Iterable[ComparedDesign]) -> str:
    present = {design.accel for design in designs if design.published}
    return ", ".join(accel for accel in paper.designs if accel in present)


def _label(design: ComparedDesign, designs: Iterable[ComparedDesign]) -> str:
    """Names a design, with the hash of its RTL where the scheme has several of one name."""
    alike = sum((other.scheme, other.accel) == (design.scheme, design.accel) for other in designs)
    return f"{design.accel} ({design.entry.measurement.accel_rtl})" if alike > 1 else design.accel


def _flow(area: Synthesis) -> str:
    device = " ".join(filter(None, (area.family, area.device)))
    return f"the {device}: {tools_and_seed(area)}"


def _as_printed(value: float) -> Cell:
    return Cell(f"{value:,}", value)
