"""Orders a loop body by the core's timing model, so that other instructions run while a result is on its way.

The order that the allocator gave fits the registers. An instruction moves ahead only if all that it passes would
still fit in that order, so nothing more is ever spilled.
"""

import bisect
from collections.abc import Callable, Sequence
from typing import NamedTuple

from nttbench.codegen.assembler.dependences import Node
from nttbench.codegen.assembler.target import MULTIPLICATIONS, Target
from nttbench.timing.ops import TimedOp
from nttbench.timing.pipeline import Pipeline

_WINDOW = 40  # How far an instruction may move ahead. More gains little, and scatters the butterflies.

Ranking = Callable[[Sequence[Node], Target], list[int]]  # For each node a rank. The lowest that can start goes first.


class Order(NamedTuple):
    """Instructions in order, their cycles, how many of those no instruction fills, and the ranking that led to it."""

    nodes: list[Node]
    cycles: int
    stalls: int
    ranking: Ranking


def best_order(nodes: Sequence[Node], registers: int, target: Target, ranking: Ranking | None = None) -> Order:
    """The order by this ranking, or else the fastest that any finds. The first reads best, and wins a tie."""
    rankings: list[Ranking] = [_slow_ones_early, _longest_path_first]
    if not target.queues_products:  # Else the written order leaves the multiplier idle.
        rankings.insert(0, _as_written)
    if _gathers_products(target):
        rankings = [_as_written, _products_together, _products_last]
    found: list[Order] = []
    for each in [ranking] if ranking else rankings:
        found.append(_Scheduler(nodes, registers, target, each).run())
        if not found[-1].stalls:
            break
    return min(found, key=lambda order: order.cycles)


def _gathers_products(target: Target) -> bool:
    """Whether a product holds up all but another product."""
    return not target.queues_products and any(target.costs.of(kind).write_back for kind in MULTIPLICATIONS)


def _as_written(nodes: Sequence[Node], target: Target) -> list[int]:
    """Moves an instruction only into a cycle that would else be lost."""
    return [node.position for node in nodes]


def _longest_path_first(nodes: Sequence[Node], target: Target) -> list[int]:
    """Starts the longest chain of latencies first. The instructions that queue for a slow unit are a chain too."""
    heights = [0] * len(nodes)
    queues: dict[str, int] = {}
    for node in reversed(nodes):
        kind = node.op.kind
        height = max((heights[follower.position] for follower in node.followers), default=0) + node.latency
        cost = target.costs.of(kind)
        if cost.interval > cost.cycles:
            unit = "mul" if kind in MULTIPLICATIONS else kind
            height = queues[unit] = max(height, queues.get(unit, 0) + cost.interval)
        heights[node.position] = height
    return [-height for height in heights]


def _slow_ones_early(nodes: Sequence[Node], target: Target) -> list[int]:
    """Keeps near the written order, but gives a lead to what takes long or keeps a unit busy."""
    return [node.position - 4 * max(node.latency, 2 * target.costs.of(node.op.kind).interval) for node in nodes]


def _products_together(nodes: Sequence[Node], target: Target) -> list[int]:
    """Lets a few products gather, as a run of them takes the write port from the others only once."""
    return [node.position + (_WINDOW // 2 if node.op.kind in MULTIPLICATIONS else 0) for node in nodes]


def _products_last(nodes: Sequence[Node], target: Target) -> list[int]:
    """Starts a run of products only when nothing else can start."""
    return [node.position + (len(nodes) if node.op.kind in MULTIPLICATIONS else 0) for node in nodes]


class _Scheduler:
    """A list scheduler: in each cycle it takes the best-ranked instruction that can start and has a register."""

    def __init__(self, nodes: Sequence[Node], registers: int, target: Target, ranking: Ranking) -> None:
        self._nodes, self._ranking, self._free = nodes, ranking, registers
        self._ranks = ranking(nodes, target)
        self._pipeline = Pipeline(target.whole_word_costs)
        self._idle = TimedOp("mul" if _gathers_products(target) else "alu")  # What waits least of all.
        self._pending = list(range(len(nodes)))
        self._unread = [len(node.users) for node in nodes]
        self._growth = [int(node.defines) for node in nodes]  # Of the registers in use, in the written order.
        for node in nodes:
            if node.users:
                self._growth[node.users[-1].position] -= 1

    def run(self) -> Order:
        nodes, ranks, pipeline = self._nodes, self._ranks, self._pipeline
        waiting = [node.leaders for node in nodes]
        blocked = [node.position for node in nodes if not node.leaders]  # Only by the window.
        ready: list[tuple[int, int]] = []
        order, stalls = [], 0
        while self._pending:
            horizon = self._pending[min(_WINDOW, len(self._pending)) - 1]
            while blocked and blocked[0] <= horizon:
                position = blocked.pop(0)
                bisect.insort(ready, (ranks[position], position))
            soonest = pipeline.earliest(self._idle)
            node = self._choose(ready, soonest)
            stalls += pipeline.issue(node.op) - soonest
            for _ in range(node.count - 1):
                pipeline.issue(node.op)
            ready.remove((ranks[node.position], node.position))
            self._take(node)
            order.append(node)
            for follower in node.followers:
                waiting[follower.position] -= 1
                if not waiting[follower.position]:
                    bisect.insort(blocked, follower.position)
        return Order(order, pipeline.now, stalls, self._ranking)

    def _choose(self, ready: list[tuple[int, int]], soonest: int) -> Node:
        """The first that can start at once, or else the one that waits least. The oldest always has a register."""
        chosen, earliest = self._nodes[self._pending[0]], None
        for _, position in ready:
            node = self._nodes[position]
            start = self._pipeline.earliest(node.op)
            if (earliest is None or start < earliest) and self._fits(node):
                if start <= soonest:
                    return node
                chosen, earliest = node, start
        return chosen

    def _fits(self, node: Node) -> bool:
        """Whether the node, and then those that it passes, would have registers."""
        if not node.defines or any(self._unread[source.position] == 1 for source in node.sources.values()):
            return True
        free = self._free - 1
        for position in self._pending:
            if free < 0 or position == node.position:
                break
            free -= self._growth[position]
        return free >= 0

    def _take(self, node: Node) -> None:
        self._pending.remove(node.position)
        if node.users:
            self._free -= 1
        for source in node.sources.values():
            self._unread[source.position] -= 1
            if not self._unread[source.position]:
                self._free += 1
