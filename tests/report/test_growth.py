"""Tables and reports take work in step with their input. Work is counted in calls, never timed."""

import cProfile

import pytest

from figures import made, measured, study, synthesised, whole
from nttbench import limits
from nttbench.errors import UsageError
from nttbench.report.page.page import as_html, gather
from nttbench.report.study.area_time import Fpga
from nttbench.report.text.formats import write


def table(found):
    return write(made(found), "terminal")


def report(found):
    return as_html(gather(found, Fpga(found.syntheses)))


def no_baseline_of_equal_flags(k):
    return [measured("s/ref", 1000 + k, cflags=[f"-fa{k}"]), measured("s/mine", 500 + k, cflags=[f"-fb{k}"])]


def another_core(k):
    kernels = [measured(f"s/{name}", cycles + k, core=f"c{k}") for name, cycles in (("ref", 1000), ("mine", 500))]
    return [*kernels, synthesised(f"c{k}", luts=1000 + k)]


def another_op(k):
    return [measured("s/ref", op=f"op{k}"), measured("s/mine", 500, op=f"op{k}")]


def another_scheme(k):
    return [measured(f"s{k}/ref", 1000 + k), measured(f"s{k}/mine{k}", 500 + k)]


def another_accelerator(k):
    design = {"accel": f"a{k}", "accel_rtl": "v1"}
    return [measured("s/accel", 500 + k, accel_cycles=100, **design), synthesised(luts=2000 + k, **design)]


def another_contract(k):
    ring = {"q": 3329, "layers": k}
    contract = {"scale": k, "output": "any", "input": f"[0, {k}]"}
    return [measured(f"s/mine{k}", ring=ring, contract=contract, cflags=[f"-DK={k}"], output_seen=f"[0, {k}]")]


def another_pair_of_the_same_code(k):
    return [measured(f"s{k}/{name}", image_sha256=str(k)) for name in ("compact", "fast")]


def another_swap(k):
    return [whole(f"kem/mine{k}"), whole(f"kem/mine{k}", "r/fast", 500 + k)]


def another_transform(k):
    return [whole(), whole(ntt=f"r/mine{k}", ntt_cycles=500 + k)]


def calls(make, records, count):
    found = study(*(record for k in range(count) for record in records(k)))
    with cProfile.Profile() as profile:
        make(found)
    return sum(function.callcount for function in profile.getstats())


@pytest.mark.parametrize("make", [table, report])
@pytest.mark.parametrize(
    "records",
    [
        no_baseline_of_equal_flags,
        another_core,
        another_op,
        another_scheme,
        another_accelerator,
        another_contract,
        another_pair_of_the_same_code,
        another_swap,
        another_transform,
    ],
)
def test_four_times_the_input_takes_four_times_the_work(make, records):
    calls(make, records, 2)  # Compiles the templates.
    assert calls(make, records, 120) < 4.3 * calls(make, records, 30)


def test_one_long_name_does_not_lengthen_every_row():
    found = study(measured("s/" + "x" * 100_000), *(measured(f"s/k{k}") for k in range(100)))
    assert len(table(found)) < 200_000


def test_a_table_of_too_many_cells_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_CELLS", 99)
    with pytest.raises(UsageError, match="10 rows by 10 cores"):
        table(study(*(measured(f"s/k{k}", core=f"c{k}") for k in range(10))))
