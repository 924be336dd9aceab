"""Splits a transform into passes: the split with the fewest cycles among those whose code fits."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic
from nttbench.codegen.assembler.assembly import Line
from nttbench.codegen.assembler.encoding import code_bytes
from nttbench.codegen.assembler.estimate import fetch_misses
from nttbench.codegen.bounds import NoPlan
from nttbench.codegen.routines import reductions
from nttbench.codegen.routines.loops import framed
from nttbench.codegen.routines.transform.butterflies import inner_form, negates
from nttbench.codegen.routines.transform.pass_code import PassCode, pass_code
from nttbench.codegen.routines.transform.passes import Pass, Transform
from nttbench.codegen.routines.transform.weights import weights
from nttbench.ring.contract import Contract
from nttbench.ring.formula import Interval

_SMALL_DEPTHS = (1, 2, 3)
_USUAL_DEPTH = 4
_INLINED_ERROR = 0.002  # Of the estimate for inlined passes, whose rows differ.
_MISS_ERROR = 0.02  # The least error of an estimate of the cycles that are lost to the data cache.
_ANY_ROOM = 1 << 15  # Enough for passes that are not inlined.
_RANGES = 3  # How many ranges between two passes are followed up.
_LEAST_UNROLLING_GAIN = 0.005
_RIVALS = 3  # How many splits into passes stay in the running.
_MOST_LINES = 1200  # Once the plans that are written have so many lines, no other is worth its time.
_PINNED_WORDS = 22  # Of coefficients and twiddles together, which leaves registers for pointers and products.
_shared_pass = functools.lru_cache(maxsize=2048)(Pass)


CodedPlan = list[tuple[Pass, PassCode]]


class PassPlan(NamedTuple):
    """A split of some layers into passes, each with its unrolling, and estimates of its cycles and its bytes."""

    cycles: int
    size: int
    passes: tuple[tuple[Pass, int], ...]

    def then(self, other: "PassPlan") -> "PassPlan":
        return PassPlan(self.cycles + other.cycles, self.size + other.size, self.passes + other.passes)

    @property
    def split(self) -> tuple[int, ...]:
        return tuple(each.depth for each, _ in self.passes)


def fastest_plan(transform: Transform, ahead: list[Line], code_room: int, unrolls: bool) -> CodedPlan:
    """Writes and times the most promising plans, and returns the fastest that fits after the lines `ahead`.

    Raises NoPlan if there is none.
    """
    arithmetic, target = transform.arithmetic, transform.arithmetic.target
    for ranked in _plans(transform, code_room, unrolls):
        timed: dict[tuple[int, ...], tuple[int, CodedPlan]] = {}
        stalls = 0  # By how much the last plan missed its estimate. The next will likely miss by half of that, or more.
        for plan in ranked:
            written = sum(len(code.lines) for _, coded in timed.values() for _, code in coded)
            hope = plan.cycles * (1 - _INLINED_ERROR) if arithmetic.inlines else plan.cycles + stalls // 2
            if (target.overlaps and written > _MOST_LINES) or any(cycles <= hope for cycles, _ in timed.values()):
                break
            if plan.split in timed or len(timed) > _RIVALS:
                continue
            coded = _coded(plan)
            lines = ahead + [line for _, code in coded for line in code.lines]
            size = code_bytes(framed(lines, arithmetic, max(code.stack_words for _, code in coded)))
            if size <= code_room:
                cycles = sum(code.cycles + weights(each).miss_cycles for each, code in coded)
                timed[plan.split] = cycles + fetch_misses(target, size), coded
                stalls = max(0, timed[plan.split][0] - plan.cycles)
        if timed:
            return _surely_fastest(list(timed.values()))
    raise NoPlan(f"the generator has no plan for the {transform.contract.kind} that fits its limit on code")


def _surely_fastest(timed: list[tuple[int, CodedPlan]]) -> CodedPlan:
    """The plan of the fewest cycles, or the first if the gap lies within the error of the estimated misses.

    The first does the least work, as the plans come in the order of their cycles before scheduling.
    """
    (first_cycles, first), (least, fastest) = timed[0], min(timed, key=lambda each: each[0])
    misses = sum(weights(each).miss_cycles for each, _ in first)
    return first if first_cycles - least < _MISS_ERROR * misses else fastest


def _coded(plan: PassPlan) -> CodedPlan:
    """The code of each pass. It stays rolled up where unrolling turns out to gain too little."""
    rolled = [(each, pass_code(each, 1)) for each, _ in plan.passes]
    unrolled = [
        (each, min(code, pass_code(each, unroll), key=lambda code: code.cycles))
        for (each, code), (_, unroll) in zip(rolled, plan.passes, strict=True)
    ]
    before, after = (sum(code.cycles for _, code in coded) for coded in (rolled, unrolled))
    return unrolled if after <= (1 - _LEAST_UNROLLING_GAIN) * before else rolled


def sketch(transform: Transform) -> int | None:
    """The cycles of one likely plan, if it is safe. An arithmetic that inlines has none, as its room decides."""
    arithmetic, layers = transform.arithmetic, transform.contract.ring.layers
    if arithmetic.inlines:
        return None
    count = math.ceil(layers / min(_USUAL_DEPTH, max(arithmetic.depths)))
    depths = [(layers + index) // count for index in range(count)]
    if transform.inverse:
        depths.reverse()
    return _PassSearch(transform, arithmetic.depths, 0, unrolls=False).follow(depths)


def _plans(transform: Transform, code_room: int, unrolls: bool) -> Iterator[list[PassPlan]]:
    """Yields the plans worth trying, the fastest first, and then those of smaller passes.

    Sizes are estimates, so the caller checks the real one. Raises NoPlan if no plan of any size is safe.
    """
    usual, target = transform.arithmetic.depths, transform.arithmetic.target
    for depths in dict.fromkeys([usual, _SMALL_DEPTHS]):
        found = _PassSearch(transform, depths, code_room, unrolls).plans()
        cached = (plan._replace(cycles=plan.cycles + fetch_misses(target, plan.size)) for plan in found)
        yield sorted(cached, key=_fastest_first)
    any_size = _PassSearch(transform, _SMALL_DEPTHS, _ANY_ROOM, unrolls=False)
    if any_size.follow([1] * transform.contract.ring.layers) is None and not any_size.plans():
        raise NoPlan(f"the generator has no safe plan for the {transform.contract.kind}: {any_size.obstacle}")


def output_range(contract: Contract) -> Interval:
    return contract.output or contract.element.range


def final_ranges(arithmetic: Arithmetic, contract: Contract) -> list[Interval]:
    """What the last stores may aim at. The high word of a wide element costs less if it is known to be zero."""
    bits, output = arithmetic.limbs * arithmetic.target.xlen, output_range(contract)
    if contract.element.bits <= bits:
        return [output]
    return [bounds.meet(output, bounds.word(bits, signed)) for signed in (True, False)]


def storable(arithmetic: Arithmetic, contract: Contract) -> Interval:
    """What the array can hold between passes, whatever the sign of its type."""
    ranges = (bounds.word(contract.element.bits, signed) for signed in (arithmetic.reducible.low < 0, False))
    first, second = (bounds.meet(interval, arithmetic.reducible) for interval in ranges)
    return first if reductions.reachable(arithmetic, first) else second


def _fastest_first(plan: PassPlan) -> tuple[int, int]:
    return plan.cycles, plan.size


def _shortlist(candidates: list[PassPlan]) -> list[PassPlan]:
    """The plans that no other beats in both cycles and size, and the fastest of a few other splits."""
    kept: list[PassPlan] = []
    splits: set[tuple[int, ...]] = set()
    smallest = math.inf
    for plan in sorted(candidates, key=_fastest_first):
        rival = len(splits) < _RIVALS and plan.split not in splits
        if rival:
            splits.add(plan.split)
        if rival or plan.size < smallest:
            kept.append(plan)
            smallest = min(smallest, plan.size)
    return kept


class _PassSearch:
    def __init__(self, transform: Transform, depths: tuple[int, ...], code_room: int, unrolls: bool) -> None:
        self._transform, self._arithmetic, self._depths, self._room = transform, transform.arithmetic, depths, code_room
        self._layers, self._unrolls = transform.contract.ring.layers, unrolls
        self.obstacle = ""
        self._pass = functools.cache(functools.partial(_shared_pass, transform))

    def plans(self) -> list[PassPlan]:
        """The best whole plans that fit. Plans grow a pass at a time, and only the most promising grow on."""
        started: dict[tuple[int, int], list[PassPlan]] = defaultdict(list)  # By the layers left, and the next depth.
        for depth in self._next_depths(self._layers):
            started[self._layers, depth] = [PassPlan(0, 0, ())]
        for left, depth in itertools.product(range(self._layers, 0, -1), self._depths):
            for source, heads in self._promising(started[left, depth]).items():
                for following in self._next_depths(left - depth) or [0]:
                    tails = self._single_passes(left, depth, source, following)
                    longer = (head.then(tail) for tail in tails for head in heads)
                    started[left - depth, following] += [plan for plan in longer if plan.size <= self._room]
        return _shortlist(started[0, 0])

    def _promising(self, heads: list[PassPlan]) -> dict[Interval, list[PassPlan]]:
        """The plans by the range that they end in: a few of the fastest ranges, and that of the smallest plan."""
        by_range: dict[Interval, list[PassPlan]] = defaultdict(list)
        for head in sorted(heads, key=_fastest_first):
            by_range[head.passes[-1][0].result if head.passes else self._transform.contract.input].append(head)
        kept = list(by_range)[:_RANGES]
        kept += sorted(by_range, key=lambda source: min(head.size for head in by_range[source]))[:1]
        return {source: _shortlist(by_range[source]) for source in kept}

    def _next_depths(self, left: int) -> list[int]:
        return [depth for depth in self._depths if depth == left or depth + min(self._depths) <= left]

    def follow(self, depths: list[int]) -> int | None:
        """The cycles of passes of these depths, each of which spares the next its reductions. None if not safe."""
        left, source, cycles = self._layers, self._transform.contract.input, 0
        for depth, following in itertools.pairwise([*depths, 0]):
            top = self._top(left, depth)
            each = self._pass(top, depth, self._inlining(top, depth)[0], source, self._goals(following)[-1])
            try:
                left, source, cycles = left - depth, each.result, cycles + weights(each).cycles(1)
            except NoPlan:
                return None
        return cycles

    def _top(self, left: int, depth: int) -> int:
        return left - depth if self._transform.inverse else self._layers - left

    def _single_passes(self, left: int, depth: int, source: Interval, following: int) -> list[PassPlan]:
        """The ways to make the next pass, if one of the `following` depth comes after it."""
        top, found = self._top(left, depth), []
        for goal, inlined in itertools.product(self._goals(following), self._inlining(top, depth)):
            each = self._pass(top, depth, inlined, source, goal)
            try:
                weighed = weights(each)
            except NoPlan as refusal:
                self.obstacle = refusal.message
                continue
            for unroll in weighed.unrollings if self._unrolls else [1]:
                found.append(PassPlan(weighed.cycles(unroll), weighed.size(unroll), ((each, unroll),)))
        return found

    def _inlining(self, top: int, depth: int) -> list[bool]:
        """The values of `inlined` that are worth trying for a pass.

        A single row needs no table, unless its constants are long or must be made again for each group.
        A scaled twiddle is always a constant.
        """
        if self._arithmetic.inlines:
            return [False, True] if 64 * depth << (top + depth - 1) <= self._room else [False]
        if top > 0 or (self._arithmetic.word_bits > 32 and depth > 1):
            return [False]
        words = (1 << depth) * self._arithmetic.limbs + ((1 << depth) - 1) * len(self._arithmetic.words(1))
        return [True] if depth == 1 or words <= _PINNED_WORDS else [True, False]

    def _goals(self, following: int) -> list[Interval]:
        """The ranges that a pass may aim at: all that the array holds, or what spares the next its reductions."""
        arithmetic, contract = self._arithmetic, self._transform.contract
        if not following:
            return final_ranges(arithmetic, contract)
        widest, accepts = storable(arithmetic, contract), arithmetic.times[0].accepts
        if 1 in self._depths:  # With so many splits to try, a second goal would take longer than it is worth.
            return [widest]
        goals = [widest]
        if self._transform.inverse and (negates(arithmetic) or inner_form(arithmetic) == 0):
            # Most sums then lie about zero.
            signed = bounds.word(contract.element.bits, signed=True)
            goals.append(bounds.meet(signed, bounds.symmetric(bounds.width(widest) // 2)))
        if self._transform.inverse:
            product = arithmetic.times[inner_form(arithmetic)].gives
            easy = bounds.hull(
                Interval(accepts.low >> following, accepts.high >> following), bounds.plus(product, product)
            )
        else:
            easy = reductions.before_layers(arithmetic, following - 1, accepts)
        goals.append(bounds.meet(easy, widest))
        return [goal for goal in dict.fromkeys(goals) if goal == widest or reductions.reachable(arithmetic, goal)]
