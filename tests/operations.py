"""Tries an arithmetic's operations at the ends of the ranges that they declare."""

import itertools

from interpreter import Interpreter


def samples(interval, q, rng):
    """The ends, values whose residue is extreme near each end, and a few others."""
    low, high = interval.low, interval.high
    residues = (0, 1, q // 2, q // 2 + 1, q - 1)
    extremes = [value for r in residues for value in (low + (r - low) % q, high - (high - r) % q)]
    return [v for v in (low, high, 0, -1, *extremes, *(rng.randint(low, high) for _ in range(2))) if v in interval]


def faults(arithmetic, rng):
    """Each call whose result is outside its declared range, or not the right residue."""
    q, ring, interpreter = arithmetic.q, arithmetic.ring, Interpreter(arithmetic)
    cases = [(operation, 1, ()) for operation in (*arithmetic.reducers, arithmetic.lift)]
    for w in (pow(ring.psi, exponent, q) for exponent in (1, ring.slots - 1)):
        cases += [(operation, w, arithmetic.words(w)) for operation in arithmetic.times]
    # The fraction of 1/R is rounded up by the most, and that of -1/R by the least.
    worst = pow(2, -arithmetic.word_bits, q)
    for w in (q // 2 + 1, worst, q - worst, rng.randrange(1, q)):
        cases += [(operation, w, ()) for operation in arithmetic.last_forms(w)]
    for operation, w, twiddle in cases:
        for a in samples(operation.accepts, q, rng):
            result = interpreter.call(operation, a, twiddle=twiddle)
            if result not in operation.gives or (result - a * w) % q:
                yield operation.macro.name, a, w, result
    yield from product_faults(arithmetic, arithmetic.product(2), interpreter, rng)


def product_faults(arithmetic, product, interpreter, rng):
    q, factor = arithmetic.q, 1 if product.fold else product.factor
    for a in samples(product.fold.accepts, q, rng) if product.fold else ():
        result = interpreter.call(product.fold, a)
        if result not in product.fold.gives or (result - a * product.factor) % q:
            yield product.fold.macro.name, a, result
    first, second = product.multiply.ranges
    for a, b in itertools.product(samples(first, q, rng), (second.low, second.high)):
        result = interpreter.call(product.multiply, a, b)
        if result not in product.multiply.gives or (result - a * b * factor) % q:
            yield product.multiply.macro.name, a, b, result
