"""Probes give a core's costs, and a tuned kernel is written for them."""

import tomllib
from dataclasses import replace

import pytest

from nttbench.backends.registry import backend_for
from nttbench.catalog.cores import builtin_cores
from nttbench.catalog.costs import KINDS, Costs
from nttbench.catalog.system import System
from nttbench.cli import export_core
from nttbench.codegen.destination import Destination
from nttbench.errors import Refusal
from nttbench.measure import probing
from nttbench.measure.costs import stated_costs, tuned_for_its_core
from nttbench.measure.measure import measure
from nttbench.probes.loops import Loops
from nttbench.records import OUR_SIMULATOR, Site
from support import job, nttbench

QUICK = ("picorv32-im", "vexriscv")
WITH_RTL = [
    name if name in QUICK else pytest.param(name, marks=pytest.mark.slow)
    for name, core in builtin_cores().items()
    if core.has_rtl
]
SMALL_TUNED = {"ring": "16,97", "kernel": "*/compact", "edges": "basic"}


def changed(core, **keys):
    return replace(core, spec=core.spec.model_copy(update=keys))


def probed_costs(core, site=OUR_SIMULATOR):
    return probing.probe_core(core, site, backend_for(System(core), site)).costs


def comparable(core, costs):
    """The costs without the rows of instructions that the core lacks, and without the cycles of a miss."""
    lacking = {kind: getattr(Costs(), kind) for kind in KINDS if kind not in Loops(core).kinds}
    return costs.model_copy(update=lacking).model_dump(exclude={"icache": {"miss"}, "dcache": {"miss"}})


@pytest.mark.parametrize("name", WITH_RTL)
def test_probes_give_the_committed_costs(name):
    core = builtin_cores()[name]
    found = probed_costs(core)
    assert comparable(core, found) == comparable(core, core.costs)
    for ours, committed in ((found.icache, core.costs.icache), (found.dcache, core.costs.dcache)):
        assert not ours or ours.miss == pytest.approx(committed.miss, rel=0.2)  # Lines may be replaced at random.


@pytest.mark.parametrize("keys", [{"counters": "soc"}, {"ram_bytes": 16384}])
def test_probes_need_neither_counters_in_the_core_nor_much_memory(keys):
    core = builtin_cores()["picorv32-im"]
    assert probed_costs(changed(core, **keys)) == core.costs


@pytest.mark.slow
def test_probes_run_on_a_board():
    on_board = job(board="icebreaker", port="virtual", **SMALL_TUNED)
    assert probed_costs(on_board.core, on_board.site) == on_board.core.costs


def test_a_core_without_costs_gets_the_kernel_that_its_own_table_gives():
    stated = job("vexriscv", **SMALL_TUNED)
    unstated = replace(stated, core=changed(stated.core, costs=None))
    assert unstated.core.costs != stated.core.costs
    ours, theirs = measure(unstated), measure(stated)
    assert (ours.image_sha256, ours.costs) == (theirs.image_sha256, stated.core.costs.fingerprint)


def test_a_core_is_probed_though_the_compiler_does_not_know_all_its_extensions():
    stated = job(march="rv32im", **SMALL_TUNED)
    core = replace(changed(stated.core, costs=None), isa=stated.core.isa.plus("zunknown"))
    assert measure(replace(stated, core=core)).costs == stated.core.costs.fingerprint


def test_another_memory_is_probed():
    slower = tuned_for_its_core(job(wait_states=3, **SMALL_TUNED)).core.costs
    assert (slower.alu.cycles, slower.load.cycles) == (3 + 3, 5 + 2 * 3)


def test_no_probe_runs_for_a_kernel_that_is_not_tuned_or_a_core_that_states_its_costs(monkeypatch):
    monkeypatch.setattr(probing, "probe_core", None)
    assert measure(job(ring="16,97", kernel="*/ref", edges="basic", wait_states=3)).costs is None
    assert measure(job(**SMALL_TUNED)).costs


def test_a_simulator_has_the_costs_of_its_own_configuration_or_none(tmp_path):
    boom = builtin_cores()["boom"]
    small, medium, large = (
        stated_costs(boom, Site(simulator=tmp_path / f"simulator-chipyard.harness-{size}BoomV3Config"))
        for size in ("Small", "Medium", "Large")
    )
    assert (small.width, medium.width, large) == (1, 2, None)


@pytest.mark.parametrize(("word", "cause"), [(32, "wrong-result"), (33, "clocks")])
def test_probes_with_a_wrong_checksum_or_too_many_cycles_give_no_costs(word, cause):
    core = builtin_cores()["picorv32-im"]
    backend = backend_for(System(core), OUR_SIMULATOR)
    honest, backend.cache_key = backend.run, None

    def damaged(image, request):
        run = honest(image, request)
        output = bytearray(run.outputs[0])
        output[4 * word + 3] ^= 0x40
        return replace(run, outputs=(bytes(output),))

    backend.run = damaged
    with pytest.raises(Refusal, match=r"a \[costs\] table in core.toml replaces them") as caught:
        probing.probe_core(core, OUR_SIMULATOR, backend)
    assert caught.value.cause == cause


def test_export_probes_a_core_or_says_which_stands_in(monkeypatch, capsys):
    core = builtin_cores()["vexriscv"]
    assert export_core.with_known_costs(changed(core, costs=None)).costs == core.costs
    monkeypatch.setattr(export_core.needs, "missing", list)
    assert export_core.with_known_costs(changed(core, costs=None)).name == "picorv32-im"
    assert "tuned for picorv32-im" in capsys.readouterr().err


def test_a_core_that_stands_in_brings_its_own_memory_but_no_data_indexed_tables(monkeypatch):
    monkeypatch.setattr(export_core.needs, "missing", list)
    cached = builtin_cores()["vexriscv"].with_wait_states(5)
    destination = Destination.of(export_core.with_known_costs(cached), cached.isa)
    assert (str(destination), destination.may_index_by_data) == ("picorv32-im, on RAM with 1 wait state", False)


def test_the_command_prints_a_table_to_paste():
    table = tomllib.loads(nttbench("costs", "--core", "picorv32-im", "--core", "vexriscv").stdout)
    assert Costs.model_validate(table["variants"]["picorv32-im"]["costs"]) == builtin_cores()["picorv32-im"].costs
    assert Costs.model_validate(table["costs"]) == builtin_cores()["vexriscv"].costs


def test_spike_has_no_costs_to_measure():
    assert "counts instructions" in nttbench("costs", "--core", "spike-rv32im", status=2).stderr
