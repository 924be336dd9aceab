"""Accelerators on equal terms: each with its counts on one core, and its area alone on one device."""

from dataclasses import dataclass

from nttbench.report.papers.published import Figures, published_figures
from nttbench.report.study.area_time import lut_equivalents
from nttbench.report.study.entries import Entry, Study, grouped
from nttbench.report.study.stored import runs_in_accelerator
from nttbench.results import Synthesis, accel_hash, has_builtin_accel
from nttbench.sorting import ListedKey, by_scheme

_OPS = ("ntt", "intt", "polymul")
_QUEUED = "_queued"


@dataclass(frozen=True)
class ComparedDesign:
    """A design for one scheme. `period` is the cycles from one block to the next, where that was measured."""

    entry: Entry
    n: int
    q: int
    bare_cycles: int
    period: int | None
    area: Synthesis | None

    @property
    def accel(self) -> str:
        return self.entry.row.accel

    @property
    def scheme(self) -> str:
        return self.entry.row.scheme

    @property
    def ring(self) -> str:
        bits = self.q.bit_length()
        return f"n = {self.n}, " + (f"q = {self.q}" if bits <= 32 else f"q of {bits} bits")

    @property
    def published(self) -> Figures:
        """Its paper's figures. A user's design has none, whatever its name."""
        measured = self.entry.measurement
        return published_figures(self.accel, measured.ring) if has_builtin_accel(measured) else {}

    @property
    def mhz(self) -> float | None:
        """Its Fmax, if it was placed and fits."""
        return self.area.fmax_mhz if self.area and self.area.fits else None

    def microseconds(self, cycles: int | None) -> float | None:
        """The time of so many cycles at its Fmax."""
        return cycles / self.mhz if self.mhz and cycles is not None else None

    @property
    def area_time(self) -> float | None:
        """Its area times its bare time, in LUT equivalents times milliseconds."""
        time = self.microseconds(self.bare_cycles)
        return lut_equivalents(self.area) * time / 1000 if self.area and time else None


def compared_designs(study: Study, family: str) -> list[ComparedDesign]:
    """The designs to compare, scheme by scheme: each with the first op that it has, on the core with the most results.

    The device, tools and seed are those with the most clock rates, of `family` if that has any design.
    """
    entries = [e for e in study.entries if e.measurement.accel_cycles and {"n", "q"} <= e.measurement.ring.keys()]
    entries = [e for e in entries if e.row.impl == "accel" and runs_in_accelerator(e.measurement)]
    entries = max(grouped(entries, lambda entry: entry.host).values(), key=len, default=[])
    designs = grouped(entries, lambda entry: (entry.row.scheme, entry.row.accel, accel_hash(entry.measurement)))

    alone = [s for s in study.syntheses if not s.core and (s.scheme, s.accel, accel_hash(s)) in designs]
    flows = grouped((s for s in alone if not s.is_asic), lambda s: (s.family, s.device, s.tools, s.seed)).values()
    flow = max(flows, key=lambda f: (f[0].family == family, sum(bool(s.fmax_mhz) for s in f), len(f)), default=[])
    areas = {(s.scheme, s.accel, accel_hash(s)): s for s in flow}
    found = [design for key, tried in designs.items() if (design := _compared_design(tried, areas.get(key)))]
    return sorted(found, key=_rank)


def _rank(design: ComparedDesign) -> tuple[ListedKey, bool, int]:
    is_product = design.entry.row.op == "polymul"
    return (by_scheme(design.scheme), is_product, -design.bare_cycles)


def _compared_design(entries: list[Entry], area: Synthesis | None) -> ComparedDesign | None:
    fastest = {
        op: min(tried, key=lambda entry: entry.measurement.cycles or 0)
        for op, tried in grouped(entries, lambda entry: entry.row.op).items()
    }
    op = next((op for op in _OPS if op in fastest), None)
    if op is None:
        return None
    measured, queued = fastest[op].measurement, fastest.get(op + _QUEUED)
    bare = measured.accel_cycles or 0
    period = (queued.measurement.accel_cycles or 0) - bare if queued else None
    return ComparedDesign(fastest[op], measured.ring["n"], measured.ring["q"], bare, period, area)
