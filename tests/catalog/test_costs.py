"""The `[costs]` of a core.toml."""

import tomllib

import pytest

from nttbench.catalog.cores import builtin_cores, find_cores
from nttbench.catalog.costs import Costs
from nttbench.errors import UsageError
from support import write

CORE = 'name = "mine"\nisa = "rv32im"\nsources = ["core.v"]\n'


def cores(folder, text):
    return find_cores(str(write(folder, {"core.toml": CORE + text, "core.v": ""})))


@pytest.mark.parametrize("name", builtin_cores())
def test_a_printed_table_reads_back_as_it_was(name):
    costs = builtin_cores()[name].costs
    assert Costs.model_validate(tomllib.loads(costs.as_toml("costs"))["costs"]) == costs


def test_every_built_in_core_with_rtl_states_its_costs():
    assert [name for name, core in builtin_cores().items() if core.has_rtl and not core.spec.costs] == []


def test_a_variant_s_table_replaces_the_common_one_whole(tmp_path):
    text = "[costs]\nmul = { cycles = 9 }\n[variants.a]\n[variants.b.costs]\nload = { cycles = 2 }\n"
    common, own = cores(tmp_path, text)
    assert (common.costs.mul.cycles, own.costs.mul.cycles, own.costs.load.cycles) == (9, 1, 2)


def test_costs_hold_only_for_the_memory_of_the_manifest():
    core = builtin_cores()["ibex-small"]
    assert core.with_wait_states(0).with_fetch_wait_states(0).spec.costs == core.spec.costs
    others = core.with_wait_states(1), core.with_fetch_wait_states(1), core.with_memory_ports("shared")
    assert [other.spec.costs for other in others] == [None] * 3


def test_the_fingerprint_changes_with_any_cost():
    assert Costs().fingerprint != Costs().with_kind("mulh", latency=2).fingerprint


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mull = { cycles = 2 }", "did you mean 'mul'"),
        ("mul = 3", "costs.mul"),
        ("mul = { cycles = 0 }", "costs.mul.cycles"),
        ("mul = { cycles = 1.5 }", "costs.mul.cycles"),
        ("mul = { latency = true }", "costs.mul.latency"),
        ("mul.early_exit = { operand = 1, bits = 0, most = 2 }", "must not be 0"),
        ("icache = { bytes = 64, line = 64, ways = 2, miss = 9 }", "at least `ways` lines"),
    ],
)
def test_a_bad_table_is_refused_with_its_key(line, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        cores(tmp_path, f"[costs]\n{line}\n")
