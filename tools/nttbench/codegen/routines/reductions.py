"""The cheapest way to bring a value into a range, and how much room a value needs for the layers ahead."""

import functools
import math

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic, Operation
from nttbench.codegen.assembler.assembly import Line, macro
from nttbench.ring.formula import Interval

Route = tuple[Operation, ...]  # A multiple of q may be added before each operation, and after the last.

_LOWER = macro(
    "lower r, a, top, q",
    "r = a, less q if a is above top, for a in [0, q).",
    r"sltu \r, \top, \a; neg \r, \r; and \r, \r, \q; sub \r, \a, \r",
)


@functools.lru_cache(maxsize=4096)
def route(arithmetic: Arithmetic, bound: Interval, goal: Interval) -> Route | None:
    """The cheapest route from `bound` into `goal`, or None if each could overflow or end outside it."""
    routes: list[Route] = [(), (arithmetic.lift,)]
    routes += [route for reducer in arithmetic.reducers for route in ((reducer,), (reducer, arithmetic.lift))]
    costs = [route_cycles(arithmetic, operations, bound, goal) for operations in routes]
    return None if min(costs) == math.inf else routes[costs.index(min(costs))]


def route_cycles(arithmetic: Arithmetic, operations: Route, bound: Interval, goal: Interval) -> float:
    """What the route costs, which is infinite if it is not safe."""
    lines = [Line(operation.macro) for operation in operations]
    gives = [bound, *(operation.gives for operation in operations)]
    accepts = [*(operation.accepts for operation in operations), goal]
    for given, accepted in zip(gives, accepts, strict=True):
        if not bounds.shifts(given, accepted, arithmetic.q):
            return math.inf
        if not accepted.covers(given):
            lines.append(Line(arithmetic.add))
    return arithmetic.target.cycles(lines)


@functools.lru_cache(maxsize=4096)
def cycles(arithmetic: Arithmetic, bound: Interval, goal: Interval) -> float:
    """What the cheapest route from `bound` into `goal` costs, which is infinite if there is none."""
    operations = route(arithmetic, bound, goal)
    return math.inf if operations is None else route_cycles(arithmetic, operations, bound, goal)


def reachable(arithmetic: Arithmetic, goal: Interval) -> bool:
    """Whether every value that the generator lets arise can be brought into `goal`."""
    return route(arithmetic, arithmetic.reducible, goal) is not None


def last_step(arithmetic: Arithmetic, output: Interval) -> Operation | None:
    """The step into an output range that holds every residue but that no route reaches, such as the centred one.

    It starts from a fully reduced value, and is too slow to be worth planning with between layers.
    """
    q = arithmetic.q
    if arithmetic.limbs > 1 or bounds.width(output) < q - 1 or reachable(arithmetic, output):
        return None
    top = output.high % q
    return Operation(_LOWER, Interval(0, q - 1), Interval(top - q + 1, top), (top, q))


def can_output(arithmetic: Arithmetic, output: Interval) -> bool:
    """Whether every value can be brought into this output range, with `last_step` if need be."""
    step = last_step(arithmetic, output)
    return reachable(arithmetic, step.accepts if step else output)


@functools.lru_cache(maxsize=4096)
def room_for(arithmetic: Arithmetic, layers: int, goal: Interval) -> Interval:
    """Where x must lie now, if each of the next layers adds or subtracts a product and then it must be in `goal`.

    Each layer doubles the values that stem from x, so a reduction or a shift is cheapest as early as it
    will last. Where even a reduced x would not last, it need only stay reducible until a later layer.
    """
    if layers == 0:
        return goal
    for later in (room_for(arithmetic, layers - 1, goal), arithmetic.reducible):
        if reachable(arithmetic, now := before_layers(arithmetic, 1, later)):
            return now
    return arithmetic.lift.gives


def before_layers(arithmetic: Arithmetic, layers: int, goal: Interval) -> Interval:
    """Where a value must lie, if it is to be in `goal` after so many layers that reduce nothing."""
    product = arithmetic.times[0].gives
    growth = layers * max(product.high, -product.low)
    return Interval(goal.low + growth, goal.high - growth)
