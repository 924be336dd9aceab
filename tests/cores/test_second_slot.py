"""Two instructions that retire in one cycle, on a core that the monitor counts and a file list names."""

import pytest

from nttbench.measure.measure import measure
from nttbench.trace.leak import check_leaks
from probes import SECRET, probed
from support import ROOT, refusal, routine, write

MANIFEST = """isa = "rv32im"
retire_width = 2
package = { name = "pythondata-cpu-picorv32", sources = ["verilog/picorv32.v"] }
file_list.path = "paired.vc"
"""
PRODUCT = "mul t2, t2, t2\n"


@pytest.fixture(scope="module")
def paired(tmp_path_factory):
    files = {
        "core.toml": MANIFEST,
        "paired.vc": "--cc --exe sound.v paired.v --top-module bench bench.cpp -DRISCV_FORMAL -GWITH_M=1",
        "sound.v": (ROOT / "cores/picorv32/nttbench_core.v").read_text().replace("module nttbench_", "module sound_"),
        "paired.v": (ROOT / "tests/cores/paired/nttbench_core.v").read_text(),
    }
    return str(write(tmp_path_factory.mktemp("paired"), files))


def test_both_clocks_count_both_instructions(paired, tmp_path):
    """The last product retires together with the return."""
    body = f"{PRODUCT}nop\n{PRODUCT}ret"
    in_pairs, singly = (measure(routine(tmp_path, body, core)) for core in (paired, "picorv32-im"))
    assert (in_pairs.cycles, in_pairs.instret) == (singly.cycles, singly.instret)


@pytest.mark.parametrize(
    ("access", "words"),
    [("sb zero, 35(a0)", "to a[8], at PC"), ("lw t0, 0(zero)", "load outside the memory")],
)
def test_a_stray_access_in_the_second_slot_is_named_with_its_own_pc(paired, access, words, tmp_path):
    error = refusal(routine(tmp_path, f"{PRODUCT}{access}\nret", paired))
    assert words in error.message
    assert "(kernel+0x4)" in error.message


def test_a_secret_address_in_the_second_slot_is_a_leak(paired, tmp_path):
    look_up = f"{SECRET}andi t0, t0, 12\nadd t0, t0, a0\n{PRODUCT}lw t1, 0(t0)\nret"
    assert [leak.kind for leak in check_leaks(probed(tmp_path, look_up, core=paired), 3, workers=1).leaks] == [
        "address"
    ]
