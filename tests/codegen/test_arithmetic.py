"""Every plan rests on the ranges that the operations declare. These tests try them at their ends."""

import copy
import itertools
import random
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import support
from nttbench.codegen.arithmetic.base import Chainable
from nttbench.codegen.arithmetic.chains import low_product, signed_digits
from nttbench.codegen.arithmetic.choose import candidates
from nttbench.codegen.arithmetic.fractions import Fractions
from nttbench.codegen.assembler.assembly import parse
from nttbench.ring.formula import Interval
from nttbench.ring.ring import make_ring, nearest_moduli
from operations import faults

# The serial multiplier is so slow that every arithmetic is a candidate.
SLOW_MULTIPLIER = support.target("rv32im", "picorv32-im-serial")
TARGETS = [SLOW_MULTIPLIER, *(support.target(isa) for isa in ("rv32i", "rv64im", "rv64i"))]
# Where one arithmetic, or one form of it, gives way to the next.
BORDERS = [17, 16384, 18919, 21845, (1 << 32) // 5, (1 << 32) // 3, 1 << 31, 1 << 32, (1 << 64) // 5, 1 << 62]
BORDERS += [1 << 26, 1239850262, (1 << 64) // 6]
MODULI = sorted({3329, 7681, 12289, 8380417, 343576577, 856145921}.union(*(nearest_moduli(q, 16) for q in BORDERS)))


def worth_checking(ring, target):
    """Those that loop over bits are slow to interpret, so they are checked only where nothing else serves."""
    found = list(candidates(ring, target, table_room=0 if target.multiplies else 1 << 17))
    found += [type(each)(ring, target, not each.chained) for each in found if isinstance(each, Chainable)]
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
    for shared in candidates(make_ring(8, 12289), target, table_room=1 << 17):
        arithmetic = copy.copy(shared)  # The generator caches it, so a fault planted in it would reach other tests.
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


@given(st.integers(-1 << 62, 1 << 62).filter(lambda constant: constant not in (0, 1)))
def test_a_chain_of_shifts_and_additions_multiplies_by_its_constant(constant):
    values = {"a": 1}
    for op, (result, first, *rest), *_ in parse(";".join(low_product("r", "a", constant))):
        x, y = values[first], values.get(rest[0]) if rest else 0
        values[result] = x << int(rest[0]) if op == "slli" else {"add": x + y, "sub": x - y, "neg": -x}[op]
    assert values["r"] == constant
