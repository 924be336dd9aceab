"""results/ must be what the code gives today. When one of these fails, run `make results CORE=...` or `make tables`."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from nttbench.catalog.cores import builtin_cores
from nttbench.catalog.kernels.loading import builtin_kernels
from nttbench.catalog.schemes import builtin_schemes
from nttbench.measure.measure import measure
from nttbench.records import Job
from nttbench.results import load_results
from nttbench.rtl.core import describe_rtl
from nttbench.sweep.plan import plan
from nttbench.sweep.selection import Selection
from support import NTTBENCH, ROOT, skip_unless_same_compiler

FILES = sorted((ROOT / "results").glob("*.json"))
COMMITTED = [m for path in FILES for m in load_results(path).measurements if m.ring]
RUN_AGAIN = "picorv32-im"
ON_CACHES = [m for m in COMMITTED if m.core in ("vexriscv", "rocket") and m.kernel == "ml-kem/fast"]
SIZES = ("code_bytes", "table_bytes", "static_bytes", "array_bytes", "data_indexed_tables")
COUNTS = ("cycles", "cold_cycles", "instret", "stack_bytes", "spread")


def sample(core, most):
    """Small transforms, spread evenly over the core's kernels and ops."""
    small = [m for m in COMMITTED if m.core == core and not m.accel and m.ring["n"] <= 512 and m.op in ("ntt", "intt")]
    return small[:: len(small) // most | 1] if len(small) > most else small


def named(measurement):
    return f"{measurement.kernel}-{measurement.op}-{measurement.core}"


def job_of(committed):
    scheme = builtin_schemes()[committed.kernel.partition("/")[0]]
    core = builtin_cores()[committed.core]
    (kernel,) = (kernel for kernel in builtin_kernels([scheme]) if kernel.id == committed.kernel)
    return Job(kernel, kernel.ops[committed.op], core)


def stale(committed, job, fields):
    """The fields that have changed, each with its committed and its present value."""
    now = measure(job)
    skip_unless_same_compiler(committed, now)
    pairs = {name: (getattr(committed, name), getattr(now, name)) for name in fields}
    pairs["flags"] = (committed.setup.flags, now.setup.flags)
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


@pytest.mark.parametrize("committed", [*sample(RUN_AGAIN, 10), *ON_CACHES], ids=named)
def test_a_sample_gives_the_committed_figures_again(committed):
    assert stale(committed, job_of(committed), COUNTS + SIZES) == {}


def test_a_figure_that_is_one_cycle_off_is_found_stale():
    """The fault is planted in a fresh measurement, so that this runs with any version of GCC."""
    job = job_of(sample(RUN_AGAIN, 10)[0])
    right = measure(job)
    wrong = right.model_copy(update={"cycles": right.cycles + 1})
    assert stale(wrong, job, COUNTS + SIZES) == {"cycles": (right.cycles + 1, right.cycles)}


@pytest.mark.parametrize(
    "committed", [m for core in builtin_cores() if core != RUN_AGAIN for m in sample(core, 2)[-2:]], ids=named
)
def test_the_other_cores_ran_the_code_and_rtl_of_today(committed):
    """Their simulators are slow or not at hand, so Spike counts the instructions of the same build."""
    job = job_of(committed)
    tuned_for = job.core.spec.costs_by_config.get(committed.setup.parameters.get("config"), job.core.costs)
    spikes = [core for core in builtin_cores().values() if core.spec.backend == "spike"]
    spike = next(core for core in spikes if core.isa.xlen == job.isa.xlen)
    spec = spike.spec.model_copy(update={"costs": tuned_for, "caches": job.core.spec.caches})
    on_spike = replace(job, core=replace(spike, isa=job.isa, spec=spec))
    if job.core.has_rtl:
        assert (committed.setup.rtl, committed.setup.wait_states) == (describe_rtl(job.core), job.core.spec.wait_states)
    assert stale(committed, on_spike, ("instret", *SIZES)) == {}


def test_the_committed_tables_are_what_the_committed_figures_give(tmp_path):
    for name in ("results", "make"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "Makefile", tmp_path)
    made = ["results/tables.md", "results/speed-up.svg"]
    for path in made:
        (tmp_path / path).unlink()
    (tmp_path / "bin").symlink_to(NTTBENCH.parent)
    make = ["make", "tables", "--assume-old=doc-figures"]  # tests/test_doc_figures.py checks the docs.
    subprocess.run([*make, "BIN=bin", "READY=", "DEV_READY=unused", "OUT="], cwd=tmp_path, check=True)
    for path in made:
        assert (tmp_path / path).read_bytes() == (ROOT / path).read_bytes(), f"{path} is stale: run `make tables`"
    assert "Cycles by scheme and core" in (tmp_path / "build" / "report.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("committed", [m for m in COMMITTED if m.core == RUN_AGAIN and not m.accel], ids=named)
def test_every_figure_of_one_core_comes_out_again(committed):
    assert stale(committed, job_of(committed), COUNTS + SIZES) == {}


def test_the_sweep_of_compilers_agrees_with_the_other_figures():
    swept = load_results(ROOT / "results/sweeps/compilers.json").measurements
    counts = {(m.kernel, m.op, m.core, m.setup.flags): m.cycles for m in COMMITTED if not m.accel}
    shared = [(m.cycles, counts[key]) for m in swept if (key := (m.kernel, m.op, m.core, m.setup.flags)) in counts]
    assert shared
    assert all(here == there for here, there in shared), "run `make compiler-results`"


def test_every_core_and_kernel_has_its_figures():
    simulated = [name for name, core in builtin_cores().items() if core.spec.backend != "chipyard"]
    jobs = plan(Selection(core=simulated)).jobs
    # SERV would take hours over the larger schemes.
    jobs = [job for job in jobs if job.core.name != "serv" or job.kernel.id.startswith("ml-")]
    wanted = {(job.core.name, job.kernel.id, job.op.name) for job in jobs}
    assert wanted - {(m.core, m.kernel, m.op) for m in COMMITTED} == set()
    assert {m.core for m in COMMITTED} == set(builtin_cores())
