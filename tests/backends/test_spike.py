import pytest

from nttbench.bench.measure import measure
from support import job, nttbench


@pytest.mark.parametrize(("spike", "rtl"), [("spike-rv32i", "picorv32-i"), ("spike-rv32im", "picorv32-im")])
@pytest.mark.parametrize("kernel", ["ml-kem/ref", "newhope-512/ref"])
def test_instructions_equal_those_that_the_rtl_retires(kernel, spike, rtl):
    counted, retired = measure(job(spike, kernel=kernel)), measure(job(rtl, kernel=kernel))
    assert counted.cycles is None
    assert (counted.instret, counted.stack_bytes) == (retired.instret, retired.stack_bytes)


def test_the_table_has_no_cycles():
    table = nttbench("bench", "--core=spike-rv64gc", "--kernel=ml-kem/ref").stdout
    header = next(line for line in table.splitlines() if line.startswith("kernel"))
    assert "instructions" in header
    assert "cycles" not in header
