"""Algorithms 4 and 5 of Mert et al., for polyphony to compile into the Verilog module `ntt`.

`shape` holds the constants and types of accel.toml. A type is a width in bits, and an assignment drops the bits above.
"""

from polyphony import pipelined, testbench, unroll
from polyphony.typing import List
from shape import HALF, LAYERS, LOG_N, ROWS, SLOT_BITS, B, Index, K, Product, ProductSum, Residue, Sum


def fold(x: Sum, q: Residue) -> Residue:
    """x mod q, for x < 2q."""
    return x - q if x >= q else x


def montgomery(c: Product, q: Residue, mu: Residue) -> Residue:
    """c / R mod q, for c < q R, where R = 2^K and mu = -1/q mod R."""
    low: Residue = c
    x: Residue = low * mu
    multiple: Product = x * q
    y: ProductSum = c + multiple
    u: Sum = y >> K
    return fold(u, q)


def ntt(a: List[Residue], omega: List[Residue], q: Residue, mu: Residue):
    """The cyclic transform in place, into bit-reversed order. omega[k] is R times the k-th power of the root.

    q and mu are arguments because polyphony writes a constant as a Verilog number of 32 bits.
    """
    i_even: List[Index] = [None] * B
    i_odd: List[Index] = [None] * B
    i_omega: List[Index] = [None] * B
    u: List[Residue] = [None] * B
    v: List[Residue] = [None] * B
    w: List[Residue] = [None] * B
    even: List[Residue] = [None] * B
    odd: List[Residue] = [None] * B

    for i in range(LAYERS):
        # No two butterflies of a stage share a coefficient, and the pipeline drains before the next stage.
        for s in pipelined(range(0, HALF, B)):
            for b in unroll(range(B)):
                j: Index = (s + b) >> (LOG_N - 1 - i)
                k: Index = (s + b) & ((HALF >> i) - 1)
                first: Index = (j << (LOG_N - i)) + k
                i_even[b] = first
                i_odd[b] = first + (HALF >> i)
                i_omega[b] = (k >> SLOT_BITS) << i
            for b in unroll(range(B)):
                u[b] = a[i_even[b]]
                v[b] = a[i_odd[b]]
                w[b] = omega[i_omega[b]]
            for b in unroll(range(B)):
                total: Sum = u[b] + v[b]
                raised: Sum = u[b] + q - v[b]
                difference: Residue = fold(raised, q)
                product: Product = difference * w[b]
                even[b] = fold(total, q)
                odd[b] = montgomery(product, q, mu)
            for b in unroll(range(B)):
                a[i_even[b]] = even[b]
                a[i_odd[b]] = odd[b]


@testbench
def caller():
    """Never runs. polyphony compiles only what is called, and takes the length of each list from the call."""
    a: List[Residue] = [None] * ROWS
    omega: List[Residue] = [None] * ROWS
    ntt(a, omega, 0, 0)


caller()
