"""Each core gets the code that is fastest on it: by its model, on its RTL, and in the committed figures."""

import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from nttbench.catalog.cores import builtin_cores
from nttbench.codegen.destination import Destination
from nttbench.codegen.generate import generated_sources
from nttbench.codegen.tuned import routine_for
from nttbench.image.build import build_image
from nttbench.measure.measure import measure
from nttbench.results import load_results
from sampling import case
from support import ROOT, committed_cycles, job

TARGETS = tomllib.loads(Path(__file__).with_name("targets.toml").read_text())
MOST_SLACK = 1.03
CORES = ["picorv32-imc", "picorv32-im-serial", "vexriscv", "ibex-maxperf", "cv32e40p", "rocket"]


def tuned_op(core, kernel, op, **options):
    tuned = job(core, kernel=kernel, op=op, **options)
    return routine_for(tuned.op.symbol, tuned.kernel, tuned.op, Destination.of(tuned.core, tuned.march))


def target_cases():
    for core, schemes in TARGETS.items():
        for scheme, kernels in schemes.items():
            for name, ops in kernels.items():
                for op in ops:
                    is_quick = core == "picorv32-im" or op == "ntt"
                    yield case(core, f"{scheme}/{name}", op, slow=not is_quick)


@pytest.mark.parametrize(("core", "kernel", "op"), list(target_cases()))
def test_the_cycle_targets_hold_and_the_model_foresees_the_count(core, kernel, op):
    scheme, name = kernel.split("/")
    limit, measurement = TARGETS[core][scheme][name][op], measure(job(core, kernel=kernel, op=op))
    assert measurement.cycles <= limit
    assert limit <= MOST_SLACK * measurement.cycles, "the kernel is faster now: lower its target"
    assert measurement.spread is None
    assert tuned_op(core, kernel, op).cycles == pytest.approx(measurement.cycles, rel=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("core", ["ibex-maxperf", "cv32e40p", "picorv32-imc"])
@pytest.mark.parametrize("kernel", ["ml-kem/fast", "ml-dsa/fast"])
def test_compressed_instructions_never_slow_fast_down(core, kernel):
    with_them, without = (measure(job(core, kernel=kernel, op="ntt", march=isa)) for isa in ("rv32imc", "rv32im"))
    assert with_them.cycles <= without.cycles


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize(("scheme", "op"), [("ml-kem", "intt"), case("ml-dsa", "ntt", slow=True)])
def test_by_the_model_fast_is_no_slower_than_compact_or_than_code_for_a_subset_of_the_isa(core, scheme, op):
    fast = tuned_op(core, f"{scheme}/fast", op)
    base = f"rv{fast.arithmetic.target.xlen}i"
    assert fast.cycles <= tuned_op(core, f"{scheme}/compact", op).cycles
    for isa in (base, f"{base}m"):
        assert fast.cycles <= tuned_op(core, f"{scheme}/fast", op, march=isa).cycles


def counts(path):
    measurements = load_results(path).measurements
    return {(m.kernel, m.op, m.core, str(m.setup)): m.cycles or m.instret for m in measurements if not m.accel}


@pytest.mark.parametrize("path", sorted((ROOT / "results").glob("*.json")), ids=lambda path: path.stem)
def test_no_committed_figure_of_fast_is_above_that_of_compact(path):
    figures = counts(path)
    for (kernel, *rest), count in figures.items():
        if kernel.endswith("/compact"):
            assert figures.get((kernel.replace("/compact", "/fast"), *rest), 0) <= count, (kernel, *rest[:2])


@pytest.mark.parametrize(("whole", "subset"), [("picorv32-imc", "picorv32-im"), ("picorv32-im-serial", "picorv32-i")])
def test_no_committed_figure_of_fast_is_above_that_of_the_same_core_with_less_of_the_isa(whole, subset):
    ours, theirs = committed_cycles(whole), committed_cycles(subset)
    shared = [key for key in ours.keys() & theirs.keys() if key[0].endswith("/fast")]
    assert shared
    assert [key for key in shared if ours[key] > theirs[key]] == []


@pytest.mark.parametrize(("core", "indexed"), [("picorv32-im-serial", True), ("vexriscv", False)])
def test_data_indexes_tables_only_on_a_core_without_caches_and_the_image_says_so(core, indexed):
    tuned = job(core, kernel="ml-kem/fast", op="ntt", march="rv32im" if indexed else "rv32i")
    assert ("antilogs" in generated_sources(tuned)["tuned.S"]) is indexed
    assert build_image(tuned).data_indexed_tables is indexed


@pytest.mark.parametrize("core", ["vexriscv", "boom"])
def test_data_indexes_no_table_where_a_manifest_forgets_the_caches_that_its_costs_or_its_simulator_show(core):
    cached = builtin_cores()[core]
    forgetful = replace(cached, spec=cached.spec.model_copy(update={"caches": False}))
    assert not Destination.of(forgetful, forgetful.isa).may_index_by_data


def test_two_cores_with_one_isa_and_one_runtime_do_not_share_an_image():
    images = (build_image(job(core, kernel="ml-kem/fast", op="ntt")) for core in ("picorv32-im", "picorv32-im-serial"))
    assert len({image.sha256 for image in images}) == 2
