"""Which arithmetics suit a modulus and a target."""

import functools
from collections.abc import Iterator

from nttbench.codegen.arithmetic.barrett import Barrett
from nttbench.codegen.arithmetic.base import Arithmetic, Multiplying
from nttbench.codegen.arithmetic.bit_serial import BitSerial
from nttbench.codegen.arithmetic.chains import low_product
from nttbench.codegen.arithmetic.double_word import DoubleWord
from nttbench.codegen.arithmetic.fractions import Fractions, LongFractions, ShortFractions, TruncatedFractions, has_room
from nttbench.codegen.arithmetic.logarithms import Logarithms
from nttbench.codegen.arithmetic.montgomery import ReducedMontgomery, SignedMontgomery
from nttbench.codegen.arithmetic.pair_shoup import PairShoup
from nttbench.codegen.arithmetic.shift_add import ShiftAdd
from nttbench.codegen.assembler.assembly import parse
from nttbench.codegen.assembler.target import Target
from nttbench.ring.ring import Ring


def candidates(ring: Ring, target: Target, table_room: int) -> Iterator[Arithmetic]:
    """Yields every arithmetic that suits. Of two whose products cost the same, the better one comes first.

    Tables other than twiddles may take `table_room` bytes. The arithmetics are cached, so that `compact` and `fast`
    share their planned passes.
    """
    if target.multiplies:
        yield from _with_multiplier(ring, target)
    if (logarithms := _logarithms(ring, target, table_room)).fits:
        yield logarithms
    yield from _without_multiplier(ring, target)
    if target.xlen == 32:
        yield from _in_pairs(ring, target)


_logarithms = functools.lru_cache(maxsize=32)(Logarithms)


@functools.lru_cache(maxsize=32)
def _with_multiplier(ring: Ring, target: Target) -> list[Arithmetic]:
    q, xlen = ring.q, target.xlen
    chainable: dict[type[Multiplying], bool] = {
        TruncatedFractions: xlen == 32 and has_room(q, 32),
        ShortFractions: xlen == 64 and has_room(q, 32),
        LongFractions: xlen == 64 and LongFractions.suits(q),
    }
    ways = (False, True) if _chain_may_pay(q, target) else (False,)
    found: list[Arithmetic] = [kind(ring, target, way) for kind, suits in chainable.items() if suits for way in ways]
    if has_room(q, xlen):
        found.insert(0 if xlen == 32 else len(found), Fractions(ring, target))
    if SignedMontgomery.suits(q, xlen):
        found.append(SignedMontgomery(ring, target))
    if Barrett.suits(q, xlen):
        found += [Barrett(ring, target, way) for way in ways]
    if 2 * q < 1 << xlen:
        found.append(ReducedMontgomery(ring, target))
    return found


def _chain_may_pay(q: int, target: Target) -> bool:
    """Whether shifts and additions multiply by q as fast as the multiplier does."""
    chain = ";".join(low_product("t0", "t1", q))
    return target.cycles(parse(chain)) <= target.cycles(parse("mul t0, Q, t1"))


@functools.lru_cache(maxsize=32)
def _without_multiplier(ring: Ring, target: Target) -> list[Arithmetic]:
    found: list[Arithmetic] = [ShiftAdd(ring, target)] if ShiftAdd.suits(ring.q, target.xlen) else []
    if 2 * ring.q < 1 << target.xlen:
        found.append(BitSerial(ring, target))
    return found


@functools.lru_cache(maxsize=32)
def _in_pairs(ring: Ring, target: Target) -> list[Arithmetic]:
    found: list[Arithmetic] = [PairShoup(ring, target)] if target.multiplies and PairShoup.suits(ring.q) else []
    return [*found, DoubleWord(ring, target)]
