"""When one of these fails, run `make accel-results accel-area architecture-results architecture-area tables`."""

import itertools

import pytest

from nttbench.catalog.accels import find_accel, fit
from nttbench.catalog.schemes import find_scheme
from nttbench.measure.measure import measure
from nttbench.report.papers.mert_table3 import published_units
from nttbench.report.papers.published import published_architectures, published_figures
from nttbench.results import load_results
from nttbench.rtl.accel import describe_accel
from sampling import case
from support import ROOT, committed_cycles, job, skip_unless_same_compiler

FILES = [load_results(path) for path in sorted(ROOT.glob("results/accel-*.json"))]
MEASURED = {(m.kernel, m.op, m.accel): m for results in FILES for m in results.measurements}


@pytest.mark.parametrize("large", [case(False, slow=False, id="small"), case(True, slow=True, id="large")])
def test_the_committed_figures_are_of_todays_rtl(large):
    """The tables of a large ring take seconds to make."""
    measured = [m for m in MEASURED.values() if (m.ring["n"] > 512) == large]
    stored = {(m.accel, m.kernel.partition("/")[0], m.accel_rtl) for m in measured}
    areas = [s for results in FILES for s in results.syntheses if (find_scheme(s.scheme).ring.n > 512) == large]
    stored |= {(s.accel, s.scheme, s.accel_rtl) for s in areas}
    assert len(stored) > 10
    assert stored == {(a, s, describe_accel(fit(find_accel(a), find_scheme(s)))) for a, s, _ in stored}


@pytest.mark.parametrize(("kernel", "accel"), [("falcon-512/accel", "parametric:pe=8"), ("ml-kem/accel", "modmul")])
def test_a_sample_gives_the_committed_figures_again(kernel, accel):
    then = MEASURED[kernel, "ntt", accel]
    now = measure(job(then.core, accel=accel, kernel=kernel, edges="basic"))
    assert now.accel_cycles == then.accel_cycles
    skip_unless_same_compiler(then, now)
    assert now.cycles == then.cycles


def test_the_parametric_unit_takes_at_most_the_papers_cycles_at_every_size():
    units = published_units()
    assert len(units) == 7 * 3
    for unit, op in itertools.product(units, ("ntt", "intt")):
        measured = MEASURED[f"{unit.scheme}/accel", op, unit.accel]
        assert measured.butterflies / unit.pe < measured.accel_cycles <= unit.figures["cycles"], (unit, op)


def test_modmul_without_a_multiplier_beats_the_compact_kernel_with_one_in_every_scheme():
    custom = {
        (m.kernel.replace("/accel", "/compact"), m.op): m.cycles for m in MEASURED.values() if m.accel == "modmul"
    }
    assert len(custom) == 10 * 2
    assert [key for key, cycles in custom.items() if cycles >= committed_cycles("picorv32-im")[key]] == []


def published_sizes():
    """Each size of each paper, with the committed measurements of it."""
    designs = [item for table in published_architectures() for item in table.designs.items()]
    found = {(accel, size): [] for accel, design in designs for size in design.figures}
    for m in MEASURED.values():
        if published_figures(m.accel, m.ring) and m.op != "polymul_queued":
            found[m.accel, f"{m.ring['n']}, {m.ring['q'].bit_length()}"].append(m)
    return found


def test_every_size_of_every_paper_is_measured():
    assert [size for size, measured in published_sizes().items() if not measured] == []


def test_no_design_takes_more_cycles_than_its_paper():
    pairs = [(m, published_figures(m.accel, m.ring)) for measured in published_sizes().values() for m in measured]
    assert [(m.accel, m.kernel) for m, paper in pairs if "cycles" in paper and m.accel_cycles > paper["cycles"]] == []


def test_parentt_takes_a_block_every_half_n_cycles_at_every_size():
    queued = [m for m in MEASURED.values() if m.op == "polymul_queued"]
    periods = [m.accel_cycles - MEASURED[m.kernel, "polymul", m.accel].accel_cycles for m in queued]
    assert periods == [512] * 4 + [2048] * 4


def test_the_areas_show_each_architectures_own_structure():
    placed = {(s.accel, s.scheme): s for results in FILES for s in results.syntheses if s.device == "85k"}
    dsps = {accel: area.dsps for (accel, scheme), area in placed.items() if scheme == "falcon-512"}
    multipliers = {"r2sdf": 9, "r22sdf": 5, "modr2": 9, "modr2-serial": 22, "modr2-parallel": 32}
    multipliers |= {"l-ntt": 2, "h-ntt": 3, "h-ntt-multiplier": 6}
    assert {accel: dsps[accel] for accel in multipliers} == {accel: 3 * count for accel, count in multipliers.items()}
    for accel in ("fntt", "intt", "untt"):
        assert placed[accel, "ml-kem"].block_rams == 0
        assert placed[accel, "ml-kem"].flip_flops > (2 * 256 + 128) * 12


def test_every_row_of_merts_table_3_has_an_area():
    stored = {(s.accel, s.scheme) for results in FILES for s in results.syntheses if s.family == "xc7" and not s.core}
    assert stored >= {(unit.accel, unit.scheme) for unit in published_units()}
