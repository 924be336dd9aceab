"""Accelerators on equal terms: each with its counts on one core, and its area alone on one device."""

from collections import Counter
from dataclasses import dataclass

from nttbench.report.area import lut_equivalents
from nttbench.report.entries import Entry, Study, grouped
from nttbench.results import Synthesis

_OPS = ("ntt", "intt", "polymul")
_QUEUED = "_queued"


@dataclass(frozen=True)
class Contender:
    """A design for one scheme. `period` is the cycles from one block to the next, where that was measured."""

    entry: Entry
    n: int
    q: int
    bare: int
    period: int | None
    area: Synthesis | None

    @property
    def accel(self) -> str:
        return self.entry.row.accel

    @property
    def mhz(self) -> float | None:
        return self.area.fmax_mhz if self.area and self.area.fits else None

    def microseconds(self, cycles: int | None) -> float | None:
        return cycles / self.mhz if self.mhz and cycles is not None else None

    @property
    def area_time(self) -> float | None:
        """In LUT equivalents times milliseconds, for the bare call."""
        time = self.microseconds(self.bare)
        return lut_equivalents(self.area) * time / 1000 if self.area and time else None


def contenders(study: Study) -> list[Contender]:
    """Ring by ring, each design with the first op that it has. The core and the device are those with the most."""
    entries = [e for e in study.entries if e.measurement.accel_cycles and {"n", "q"} <= e.measurement.ring.keys()]
    # If the core still steps through the butterflies, the bare count is not that of a transform.
    entries = [e for e in entries if e.row.impl == "accel" and e.measurement.instret < e.measurement.butterflies]
    entries = max(grouped(entries, lambda entry: entry.machine).values(), key=len, default=[])
    designs = grouped(entries, lambda entry: (entry.row.scheme, entry.row.accel, entry.measurement.accel_rtl))

    alone = [s for s in study.syntheses if not s.core and s.device and (s.scheme, s.accel, s.accel_rtl) in designs]
    flows = Counter((s.device, s.tools, s.seed) for s in alone)
    areas = {
        (s.scheme, s.accel, s.accel_rtl): s for s in alone if (s.device, s.tools, s.seed) == flows.most_common(1)[0][0]
    }
    found = [contender for key, tried in designs.items() if (contender := _contender(tried, areas.get(key)))]
    return sorted(found, key=lambda c: (c.q.bit_length() > 32, c.n, c.q, c.entry.row.op == "polymul", -c.bare))


def _contender(entries: list[Entry], area: Synthesis | None) -> Contender | None:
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
    return Contender(fastest[op], measured.ring["n"], measured.ring["q"], bare, period, area)
