from dataclasses import replace

import pytest

from nttbench.backends.spike import Spike
from nttbench.backends.verilator import Verilator
from nttbench.errors import UsageError
from nttbench.image.build import build_image
from nttbench.measure import measure as measuring
from nttbench.measure.calls import warm_up_and_timed
from nttbench.measure.measure import measure
from nttbench.measure.runs import request_for
from nttbench.measure.whole.breakdown import add_up, with_breakdown
from nttbench.records import CallNode
from nttbench.results import WholeScheme
from probes import probed
from support import job, write

ENTER, LEAVE = "addi sp, sp, -16\nsw ra, 0(sp)\n", "lw ra, 0(sp)\naddi sp, sp, 16\n"
# `helper` counts t1 down, for each of its callers another number of times, and then jumps to `permute`.
PROGRAM = f"""
{ENTER}jal sample\njal transform\nli t1, 1\njal helper\n{LEAVE}ret
sample:\n{ENTER}li t1, 10\njal helper\n{LEAVE}ret
transform:\nli t1, 100\nj helper
helper:\naddi t1, t1, -1\nbnez t1, helper\nj permute
permute:\nnop\nret
"""
SHARES = {"sample": "sampling", "transform": "ntt", "permute": "keccak"}


def test_a_shared_helper_counts_exactly_for_each_of_its_callers(tmp_path):
    probe = probed(tmp_path, PROGRAM)
    image, core = build_image(probe), Verilator(probe.system)
    request = request_for(probe, *warm_up_and_timed(probe))
    plain, run = core.run(image, request), core.run(image, replace(request, follows_calls=True))
    found = add_up(run.call_trees[-1], lambda address: SHARES.get(image.symbol_at(address)[1]))

    own, turn, last_turn = run.by_function[-1], 4 + 7, 4 + 4 + 4  # The costs of picorv32-im.
    assert found.sampling == own["sample"] + 9 * turn + last_turn
    assert found.ntt == own["transform"] + 99 * turn + last_turn
    assert (found.keccak, found.products) == (own["permute"], 0)
    assert sum(found.cycles.values()) == run.windows[-1].cycles
    assert plain == replace(run, call_trees=((), ()))


KEYGEN = {"kernel": "ml-kem-512/fast", "op": "keygen"}


@pytest.fixture(scope="module")
def keygen():
    return measure(job(**KEYGEN))


def test_the_shares_of_a_built_in_scheme_are_those_of_its_parts_alone(keygen):
    spent, call = keygen.whole.breakdown, 4  # The call instruction counts for the caller.
    ntt = measure(job(kernel=keygen.ntt, op="ntt")).cycles - call
    dot = measure(job(kernel=keygen.ntt, op="dot", shape="1x2")).cycles - call
    permutation = measure(job(kernel="keccak/fast")).cycles - call
    assert (spent.ntt, spent.products) == (4 * ntt, 2 * dot)
    assert 27 * permutation < spent.keccak < 29 * permutation  # 27 permutations, and the sponge
    assert spent.sampling > 0
    assert sum(spent.cycles.values()) == keygen.cycles
    assert not keygen.whole.by_name


def test_a_core_whose_edge_inputs_run_on_spike_gives_the_same_breakdown(keygen, monkeypatch):
    monkeypatch.setattr(measuring, "edge_checker", lambda *_: Spike())
    found = measure(job(**KEYGEN))
    assert set(found.checked) == {"spike", "picorv32-im"}
    assert found.whole.breakdown == keygen.whole.breakdown


@pytest.mark.slow
@pytest.mark.parametrize("core", ["rocket", "cva6"])
def test_the_slow_cores_give_a_breakdown(core):
    spent = measure(job(core, **KEYGEN)).whole.breakdown
    permutation = measure(job(core, kernel="keccak/fast")).cycles
    assert 27 * permutation < spent.keccak < 33 * permutation  # 27 permutations, the sponge and cache misses
    assert 0 not in spent.cycles.values()


def test_names_find_the_same_shares_as_the_manifest_declares(keygen):
    declared = job(**KEYGEN)
    named = measure(replace(declared, kernel=replace(declared.kernel, breakdown={})))
    assert named.whole.by_name
    assert named.whole.breakdown == keygen.whole.breakdown


def test_names_that_miss_a_share_give_no_breakdown_rather_than_a_share_of_zero():
    declared = job(**KEYGEN)
    renamed = (*declared.kernel.defines, "sample_ntt=first", "sample_cbd3=second", "start_prf=third")
    whole = measure(replace(declared, kernel=replace(declared.kernel, breakdown={}, defines=renamed))).whole
    assert (whole.breakdown, whole.by_name) == (None, True)


def test_there_is_no_breakdown_without_a_trace_or_with_files_that_lto_has_mixed(keygen):
    assert measure(job("spike-rv32im", **KEYGEN)).whole.breakdown is None
    mixed, bare = job(cflags="-flto", **KEYGEN), keygen.model_copy(update={"whole": WholeScheme()})
    assert with_breakdown(bare, mixed, None, (CallNode(0, 0, keygen.cycles),)) == bare


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ('{ sampling = ["other.c"] }', "other.c must be one of the kernel's sources"),
        ('{ sampling = ["kem.c"], ntt = ["kem.c"] }', "have one share"),
        ('{ sampling = ["gone.c"] }', "no source file"),
        ('{ hashing = ["kem.c"] }', "keccak"),
    ],
)
def test_a_wrong_declaration_is_refused(tmp_path, declared, message):
    manifest = f'scheme = "ml-kem-512"\nsources = ["kem.c"]\nbreakdown = {declared}\n'
    write(tmp_path, {"kernel.toml": manifest, "kem.c": "", "other.c": ""})
    with pytest.raises(UsageError, match=message):
        job(source=tmp_path, op="keygen")
