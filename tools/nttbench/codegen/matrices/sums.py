"""Ways to sum many products of two variables, with as few reductions as the registers allow."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic, Operation, Product
from nttbench.codegen.arithmetic.factors import steady_ranges
from nttbench.codegen.arithmetic.folds import products
from nttbench.codegen.assembler.allocate import Step, Variable
from nttbench.codegen.assembler.assembly import Macro, macro
from nttbench.codegen.bounds import NoPlan
from nttbench.codegen.routines.body import Body, Bounded
from nttbench.codegen.routines.products import Term, sum_of_products
from nttbench.ring.formula import Interval

_MOST_BIT_TERMS = 4  # Each takes two registers throughout the loop.
_MOST_HALVINGS = 10  # To reach the scale that the caller would like. More cost as much as a product with a constant.
_PROVERS_SLACKS = (16, 8, 4, 2)

_WIDE_PRODUCT = macro("widemul low, high, a, b", "The pair is a b.", r"mul \low, \a, \b; mulh \high, \a, \b")
_WIDE_ADD = macro(
    "wideadd low, high, a, b, s, t",
    "Adds a b to the pair.",
    r"""mul \s, \a, \b; mulh \t, \a, \b
        add \low, \low, \s; sltu \s, \low, \s; add \high, \high, \t; add \high, \high, \s""",
)
_WIDE_FOLD = macro(
    "widefold r, low, high, q_inverse, q",
    "r is the pair over 2^XLEN, mod q, by Montgomery's step. It lies within q/2 of the high word.",
    r"mul \r, \q_inverse, \low; mulh \r, \q, \r; sub \r, \high, \r",
)
_HALVE = r"andi \mask, \r, 1; neg \mask, \mask; and \mask, \mask, \q; add \r, \r, \mask; srai \r, \r, 1"


@dataclass(frozen=True)
class Summation(ABC):
    """A way to sum products, whose factors lie in `ranges`. Once it is finished, a sum is `factor` times the true one.

    Sums that are not yet finished may be added to each other.
    """

    ranges: tuple[Interval, Interval]
    factor: int

    @abstractmethod
    def sum(self, body: Body, terms: Sequence[Term]) -> Bounded:
        """Sums the terms, and leaves their factors as they are."""

    def add(self, body: Body, x: Bounded, y: Bounded) -> Bounded:
        """x + y, in the place of x."""
        return body.add(*body.make_room(x, y, body.arithmetic.reducible))

    def take(self, body: Body, x: Bounded, y: Bounded) -> tuple[Bounded, Bounded]:
        """x - y in the place of x, and a value that is congruent to y."""
        y, x = body.make_room(y, x, body.arithmetic.reducible)
        return body.subtract(x, y, into=x), y

    def finish(self, body: Body, total: Bounded) -> Bounded:
        return total


def summations(
    arithmetic: Arithmetic, first: Interval, second: Interval, terms: int, scale: int
) -> Iterator[Summation]:
    """Yields the ways to sum this many products of values in these ranges. The caller would like the factor `scale`."""
    q, target = arithmetic.q, arithmetic.target
    for product in products(arithmetic, first, second, (terms, 0), scale):
        yield (_InOneWord if product.fold else _EachReduced)(product.multiply.ranges, product.factor, product)
    word = bounds.word(target.xlen, signed=True)
    if arithmetic.limbs > 1:
        return
    if target.multiplies:
        *_, steady = steady_ranges(q, target, first)
        if word.covers(steady) and word.covers(second):
            yield _InTwoWords((steady, second), pow(2, -target.xlen, q))
    else:
        for narrowed in dict.fromkeys([first, arithmetic.reducers[0].gives, Interval(-q, 0)]):
            yield from _bit_by_bit(q, narrowed, second, terms, scale)


def _bit_by_bit(q: int, first: Interval, second: Interval, terms: int, scale: int) -> Iterator[Summation]:
    """Halvings after the last bit make the sum smaller, or bring the very scale that the caller would like."""
    bits = q.bit_length()
    while not bounds.shifts(second, Interval(0, (1 << bits) - 1), q):
        bits += 1
    small = bits + (terms * max(first.high, -first.low) // (2 * q)).bit_length()
    liked = (steps for steps in range(bits, bits + _MOST_HALVINGS) if pow(2, -steps, q) == scale)
    for steps in dict.fromkeys([*liked, bits, small]):
        yield _BitByBit((first, Interval(0, (1 << bits) - 1)), pow(2, -steps, q), bits, steps)


@dataclass(frozen=True)
class _EachReduced(Summation):
    """The arithmetic's modular product, for each term."""

    product: Product

    def sum(self, body: Body, terms: Sequence[Term]) -> Bounded:
        return sum_of_products(body, self.product, terms)


@dataclass(frozen=True)
class _InOneWord(Summation):
    """Integer products, whose sum one register holds until it is folded. The fold refuses one that may not fit."""

    product: Product

    def sum(self, body: Body, terms: Sequence[Term]) -> Bounded:
        def product(term: Term) -> Bounded:
            limbs = body.apply(self.product.multiply, term.first, term.second).limbs
            return Bounded(limbs, bounds.product(term.first.bound, term.second.bound))

        return functools.reduce(body.add, map(product, terms))

    def add(self, body: Body, x: Bounded, y: Bounded) -> Bounded:
        return body.add(x, y)

    def take(self, body: Body, x: Bounded, y: Bounded) -> tuple[Bounded, Bounded]:
        return body.subtract(x, y, into=x), y

    def finish(self, body: Body, total: Bounded) -> Bounded:
        """Folds the sum. If it needs a multiple of q first, it gets a generous one.

        That costs no more. The prover multiplies shifted factors out, and so has looser bounds than these.
        """
        fold, size = self.product.fold, max(total.bound.high, -total.bound.low)
        assert fold
        if not fold.accepts.covers(total.bound):
            wider = (bounds.symmetric(slack * size) for slack in _PROVERS_SLACKS)
            fitting = (bound for bound in wider if bounds.shifts(bound, fold.accepts, body.arithmetic.q))
            total = Bounded(total.limbs, next(fitting, total.bound))
        return body.apply(fold, total)


@dataclass(frozen=True)
class _InTwoWords(Summation):
    """Integer products, summed in a pair of registers."""

    def sum(self, body: Body, terms: Sequence[Term]) -> Bounded:
        q, xlen = body.arithmetic.q, body.arithmetic.target.xlen
        low, high = Variable(), Variable()
        for index, (first, second, _) in enumerate(terms):
            operands = (low, high, *first.limbs, *second.limbs)
            scratch = (Variable(), Variable())
            body.steps.append(Step(_WIDE_ADD, (*operands, *scratch)) if index else Step(_WIDE_PRODUCT, operands))
        total = _total([bounds.product(term.first.bound, term.second.bound) for term in terms])
        gives = Interval((total.low >> xlen) - q // 2, (total.high >> xlen) + q // 2 + 1)
        _check_fits(body, gives)
        word = bounds.word(xlen, signed=True)
        fold = Operation(_WIDE_FOLD, word, gives, (pow(q, -1, 1 << xlen), q))
        return body.apply(fold, Bounded((low, high), word))


@dataclass(frozen=True)
class _BitByBit(Summation):
    """Montgomery's product without a multiplier, for several terms at once, which so share its `steps` halvings.

    Each second factor has so many `bits`. A halving takes the mean of r + (some first factors) and 0 or q.
    """

    bits: int
    steps: int

    def sum(self, body: Body, terms: Sequence[Term]) -> Bounded:
        q, first = body.arithmetic.q, self.ranges[0]
        room = (1 << body.arithmetic.target.xlen - 2) - q  # For the first factors of one loop.
        parts = -(-len(terms) // min(max(room // max(first.high, -first.low, 1), 1), _MOST_BIT_TERMS))
        sums = (self._part(body, terms[start::parts]) for start in range(parts))
        return functools.reduce(functools.partial(self.add, body), sums)

    def _part(self, body: Body, terms: Sequence[Term]) -> Bounded:
        q, zero = body.arithmetic.q, Interval(0, 0)
        firsts = _total([bounds.hull(term.first.bound, zero) for term in terms])
        _check_fits(body, Interval(2 * firsts.low, 2 * (firsts.high + q)))
        total = _total([bounds.product(term.first.bound, term.second.bound) for term in terms])
        gives = Interval(total.low >> self.steps, (total.high >> self.steps) + q)
        code = _bit_loop(body.arithmetic, len(terms), self.bits, self.steps)
        factors = tuple(limb for term in terms for limb in (*term.first.limbs, *body.copy(term.second).limbs))
        return body.apply(Operation(code, zero, gives, (q,)), Bounded(factors, zero))


@functools.lru_cache(maxsize=64)
def _bit_loop(arithmetic: Arithmetic, terms: int, bits: int, steps: int) -> Macro:
    """A single term takes two bits in a turn, or the loop itself would take a fifth of the time."""
    one_bit = [
        rf"andi \mask, \b{k}, 1; neg \mask, \mask; and \mask, \mask, \a{k}; add \r, \r, \mask; srli \b{k}, \b{k}, 1"
        for k in range(terms)
    ]
    one_bit.append(_HALVE)
    bits_a_turn = 2 if terms == 1 else 1
    turns, left_over = divmod(bits, bits_a_turn)
    turn = "\n".join(["9:", *one_bit * bits_a_turn, r"addi \count, \count, -1; bnez \count, 9b"])
    return macro(
        f"bitsum_{terms}_{bits}_{steps} r, {', '.join(f'a{k}, b{k}' for k in range(terms))}, q, count, mask",
        f"r = ({' + '.join(f'a{k} b{k}' for k in range(terms))}) / 2^{steps} mod q, "
        f"where each b is in [0, 2^{bits}). Destroys each b.",
        "\n".join([rf"li \r, 0; li \count, {turns}", turn, *one_bit * left_over, *[_HALVE] * (steps - bits)]),
        arithmetic.further_turns(turn, turns),
    )


def _total(intervals: Sequence[Interval]) -> Interval:
    return functools.reduce(bounds.plus, intervals)


def _check_fits(body: Body, bound: Interval) -> None:
    if not bounds.word(body.arithmetic.target.xlen, signed=True).covers(bound):
        raise NoPlan("a sum of products could overflow")
