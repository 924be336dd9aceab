"""Finds how a core fetches: the costs with which the timing model comes nearest to the probes' times.

Where a fetch is slow, it hides what an instruction takes by itself, so no one probe shows a cost. Each likely fetch
port is tried, and one number after another is moved for as long as the model's error falls.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

from nttbench.catalog.costs import CostKind, Costs, Fetch
from nttbench.probes.loops import BY_DATA
from nttbench.probes.probe import Timed
from nttbench.timing.ops import JUMPS
from nttbench.timing.pipeline import Pipeline

_LATENCIES, _DEPTHS = range(4), range(1, 5)
_PORT_CYCLES = (None, 0, 1, -1, 2, -2)
_ON_THE_PORT = ("load", "constant", "store", *JUMPS)
_FINALISTS, _ROUNDS = 3, 3
_TURNS = 2  # Compressed code may take longer in every other turn.


def error(costs: Costs, probes: Iterable[Timed], enough: float = math.inf) -> float:
    """The sum of the model's errors, in cycles a turn. The sum ends early once it is `enough` to reject the costs."""
    total = 0.0
    for probe in probes:
        total += abs(predicted(costs, probe) - probe.each_turn)
        if total >= enough:
            break
    return total


def predicted(costs: Costs, probe: Timed) -> float:
    """The cycles that the model gives to a turn of this probe."""
    pipeline = Pipeline(costs, probe.address)
    starts = [[pipeline.issue(op) for op in probe.ops][-1] for _ in range(1 + _TURNS)]
    return (starts[-1] - starts[0]) / _TURNS


def with_fetch(flat: Costs, kinds: Sequence[CostKind], probes: Sequence[Timed]) -> Costs:
    """The costs with the fetch port that explains the probes best, or `flat` if none does better than that."""
    flat_error = error(flat, probes)
    if not flat_error:
        return flat
    telling = [kind for kind in kinds if kind in ("alu", "taken", "div" if "div" in kinds else "shift_left")]
    few = _only(telling, probes)
    starts = [_improved(_unhidden(flat, kinds, fetch), telling, few, rounds=1) for fetch in _ports(flat.alu.cycles)]
    finalists = sorted(starts, key=lambda costs: error(costs, few))[:_FINALISTS]
    best = flat, flat_error
    for start in finalists:
        fitted = _improved(start, kinds, probes, _ROUNDS)
        best = min(best, (fitted, error(fitted, probes)), key=lambda found: found[1])
        if not best[1]:
            break
    return best[0]


def nearest(costs: Costs, kind: CostKind, key: str, probes: Sequence[Timed]) -> tuple[float, Costs]:
    """The error and the costs after one number of this kind has been moved for as long as that helps."""
    best, step = error(costs, probes), 1
    if costs.fetch and key == "cycles":  # A fetch can hide any smaller step.
        tried = costs.with_kind(kind, cycles=costs.of(kind).cycles + costs.fetch.cycles + costs.fetch.latency)
        if (found := error(tried, probes, best)) < best:
            best, costs = found, tried
    holds_port = costs.fetch and costs.of(kind).port is not None and kind not in JUMPS
    least = costs.fetch.cycles if costs.fetch and holds_port else 1
    while step and best:
        value = max(getattr(costs.of(kind), key), costs.of(kind).cycles)
        for moved in (value + step, max(least, value - step)):
            tried = costs.with_kind(kind, **{key: moved})
            if moved != value and (found := error(tried, probes, best)) < best:
                best, costs, step = found, tried, 2 * step
                break
        else:
            step //= 2
    return best, costs


def _ports(word: int) -> Iterator[Fetch]:
    """The ports with which plain instructions take `word` cycles each. With one word ahead, the latency counts too."""
    for ahead, latency in itertools.product(_DEPTHS, _LATENCIES):
        cycles = word - latency if ahead == 1 else word
        if cycles > 0 and cycles + latency <= ahead * word:
            yield Fetch(cycles=cycles, latency=latency, ahead=ahead)
            if ahead == 1 and word > 1:
                yield Fetch(cycles=cycles, latency=latency, straddle=cycles)
            if word > 1 and (latency or ahead == 1):
                yield Fetch(cycles=cycles, latency=latency, ahead=ahead, aligner=True)
            if word > 1 and latency == 1 and ahead == 2:
                yield Fetch(cycles=cycles, latency=latency, ahead=ahead, aligner=True, instructions=ahead)


def _unhidden(flat: Costs, kinds: Sequence[CostKind], fetch: Fetch) -> Costs:
    """A start for the search. What took no longer than a fetch may really take one cycle."""
    costs = flat.model_copy(update={"fetch": fetch})
    for kind in kinds if flat.alu.cycles > 1 else ():
        cycles = max(flat.of(kind).cycles, flat.of(kind).interval)
        costs = costs.with_kind(kind, cycles=cycles if cycles > flat.alu.cycles else 1, latency=0, interval=0)
    return costs


def _improved(costs: Costs, kinds: Sequence[CostKind], probes: Sequence[Timed], rounds: int) -> Costs:
    """Fits each kind in turn. The first round leaves out the probes that have a kind which is still to come."""
    order = sorted(kinds, key=lambda kind: (kind not in ("alu", "taken"), kind != "alu"))
    for number in range(rounds):
        before = costs
        for index, kind in enumerate(order):
            usable = probes if number else _only(order[: max(2, index + 1)], probes)
            costs = _with_best(costs, kind, [probe for probe in usable if any(op.kind == kind for op in probe.ops)])
        if costs == before and number:
            break
    return costs


def _with_best(costs: Costs, kind: CostKind, probes: Sequence[Timed]) -> Costs:
    found = []
    for port in _PORT_CYCLES if kind in _ON_THE_PORT else (None,):
        found.append(nearest(costs.with_kind(kind, port=port), kind, "cycles", probes))
        if not found[-1][0]:
            break
    if kind in BY_DATA and found[-1][0]:  # The unit may work beside the pipeline.
        busy = max(found[-1][1].of(kind).cycles, costs.of(kind).interval)
        beside = costs.with_kind(kind, cycles=1, latency=max(busy, costs.of(kind).latency), interval=busy)
        found.append((error(beside, probes), beside))
    _, costs = min(found, key=lambda pair: pair[0])
    if any(op.kind == kind and op.rd for probe in probes for op in probe.ops) and kind not in JUMPS:
        _, costs = nearest(costs, kind, "latency", probes)
    row = costs.of(kind)
    return costs.with_kind(kind, latency=0) if row.latency <= row.cycles else costs


def _only(kinds: Sequence[CostKind], probes: Sequence[Timed]) -> list[Timed]:
    return [probe for probe in probes if all(op.kind in kinds for op in probe.ops)]
