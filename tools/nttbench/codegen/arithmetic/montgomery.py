"""Montgomery products in three multiplications, with R = 2^xlen.

With m = a w / q mod R, the low words of a w and m q are equal, so the difference of the high words is
exactly (a w - m q) / R. A twiddle is kept twice: as w R mod q, and as that over q mod R.
"""

import functools
import math

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic, Operation, Product
from nttbench.codegen.arithmetic.reducers import word_reducers
from nttbench.codegen.assembler.assembly import Word, macro
from nttbench.codegen.assembler.target import Target
from nttbench.ring.formula import Interval
from nttbench.ring.ring import Ring

# Rocket's mul ends early on a small first operand, which would show the size of a. a - 2^62 is never small.
_STEADY_LOW_PRODUCT = r"""
    sub \m, \a, \quarter  // a b = (a - 2^62) b + 2^62 b
    mul \m, \m, \b; slli \r, \b, 62; add \m, \m, \r"""


class _Montgomery(Arithmetic):
    def __init__(self, ring: Ring, target: Target) -> None:
        super().__init__(ring, target)
        self.word_factor = self._over_q(1)

    def _over_q(self, value: int) -> int:
        radix = 1 << self.word_bits
        return bounds.centred(value * pow(self.q, -1, radix), radix)

    def _product(self, operands: Interval, gives: Interval) -> Product:
        low, names, constants = r"mul \m, \a, \b", "q_inverse", [self._over_q(1)]
        if self.target.ends_early and self.target.xlen == 64:
            low, names, constants = _STEADY_LOW_PRODUCT, "q_inverse, quarter", [*constants, 1 << 62]
        code = macro(
            f"montmul r, a, b, {names}, m",
            f"r = a b / 2^{self.word_bits} mod q, in {bounds.in_units(gives, self.q)}.",
            low + "\n" + r"mul \m, \q_inverse, \m; mulh \r, \a, \b; mulh \m, Q, \m; sub \r, \r, \m",
        )
        return Product(Operation(code, operands, gives, tuple(constants)), pow(2, -self.word_bits, self.q))


class SignedMontgomery(_Montgomery):
    """Signed products, whose sums are reduced lazily. |a|, |m| <= R/2 and |w| < q/2, so a product is below 3q/4."""

    summary = "signed Montgomery products in three multiplications"

    def __init__(self, ring: Ring, target: Target) -> None:
        super().__init__(ring, target)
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
        return scaled, self._over_q(scaled)

    @functools.cached_property
    def reducers(self) -> tuple[Operation, ...]:
        """Barrett's steps, then the dearer product with 1."""
        return *word_reducers(self.q, self.target), *self.times_constant(1)

    def product(self, terms: int) -> Product:
        """The product of operands with |a b| <= q R / 4, as for a twiddle."""
        return self._product(bounds.symmetric(math.isqrt(self.q << (self.word_bits - 2))), self.times[0].gives)


class ReducedMontgomery(_Montgomery):
    """Products that each end in [0, q), for a q of nearly half a register, which leaves no room to be lazy."""

    summary = "unsigned Montgomery products, each fully reduced"

    def __init__(self, ring: Ring, target: Target) -> None:
        super().__init__(ring, target)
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
        return scaled, self._over_q(scaled)

    @functools.cached_property
    def reducers(self) -> tuple[Operation, ...]:
        return (self.lift,)

    def product(self, terms: int) -> Product:
        """A signed product. It is below q in size, as |a b| < q R / 2 and |m q| <= q R / 2."""
        return self._product(bounds.symmetric(self.q), bounds.symmetric(self.q - 1))
