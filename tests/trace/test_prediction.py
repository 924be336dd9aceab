"""The model's cycles for a whole call, against the RTL."""

from dataclasses import replace

import pytest

from nttbench import limits
from nttbench.catalog.cores import builtin_cores
from nttbench.trace.costs_text import comparison_table
from nttbench.trace.prediction import compare_with_model
from support import job, routine

MOST_ERROR = 0.03
WITHOUT_CACHES = [name for name, core in builtin_cores().items() if core.has_rtl and not core.spec.caches]
SMALL = {"ring": "64,257", "edges": "basic"}


@pytest.mark.parametrize("kernel", ["ref", "compact"])
@pytest.mark.parametrize("core", ["picorv32-im", "ibex-small", "cv32e40p"])
def test_a_small_transform_is_predicted(core, kernel):
    assert abs(compare_with_model(job(core, kernel=f"*/{kernel}", **SMALL)).error) < MOST_ERROR


@pytest.mark.slow
@pytest.mark.parametrize("kernel", ["ml-kem/ref", "ml-kem/compact", "ml-dsa/fast"])
@pytest.mark.parametrize(
    ("core", "memory"),
    [
        *((core, {}) for core in WITHOUT_CACHES),
        ("picorv32-imc", {"wait_states": 3}),
        ("ibex-small", {"fetch_wait_states": 2}),
        ("cv32e40p", {"fetch_wait_states": 2}),
        ("cv32e40x", {"fetch_wait_states": 1}),
        ("ibex-maxperf", {"memory_ports": "shared", "wait_states": 1}),
    ],
    ids=str,
)
def test_every_core_without_caches_is_predicted(core, memory, kernel):
    assert abs(compare_with_model(job(core, kernel=kernel, edges="basic", **memory)).error) < MOST_ERROR


def test_one_wrong_cost_shows():
    right = job("ibex-small", kernel="*/ref", **SMALL)
    wrong = replace(right, core=right.core.with_costs(right.core.costs.with_kind("load", cycles=4)))
    assert compare_with_model(wrong).error > MOST_ERROR


def test_an_instruction_that_the_model_does_not_know_gives_a_reason_and_no_figure(tmp_path):
    found = compare_with_model(routine(tmp_path, "rdcycle t0\nret", edges="basic"))
    assert found.cycles is None
    assert "mine: the model cannot follow an instruction outside" in comparison_table([("mine", found)])


def test_a_call_that_is_too_long_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PREDICTED_INSTRUCTIONS", 5000)
    found = compare_with_model(routine(tmp_path, "li t0, 5000\n1: addi t0, t0, -1\nbnez t0, 1b\nret", edges="basic"))
    assert (found.cycles, found.why_not) == (None, "the model follows at most 5,000 instructions")
