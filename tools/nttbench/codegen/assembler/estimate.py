"""The cycles of generated functions by the core's timing model, by which the generator ranks them."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from nttbench.codegen.assembler import encoding
from nttbench.codegen.assembler.assembly import Function, Line, Macro, Word, expand
from nttbench.codegen.assembler.target import MULTIPLICATIONS, Constants, Target
from nttbench.timing.ops import JUMPS, TimedOp, kind_of
from nttbench.timing.pipeline import Pipeline, price

_CALLER_BYTES = 1280  # What the code that runs between two calls is taken to need of the instruction cache.
_PADDING = TimedOp("alu", size=2)


def cycles(functions: Sequence[Function], target: Target, homes: Mapping[str, str] | None = None) -> int:
    """The cycles of a call of the first function, which may call the others, once the caches are warm.

    Given the `homes` of the named registers, the estimate is for compressed instructions.
    """
    known: dict[str, int] = {}
    size = 0
    for function in reversed(functions):
        stopwatch = _Stopwatch(target, homes, known, {})
        known[function.name] = stopwatch.run(function.lines) + function.miss_cycles
        size += stopwatch.size
    return known[functions[0].name] + fetch_misses(target, size)


def warm_cycles(lines: Sequence[Line], target: Target, constants: Constants) -> int:
    """The cycles of a part of a function, with its loops, if every access hits the caches."""
    return _Stopwatch(target, None, {}, constants).run(lines)


def fetch_misses(target: Target, size: int) -> int:
    """The cycles that a call loses to the instruction cache, if its code takes `size` bytes and each loop fits.

    A line is lost if the caller's code falls on it, and both are lost where the function's own lines collide.
    """
    cache = target.costs.icache
    if not cache:
        return 0
    lost = max(0, size + _CALLER_BYTES - cache.bytes) + max(0, size - cache.bytes - _CALLER_BYTES)
    return min(size, lost) // cache.line * cache.miss


def loop_misses(target: Target, size: int) -> int:
    """The cycles that each further turn of a loop of `size` bytes loses to the instruction cache."""
    cache = target.costs.icache
    return min(size, 2 * max(0, size - cache.bytes)) // cache.line * cache.miss if cache else 0


def throughput(lines: Sequence[Line], target: Target, constants: Constants) -> int:
    """The cycles that the lines take at best. Others run while a slow multiplier works beside the pipeline."""
    total = target.cycles(lines)
    if not target.queues_products:
        return total
    known = tuple(constants.items())
    products = [each for line in lines for each in _products(target, line.op, known)]
    others = total - sum(hidden for hidden, _ in products)
    return max(others, sum(busy for _, busy in products))


@functools.lru_cache(maxsize=4096)
def _products(target: Target, op: Macro | str, known: tuple[tuple[str, Word | None], ...]) -> list[tuple[int, int]]:
    """For each multiplication of a macro, how much of its price others can use, and how long the unit is busy."""
    lines = op.body if isinstance(op, Macro) else [Line(op, ("r", "a", "b"))]
    ops = [target.timed(line, dict(known)) for line in lines if kind_of(str(line.op)) in MULTIPLICATIONS]
    slots = {kind: 1 + target.costs.of(kind).write_back for kind in MULTIPLICATIONS}
    return [(target.price(op.kind) - slots[op.kind], price(target.costs, op)) for op in ops]


def _straightened(lines: Iterable[Line]) -> Iterator[Line]:
    """The lines, with each macro written out unless it jumps."""
    for line in lines:
        if isinstance(line.op, Macro) and encoding.is_straight(line.op):
            yield from (inner for inner in expand([line]) if inner.op)
        elif line.op:
            yield line


class _Stopwatch:
    """Runs through a function once, and counts each loop's cycles for each of its turns."""

    def __init__(
        self, target: Target, homes: Mapping[str, str] | None, callees: Mapping[str, int], constants: Constants
    ) -> None:
        self._target, self._homes, self._callees = target, homes, callees
        self._pipeline = Pipeline(target.whole_word_costs if homes is None else target.costs)
        self._constants = dict(constants)
        self._extra = 0  # The cycles that the pipeline has not seen.
        self.size = 0

    def run(self, lines: Sequence[Line]) -> int:
        target = self._target
        in_order = target.overlaps or self._homes is not None
        heads: list[tuple[int, int]] = []
        for line in _straightened(lines) if in_order else lines:
            if line.turns and str(line.op).endswith(":"):
                if self.size % 4 and target.aligns_loops:
                    self._issue(_PADDING)
                heads.append((self._now, self.size))
            elif in_order and isinstance(line.op, str):
                self._instruction(line)
            else:
                self._extra += target.cycles([line])
                self.size += encoding.code_bytes([line])
            if line.op == "call":
                self._extra += self._callees.get(line.operands[0], 0)
            elif line.turns and not str(line.op).endswith(":"):
                began, head = heads.pop()
                self._extra += (line.turns - 1) * (self._now - began + loop_misses(target, self.size - head))
                self._extra -= target.price("taken") - target.price("branch")
        return self._now

    @property
    def _now(self) -> int:
        return self._pipeline.now + self._extra

    def _instruction(self, line: Line) -> None:
        count = 1 if line.op == "call" else encoding.instructions(line)
        if not count:
            return
        if line.op == "li" and line.operands[0].isupper():
            self._constants[line.operands[0]] = int(line.operands[1])
        op = self._target.timed(line, self._constants)
        if line.op == "beq":  # It leaves a long loop, in the last turn.
            op = op._replace(kind="branch")
        if self._homes is not None and encoding.compresses(line, self._homes, self._target.xlen):
            op = op._replace(size=2)
        for _ in range(count):
            self._issue(op)

    def _issue(self, op: TimedOp) -> None:
        self._pipeline.issue(op)
        self.size += op.size
        if op.kind in JUMPS:
            self._pipeline.address = self.size
