"""The committed figures of whole schemes are today's, and keep their targets. `make whole-results` renews them."""

import pytest

from nttbench.catalog.cores import builtin_cores
from nttbench.measure.measure import measure
from nttbench.results import load_results
from nttbench.sweep.plan import plan_one
from nttbench.sweep.selection import Selection
from support import ROOT, skip_unless_same_compiler

COMMITTED = load_results(ROOT / "results/whole-schemes.json").measurements
PEERS = load_results(ROOT / "results/peers/whole-schemes.json").measurements
UNSWAPPED = {(m.kernel, m.op, m.core): m for m in COMMITTED if not m.whole or m.ntt == m.whole.own_ntt}
MAIN_CORE = "picorv32-im"

# The most cycles, bytes of stack and bytes of code that `fast` may take on the main core.
TARGETS = {
    ("keccak", "permute"): (60_000, 512, 5_548),
    ("ml-kem-768", "keygen"): (4_150_000, 11_888, 11_624),
    ("ml-kem-768", "encaps"): (4_550_000, 15_072, 14_124),
    ("ml-kem-768", "decaps"): (5_400_000, 16_208, 14_992),
    ("ml-dsa-44", "keygen"): (8_930_000, 28_976, 16_888),
    ("ml-dsa-44", "sign"): (24_300_000, 46_400, 19_472),
    ("ml-dsa-44", "verify"): (9_280_000, 26_720, 17_400),
}


def assert_comes_out_again(kernel, op, core):
    committed = UNSWAPPED[kernel, op, core]
    now = measure(plan_one(Selection(core=[core], kernel=[kernel], op=[op])))
    skip_unless_same_compiler(committed, now)
    for field in ("image_sha256", "cycles", "instret", "stack_bytes", "whole"):
        assert getattr(now, field) == getattr(committed, field), field


@pytest.mark.parametrize(
    "job",
    [
        ("keccak/fast", "permute", MAIN_CORE),
        ("ml-kem-512/fast", "encaps", MAIN_CORE),
        ("ml-kem-512/ref", "decaps", "spike-rv32im"),
        ("ml-dsa-44/fast", "verify", "spike-rv32im"),
    ],
    ids=" ".join,
)
def test_a_sample_gives_the_committed_figures_again(job):
    assert_comes_out_again(*job)


@pytest.mark.slow
@pytest.mark.parametrize(("scheme", "op"), TARGETS)
def test_every_figure_that_has_a_target_comes_out_again(scheme, op):
    assert_comes_out_again(f"{scheme}/fast", op, MAIN_CORE)


@pytest.mark.parametrize(("scheme", "op"), TARGETS)
def test_fast_keeps_its_targets(scheme, op):
    fast, (cycles, stack_bytes, code_bytes) = UNSWAPPED[f"{scheme}/fast", op, MAIN_CORE], TARGETS[scheme, op]
    assert fast.cycles <= cycles
    assert fast.stack_bytes <= stack_bytes
    assert fast.code_bytes <= code_bytes


def test_fast_beats_every_peer():
    assert {peer.core for peer in PEERS} == {MAIN_CORE, "vexriscv", "ibex-maxperf"}
    for peer in PEERS:
        scheme = peer.kernel.partition("/")[0]
        assert UNSWAPPED[f"{scheme}/fast", peer.op, peer.core].cycles < peer.cycles


def test_the_tuned_keccak_beats_the_plain_one_on_every_core_that_needs_no_outside_simulator():
    for core in set(builtin_cores()) - {"boom"}:
        fast, ref = (UNSWAPPED[f"keccak/{name}", "permute", core] for name in ("fast", "ref"))
        assert (fast.cycles or fast.instret) < (ref.cycles or ref.instret), core


def test_every_core_with_a_retire_trace_shows_where_its_cycles_go():
    traced = {name for name, core in builtin_cores().items() if core.has_rtl}
    assert {m.core for m in COMMITTED if m.whole and m.whole.breakdown} == traced


def test_a_swap_changes_only_the_cycles_of_the_transform():
    swaps = [m for m in COMMITTED if m.whole and m.ntt != m.whole.own_ntt]
    assert {m.ntt for m in swaps} >= {"ml-kem/ref", "ml-kem/fast", "ml-dsa/fast", "modmul", "parametric:pe=8"}
    for swap in swaps:
        own = UNSWAPPED[swap.kernel, swap.op, swap.core]
        assert swap.cycles - swap.whole.breakdown.ntt == own.cycles - own.whole.breakdown.ntt
