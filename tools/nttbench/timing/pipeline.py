"""A core that starts instructions in order, as its costs say. Every access is taken to hit the caches."""

import copy
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nttbench.catalog.costs import KINDS, Costs, KindCost
from nttbench.timing.fetch import FetchQueue
from nttbench.timing.ops import JUMPS, Register, TimedOp

UNITS = {
    **dict.fromkeys(["mul", "mulh", "mulw"], "multiplier"),
    **dict.fromkeys(["load", "constant", "store"], "memory"),
}
_SETTLING_TURNS = 2
_MOST_KNOWN_TABLES = 64


class _Row(NamedTuple):
    """A KindCost, in the form that is quickest to read. It has that itself only if its cycles vary."""

    cycles: int
    latency: int
    interval: int
    port: int | None
    unit: str
    jumps: bool
    varies: KindCost | None
    write_back: int
    multiplies: bool


class Pipeline:
    """The state of a core between two instructions. `address` is that of the next one."""

    __slots__ = (
        "_origin",
        "_overwrite",
        "_queue",
        "_ready",
        "_rows",
        "_slot",
        "_units",
        "_width",
        "_written",
        "address",
    )

    def __init__(self, costs: Costs, address: int = 0) -> None:
        self._rows, self._width, self._overwrite = _rows(costs), costs.width, costs.overwrite
        self.address = self._origin = address
        self._slot = 0  # Where the next instruction may start. A cycle has `width` slots.
        self._written = 0  # When others than products have the write port again.
        self._ready: dict[Register, int] = {}
        self._units: dict[str, int] = {}
        self._queue = FetchQueue(costs.fetch) if costs.fetch else None

    @property
    def now(self) -> int:
        """The first cycle in which another instruction could start."""
        return self._slot // self._width

    def copy(self) -> "Pipeline":
        """A pipeline that goes on from here on its own."""
        twin = copy.copy(self)
        twin._ready, twin._units, twin._queue = dict(self._ready), dict(self._units), copy.copy(self._queue)
        return twin

    def earliest(self, op: TimedOp) -> int:
        """The cycle in which `op` would start, if it came next."""
        ready, now = self._ready, self._slot // self._width
        row = self._rows[op.kind]
        unit = self._units.get(row.unit, 0)
        if not row.multiplies and now < self._written:
            now = self._written
        fetched = self._queue.arrival(self.address % 4 + op.size, now) if self._queue else 0
        if self._overwrite is not None and op.rd in ready:
            now = max(now, ready[op.rd] + self._overwrite)
        return max(now, ready.get(op.rs1, 0), ready.get(op.rs2, 0), unit, fetched)

    def issue(self, op: TimedOp) -> int:
        """Runs `op` next, and returns the cycle in which it starts."""
        start = begun = self.earliest(op)
        cycles, latency, interval, port, unit, jumps, varies, write_back, _ = self._rows[op.kind]
        if varies:
            cycles, latency, interval = _varied(varies, op)
        following = self.address + op.size
        if jumps:
            following = self._origin if op.target is None else op.target
        if queue := self._queue:
            queue.take(self.address % 4 + op.size, start)
            if port is not None:
                begun += queue.claim(start + port)
            if jumps:
                queue.restart(begun + cycles, following)
        end = begun + cycles
        if op.rd is not None:
            self._ready[op.rd] = begun + latency if latency > cycles else end
        if write_back:
            self._written = end + write_back
        if interval:
            self._units[unit] = begun + interval
        if end == start + 1 and not jumps:
            self._slot = max(self._slot, start * self._width) + 1
        else:
            self._slot = end * self._width
        self.address = following
        return start


def cycles(costs: Costs, ops: Iterable[TimedOp], address: int = 0) -> int:
    """The cycles of one run through `ops`, until another instruction could start."""
    pipeline = Pipeline(costs, address)
    for op in ops:
        pipeline.issue(op)
    return pipeline.now


def loop_cycles(costs: Costs, ops: Sequence[TimedOp], address: int = 0) -> int:
    """The cycles of one turn of a loop that has settled. A jump without a target goes to `address`."""
    pipeline, began = Pipeline(costs, address), 0
    for _ in range(_SETTLING_TURNS):
        began = pipeline.now
        for op in ops:
            pipeline.issue(op)
    return pipeline.now - began


def price(costs: Costs, op: TimedOp) -> int:
    """The cycles that `op` takes, with its fetch, among others like it that wait for no result."""
    alone = op._replace(rd=None, rs1=None, rs2=None, target=None)
    return max(1, loop_cycles(costs, [alone] * 4) // 4)


def latency(costs: Costs, op: TimedOp) -> int:
    """The cycles from the start of `op` until an instruction that reads its result may start."""
    return times_of(costs, op)[1]


def times_of(costs: Costs, op: TimedOp) -> tuple[int, int, int]:
    """The cycles from the start of `op` until the next instruction, a reader of its result, and its unit are free."""
    own, ready, interval = _varied(costs.of(op.kind), op)
    return own, max(own, ready), interval


def overlaps(costs: Costs) -> bool:
    """Whether the order of instructions can change their cycles."""
    waits = any(max(cost.latency, cost.interval) > cost.cycles for cost in map(costs.of, KINDS))
    return waits or bool(costs.overwrite) or costs.width > 1 or bool(costs.fetch and costs.fetch.ahead > 1)


def _varied(cost: KindCost, op: TimedOp) -> tuple[int, int, int]:
    """The cycles, the latency and the interval of `op`, for its distance and its operands."""
    more = cost.by_distance[op.distance % len(cost.by_distance)] if cost.by_distance else 0
    if cost.early_exit and (zeros := op.zeros[cost.early_exit.operand - 1]) is not None:
        more -= cost.early_exit.saved(zeros)
    return max(1, cost.cycles + more), cost.latency and cost.latency + more, cost.interval and cost.interval + more


_known_rows: dict[int, tuple[Costs, dict[str, _Row]]] = {}


def _rows(costs: Costs) -> dict[str, _Row]:
    """The rows by kind. They are found by identity, as hashing a table takes longer than timing a short sequence."""
    known = _known_rows.get(id(costs))
    if not known:
        if len(_known_rows) > _MOST_KNOWN_TABLES:
            _known_rows.clear()
        known = _known_rows[id(costs)] = costs, {kind: _row(kind, costs.of(kind)) for kind in KINDS}
    return known[1]


def _row(kind: str, cost: KindCost) -> _Row:
    varies = cost if cost.by_distance or cost.early_exit else None
    return _Row(
        cost.cycles,
        cost.latency,
        cost.interval,
        cost.port,
        UNITS.get(kind, kind),
        kind in JUMPS,
        varies,
        cost.write_back,
        UNITS.get(kind) == "multiplier",
    )
