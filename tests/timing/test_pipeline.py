"""The timing model, on sequences whose cycles can be counted by hand."""

import pytest

from nttbench.catalog.costs import Costs
from nttbench.timing.ops import TimedOp
from nttbench.timing.pipeline import Pipeline, cycles, latency, loop_cycles, overlaps, price

op = TimedOp.of
ADD, SHORT, BACK = op("add"), op("add", size=2), op("bnez", taken=True)


def costs(**table):
    return Costs.model_validate(table)


def starts(table, *ops):
    pipeline = Pipeline(table)
    return [pipeline.issue(each) for each in ops]


def test_only_a_reader_waits_for_a_result():
    table = costs(mul={"latency": 3})
    assert starts(table, op("mul", "a"), op("add", "b", "c"), op("add", "b", "c", "a")) == [0, 1, 3]


def test_nothing_waits_for_register_zero():
    assert starts(costs(load={"latency": 3}), op("lw", "zero"), op("add", "a", "zero")) == [0, 1]


def test_all_products_share_one_unit_and_other_instructions_pass_it():
    table = costs(mul={"latency": 5, "interval": 5})
    assert starts(table, op("mul", "a"), ADD, op("mulh", "b")) == [0, 1, 5]


def test_a_wide_core_starts_two_in_a_cycle_but_not_two_loads():
    table = costs(width=2, load={"interval": 1})
    assert starts(table, ADD, ADD, op("lw"), op("lw"), ADD) == [0, 0, 1, 2, 2]


def test_a_register_is_overwritten_late_only_on_a_core_that_says_so():
    ops = op("lw", "a"), op("add", "a")
    assert starts(costs(load={"latency": 3}), *ops) == [0, 1]
    assert starts(costs(load={"latency": 3}, overwrite=1), *ops) == [0, 4]


def test_a_shift_costs_by_its_distance():
    table = costs(shift_right={"cycles": 4, "by_distance": list(range(32))})
    assert [price(table, op(name, distance=9)) for name in ("srai", "slli")] == [13, 1]


@pytest.mark.parametrize(("zeros", "expected"), [((None, 63), 10), ((15, 0), 10), ((16, 0), 9), ((63, 0), 4)])
def test_a_product_ends_early_for_its_one_operand_if_that_is_known(zeros, expected):
    table = costs(mul={"latency": 10, "early_exit": {"operand": 1, "bits": 8, "after": 8, "most": 6}})
    assert latency(table, op("mul", zeros=zeros)) == expected


def test_compressed_instructions_halve_a_slow_fetch():
    table = costs(fetch={"cycles": 4, "ahead": 2})
    assert (price(table, ADD), price(table, SHORT)) == (4, 2)


def test_words_are_fetched_during_a_long_instruction():
    table = costs(div={"cycles": 20}, fetch={"cycles": 3, "ahead": 2})
    assert starts(table, op("div"), ADD, ADD, ADD) == [0, 20, 21, 23]


def test_a_target_that_straddles_two_words_costs_a_fetch():
    table = costs(taken={"cycles": 3}, fetch={"cycles": 1})
    assert [loop_cycles(table, [ADD, BACK], address) for address in (0, 2)] == [4, 5]


def test_a_load_from_flash_takes_the_port_from_the_fetches():
    table = costs(constant={"cycles": 3, "port": 0}, fetch={"cycles": 3, "ahead": 2})
    data, constant = (starts(table, op("lw", constant=flag), *[ADD] * 8)[-1] for flag in (False, True))
    assert constant == data + 3


def test_asking_and_copying_change_nothing():
    table = costs(mul={"latency": 3}, fetch={"cycles": 2})
    pipeline = Pipeline(table)
    pipeline.issue(op("mul", "a"))
    pipeline.copy().issue(op("mul", "a", "a"))
    assert pipeline.earliest(op("add", "b", "a")) == pipeline.issue(op("add", "b", "a")) == 3


def test_order_matters_only_where_something_runs_beside_the_pipeline():
    assert not overlaps(costs(mul={"cycles": 6}))
    assert overlaps(costs(mul={"latency": 2}))
    assert cycles(Costs(), [ADD, op("mul"), BACK]) == 3
