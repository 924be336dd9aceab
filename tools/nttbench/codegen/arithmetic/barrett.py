"""Barrett's and Shoup's products: a w - floor(a v / R) q, with R = 2^xlen and one high multiplication.

A twiddle is kept as w and as the quotient v = (w R + e) / q. The result is q f - a e / R, where f in [0, 1) is what
the floor drops. So it lies in [0, q), give or take a e / R, and only the low words of a w and of the multiple count.
"""

import functools

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Chainable, Operation, Product
from nttbench.codegen.arithmetic.montgomery import SignedMontgomery
from nttbench.codegen.assembler.assembly import Macro, Word, macro
from nttbench.codegen.assembler.target import Target
from nttbench.ring.formula import Interval
from nttbench.ring.ring import Ring


class Barrett(Chainable):
    """Signed products. |a| <= R/2 and a rounded quotient has |e| < q/2, so the result lies in (-q/4, 5q/4).

    Where a register has room to spare it `rounds_up`, so that w is the high word of v q. Then 0 <= e < q, and the
    result lies in (-q/2, 3q/2).

    Neither range is centred, so Montgomery's products serve where a result must be, and for two variables.
    """

    summary = "Barrett products with a precomputed quotient, in one high and two low multiplications"

    def __init__(self, ring: Ring, target: Target, chained: bool = False) -> None:
        super().__init__(ring, target, chained)
        self._montgomery = SignedMontgomery(ring, target)
        self.rounds_up = 64 * self.q < 1 << target.xlen
        slack, rounding = (self.q // 2, "ceil") if self.rounds_up else (self.q // 4, "round")
        gives = Interval(-slack, self.q + slack)
        terms = f"in {bounds.in_units(gives, self.q)}, for any signed a; v is {rounding}(2^{{}} w / q)"
        code = self._macro("mulbar", "mulh", terms)
        self.times = (Operation(code, bounds.word(target.xlen, signed=True), gives),)
        self._up = self._macro("mulup", "mulhu", "in (-q, q), for any unsigned a; v is ceil(2^{} w / q)")
        self._down = self._macro("muldown", "mulhu", "in [0, 2q), for any unsigned a; v is floor(2^{} w / q)")

    @staticmethod
    def suits(q: int, xlen: int) -> bool:
        """Whether a reduced value, plus or minus a product, fits a signed register wherever it lies."""
        return 5 * q < 1 << xlen

    def words(self, w: int) -> tuple[Word, ...]:
        w = bounds.centred(w, self.q)
        return w, ((w << self.word_bits) + (self.q - 1 if self.rounds_up else self.q // 2)) // self.q

    def last_forms(self, w: int) -> tuple[Operation, ...]:
        """Also unsigned products. There 0 <= a < R and |e| < q, and the way that v is rounded sets the sign of e."""
        q, unsigned, v = self.q, bounds.word(self.word_bits, signed=False), (w << self.word_bits) // self.q
        return (
            *self.times_constant(w),
            *self._montgomery.times_constant(w),
            Operation(self._up, unsigned, bounds.symmetric(q - 1), (w, v + 1)),
            Operation(self._down, unsigned, Interval(0, 2 * q - 1), (w, v)),
        )

    @functools.cached_property
    def reducers(self) -> tuple[Operation, ...]:
        return self._montgomery.reducers

    def product(self, terms: int) -> Product:
        return self._montgomery.product(terms)

    def _macro(self, name: str, high: str, terms: str) -> Macro:
        comment = f"r = a w mod q, {terms.format(self.word_bits)}. Destroys a."
        quotient = r"\t" if self.chained else r"\r"
        by_q = self.times_q(r"\r", quotient)
        code = rf"{high} {quotient}, \v, \a; mul \a, \w, \a; {by_q}; sub \r, \a, \r"
        return macro(f"{name} r, a, w, v, t" if self.chained else f"{name} r, a, w, v", comment, code)
