"""Trading registers and moving values leaves each output where it is wanted."""

import random

import pytest

from nttbench.codegen.assembler.assembly import Line, parse
from nttbench.codegen.keccak.handover import handed_over

POOL = ["a0", "a1", "a2", "a3", "a4"]


def run(lines):
    """Each register's last value, as an expression of the first values."""
    values = {register: register for register in POOL}
    for line in lines:
        result, *sources = line.operands
        values[result] = values[sources[0]] if line.op == "mv" else tuple(values[source] for source in sources)
    return values


def test_a_result_goes_straight_to_a_free_register():
    lines = handed_over(parse("xor a2, a0, a1; xor a2, a2, a0"), POOL, {"a2": "a3"})
    assert lines == list(parse("xor a2, a0, a1; xor a3, a2, a0"))


def test_two_values_that_are_never_rewritten_change_places_through_a_third_register():
    lines = handed_over(parse("xor a2, a0, a1"), POOL, {"a0": "a1", "a1": "a0", "a2": "a2"})
    assert [line.op for line in lines] == ["xor", "mv", "mv", "mv"]
    assert [run(lines)[register] for register in POOL[:3]] == ["a1", "a0", ("a0", "a1")]


@pytest.mark.parametrize("seed", range(50))
def test_random_code_computes_the_same(seed):
    pick = random.Random(seed)
    lines = [Line("xor", tuple(pick.choices(POOL, k=3))) for _ in range(pick.randint(1, 8))]
    wanted = dict(zip(pick.sample(POOL, 4), pick.sample(POOL, 4), strict=True))
    before, after = run(lines), run(handed_over(lines, POOL, wanted))
    assert {start: after[goal] for start, goal in wanted.items()} == {start: before[start] for start in wanted}
