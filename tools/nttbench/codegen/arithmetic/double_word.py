"""Montgomery products on register pairs, with or without a multiplier, for any q that a pair holds.

A subroutine gives fully reduced Montgomery products, and a conditional addition reduces each sum.
"""

import functools

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Operation, Product
from nttbench.codegen.arithmetic.pairs import InPairs, montgomery_by_words, split
from nttbench.codegen.assembler.assembly import Function, Word, macro, parse
from nttbench.codegen.assembler.target import Target
from nttbench.ring.formula import Interval
from nttbench.ring.ring import Ring

_BY_WORDS = montgomery_by_words(x="X", y="Y", s="S", top="S2", m="Y0", inverse="Q_INVERSE")

# X < q, so the sum stays below 2q, and below 4q before it is halved.
_BIT = """
    1:
    andi S2, Y0, 1  // S += X if Y is odd
    neg S2, S2; and T, S2, X0; add S0, S0, T; sltu T, S0, T; add S1, S1, T; and T, S2, X1; add S1, S1, T
    andi S2, S0, 1  // S += q if S is odd
    neg S2, S2; and T, S2, Q0; add S0, S0, T; sltu T, S0, T; add S1, S1, T; and T, S2, Q1; add S1, S1, T
    slli T, S1, 31  // halve S and Y
    srli S0, S0, 1; or S0, S0, T; srli S1, S1, 1; slli T, Y1, 31; srli Y0, Y0, 1; or Y0, Y0, T; srli Y1, Y1, 1
    addi COUNT, COUNT, -1; bnez COUNT, 1b"""

_BELOW_Q = """
    sltu T, S0, Q0  // S is below 2q: subtract q, and add it again if that was too much
    sub S0, S0, Q0; sub S1, S1, Q1; sub S1, S1, T
    sltz S2, S1; neg S2, S2; and T, S2, Q0; add S0, S0, T; sltu T, S0, T; add S1, S1, T; and T, S2, Q1; add S1, S1, T
    ret"""


class DoubleWord(InPairs):
    summary = "values in register pairs, and fully reduced Montgomery products"

    def __init__(self, ring: Ring, target: Target, by_words: bool) -> None:
        super().__init__(ring, target)
        q = self.q
        self.shows_factors = by_words and target.ends_early
        self._radix_bits = 64 if by_words else q.bit_length()
        self.registers |= {"Q_INVERSE": self.minus_inverse} if by_words else {"COUNT": None}
        self.registers |= dict.fromkeys(["X0", "X1", "Y0", "Y1", "S0", "S1", "S2"])
        body = (_BY_WORDS if by_words else f"li S0, 0; li S1, 0; li COUNT, {self._radix_bits}{_BIT}") + _BELOW_Q
        comment = f"S = X Y / 2^{self._radix_bits} mod q, in [0, q), for Y in [0, q)."
        self.subroutines = (Function("multiply_pairs", comment, parse(body)),)
        accepts = Interval(0, (1 << 63) - 1 if by_words else q - 1)
        code = macro(
            "mulmod r0, r1, a0, a1, w0, w1",
            f"r = a w / 2^{self._radix_bits} mod q, in [0, q), for a in {bounds.exactly(accepts, q)}.",
            r"mv X0, \a0; mv X1, \a1; mv Y0, \w0; mv Y1, \w1; call multiply_pairs; mv \r0, S0; mv \r1, S1",
            target.cycles(self.subroutines[0].lines) + (0 if by_words else self.further_turns(_BIT, self._radix_bits)),
        )
        self.times = (Operation(code, accepts, Interval(0, q - 1)),)

    def words(self, w: int) -> tuple[Word, ...]:
        return split((w << self._radix_bits) % self.q)

    @functools.cached_property
    def reducers(self) -> tuple[Operation, ...]:
        return (self.lift,)

    def product(self, terms: int) -> Product:
        reduced = Interval(0, self.q - 1)
        return Product(Operation(self.times[0].macro, reduced, reduced), pow(2, -self._radix_bits, self.q))
