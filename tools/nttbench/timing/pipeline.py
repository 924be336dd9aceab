"""A core that starts instructions in order, as its costs say. Every access is taken to hit the caches."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nttbench.catalog.costs import KINDS, Costs, EarlyExit, KindCost
from nttbench.timing.ops import JUMPS, Register, TimedOp

_UNITS = {"mul": "multiplier", "mulh": "multiplier", "mulw": "multiplier", "load": "memory", "store": "memory"}
_SETTLING_TURNS = 2


class _Row(NamedTuple):
    """A KindCost, in the form that is quickest to read."""

    cycles: int
    latency: int
    interval: int
    port: int
    unit: str
    jumps: bool
    varies: KindCost | None


class Pipeline:
    """The state of a core between two instructions. `address` is that of the next one."""

    __slots__ = ("_arrivals", "_fetch", "_origin", "_port", "_ready", "_rows", "_slot", "_units", "_width", "address")

    def __init__(self, costs: Costs, address: int = 0) -> None:
        self._rows, self._width, self._fetch = _rows(costs), costs.width, costs.fetch
        self.address = self._origin = address
        self._slot = 0  # Where the next instruction may start. A cycle has `width` slots.
        self._ready: dict[Register, int] = {}
        self._units: dict[str, int] = {}
        self._port = 0  # When the fetch port is free.
        self._arrivals: tuple[int, ...] = (0,)  # Of the words that were asked for, from the one at `address` on.

    @property
    def now(self) -> int:
        """The first cycle in which another instruction could start."""
        return self._slot // self._width

    def copy(self) -> "Pipeline":
        """A pipeline that goes on from here on its own."""
        twin = object.__new__(Pipeline)
        for name in self.__slots__:
            setattr(twin, name, getattr(self, name))
        twin._ready, twin._units = dict(self._ready), dict(self._units)
        return twin

    def earliest(self, op: TimedOp) -> int:
        """The cycle in which `op` would start, if it came next."""
        ready = self._ready
        unit = self._units.get(self._rows[op.kind].unit, 0)
        start = max(self._slot // self._width, ready.get(op.rs1, 0), ready.get(op.rs2, 0), unit)
        return max(start, self._fetched(op)) if self._fetch else start

    def issue(self, op: TimedOp) -> int:
        """Runs `op` next, and returns the cycle in which it starts."""
        start = self.earliest(op)
        cycles, latency, interval, port, unit, jumps, varies = self._rows[op.kind]
        if varies:
            cycles, latency, interval = _varied(varies, op)
        if op.rd is not None:
            self._ready[op.rd] = start + max(cycles, latency)
        if interval:
            self._units[unit] = start + interval
        end = start + cycles
        if self._fetch:
            end = self._fetch_ahead(op, start, end, port, jumps)
        if end == start + 1 and not jumps:
            self._slot = max(self._slot, start * self._width) + 1
        else:
            self._slot = end * self._width
        if jumps:
            self.address = self._origin if op.target is None else op.target
        else:
            self.address += op.size
        return start

    def _fetched(self, op: TimedOp) -> int:
        """When the last word of `op` has arrived."""
        assert self._fetch
        last = (self.address % 4 + op.size - 1) // 4
        if last < len(self._arrivals):
            return self._arrivals[last]
        return self._port + self._fetch.cycles * (last + 1 - len(self._arrivals))

    def _fetch_ahead(self, op: TimedOp, start: int, end: int, port: int, jumps: bool) -> int:
        """Asks for the words that `op` makes room for, and returns when `op` ends."""
        assert self._fetch
        arrivals, offset = list(self._arrivals), self.address % 4 + op.size
        while len(arrivals) < (offset + 3) // 4:
            self._port += self._fetch.cycles
            arrivals.append(self._port)
        del arrivals[: offset // 4]
        while len(arrivals) < self._fetch.ahead:
            self._port = max(self._port, start) + self._fetch.cycles
            arrivals.append(self._port)
        if port:
            end = self._port = max(end, self._port + port)
        if jumps:
            self._port, arrivals = end, [end]
        self._arrivals = tuple(arrivals)
        return end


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
    taken, ready, _ = _varied(costs.of(op.kind), op)
    return max(taken, ready)


def overlaps(costs: Costs) -> bool:
    """Whether the order of instructions can change their cycles."""
    waits = any(max(cost.latency, cost.interval) > cost.cycles for cost in map(costs.of, KINDS))
    return waits or costs.width > 1 or bool(costs.fetch and costs.fetch.ahead > 1)


def _varied(cost: KindCost, op: TimedOp) -> tuple[int, int, int]:
    """The cycles, the latency and the interval of `op`, for its distance and its operands."""
    more = cost.by_distance[op.distance % len(cost.by_distance)] if cost.by_distance else 0
    if cost.early_exit:
        more -= _saved(cost.early_exit, op.zeros[cost.early_exit.operand - 1])
    if cost.cycles == 1 and cost.early_exit and cost.latency:  # The unit works beside the pipeline.
        return 1, cost.latency + more, cost.interval and cost.interval + more
    return max(1, cost.cycles + more), cost.latency and cost.latency + more, cost.interval and cost.interval + more


def _saved(early_exit: EarlyExit, zeros: int | None) -> int:
    if zeros is None:
        return min(0, early_exit.most)
    steps = zeros // early_exit.bits
    return min(steps, early_exit.most) if early_exit.most > 0 else max(-steps, early_exit.most)


_known_rows: dict[int, tuple[Costs, dict[str, _Row]]] = {}


def _rows(costs: Costs) -> dict[str, _Row]:
    """The rows by kind. They are found by identity, as hashing a table takes longer than timing a short sequence."""
    if id(costs) not in _known_rows:
        if len(_known_rows) > 64:
            _known_rows.clear()
        _known_rows[id(costs)] = costs, {kind: _row(kind, costs.of(kind)) for kind in KINDS}
    return _known_rows[id(costs)][1]


def _row(kind: str, cost: KindCost) -> _Row:
    varies = cost if cost.by_distance or cost.early_exit else None
    return _Row(cost.cycles, cost.latency, cost.interval, cost.port, _UNITS.get(kind, kind), kind in JUMPS, varies)
