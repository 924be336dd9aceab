"""Montgomery products in three multiplications, with R = 2^xlen.

With m = a w / q mod R, the low words of a w and m q are equal, so the difference of the high words is
exactly (a w - m q) / R. A twiddle is kept twice: as w R mod q, and as that over q mod R.
"""

import functools
from collections.abc import Iterator

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic, Operation, Product
from nttbench.codegen.arithmetic.factors import widest_factors
from nttbench.codegen.arithmetic.reducers import word_reducers
from nttbench.codegen.assembler.assembly import Word, macro
from nttbench.codegen.assembler.target import Target
from nttbench.ring.formula import Interval
from nttbench.ring.ring import Ring


def montgomery_products(q: int, xlen: int, a: Interval, b: Interval, may_move: bool) -> Iterator[Product]:
    """Yields products that take these ranges whole, and so may be wider than q. They `may_move` them towards zero."""
    readings = [(False, a, b), (True, a, b)]
    if may_move:
        readings.append((True, _about_zero(a, q), _about_zero(b, q)))
    for signed, first, second in dict.fromkeys(readings):
        word = bounds.word(xlen, signed)
        if word.covers(first) and word.covers(second):
            exact = bounds.minus(bounds.product(first, second), bounds.product(word, Interval(q, q)))
            gives = Interval(-(-exact.low >> xlen), exact.high >> xlen)
            if bounds.word(xlen, signed=True).covers(gives):
                yield _product(q, xlen, first, second, gives, "mulh" if signed else "mulhu")


def _product(q: int, xlen: int, first: Interval, second: Interval, gives: Interval, high: str = "mulh") -> Product:
    code = macro(
        "montmul r, a, b, q_inverse, q, m",
        f"r = a b / 2^{xlen} mod q, in {bounds.in_units(gives, q)}.",
        rf"mul \m, \a, \b; mul \m, \q_inverse, \m; {high} \r, \a, \b; {high} \m, \q, \m; sub \r, \r, \m",
    )
    return Product(Operation(code, first, gives, (_over_q(1, q, xlen), q), second), pow(2, -xlen, q))


def _about_zero(bound: Interval, q: int) -> Interval:
    middle = (bound.low + bound.high + q) // (2 * q) * q
    return Interval(bound.low - middle, bound.high - middle)


def _over_q(value: int, q: int, xlen: int) -> int:
    return bounds.centred(value * pow(q, -1, 1 << xlen), 1 << xlen)


class SignedMontgomery(Arithmetic):
    """Signed products, whose sums are reduced lazily. |a|, |m| <= R/2 and |w| < q/2, so a product is below 3q/4."""

    summary = "signed Montgomery products in three multiplications"

    def __init__(self, ring: Ring, target: Target) -> None:
        super().__init__(ring, target)
        self.word_factor = _over_q(1, self.q, self.word_bits)
        code = macro(
            "mulmod r, a, w, w_over_q",
            "r = a w mod q, with |r| < 3q/4, for any signed a. Destroys a.",
            r"mul \r, \w_over_q, \a; mulh \a, \w, \a; mulh \r, Q, \r; sub \r, \a, \r",
        )
        self.times = (Operation(code, bounds.word(target.xlen, signed=True), bounds.symmetric(3 * self.q // 4)),)

    @staticmethod
    def suits(q: int, xlen: int) -> bool:
        """Whether the sum of two products fits a signed register."""
        return 3 * q < 1 << xlen

    def words(self, w: int) -> tuple[Word, ...]:
        scaled = bounds.centred(w << self.word_bits, self.q)
        return scaled, _over_q(scaled, self.q, self.word_bits)

    @functools.cached_property
    def reducers(self) -> tuple[Operation, ...]:
        """Barrett's steps, then the dearer product with 1."""
        return *word_reducers(self.q, self.target), *self.times_constant(1)

    def product(self, terms: int) -> Product:
        """The product of operands with |a b| <= q R / 4, as for a twiddle."""
        return _product(
            self.q,
            self.word_bits,
            *widest_factors(self.q, self.target, self.q << (self.word_bits - 2)),
            self.times[0].gives,
        )


class ReducedMontgomery(Arithmetic):
    """Products that each end in [0, q), for a q of nearly half a register, which leaves no room to be lazy."""

    summary = "unsigned Montgomery products, each fully reduced"

    def __init__(self, ring: Ring, target: Target) -> None:
        super().__init__(ring, target)
        self.word_factor = _over_q(1, self.q, self.word_bits)
        code = macro(
            "mulmod r, a, w, w_over_q",
            "r = a w mod q, in [0, q), for any unsigned a. Destroys a.",
            r"""mul \r, \w_over_q, \a; mulhu \a, \w, \a; mulhu \r, Q, \r
                sub \r, \a, \r  // both high words are below q
                sltz \a, \r; neg \a, \a; and \a, \a, Q; add \r, \r, \a""",
        )
        self.times = (Operation(code, bounds.word(target.xlen, signed=False), Interval(0, self.q - 1)),)

    def words(self, w: int) -> tuple[Word, ...]:
        scaled = (w << self.word_bits) % self.q
        return scaled, _over_q(scaled, self.q, self.word_bits)

    @functools.cached_property
    def reducers(self) -> tuple[Operation, ...]:
        return (self.lift,)

    def product(self, terms: int) -> Product:
        """A signed product. It is below q in size, as |a b| < q R / 2 and |m q| <= q R / 2."""
        second = bounds.symmetric(self.q)
        first = Interval(-self.q, -1) if self.target.ends_early else second
        return _product(self.q, self.word_bits, first, second, bounds.symmetric(self.q - 1))
