"""Which arithmetics suit a modulus and a target."""

import functools
from collections.abc import Iterator

from nttbench.codegen.arithmetic.barrett import Barrett
from nttbench.codegen.arithmetic.base import Arithmetic, Chainable
from nttbench.codegen.arithmetic.bit_serial import BitSerial
from nttbench.codegen.arithmetic.double_word import DoubleWord
from nttbench.codegen.arithmetic.fractions import Fractions, LongFractions, ShortFractions, TruncatedFractions, has_room
from nttbench.codegen.arithmetic.logarithms import Logarithms
from nttbench.codegen.arithmetic.montgomery import ReducedMontgomery, SignedMontgomery
from nttbench.codegen.arithmetic.pair_shoup import PairShoup
from nttbench.codegen.arithmetic.shift_add import ShiftAdd
from nttbench.codegen.assembler import estimate
from nttbench.codegen.assembler.assembly import Line, parse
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
    """Each candidate costs a search, so one that has no more room than another comes only if its products cost less."""
    q, xlen = ring.q, target.xlen
    found: list[Arithmetic] = []
    if xlen == 32 and has_room(q, 32):
        found += _ever_cheaper(Fractions(ring, target), *_both_ways(TruncatedFractions, ring, target))
    if xlen == 64 and has_room(q, 32):
        found += _both_ways(ShortFractions, ring, target)
    if xlen == 64 and LongFractions.suits(q):
        found += _both_ways(LongFractions, ring, target)
    if xlen == 64 and has_room(q, 64):
        found.append(Fractions(ring, target))
    if SignedMontgomery.suits(q, xlen):
        rivals = _both_ways(Barrett, ring, target) if Barrett.suits(q, xlen) else []
        found += _ever_cheaper(SignedMontgomery(ring, target), *rivals)
    if 2 * q < 1 << xlen:
        found.append(ReducedMontgomery(ring, target))
    return found


def _both_ways(kind: type[Chainable], ring: Ring, target: Target) -> list[Arithmetic]:
    """The arithmetic, and its chained twin if that is cheaper."""
    return _ever_cheaper(kind(ring, target), kind(ring, target, chained=True))


def _ever_cheaper(*arithmetics: Arithmetic) -> list[Arithmetic]:
    """Those whose butterflies cost less than those of all before them."""
    kept = [arithmetics[0]]
    for arithmetic in arithmetics[1:]:
        if _butterfly_cycles(arithmetic) < _butterfly_cycles(kept[-1]):
            kept.append(arithmetic)
    return kept


def _butterfly_cycles(arithmetic: Arithmetic) -> int:
    product = arithmetic.times[0].macro
    lines = [Line(product, product.parameters), *parse("sub y, x, r; add x, x, r")]
    return estimate.throughput(lines, arithmetic.target, arithmetic.registers)


@functools.lru_cache(maxsize=32)
def _without_multiplier(ring: Ring, target: Target) -> list[Arithmetic]:
    found: list[Arithmetic] = [ShiftAdd(ring, target)] if ShiftAdd.suits(ring.q, target.xlen) else []
    if 2 * ring.q < 1 << target.xlen:
        found.append(BitSerial(ring, target))
    return found


@functools.lru_cache(maxsize=32)
def _in_pairs(ring: Ring, target: Target) -> list[Arithmetic]:
    found: list[Arithmetic] = []
    if target.multiplies and PairShoup.suits(ring.q):
        found.append(PairShoup(ring, target))
    if target.multiplies:
        found.append(DoubleWord(ring, target, by_words=True))
    if target.ends_early or not target.multiplies:
        found.append(DoubleWord(ring, target, by_words=False))
    return found
