"""Reads costs straight off the probes' times, with each fetch as a part of its instruction."""

import itertools

from nttbench.catalog.costs import CostKind, Costs, EarlyExit, KindCost
from nttbench.probes.loops import SPACERS, Loops
from nttbench.probes.probe import Times

_BITS_A_CYCLE = (1, 2, 4, 8, 16, 32)
_WIDEST = 8
_SLOWER = 1.3  # A stream that takes so much longer than a plain one is held up by its unit.
_NOISE = 0.5  # Cycles.


class Reading:
    """The times of the first probes, as cycles for each copy of a pattern."""

    def __init__(self, loops: Loops, times: Times) -> None:
        self._loops, self._times = loops, times
        self._loop = times["empty"].each_turn
        plain = self.each("alu", "stream")
        self._width = _whole(1 / max(plain, 1 / _WIDEST))
        self._plain = _whole(plain) / self._width
        self._link = _whole(self.each("alu", "chain") / 2)  # The `xor` in a chain.

    def each(self, kind: CostKind, probe: str) -> float:
        """The cycles of one copy in the probe of this name."""
        copies = self._loops.copies(kind)
        if probe == "chain" or "zeros" in probe:
            copies = min(8, copies)
        return (self._times[f"{kind} {probe}"].each_turn - self._loop) / copies

    def costs(self) -> Costs:
        """The costs of every kind, at its nearest distance and with its slowest operands."""
        rows = {kind: self._row(kind) for kind in self._loops.kinds}
        rows["taken"] = KindCost(cycles=_whole(self._loop - self._link))  # A loop's, which predictors expect.
        rows["jalr"] = KindCost(cycles=_whole(self.each("jalr", "stream") - rows["jal"].cycles))
        return Costs.model_validate({"width": self._width, "overwrite": self._overwrite(rows["load"]), **rows})

    def saving(self, kind: CostKind, operand: int, zeros: int) -> int:
        """The cycles that an operand with so many leading zeros saves."""
        return round(self.each(kind, "chain") - self.each(kind, f"with {zeros} zeros in {operand}"))

    def early_exit(self, kind: CostKind, operand: int, tried: list[int]) -> EarlyExit:
        """The early exit that comes nearest to the savings with these numbers of zeros."""
        savings = {zeros: self.saving(kind, operand, zeros) for zeros in tried}
        sign = -1 if self._loops.usual_zeros(kind, operand) else 1
        most = max(1, *savings.values())
        exits = (
            EarlyExit.model_validate({"operand": operand, "bits": sign * bits, "after": after, "most": most})
            for bits, after in itertools.product(_BITS_A_CYCLE, reversed(range(self._loops.xlen)))
        )
        return min(exits, key=lambda way: sum(abs(way.saved(zeros) - saved) for zeros, saved in savings.items()))

    def _overwrite(self, load: KindCost) -> int | None:
        """How long after a load's result its register may be written again. None if that need not wait for it."""
        waited = round(self.each("load", "overwritten") - self._plain)
        return waited - load.latency if 0 < load.latency <= waited else None

    def _row(self, kind: CostKind) -> KindCost:
        stream = self.each(kind, "stream")
        cycles, interval, latency = _whole(stream), 0, 0
        if f"{kind} spaced" in self._times:
            blocks_spacers = self.each(kind, "spaced") - stream > SPACERS * self._plain - _NOISE
            cycles = cycles if blocks_spacers else _whole(self._plain)
            one_at_a_time = self._width > 1 and stream > _SLOWER * self._plain
            if round(stream) > cycles or (one_at_a_time and cycles == 1):
                interval = _whole(stream)
        if f"{kind} chain" in self._times:
            latency = round(self.each(kind, "chain") - self._link)
        return KindCost(cycles=cycles, latency=latency if latency > cycles else 0, interval=interval)


def _whole(cycles: float) -> int:
    return max(1, round(cycles))
