"""The published architectures side by side, each paper's own figure of merit, and whether its claims hold."""

import functools
import statistics
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import resources

from nttbench.report.area import ESTIMATE, ESTIMATE_NOTE, LUTS_PER_4_KIB, LUTS_PER_DSP, dsp_notes
from nttbench.report.contenders import Contender, contenders
from nttbench.report.entries import Study, grouped
from nttbench.report.grid import Cell, Column, Table, breaks_between, number, times
from nttbench.report.merits import LUTS_PER_SLICE, MERITS

NO_POWER = "Power and energy cannot be measured with these tools, so no figure for them is given."
_MARGIN = 0.1
_MICROSECONDS = "\N{MICRO SIGN}s"


@dataclass(frozen=True)
class Paper:
    """`designs` has the published figures by accelerator, then by "n, bits of q", then by name."""

    source: str
    platform: str
    counts: str
    designs: dict[str, dict[str, dict[str, float]]]


@dataclass(frozen=True)
class Claim:
    text: str
    winners: list[str]
    loser: str
    merit: str
    factor: float


@functools.cache
def published() -> tuple[list[Paper], list[Claim]]:
    data = tomllib.loads(resources.files(__package__).joinpath("architectures.toml").read_text(encoding="utf-8"))
    return [Paper(**paper) for paper in data["papers"]], [Claim(**claim) for claim in data["claims"]]


def published_figures(accel: str, n: int, q: int) -> dict[str, float]:
    sizes = next((paper.designs[accel] for paper in published()[0] if accel in paper.designs), {})
    return sizes.get(f"{n}, {q.bit_length()}", {})


def architecture_tables(study: Study) -> list[Table]:
    """Of the designs that have a published figure, or were placed alone. One design is no comparison."""
    designs = [design for design in contenders(study) if design.area or _figures(design)]
    if len(designs) < 2:
        return []
    return [_comparison(designs), _claims(designs), _merits(designs)]


def _comparison(designs: list[Contender]) -> Table:
    rows = []
    for design in designs:
        area, row = design.area, design.entry.row
        cells = [Cell(_ring(design)), Cell(design.accel), Cell(row.op), number(_figures(design).get("cycles"))]
        cells += [number(design.bare), number(design.entry.measurement.cycles)]
        counts = (area.luts, area.flip_flops, area.dsps, area.block_rams) if area else [None] * 4
        cells += [number(count, ESTIMATE * bool(area and area.estimate)) for count in counts]
        cells.append(Cell("does not fit") if area and not area.fits else number(design.mhz))
        rows.append([*cells, number(design.microseconds(design.bare)), number(design.area_time)])
    columns = [*map(Column, ("ring", "design", "op"))]
    columns += [Column(title, ("cycles",), True) for title in ("published", "bare", "end to end")]
    columns += [Column(title, numeric=True) for title in ("LUTs", "flip-flops", "DSPs", "block RAMs")]
    columns += [Column("Fmax", ("MHz",), True), Column("bare time", (_MICROSECONDS,), True)]
    columns.append(Column("area \N{MULTIPLICATION SIGN} time", ("LUTeq \N{MULTIPLICATION SIGN} ms",), True))

    areas = [design.area for design in designs if design.area]
    notes = [
        "Bare is a design's start to its done, with its input and output in its own memory. End to end is the C call "
        f"on {designs[0].entry.machine.name}, with the transfers. A transform is weighed or scaled during its "
        "transfers, and a product within its bare cycles.",
        *(
            f"Area and Fmax are of the design alone in its socket, on the {s.family} {s.device}: {s.tools}, "
            f"seed {s.seed}. LUTeq is the LUTs, {LUTS_PER_DSP} for each DSP and {LUTS_PER_4_KIB} for each 4 KiB of "
            "block RAM."
            for s in areas[:1]
        ),
        *["A design without area was not synthesised alone with that device, tools and seed."]
        * (len(areas) < len(rows)),
        *[ESTIMATE_NOTE] * any(area.estimate for area in areas),
        *dsp_notes(areas),
        *(f"Published for {_named(paper, designs)} in {paper.source}. {paper.counts}" for paper in _papers(designs)),
        NO_POWER,
    ]
    return Table("The designs, ring by ring", columns, rows, notes, breaks_between([*map(_ring, designs)]))


def _claims(designs: list[Contender]) -> Table:
    rows = []
    for claim in published()[1]:
        for rivals in grouped(designs, lambda design: design.entry.row.scheme).values():
            named = {design.accel: design for design in rivals if _figures(design)}
            if not named.keys() >= {claim.loser, *claim.winners}:
                continue
            winners, loser = [named[name] for name in claim.winners], named[claim.loser]
            in_cycles = loser.bare / statistics.mean(winner.bare for winner in winners)
            ours = _advantage(claim, winners, loser)
            ratios = (Cell(times(ratio) or "-", ratio) for ratio in (claim.factor, in_cycles, ours))
            rows.append([Cell(claim.text), Cell(_ring(loser)), *ratios, Cell(_verdict(claim, ours))])
    columns = [Column("claim"), Column("ring"), Column("published", numeric=True)]
    columns += [Column("ours", (unit,), True) for unit in ("in bare cycles", "in its figure of merit")]
    notes = [
        f"Reproduced means at least {1 - _MARGIN:.0%} of the published factor. A lead of less than {_MARGIN:.0%} is no "
        "lead, as Fmax can differ by that much from seed to seed. Several winners count by their mean."
    ]
    breaks = breaks_between([row[0].text for row in rows])
    return Table("The papers' claims", [*columns, Column("verdict")], rows, notes, breaks)


def _advantage(claim: Claim, winners: list[Contender], loser: Contender) -> float | None:
    merit = MERITS[claim.merit]
    known = [value for design in (loser, *winners) if (value := merit.of(design))]
    if len(known) <= len(winners):
        return None
    ratio = statistics.mean(known[1:]) / known[0]
    return ratio if merit.more_is_better else 1 / ratio


def _verdict(claim: Claim, ours: float | None) -> str:
    if ours is None:
        return "open: no Fmax"
    if ours >= (1 - _MARGIN) * claim.factor:
        return "reproduced"
    return "ahead, by less than published" if ours >= 1 + _MARGIN else "not reproduced"


def _merits(designs: list[Contender]) -> Table:
    rows, used = [], {}
    for paper in _papers(designs):
        for design in (design for accel in paper.designs for design in designs if design.accel == accel):
            for name, theirs in _figures(design).items():
                if merit := MERITS.get(name):
                    used[merit.title] = merit.meaning
                    ours = number(merit.of(design))
                    rows.append([*map(Cell, (design.accel, _ring(design), merit.title)), _as_printed(theirs), ours])
    columns = [*map(Column, ("design", "ring", "figure")), *(Column(t, numeric=True) for t in ("published", "ours"))]
    platforms = "; ".join(f"{_named(paper, designs)}, {paper.platform}" for paper in _papers(designs))
    notes = [
        f"The published figures are from other devices and tools, so compare only their order: {platforms}.",
        *(f"{title[0].upper()}{title[1:]} is {meaning}." for title, meaning in used.items() if meaning),
        f"No tool here packs Xilinx slices, so a slice of ours is {LUTS_PER_SLICE} LUTs. "
        "A figure that needs a clock is missing where a design has no Fmax.",
    ]
    return Table("Each paper's own figure of merit", columns, rows, notes, breaks_between([r[0].text for r in rows]))


def _figures(design: Contender) -> dict[str, float]:
    return published_figures(design.accel, design.n, design.q)


def _papers(designs: Sequence[Contender]) -> list[Paper]:
    return [paper for paper in published()[0] if _named(paper, designs)]


def _named(paper: Paper, designs: Iterable[Contender]) -> str:
    present = {design.accel for design in designs if _figures(design)}
    return ", ".join(accel for accel in paper.designs if accel in present)


def _ring(design: Contender) -> str:
    bits = design.q.bit_length()
    return f"n = {design.n}, " + (f"q = {design.q}" if bits <= 32 else f"q of {bits} bits")


def _as_printed(value: float) -> Cell:
    return Cell(f"{value:,}", value)
