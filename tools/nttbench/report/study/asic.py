"""Area on an ASIC: a measurement joined with the gate equivalents of its core."""

from collections.abc import Sequence

from nttbench.report.study.area_time import is_of
from nttbench.report.study.entries import Entry, grouped
from nttbench.results import MOST_REGISTER_BITS, Synthesis, accel_hash

GATES_NOTE = (
    "Gate equivalents (GE) are an estimate: the area of open 180 nm standard cells in units of one NAND2, from "
    "synthesis with no timing constraint, clock gating, scan or wiring."
)
SRAM_NOTE = (
    f"A RAM of over {MOST_REGISTER_BITS:,} bits with clocked reads, such as a cache, counts as SRAM and adds no GE. "
    "Register files and other RAMs count as flip-flops, and ROMs as logic."
)


class Asic:
    """Finds the gate equivalents of what was measured."""

    def __init__(self, syntheses: Sequence[Synthesis]) -> None:
        self._candidates = grouped((s for s in syntheses if s.is_asic), lambda s: (s.core, s.accel or ""))

    def syntheses(self, entry: Entry) -> list[Synthesis]:
        """The syntheses of the very core that was measured, with any accelerator."""
        named = self._candidates.get((entry.host.core, entry.row.accel), [])
        return [s for s in named if is_of(s, entry.host, accel_hash(entry.measurement))]

    def synthesis(self, entry: Entry) -> Synthesis | None:
        """That synthesis, if these files hold just one."""
        return _only(self.syntheses(entry))

    def accel_alone(self, entry: Entry) -> Synthesis | None:
        """The synthesis of the very accelerator that was measured, without a core, if these files hold just one."""
        named = self._candidates.get(("", entry.row.accel), [])
        return _only([s for s in named if accel_hash(s) == accel_hash(entry.measurement)])


def _only(found: Sequence[Synthesis]) -> Synthesis | None:
    return found[0] if len(found) == 1 else None
