"""Ranges for the two factors of a product of secrets, in which the multiplier's time shows neither.

A multiplier that ends early saves time for the leading zeros of its first operand. So that operand gets a multiple of q
which makes it negative, or gives it about as many leading zeros whatever its value.
"""

import itertools
import math
from collections.abc import Iterator

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Operation
from nttbench.codegen.assembler.assembly import macro
from nttbench.codegen.assembler.target import Target
from nttbench.ring.formula import Interval

_MULTIPLY = macro("multiply r, a, b", "r = a b.", r"mul \r, \a, \b")
_STEADY = macro("multiply r, a, b", "r = a b, for an a on whose whole range a mul takes one time.", r"mul \r, \a, \b")


def widest_factors(q: int, target: Target, most: int) -> tuple[Interval, Interval]:
    """The first and the second factor, if |a b| <= most. A multiple of q moves the second range into the first."""
    if not target.ends_early:
        return bounds.symmetric(math.isqrt(most)), bounds.symmetric(math.isqrt(most))
    second = (math.isqrt(q * q + 8 * most) - q) // 4  # Solves second (2 second + q) = most.
    return Interval(-2 * second - q, -1), bounds.symmetric(second)


def plain_product(target: Target, first: Interval, second: Interval) -> Operation:
    """The integer product of two values in these ranges, which the caller has made steady."""
    return Operation(_STEADY if target.ends_early else _MULTIPLY, first, bounds.product(first, second), second=second)


def steady_ranges(q: int, target: Target, bound: Interval) -> Iterator[Interval]:
    """Yields the range, moved by a multiple of q to where a mul takes one time for it, the fastest place first."""
    if not target.ends_early:
        yield bound
        return
    for place in _positive_places(target):
        if amounts := bounds.shifts(bound, place, q):
            amount = 0 if 0 in amounts else amounts[0]
            yield bounds.plus(bound, Interval(amount, amount))
            break
    amount = -(bound.high // q + 1) * q
    yield bounds.plus(bound, Interval(amount, amount))


def _positive_places(target: Target) -> Iterator[Interval]:
    """Yields the ranges in each of which a mul takes one time. A target that stands for other cores knows of none.

    A range spans one step of the early exit, even where the costs say that further steps save nothing: were they wrong
    by a step, that would leak.
    """
    if early := target.costs.mul.early_exit:
        xlen = target.xlen
        for _, step in itertools.groupby(range(1, xlen), key=lambda bits: (xlen - bits - early.after) // early.bits):
            lengths = list(step)
            yield Interval(1 << (lengths[0] - 1), (1 << lengths[-1]) - 1)
