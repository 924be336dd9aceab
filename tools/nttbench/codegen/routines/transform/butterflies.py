"""Several layers of a transform on one group of coefficients x0, x1, ..., which stay in registers meanwhile.

The group's twiddles form a tree: w1 serves the layer of the largest distance, and the halves of node k have
w(2k) and w(2k + 1). Going depth first, each twiddle is needed once, and few values are alive at a time.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic
from nttbench.codegen.assembler.assembly import Line
from nttbench.codegen.routines.body import Body, Bounded, Twiddle
from nttbench.codegen.routines.reductions import room_for
from nttbench.ring.formula import Interval


@dataclass(frozen=True)
class Group:
    """The coefficients that are in registers together.

    `load` and `store` take a position, and results end in `goal`.
    """

    size: int
    load: Callable[[int], Bounded]
    store: Callable[[int, Bounded], None]
    twiddle: Callable[[int], int | Twiddle]
    goal: Interval


def forward(body: Body, group: Group) -> None:
    """Cooley-Tukey: x, y = x + w y, x - w y. Only x passes on its size, so only x is ever reduced."""
    arithmetic = body.arithmetic
    values: dict[int, Bounded] = {}

    def split(node: int, start: int, half: int) -> None:
        body.comment(f"{_halves(start, half)}: x + w{node} y and x - w{node} y")
        for offset in range(half):
            low, high = start + offset, start + offset + half
            y = body.settle(values.get(high) or group.load(high), arithmetic.times[0].accepts)
            product = body.times(y, group.twiddle(node))
            body.tag(f"w{node} x{high}")
            # The first x of a half ends in memory. Any other is a y after this many layers.
            layers = half.bit_length() - offset.bit_length()
            room = room_for(arithmetic, layers, arithmetic.times[0].accepts if offset else group.goal)
            x = body.settle(values.get(low) or group.load(low), room)
            values[high] = body.subtract(x, product, into=y)
            body.tag(f"x{high} = x{low} - w{node} x{high}")
            values[low] = body.add(x, product)
            body.tag(f"x{low} = x{low} + w{node} x{high}")
        for child, position in enumerate((start, start + half)):
            if half > 1:
                split(2 * node + child, position, half // 2)
            else:
                group.store(position, values[position])

    split(1, 0, group.size // 2)


@functools.lru_cache(maxsize=64)
def inner_form(arithmetic: Arithmetic) -> int:
    """The form of `times` for the inverse's inner layers: the unsigned one, unless it costs an addition more."""
    centred, unsigned = (Line(arithmetic.times[form].macro) for form in (0, -1))
    cycles = arithmetic.target.cycles
    return 0 if cycles([centred, Line(arithmetic.add)]) <= cycles([unsigned]) else -1


def negates(arithmetic: Arithmetic) -> bool:
    """Whether the inverse negates the products of each lower half, by taking the opposite twiddle at each even node.

    The difference of two products is then a sum, which needs no multiple of q to suit an unsigned operand.
    """
    product = arithmetic.times[inner_form(arithmetic)]
    return product.accepts.low == 0 and product.gives.low == 0 and product.accepts.high >= 2 * product.gives.high


def inverse(body: Body, group: Group, scale: int) -> None:
    """Gentleman-Sande: x, y = x + y, w (y - x). The last sums are multiplied by `scale`, which w1 includes."""
    form = inner_form(body.arithmetic)
    accepts = body.arithmetic.times[form].accepts
    values: dict[int, Bounded] = {}

    def merge(node: int, start: int, half: int) -> None:
        if half > 1:
            merge(2 * node, start, half // 2)
            merge(2 * node + 1, start + half, half // 2)
        negated = f"; each x from x{start + half // 2} on is negated" if half > 1 and negates(body.arithmetic) else ""
        body.comment(f"{_halves(start, half)}: x + y and w{node} (y - x){negated}")
        for low in range(start, start + half):
            high = low + half
            x, y = body.make_room(values.get(low) or group.load(low), values.get(high) or group.load(high), accepts)
            if half > 1 and low - start >= half // 2 and negates(body.arithmetic):
                values[low] = body.subtract(y, x)
                body.tag(f"x{low} = x{low} + x{high}, from -x{low}")
                difference = body.add(x, y)
            else:
                if node == 1 and scale != 1:
                    y = _raised_for_both(body, x, y, accepts)
                difference = body.subtract(y, x)
                values[low] = body.add(x, y)
                body.tag(f"x{low} = x{low} + x{high}")
            if node == 1:
                values[high] = body.times_last(difference, group.twiddle(node), group.goal, into=y)
            else:
                values[high] = body.times(difference, group.twiddle(node), form, into=y)
            body.tag(f"x{high} = w{node} (x{high} - x{low})")
            if node == 1:
                group.store(high, values[high])
                group.store(low, values[low] if scale == 1 else body.times_last(values[low], scale, group.goal))

    merge(1, 0, group.size // 2)


def _raised_for_both(body: Body, x: Bounded, y: Bounded, accepts: Interval) -> Bounded:
    """y plus a multiple of q, where that one addition lets both x + y and y - x be multiplied."""
    size = max(x.bound.high, -x.bound.low)
    goal = Interval(accepts.low + size, accepts.high - size)
    if accepts.covers(bounds.plus(x.bound, y.bound)) or not bounds.shifts(y.bound, goal, body.arithmetic.q):
        return y
    return body.settle(y, goal)


def _halves(start: int, half: int) -> str:
    if half == 1:
        return f"x{start} with x{start + 1}"
    return f"x{start}..x{start + half - 1} with x{start + half}..x{start + 2 * half - 1}"
