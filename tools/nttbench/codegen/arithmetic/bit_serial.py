"""Montgomery products a bit at a time, without a multiplier, for a q of nearly half a register.

For each bit of w the result becomes the mean of itself and a term in (-q, q) that makes the sum even. A mean
stays in (-q, q), and needs no spare bit if both sides are halved first.
"""

import functools

from nttbench.codegen.arithmetic.base import Arithmetic, Operation, Product
from nttbench.codegen.assembler.assembly import Word, macro
from nttbench.codegen.assembler.target import Target
from nttbench.ring.formula import Interval
from nttbench.ring.ring import Ring

_BIT = r"""
    9:
    andi TERM, REST, 1  // a if this bit of w is set, less q if the sum would be odd
    neg TERM, TERM; and TERM, TERM, \a
    xor MASK, TERM, \r; andi MASK, MASK, 1; neg MASK, MASK; and MASK, MASK, Q; sub TERM, TERM, MASK
    srai \r, \r, 1  // half of r, rounded down, and half of the term, rounded up
    add \r, \r, TERM; srai TERM, TERM, 1; sub \r, \r, TERM
    srli REST, REST, 1; addi COUNT, COUNT, -1; bnez COUNT, 9b"""


class BitSerial(Arithmetic):
    summary = "fully reduced Montgomery products, a bit at a time"
    depths = (1, 2, 3)

    def __init__(self, ring: Ring, target: Target) -> None:
        super().__init__(ring, target)
        self._bits = self.q.bit_length()
        self.registers |= dict.fromkeys(["REST", "COUNT", "TERM", "MASK"])
        code = macro(
            "mulmod r, a, w",
            f"r = a w / 2^{self._bits} mod q, in [0, q), for a and w in [0, q).",
            rf"""li \r, 0; mv REST, \w; li COUNT, {self._bits} {_BIT}
                 sltz MASK, \r; neg MASK, MASK; and MASK, MASK, Q; add \r, \r, MASK""",
            self.further_turns(_BIT, self._bits),
        )
        self.times = (Operation(code, Interval(0, self.q - 1), Interval(0, self.q - 1)),)

    def words(self, w: int) -> tuple[Word, ...]:
        return ((w << self._bits) % self.q,)

    @functools.cached_property
    def reducers(self) -> tuple[Operation, ...]:
        return (self.lift,)

    def product(self, terms: int) -> Product:
        return Product(self.times[0], pow(2, -self._bits, self.q))
