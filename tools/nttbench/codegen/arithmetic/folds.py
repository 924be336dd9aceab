"""Ways to multiply two variables whose ranges are known: plain products, and one fold that reduces their sum.

A contract fixes the factor of its product, such as 1 or 2^-16. A fold that brings just that factor spares a
multiplication by a constant.
"""

from collections.abc import Iterator

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic, Operation, Product
from nttbench.codegen.arithmetic.factors import plain_product, steady_ranges
from nttbench.codegen.arithmetic.montgomery import SignedMontgomery, montgomery_products
from nttbench.codegen.assembler.assembly import macro
from nttbench.ring.formula import Interval


def products(arithmetic: Arithmetic, a: Interval, b: Interval, signs: tuple[int, int], scale: int) -> Iterator[Product]:
    """Yields the ways to sum products of a and b, the arithmetic's own first. It is the only one that takes any range.

    `signs` says how many products are added, and how many more may be added or subtracted. `scale` is the factor that
    the caller would like.
    """
    q, target, (added, either) = arithmetic.q, arithmetic.target, signs
    own = arithmetic.product(added + either)
    yield own
    if not target.multiplies or arithmetic.limbs > 1:
        return
    if not target.ends_early:
        # The prover overrates a product of moved factors, and then cannot bound Barrett's product of that.
        yield from montgomery_products(q, target.xlen, a, b, may_move=isinstance(arithmetic, SignedMontgomery))
    for first in steady_ranges(q, target, a):
        multiply = plain_product(target, first, b)
        low, high = multiply.gives.low, multiply.gives.high
        total = Interval(added * low + either * min(low, -high), added * high + either * max(high, -low))
        folds = [(own.factor, own.fold)] if own.fold else []
        folds += [(scale, operation) for operation in arithmetic.last_forms(scale)]
        folds += [(pow(2, -bits, q), fold) for bits in (16, 32) for fold in _montgomery(q, target.xlen, bits, total)]
        folds += [(1, fold) for fold in _division(q, target.xlen, total)]
        yield from (Product(multiply, factor, fold) for factor, fold in folds if bounds.shifts(total, fold.accepts, q))


def _montgomery(q: int, xlen: int, bits: int, total: Interval) -> Iterator[Operation]:
    """Yields (a - m q) / 2^bits, for the m = a / q mod 2^bits with |m| <= 2^(bits - 1), if the register holds a."""
    half, word = 1 << (bits - 1), bounds.word(xlen, signed=True)
    if 2 * bits > xlen or q >= 1 << bits or not word.covers(total):
        return
    gives = Interval(-((half - 1) * q - total.low >> bits), total.high + half * q >> bits)
    constants = bounds.centred(pow(q, -1, 1 << bits) << (32 - bits), 1 << 32), q
    comment = f"r = a / 2^{bits} mod q, in {bounds.in_units(gives, q)}, for a in {total}. Destroys a."
    m = rf"{'mulw' if xlen == 64 else 'mul'} \r, \q_inverse, \a"  # m is in the top bits of the low 32.
    if word.covers(bounds.plus(total, bounds.symmetric(half * q))):
        lowered = r"; srai \r, \r, 16" if bits == 16 else ""
        code = rf"{m}{lowered}; mul \r, \q, \r; sub \r, \a, \r; srai \r, \r, {bits}"
        yield Operation(macro("fold r, a, q_inverse, q", comment, code), total, gives, constants)
    if xlen == 32:  # The low halves of a and m q are equal, so the high halves may be subtracted.
        code = rf"{m}; mulh \r, \q, \r; srai \a, \a, 16; sub \r, \a, \r"
        yield Operation(macro("fold r, a, q_inverse, q", comment, code), total, gives, constants)


def _division(q: int, xlen: int, total: Interval) -> Iterator[Operation]:
    """Yields a - floor(a v / 2^k) q, where v q = 2^k + e. For 0 <= a e < 2^k that is the remainder itself."""
    accepts = total if total.low >= 0 else Interval(0, bounds.width(total) + q)
    exact = [k for k in range(q.bit_length(), xlen + q.bit_length()) if accepts.high * (-(1 << k) % q) < 1 << k]
    low = [k for k in exact if accepts.high * ((1 << k) // q + 1) < 1 << xlen]
    high = [k for k in exact if k >= xlen and accepts.high < 1 << xlen]
    for k, mnemonic, shift in [(k, "mul", k) for k in low[:1]] + [(k, "mulhu", k - xlen) for k in high[:1]]:
        shifted = rf"; srli \r, \r, {shift}" if shift else ""
        code = macro(
            "fold r, a, v, q",
            f"r = a mod q, in [0, q), for a in {accepts}; v is ceil(2^{k} / q).",
            rf"{mnemonic} \r, \v, \a{shifted}; mul \r, \q, \r; sub \r, \a, \r",
        )
        yield Operation(code, accepts, Interval(0, q - 1), ((1 << k) // q + 1, q))
