"""Each input of a whole scheme runs once, and the figure is that of a later call."""

from dataclasses import replace

import pytest

from nttbench.backends.spike import Spike
from nttbench.catalog.cores import MAX_CYCLES, builtin_cores
from nttbench.measure import measure as measuring
from nttbench.measure.calls import edges_of, warm_up_and_timed
from nttbench.measure.measure import measure
from nttbench.measure.runs import request_for
from nttbench.records import Job
from support import ROOT, job, refusal, write

KECCAK = ROOT / "firmware" / "whole" / "keccak"


class Watched(Spike):
    """Spike under another name, with no cache. It keeps each request."""

    def __init__(self, name):
        super().__init__()
        self.name, self.cache_key, self.requests = name, None, []

    def run(self, image, request):
        self.requests.append(request)
        return super().run(image, request)


@pytest.fixture(scope="module")
def encaps():
    return job("spike-rv32im", kernel="ml-kem-512/ref", op="encaps")


def packed(job, inputs):
    return tuple(map(job.workload.pack, inputs))


def test_each_input_runs_once_and_the_timed_one_follows_the_warm_up(encaps):
    core = Watched("core")
    found = measure(encaps, backends=lambda *_: core)
    inputs = [*warm_up_and_timed(encaps), *edges_of(encaps)]
    assert tuple(data for request in core.requests for data in request.inputs) == packed(encaps, inputs)
    assert set(found.checked["core"]) == {given.name for given in inputs}
    assert (found.input, found.spread, found.first_call, found.proved) == ("random-1", None, None, None)
    assert (found.ntt, found.whole.own_ntt, found.whole.checks_inputs) == ("ml-kem/ref", "ml-kem/ref", True)


def test_a_slow_core_makes_one_run_after_spike_has_checked_all(encaps, monkeypatch):
    core = Watched("core")
    monkeypatch.setattr(measuring, "edge_checker", lambda *_: Spike())
    found = measure(encaps, backends=lambda *_: core)
    assert [request.inputs for request in core.requests] == [packed(encaps, warm_up_and_timed(encaps))]
    assert sorted(map(len, found.checked.values())) == [2, 2 + len(edges_of(encaps))]
    assert found.whole.checks_inputs
    assert found.stack_bytes == measure(encaps).stack_bytes


@pytest.mark.parametrize(
    ("core", "least"), [("rocket", 400_000_000), ("picorv32-i", 1_600_000_000), ("serv", MAX_CYCLES)]
)
def test_the_cycle_limit_suits_the_core_and_not_its_limit_for_transforms(encaps, core, least):
    assert least <= request_for(Job(encaps.kernel, encaps.op, builtin_cores()[core])).max_cycles <= MAX_CYCLES


def own_keccak(folder, after="", **options):
    code = (
        f"#include <stdint.h>\nvoid keccak_permute(uint64_t *);\nvoid f(uint64_t *a) {{ keccak_permute(a); {after} }}"
    )
    sources = [write(folder, {"f.c": code}) / "f.c", KECCAK / "keccak.c"]
    return job("spike-rv32im", scheme="keccak", source=sources, symbol="f", **options)


def test_a_users_keccak_is_measured_and_keeps_its_spread(tmp_path):
    found = measure(own_keccak(tmp_path, 'if (a[0] & 1) __asm__("nop");'))
    assert (found.kernel, found.op, found.whole) == ("keccak/f", "permute", None)
    assert found.spread.max - found.spread.min == 1


def test_a_manifest_gives_keccak_further_arguments(tmp_path):
    code = "void keccak_permute(void *);\nvoid f(int rounds, void *a) { if (rounds == 24) keccak_permute(a); }"
    manifest = """scheme = "keccak"
sources = ["f.c", "keccak.c"]
ops.permute = { symbol = "f", args = [24, "state"] }
"""
    copies = {name: (KECCAK / name).read_text() for name in ("keccak.c", "keccak.h")}
    mine = job("spike-rv32im", source=write(tmp_path, {"f.c": code, "kernel.toml": manifest, **copies}))
    assert measure(mine).symbol == "f"
    assert refusal(replace(mine, op=replace(mine.op, args=(12, "state")))).cause == "wrong-result"


@pytest.mark.parametrize(("fault", "cause"), [("a[24] ^= 1;", "wrong-result"), ("a[25] = 0;", "stray-write")])
def test_a_faulty_keccak_gets_no_advice_that_is_meant_for_rings(fault, cause, tmp_path):
    error = refusal(own_keccak(tmp_path, fault))
    assert error.cause == cause
    assert "kernel.toml" not in error.message
