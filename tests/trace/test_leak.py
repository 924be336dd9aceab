from dataclasses import replace

import pytest

from nttbench.backends.verilator import Verilator
from nttbench.errors import Refusal
from nttbench.ring.inputs import random_input
from nttbench.trace import leak
from nttbench.trace.leak import check_leaks
from probes import FIRST_LINE, SECRET, TRANSFORM, probe_files, probed
from support import job

BRANCH = SECRET + "andi t0, t0, 1\nbeqz t0, 1f\nmul t1, t1, t1\nnop\n1: ret"
# A taken branch costs three cycles more than one that is not, and a load three more than a nop.
BALANCED_BRANCH = SECRET + "andi t0, t0, 1\nbeqz t0, 1f\nlw t1, 0(a0)\nret\n1: nop\nret"
TABLE_INDEX = (
    SECRET + "andi t0, t0, 15\nslli t0, t0, 2\nlla t1, table\nadd t1, t1, t0\nlw t1, 0(t1)\nret\n"
    ".section .rodata\ntable: .zero 64"
)
SHIFT = SECRET + "sll t1, t1, t0\nret"


def leaks_of(chosen):
    return check_leaks(chosen, 3, workers=1)


def line_of(found):
    return found.place.source.path.name, found.place.source.number - FIRST_LINE


def spread(check):
    return max(check.cycles.values()) - min(check.cycles.values())


def test_a_constant_time_kernel_shows_none_on_random_and_edge_inputs(tmp_path):
    check = check_leaks(probed(tmp_path, "ret"), 3, workers=1)
    assert check.leaks == ()
    assert spread(check) == 0
    assert {"random-1", "random-3", "all-q-minus-1", "alternating"} < set(check.cycles)


def test_a_secret_branch_is_found_with_exactly_the_inputs_that_take_the_other_arm(tmp_path):
    chosen = probed(tmp_path, BRANCH)
    check = check_leaks(chosen, 8, workers=2)
    (found,) = check.leaks
    assert (found.kind, found.place.function, line_of(found)) == ("branch", "probe", ("probe.S", 2))
    assert {found.expected, found.seen} == {"probe+0xc", "probe+0x14"}
    assert [(caller.function, caller.source.text) for caller in found.callers] == [("probed", "probe(a);")]
    parity = {
        f"random-{k}": random_input(chosen.kernel.scheme, chosen.op.contract, f"random-{k}")[3] % 2 for k in range(1, 9)
    }
    other_arm = {name for name in parity if parity[name] != parity["random-1"]}
    assert other_arm
    assert set(found.inputs) & set(parity) == other_arm
    assert spread(check) == (4 + 6 + 4) - 7


def test_a_branch_is_found_though_its_arms_take_equal_time(tmp_path):
    check = leaks_of(probed(tmp_path, BALANCED_BRANCH))
    assert spread(check) == 0
    assert [(found.kind, line_of(found)) for found in check.leaks] == [("branch", ("probe.S", 2))]


def test_a_secret_table_index_is_found_though_pcs_and_cycles_are_equal(tmp_path):
    check = leaks_of(probed(tmp_path, TABLE_INDEX))
    assert spread(check) == 0
    (found,) = check.leaks
    assert (found.kind, line_of(found)) == ("address", ("probe.S", 5))
    assert "(table" in found.expected
    assert found.expected != found.seen


def test_a_shift_by_a_secret_is_found_though_the_pcs_are_equal(tmp_path):
    chosen = probed(tmp_path, SHIFT)
    (found,) = leaks_of(chosen).leaks
    assert (found.kind, line_of(found)) == ("time", ("probe.S", 1))
    amount = random_input(chosen.kernel.scheme, chosen.op.contract)[3] % 32
    assert found.expected == f"{4 + amount // 4 + amount % 4} cycles"


def test_the_software_multiply_of_rv32i_is_found_under_its_caller(tmp_path):
    check = leaks_of(probed(tmp_path, "ret", core="picorv32-i"))
    multiply = next(found for found in check.leaks if found.place.function == "__mulsi3")
    assert multiply.kind == "branch"
    assert "sum * roots[i]" in multiply.callers[0].source.text
    assert spread(check) > 0


def test_a_short_cut_for_zero_is_found(tmp_path):
    any_set = "lw t0, 0(a0)\n" + "".join(f"lw t1, {4 * k}(a0)\nor t0, t0, t1\n" for k in range(1, 8))
    probe_files(tmp_path, any_set + "beqz t0, 1f\nnop\n1: ret")
    (tmp_path / "kernel.toml").write_text(
        'ring = { n = 8, q = 17, psi = 3 }\nelement = "int32_t"\nedges = "basic"\n'
        'ops.ntt = { symbol = "probed", input = "(-q, q)" }'
    )
    (found,) = leaks_of(job(source=tmp_path)).leaks
    assert found.inputs == ("all-zero",)


def test_all_three_kinds_are_found_in_order_wherever_the_chunks_are_cut(tmp_path, monkeypatch):
    parts = [SHIFT, TABLE_INDEX.partition("\n.section")[0], BRANCH + "\n.section .rodata\ntable: .zero 64"]
    chosen = probed(tmp_path, "".join(part.removesuffix("ret") for part in parts))
    whole = check_leaks(chosen, 2, workers=1)
    assert [found.kind for found in whole.leaks] == ["time", "address", "branch"]
    branch = whole.leaks[-1].index
    for chunk in (1, branch, branch + 1):
        monkeypatch.setattr(leak, "CHUNK", chunk)
        assert check_leaks(chosen, 2, workers=1) == whole


def test_a_leak_far_into_a_long_call_has_the_right_index(tmp_path):
    def index(turns):
        delay = f"lui t2, %hi({turns})\naddi t2, t2, %lo({turns})\n2: addi t2, t2, -1\nbnez t2, 2b\n"
        return leaks_of(probed(tmp_path / str(turns), delay + SHIFT)).leaks[0].index

    assert index(20_001) - index(1) == 40_000


def test_a_kernel_that_is_wrong_on_one_edge_input_gets_no_verdict(tmp_path):
    wrong = TRANSFORM.replace("a[i] = sum;", "a[i] = sum + (copy[0] == 33 && copy[1] == 33 && copy[7] == 33);")
    with pytest.raises(Refusal, match="wrong result for input all-q-minus-1"):
        leaks_of(probed(tmp_path, "ret", wrong))


def test_on_a_core_with_a_cache_a_table_index_also_shows_as_a_miss(tmp_path):
    lines_apart = TABLE_INDEX.replace("slli t0, t0, 2", "slli t0, t0, 6").replace(".zero 64", ".zero 1024")
    check = leaks_of(probed(tmp_path, lines_apart.replace("add t1", "lw t2, 0(t1)\nadd t1"), core="vexriscv"))
    assert [(found.kind, line_of(found)[1]) for found in check.leaks] == [("address", 6), ("time", 6)]
    assert check.cold


def test_a_barrel_shifter_hides_the_amount(tmp_path):
    assert leaks_of(probed(tmp_path, SHIFT, core="vexriscv")).leaks == ()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda chunk, watch: [chunk[0], 0, *chunk[2:]], "shows no data addresses"),
        (lambda chunk, watch: [chunk[0] + bool(watch.excerpt), *chunk[1:]], "not deterministic"),
    ],
)
def test_a_core_whose_trace_cannot_be_trusted_gets_no_verdict(tmp_path, monkeypatch, spoil, message):
    observe = Verilator.observe

    def spoilt(*arguments):
        seen = observe(*arguments)
        return replace(seen, chunks=[spoil(chunk, arguments[-1]) for chunk in seen.chunks])

    monkeypatch.setattr(Verilator, "observe", spoilt)
    with pytest.raises(Refusal, match=message):
        leaks_of(probed(tmp_path, SHIFT))
