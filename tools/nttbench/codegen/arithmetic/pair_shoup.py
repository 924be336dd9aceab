"""Shoup's products on register pairs: a w - t q mod 2^64, where t estimates a v / 2^64 and v = floor(2^64 w / q).

The estimate leaves out the low words of a0 v1 and a1 v0, and all of a0 v0. Each of these, and the rounding of v, makes
t smaller by less than 1. So the result lies in [0, 4q), and sums of such results are reduced lazily.
"""

import functools
import math

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Operation, Product
from nttbench.codegen.arithmetic.pairs import InPairs, montgomery_by_words, split
from nttbench.codegen.assembler.assembly import Word, macro
from nttbench.codegen.assembler.target import Target
from nttbench.ring.formula import Interval
from nttbench.ring.ring import Ring

_ANY = bounds.word(64, signed=False)
_TIMES = macro(
    "mulmod r0, r1, a0, a1, w0, w1, v0, v1, t",
    "r = a w mod q, in [0, 4q), for any unsigned a; v is floor(2^64 w / q). Destroys a.",
    r"""mul \r0, \v1, \a1  // the quotient, in r0 and t
        mulhu \t, \v1, \a1
        mulhu T, \v0, \a1; add \r0, \r0, T; sltu T, \r0, T; add \t, \t, T
        mulhu T, \v1, \a0; add \r0, \r0, T; sltu T, \r0, T; add \t, \t, T
        mul \r1, \w0, \a1  // a w, in a0 and r1
        mul T, \w1, \a0; add \r1, \r1, T; mulhu T, \w0, \a0; add \r1, \r1, T; mul \a0, \w0, \a0
        mul \t, Q0, \t  // less the quotient times q
        sub \r1, \r1, \t; mul T, Q1, \r0; sub \r1, \r1, T; mulhu T, Q0, \r0; sub \r1, \r1, T
        mul \r0, Q0, \r0; sltu T, \a0, \r0; sub \r0, \a0, \r0; sub \r1, \r1, T""",
)


class PairShoup(InPairs):
    summary = "values in register pairs, and Shoup's products with a precomputed quotient"
    depths = (2, 3)

    def __init__(self, ring: Ring, target: Target) -> None:
        super().__init__(ring, target)
        self.times = (Operation(_TIMES, _ANY, Interval(0, 4 * self.q - 1)),)
        self.shows_factors = target.ends_early

    @staticmethod
    def suits(q: int) -> bool:
        """Whether 2^64 / q fits a word, and a pair holds a reduced value plus or minus a product, and q more."""
        return 1 << 32 < q < (1 << 64) // 6

    def words(self, w: int) -> tuple[Word, ...]:
        return *split(w), *split((w << 64) // self.q)

    @functools.cached_property
    def reducers(self) -> tuple[Operation, ...]:
        """Barrett's step on the high word: t = floor(a1 v / 2^32), with v q = 2^64 - e.

        The result is a0 + q f + a1 e / 2^32, where f < 1 is what the floor drops.
        """
        q, (v, e) = self.q, divmod(1 << 64, self.q)
        gives, minus_q = Interval(0, (1 << 32) + q + e), -q % (1 << 64)
        carried = r"mulhu \r0, \n0, T; add \r1, \r1, \r0;" if v * (minus_q % (1 << 32)) >> 32 else ""
        code = macro(
            "reduce r0, r1, a0, a1, v, n0, n1",
            f"r = a mod q, in {bounds.in_units(gives, q)}, for any unsigned a; v is floor(2^64 / q), and n is -q.",
            rf"""mulhu T, \v, \a1; mul \r1, \n1, T; add \r1, \r1, \a1; {carried} mul \r0, \n0, T
                 add \r0, \r0, \a0; sltu T, \r0, \a0; add \r1, \r1, T""",
        )
        return (Operation(code, _ANY, gives, (v, *split(minus_q))),)

    def product(self, terms: int) -> Product:
        """Montgomery's product, of operands with a b <= 2^64 q."""
        accepts = Interval(0, math.isqrt(self.q << 64) - 1)
        code = macro(
            "montmul r0, r1, a0, a1, b0, b1, q_inverse, m, s",
            f"r = a b / 2^64 mod q, in [0, 2q), for a and b in {bounds.in_units(accepts, self.q)}.",
            montgomery_by_words(x=r"\a", y=r"\b", s=r"\r", top=r"\s", m=r"\m", inverse=r"\q_inverse"),
        )
        operation = Operation(code, accepts, Interval(0, 2 * self.q - 1), (self.minus_inverse,))
        return Product(operation, pow(2, -64, self.q))
