"""`export` proves the text that it writes, not the kernel that it was asked for."""

import pytest

from nttbench.cli.export_proof import prove_export
from nttbench.codegen.export import find_destination, find_tuned
from nttbench.codegen.tuned import tuned_source
from nttbench.errors import Refusal
from nttbench.riscv.isa import Isa


@pytest.mark.needs("spike")
def test_a_fault_that_is_planted_in_the_text_is_refused():
    kernel, isa = find_tuned("ring-8-17/compact"), Isa.parse("rv32im")
    ops = {"k_ntt": kernel.ops["ntt"]}
    source = tuned_source(kernel, ops, find_destination([], "rv32im", data_indexed_tables=False))
    assert prove_export(kernel, isa, 60, source, ops).keys() == {"k_ntt"}
    with pytest.raises(Refusal, match="nothing is written, as k_ntt is wrong"):
        prove_export(kernel, isa, 60, source.replace("k_ntt:", "k_ntt: sw zero, 0(a0)"), ops)
