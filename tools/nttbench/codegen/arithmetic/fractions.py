"""Products in two multiplications, for a q whose square is small against a register.

A twiddle w is kept as the fraction W = ceil(w R / q) = (w R + e) / q, with 0 <= e < q. Then a W mod R is
(r R + a e) / q, where r = a w mod q. So the high word of its product with q is r + floor(a e / R).
"""

import functools
from dataclasses import replace

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic, Chainable, Operation, Product
from nttbench.codegen.arithmetic.factors import plain_product, widest_factors
from nttbench.codegen.assembler.assembly import Word, macro
from nttbench.codegen.assembler.target import Target
from nttbench.ring.formula import Interval
from nttbench.ring.ring import Ring


def has_room(q: int, bits: int) -> bool:
    """Whether fractions of so many bits leave an operand room for 6q. With less, reductions cost too much."""
    return 6 * q * q < 1 << (bits - 1)


class _Fractions(Arithmetic):
    """What all kinds of fraction share. R is 2^word_bits."""

    def words(self, w: int) -> tuple[Word, ...]:
        return (bounds.centred(-(-(w << self.word_bits) // self.q), 1 << self.word_bits),)

    def _exact(self, signed: str, unsigned: str | None = None) -> tuple[Operation, ...]:
        """The forms of `times` for 0 <= a e < R/2. The result is then exact, and a signed high word centres it."""
        accepts = Interval(0, (1 << (self.word_bits - 1)) // self.q)
        forms = [("mulmod", "centred", signed, bounds.symmetric(self.q // 2))]
        if unsigned:
            forms.append(("mulmodu", "in [0, q)", unsigned, Interval(0, self.q - 1)))
        comment = f"r = a w mod q, {{}}, for 0 <= a <= {accepts.high}. Destroys a."
        return tuple(
            Operation(macro(f"{name} r, a, w", comment.format(result), code), accepts, gives)
            for name, result, code, gives in forms
        )

    @functools.cached_property
    def reducers(self) -> tuple[Operation, ...]:
        return self.last_forms(1)

    @property
    def _foldable(self) -> Interval:
        return Interval(0, (1 << (self.word_bits - 1)) - 1)

    def product(self, terms: int) -> Product:
        """A plain product, folded by the twiddle -1/R. That has e = 1, so it takes operands q times as large."""
        factor, foldable = -pow(2, -self.word_bits, self.q) % self.q, self._foldable
        factors = widest_factors(self.q, self.target, (bounds.width(foldable) - self.q) // (2 * terms))
        multiply = plain_product(self.target, *factors)
        return Product(multiply, factor, replace(self.times_constant(factor)[-1], accepts=foldable))


class Fractions(_Fractions):
    """Fractions of a whole register, whose product with q is a mulh."""

    def __init__(self, ring: Ring, target: Target) -> None:
        super().__init__(ring, target)
        self.summary = f"a twiddle w is the fraction ceil(2^{target.xlen} w / q), and a product takes a mul and a mulh"
        self.times = self._exact(*(rf"mul \r, \w, \a; {high} \r, Q, \r" for high in ("mulh", "mulhu")))


class ShortFractions(_Fractions, Chainable):
    """Fractions of R = 2^32 on RV64, where a register holds the whole of their product with q."""

    summary = "a twiddle w is the fraction ceil(2^32 w / q), and a product takes two short multiplications"

    def __init__(self, ring: Ring, target: Target, chained: bool = False) -> None:
        super().__init__(ring, target, chained)
        self.word_bits = 32
        by_q = self.times_q(r"\r", r"\a")
        self.times = self._exact(
            rf"mulw \a, \w, \a; {by_q}; srai \r, \r, 32",
            rf"mulw \a, \w, \a; slli \a, \a, 32; srli \a, \a, 32; {by_q}; srli \r, \r, 32",
        )


class TruncatedFractions(_Fractions, Chainable):
    """Fractions of R = 2^32 on RV32 with no mulh: once it has lost s low bits, a fraction times q < 2^s fits a word.

    Dropping the bits d < 2^s makes a fraction smaller, which would spoil the floor. So the twiddle is -W, and it meets
    -q: the high bits are then r + floor((a e + d q) / R), and a e + d q < R/2 + 2^(2s) <= R.
    """

    summary = "a twiddle w is the fraction -ceil(2^32 w / q), and a product takes two low multiplications"

    def __init__(self, ring: Ring, target: Target, chained: bool = False) -> None:
        super().__init__(ring, target, chained)
        s = self.q.bit_length()
        self.registers = {} if chained else {"MINUS_Q": -self.q}
        by_minus_q = self.times_q(r"\r", r"\a", "MINUS_Q", -1)
        self.times = self._exact(rf"mul \a, \w, \a; srai \a, \a, {s}; {by_minus_q}; srai \r, \r, {32 - s}")
        accepts = Interval(1 << s, self.times[0].accepts.high)
        by_q = self.times_q(r"\r", r"\a", r"\q")
        code = macro(
            "mulmodu r, a, w" if chained else "mulmodu r, a, w, q",
            f"r = a w mod q, in [0, q), for a in {accepts}; here w is ceil(2^32 w / q) + 1. Destroys a.",
            rf"mul \a, \w, \a; srli \a, \a, {s}; {by_q}; srli \r, \r, {32 - s}",
        )
        self._unsigned = Operation(code, accepts, Interval(0, self.q - 1), () if chained else (self.q,))

    def words(self, w: int) -> tuple[Word, ...]:
        return (bounds.centred((-w << 32) // self.q, 1 << 32),)

    def last_forms(self, w: int) -> tuple[Operation, ...]:
        """Also an unsigned form, by W + 1 and q. Now q <= e < 2q, so 0 <= a e - d q < R for a >= 2^s."""
        fraction = bounds.centred(1 - (-w << 32) // self.q, 1 << 32)
        return *self.times_constant(w), replace(self._unsigned, constants=(fraction, *self._unsigned.constants))


class LongFractions(_Fractions, Chainable):
    """Fractions of R = 2^64, with Plantard's rounding: only the high half of the fraction, plus 2, is multiplied by q.

    That adds between q/2^32 and 2q/2^32 to r + a e / R. For |a e| <= 2^32 q the sum stays in [r, r + 3q/2^32].
    """

    summary = "a twiddle w is the fraction ceil(2^64 w / q), and a product takes two multiplications"

    def __init__(self, ring: Ring, target: Target, chained: bool = False) -> None:
        super().__init__(ring, target, chained)
        by_q = self.times_q(r"\r", r"\a")
        code = macro(
            "mulmod r, a, w",
            "r = a w mod q, centred, for |a| <= 2^32. Destroys a.",
            rf"mul \a, \w, \a; srai \a, \a, 32; addi \a, \a, 2; {by_q}; srai \r, \r, 32",
        )
        self.times = (Operation(code, bounds.symmetric(1 << 32), bounds.symmetric(self.q // 2)),)

    @staticmethod
    def suits(q: int) -> bool:
        return 3 * q < 1 << 32

    @property
    def _foldable(self) -> Interval:
        return bounds.symmetric(self.q << 32)
