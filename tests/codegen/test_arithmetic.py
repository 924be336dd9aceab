"""Every plan rests on the ranges that the operations declare. These tests try them at their ends."""

import itertools
import random
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import support
from interpreter import Interpreter
from nttbench.codegen.arithmetic.chains import signed_digits
from nttbench.codegen.arithmetic.choose import candidates
from nttbench.codegen.arithmetic.fractions import Fractions
from nttbench.ring.formula import Interval
from nttbench.ring.ring import make_ring, nearest_moduli

TARGETS = [support.target(isa) for isa in ("rv32im", "rv32i", "rv64im", "rv64i")]
# Where one arithmetic, or one form of it, gives way to the next.
BORDERS = [17, 16384, 18919, 21845, (1 << 32) // 5, (1 << 32) // 3, 1 << 31, 1 << 32, (1 << 64) // 5, 1 << 62]
MODULI = sorted({3329, 7681, 12289, 8380417, 343576577, 856145921}.union(*(nearest_moduli(q, 16) for q in BORDERS)))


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


def worth_checking(ring, target):
    """Those that loop over bits are slow to interpret, so they are checked only where nothing else serves."""
    found = list(candidates(ring, target, table_room=1 << 17))
    loops = [each for each in found if each.times[0].macro.hidden_cycles]
    straight = [each for each in found if each not in loops]
    return straight if straight and target.multiplies else straight + loops[:1]


def check_all(q, target):
    for arithmetic in worth_checking(make_ring(8, q), target):
        assert list(faults(arithmetic, random.Random(q))) == [], type(arithmetic)


@pytest.mark.parametrize("target", TARGETS, ids=str)
def test_each_operation_keeps_its_range_for_the_schemes_moduli_and_at_every_border(target):
    for q in MODULI:
        check_all(q, target)


@settings(max_examples=20)
@given(st.integers(5, 62).flatmap(lambda bits: st.integers(1 << bits - 1, 1 << bits)), st.sampled_from(TARGETS))
def test_each_operation_keeps_its_range_for_any_modulus(size, target):
    check_all(nearest_moduli(size, 16)[0], target)


@pytest.mark.parametrize("target", TARGETS, ids=str)
def test_a_range_that_promises_too_much_is_caught(target):
    for arithmetic in candidates(make_ring(8, 12289), target, table_room=1 << 17):
        gives = arithmetic.times[0].gives
        arithmetic.times = (replace(arithmetic.times[0], gives=Interval(gives.low // 2, gives.high // 2)),)
        assert any(faults(arithmetic, random.Random(0))), type(arithmetic)


EVERY_PRODUCT = r"""
#include <stdint.h>
#include <stdio.h>
static const int32_t fraction[Q] = {FRACTIONS};
static int32_t residue[Q]; /* a w mod q, by additions alone */
int main(int, char **arguments) {
    long low, high, wrong = 0;
    sscanf(arguments[1], "%ld,%ld", &low, &high);
    for (int w = 0; w < Q; w++)
        residue[w] = (low % Q + Q) * w % Q;
    for (long a = low; a <= high; a++) {
        int errors = 0;
        for (int w = 0; w < Q; w++) {
            uint32_t part = (uint32_t)a * (uint32_t)fraction[w];
            int32_t r = residue[w], mulhu = (uint64_t)part * Q >> 32, mulh = mulhu - (part >> 31 ? Q : 0);
            errors += (mulhu != r) | (mulh != (r > Q / 2 ? r - Q : r));
            residue[w] = r + w >= Q ? r + w - Q : r + w;
        }
        wrong += errors;
    }
    printf("%ld", wrong);
}
"""


@pytest.mark.parametrize("q", [3329, 7681, 12289])
def test_two_multiplications_are_exact_for_every_twiddle_and_every_accepted_operand_but_not_beyond(q, tmp_path):
    arithmetic = Fractions(make_ring(8, q), support.target("rv32im"))
    fractions = ",".join(str(arithmetic.words(w)[0]) for w in range(q))
    source, program = tmp_path / "every.cpp", tmp_path / "every"
    source.write_text(EVERY_PRODUCT.replace("FRACTIONS", fractions))
    subprocess.run(["g++", "-O3", "-march=native", f"-DQ={q}", source, "-o", program], check=True)

    def wrong(low, high):
        return int(subprocess.run([program, f"{low},{high}"], capture_output=True, check=True).stdout)

    accepts = arithmetic.times[0].accepts
    assert wrong(accepts.low, accepts.high) == 0
    assert wrong(-1, -1) > 0
    assert wrong(accepts.high + 1, accepts.high + q) > 0


@given(st.integers(1, 1 << 64))
def test_signed_digits_sum_to_the_value_and_no_two_are_neighbours(value):
    digits = signed_digits(value)
    assert sum(sign << position for position, sign in digits) == value
    assert all(high - low >= 2 for (low, _), (high, _) in itertools.pairwise(digits))
