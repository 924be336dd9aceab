"""The built-in compact and fast kernels: right, drop-in, small enough and fast enough."""

import itertools
import tomllib
from dataclasses import replace

import pytest

from nttbench.catalog.kernels.loading import builtin_kernels
from nttbench.catalog.schemes import builtin_schemes
from nttbench.image.build import build_image
from nttbench.measure.measure import measure
from nttbench.trace.leak import check_leaks
from sampling import case
from support import ROOT, committed_cycles, job

UPSTREAM_CYCLES = tomllib.loads((ROOT / "tests/firmware/upstream_cycles.toml").read_text())
SCHEMES = list(UPSTREAM_CYCLES)
BOARD_BYTES = 127 * 1024


def fits(measured_job, measurement):
    if measured_job.kernel.name == "fast":
        image = build_image(measured_job)
        return len(image.ram) - sum(map(len, image.spares.values())) <= BOARD_BYTES
    twiddle_bytes = 8 * measured_job.kernel.ring.n * measured_job.op.contract.operands
    limit = 4096 if measured_job.op.contract.operands == 1 else 3 * 4096
    return measurement.code_bytes <= limit and measurement.table_bytes <= twiddle_bytes


@pytest.mark.parametrize("scheme", builtin_schemes())
def test_the_contracts_are_those_of_the_reference(scheme):
    kernels = {kernel.name: kernel for kernel in builtin_kernels([builtin_schemes()[scheme]])}
    for name, op in itertools.product(("compact", "fast"), ("ntt", "intt", "pointwise", "polymul", "dot", "matvec")):
        tuned, reference = kernels[name].ops[op].contract, kernels["ref"].ops[op].contract
        assert (reference.output or reference.element.range).covers(tuned.output)
        if (scheme, op) == ("dilithium-r2", "ntt"):  # The reference takes nearly any word, and returns one as large.
            reference = replace(reference, input=tuned.input)
        if scheme == "qtesla-p1" and op in ("pointwise", "dot"):  # No RV32 arithmetic takes all of (-5q, 15q).
            assert tuned.input.covers(kernels[name].ops["ntt"].contract.output)
            reference = replace(reference, input=tuned.input)
        assert replace(tuned, output=reference.output) == reference
        assert op not in ("pointwise", "dot") or kernels[name].ops["intt"].contract.input.covers(tuned.output)


@pytest.mark.parametrize(("scheme", "name"), list(itertools.product(SCHEMES, ["compact", "fast"])))
def test_with_a_quick_multiplier_the_transform_keeps_its_size_and_indexes_no_table_by_data(scheme, name):
    tuned = job("picorv32-im", kernel=f"{scheme}/{name}", op="ntt")
    measurement = measure(tuned)
    assert not measurement.data_indexed_tables
    assert fits(tuned, measurement)


@pytest.mark.parametrize("scheme", [case(scheme, slow=scheme == "qtesla-p3") for scheme in SCHEMES])
def test_the_speed_up_over_upstream_holds_without_a_multiplier(scheme):
    tuned = job("picorv32-i", kernel=f"{scheme}/fast", op="ntt")
    measurement, small = measure(tuned), tuned.kernel.ring.q < 1 << 14
    speed_up = 15 if scheme == "ml-kem" else 7 if small else 5
    assert speed_up * measurement.cycles <= UPSTREAM_CYCLES[scheme]["picorv32-i"]["ntt"]
    assert measurement.spread is None
    assert measurement.data_indexed_tables == small
    assert fits(tuned, measurement)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_fast_beats_the_reference_by_half_in_the_committed_figures_of_rocket(scheme):
    fast, reference = (committed_cycles("rocket")[f"{scheme}/{name}", "ntt"] for name in ("fast", "ref"))
    assert 1.5 * fast <= reference


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["falcon-512", "ml-dsa"])
def test_fast_beats_the_reference_by_half_on_rocket_with_a_short_and_a_long_modulus(scheme):
    fast, reference = (measure(job("rocket", kernel=f"{scheme}/{name}", op="ntt")).cycles for name in ("fast", "ref"))
    assert 1.5 * fast <= reference


def is_quick(scheme, op, core, name):
    """A whole product runs all three steps, so one for each kind of arithmetic and contract covers most."""
    if core == "spike-rv32im" and name == "fast":
        return scheme not in ("falcon-1024", "newhope-1024")
    chosen = {"fast": ("ml-kem", "ml-dsa", "falcon-1024"), "compact": ("ml-kem", "qtesla-p1")}
    return op == "polymul" and scheme in chosen[name]


def edge_cases():
    """Every combination and no sample, since each is code of its own that a user may ship, and takes a second."""
    ops, cores = ["ntt", "intt", "pointwise", "polymul"], ["spike-rv32i", "spike-rv32im", "spike-rv64gc"]
    every = itertools.product(SCHEMES, ops, cores, ["compact", "fast"])
    return [case(*values, slow=not is_quick(*values)) for values in every]


@pytest.mark.parametrize(("scheme", "op", "core", "name"), edge_cases())
def test_each_op_is_right_on_every_edge_input_and_keeps_its_size(scheme, op, core, name):
    tuned = job(core, kernel=f"{scheme}/{name}", op=op, edges="all")
    measurement = measure(tuned)
    assert len(measurement.checked["spike"]) > 12
    assert measurement.spread is None
    assert fits(tuned, measurement)


@pytest.mark.parametrize(("name", "kinds"), [("compact", set()), ("fast", {"address"})])
def test_only_a_kernel_that_says_so_lets_data_choose_an_address_and_none_a_branch(name, kinds):
    tuned = job("picorv32-i", ring="16,3329", kernel=f"*/{name}", op="polymul")
    assert {leak.kind for leak in check_leaks(tuned, random_count=2, workers=1).leaks} == kinds
    assert measure(tuned).data_indexed_tables == bool(kinds)
