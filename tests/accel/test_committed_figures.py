"""When one of these fails, run `make accel-results accel-area tables`."""

import pytest

from nttbench.bench.measure import measure
from nttbench.catalog.accels import find_accel, fit
from nttbench.catalog.schemes import find_scheme
from nttbench.results import load_results
from nttbench.toolchain.accel_rtl import describe_unit
from support import ROOT, job

FILES = [load_results(path) for path in sorted(ROOT.glob("results/accel-*.json"))]
MEASURED = {(m.kernel, m.op, m.accel): m for results in FILES for m in results.measurements}


def test_the_committed_figures_are_of_todays_rtl():
    """For the smaller rings, as the others' tables take seconds to make."""
    stored = {(m.accel, m.kernel.partition("/")[0], m.accel_rtl) for m in MEASURED.values() if m.ring["n"] <= 512}
    stored |= {(s.accel, s.scheme, s.accel_rtl) for results in FILES for s in results.syntheses}
    assert len(stored) > 10
    assert stored == {(a, s, describe_unit(fit(find_accel(a), find_scheme(s)))) for a, s, _ in stored}


@pytest.mark.parametrize(("kernel", "accel"), [("falcon-512/accel", "parametric:pe=8"), ("ml-kem/accel", "modmul")])
def test_a_sample_gives_the_committed_figures_again(kernel, accel):
    then = MEASURED[kernel, "ntt", accel]
    now = measure(job(then.core, accel=accel, kernel=kernel, edges="basic"))
    assert now.accel_cycles == then.accel_cycles
    assert now.cycles == then.cycles or now.setup.compiler != then.setup.compiler
