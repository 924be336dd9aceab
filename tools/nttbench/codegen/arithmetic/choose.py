"""Which arithmetic suits a modulus and a machine."""

from collections.abc import Iterator

from nttbench.codegen.arithmetic.base import Arithmetic
from nttbench.codegen.arithmetic.bit_serial import BitSerial
from nttbench.codegen.arithmetic.double_word import DoubleWord
from nttbench.codegen.arithmetic.fractions import LongFractions, ShortFractions
from nttbench.codegen.arithmetic.logarithms import Logarithms
from nttbench.codegen.arithmetic.montgomery import ReducedMontgomery, SignedMontgomery
from nttbench.codegen.arithmetic.shift_add import ShiftAdd
from nttbench.codegen.machine import Machine
from nttbench.ring.ring import Ring


def candidates(ring: Ring, machine: Machine, table_room: int) -> Iterator[Arithmetic]:
    """The fastest first. Tables other than twiddles may take `table_room` bytes."""
    q, xlen = ring.q, machine.xlen
    if machine.multiplies:
        if ShortFractions.suits(q):
            yield ShortFractions(ring, machine)
        if xlen == 64 and LongFractions.suits(q):
            yield LongFractions(ring, machine)
        if SignedMontgomery.suits(q, xlen):
            yield SignedMontgomery(ring, machine)
        if 2 * q < 1 << xlen:
            yield ReducedMontgomery(ring, machine)
    else:
        if (logarithms := Logarithms(ring, machine, table_room)).fits:
            yield logarithms
        if ShiftAdd.suits(q, xlen):
            yield ShiftAdd(ring, machine)
        if 2 * q < 1 << xlen:
            yield BitSerial(ring, machine)
    if xlen == 32:
        yield DoubleWord(ring, machine)
