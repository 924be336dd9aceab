"""Kernels whose stalls are known from the cores' manuals, with a function for each cause."""

import re
from dataclasses import replace

import pytest

from nttbench.trace.callgrind import callgrind
from nttbench.trace.profile import profile
from nttbench.trace.profile_text import annotated_listing, profile_tables
from support import job, routine

COPIES = 8
PLAIN = "xor a4, a6, a7; xor a5, a6, a7; xor t3, a6, a7; xor t4, a6, a7; xor t5, a6, a7; xor t6, a6, a7"
PATTERNS = {
    "nothing": "xor t0, a6, a7",
    "product": "mulhu t0, a6, a7; add t1, t0, t0",
    "quotient": "divu t0, a6, a7; add t1, t0, t0",
    "load": "lh t0, 0(a0); add t1, t0, t0",
    "branch": "bnez a0, 1f; nop; nop; 1:",
}
SLOW = pytest.mark.slow


def planted(folder, core, patterns=PATTERNS, copies=COPIES, **options):
    """The profile of a kernel that runs each pattern so often, in a function of its own."""
    functions = "\n".join(f"{name}:\n.rept {copies}\n{text}\n{PLAIN}\n.endr" for name, text in patterns.items())
    body = f".option norvc\nli a6, -1\nli a7, 1\n{PLAIN}\n{functions}\nleave:\n{PLAIN}\nret"
    return profile(routine(folder, body, core, edges="basic", **options))


@pytest.mark.parametrize(
    ("core", "product", "quotient", "load", "branch"),
    [
        ("vexriscv", 2, 34, 2, 3),
        ("ibex-small", 3, 36, 1, 2),
        ("cv32e40p", 4, 33, 1, 2),
        pytest.param("ibex-maxperf", 1, 36, 1, 1, marks=SLOW),
        pytest.param("cv32e40x", 3, 33, 1, 2, marks=SLOW),
        pytest.param("rocket", 9, 66, 2, 2, marks=SLOW),
    ],
)
def test_each_planted_stall_is_found_with_its_cause(core, product, quotient, load, branch, tmp_path):
    lost = planted(tmp_path, core).lost_by_function
    expected = {"product": product, "quotient": quotient, "load": load, "branch": branch}
    assert not lost["nothing"]
    for cause, cycles in expected.items():
        assert lost[cause] == {cause: COPIES * cycles}


@SLOW
def test_a_core_that_retires_two_at_once_has_its_stalls_named_too(tmp_path):
    patterns = PATTERNS | {"register": "xor t0, a6, a7; xor t0, a6, a7"}
    lost = planted(tmp_path, "cva6", patterns).lost_by_function
    assert not lost["nothing"]
    causes = patterns.keys() - {"nothing"}
    assert {cause: lost[cause].most_common(1)[0][0] for cause in causes} == {cause: cause for cause in causes}


def test_misses_of_the_two_caches_are_told_apart(tmp_path):
    rivals = "lla t0, far; lw t1, 0(t0); lla t0, far + 4096; lw t1, 0(t0)"
    patterns = {"data": rivals, "far": ".rept 300; nop; .endr"}  # 9 KiB of code, in a cache of 4 KiB
    lost = planted(tmp_path, "vexriscv", patterns).lost_by_function
    assert lost["far"].keys() == {"fetch"}
    assert lost["far"]["fetch"] == pytest.approx(20 * COPIES * 306 / 8, rel=0.05)
    assert lost["data"]["load"] == pytest.approx(20 * 2 * COPIES, rel=0.15)


def test_a_write_through_cache_stalls_for_stores(tmp_path):
    lost = planted(tmp_path, "vexriscv", {"stores": ".rept 8; sh zero, 0(a0); .endr"}).lost_by_function
    assert lost["stores"].keys() == {"store"}


@SLOW
def test_flash_makes_data_loads_wait_for_fetches_and_table_loads_for_themselves(tmp_path):
    patterns = {"nothing": PATTERNS["nothing"], "data": "lh t0, 0(a0)", "table": "auipc t1, 0; lh t0, 0(t1)"}
    lost = planted(tmp_path, "cv32e40p", patterns, fetch_wait_states=2).lost_by_function
    assert lost["nothing"] == lost["data"] == {"fetch": COPIES * 7 * 2}
    assert lost["table"]["load"] >= COPIES * 3


def test_a_core_without_costs_has_the_same_stalls():
    stated = job("vexriscv", ring="16,97", kernel="*/ref", edges="basic")
    unstated = replace(stated, core=replace(stated.core, spec=stated.core.spec.model_copy(update={"costs": None})))
    assert profile(unstated).lost == profile(stated).lost


def test_every_format_has_the_stalls_and_they_add_up():
    result = profile(job("vexriscv", kernel="ml-kem/ref", edges="basic"))
    lost, products = result.lost, f"{result.lost['product']:,}"
    assert all(cost.lost.total() == cost.cycles - cost.instructions for cost in result.costs)
    assert lost.most_common(1)[0][0] == "product"
    assert re.search(f"waiting for a product +{products} ", profile_tables(result))
    assert re.search(f"\nntt +{lost.total():,} +{products} ", profile_tables(result))
    listed = re.findall(r"lost: .*product ([\d,]*\d)", annotated_listing(result))
    assert sum(int(cycles.replace(",", "")) for cycles in listed) == lost["product"]
    totals = f"{result.cycles} {result.instructions} {lost['product']} "
    assert "events: Cycles Instructions LostProduct " in callgrind(result)
    assert f"totals: {totals}" in callgrind(result)
    assert f" {result.cycles - 1} {result.instructions - 1} {lost['product']} " in callgrind(result)  # The call


def test_a_core_without_a_pipeline_has_no_stalls_to_name(tmp_path):
    result = planted(tmp_path, "picorv32-im")
    assert not result.lost
    assert "waiting" not in profile_tables(result)
