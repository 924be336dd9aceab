"""SERV and CVA6: the cycles of their own manuals, and traps, profiles and leak checks on their RTL."""

import pytest

from nttbench.measure import measure as measuring
from nttbench.measure.measure import measure
from nttbench.trace.leak import check_leaks
from probes import SECRET, TRANSFORM, probed
from support import job, nttbench, refusal, routine

pytestmark = pytest.mark.slow

both = pytest.mark.parametrize("core", ["serv", "cva6"])
# A stage of SERV takes 32 cycles ("Instruction life cycle" in its manual). With one wait state, a fetch takes 4 more.
ONE_STAGE, TWO_STAGES = 32 + 4, 2 * 32 + 4 + 1
# RD is another register each time, as CVA6 holds an instruction until the last writer of its destination has retired.
ROTATING = ("t0", "t1", "t2", "t3", "t4", "t5", "t6", "a1")
# The probes' transform with no product and no remainder, whose time would depend on the data here.
BY_SUMS = TRANSFORM.replace("(sum * roots[i] + copy[j]) % 17", "step(sum, roots[i], copy[j])").replace(
    "void probed(",
    """static int below_17(int x) { return x - (17 & (16 - x) >> 31); }
static int step(int sum, int root, int x) {
    for (x = below_17(x); root; root--)
        x = below_17(x + sum);
    return x;
}
void probed(""",
)


def cost(folder, core, code):
    """The cycles of one more `code` in a row of them. RS is the RD of the one before."""

    def cycles(count):
        row = [code.replace("RD", ROTATING[k % 8]).replace("RS", ROTATING[k % 8 - 1]) for k in range(count)]
        body = "\n".join([".option norvc", "li a2, -1", "li a3, 1", "addi a1, sp, -4", "sw a1, 0(a1)", *row, "ret"])
        return measure(routine(folder / str(count), body, core, edges="basic")).cycles

    return (cycles(16) - cycles(8)) / 8


@pytest.mark.parametrize(
    ("code", "cycles"),
    [
        ("add RD, RS, a0", ONE_STAGE),
        ("lui RD, 1", ONE_STAGE),
        ("slt RD, RS, a0", TWO_STAGES),
        ("beqz a0, 1f; 1:", TWO_STAGES),
        ("bnez a0, 1f; 1:", TWO_STAGES),
        ("j 1f; 1:", TWO_STAGES),
        ("lw RD, 0(a0)", TWO_STAGES + 1),
        ("sw zero, 0(a0)", TWO_STAGES + 1),
        ("slli RD, a0, 31", TWO_STAGES),
        ("srli RD, a0, 1", TWO_STAGES + 1),  # A right shift waits for its distance between the stages.
        ("srai RD, a0, 31", TWO_STAGES + 31),
    ],
)
def test_serv_takes_the_stages_of_its_manual(code, cycles, tmp_path):
    assert cost(tmp_path, "serv", code) == cycles


@pytest.mark.parametrize(
    ("code", "cycles"),
    [
        # "Execute Stage": the ALU takes one cycle; a product takes two, and is fully pipelined.
        ("add RD, RS, a0", 1),
        ("srai RD, RS, 31", 1),
        ("mul RD, a0, a0", 1),
        ("mulh RD, a0, a0", 1),
        ("mul RD, RS, a0", 2),
        ("mulhu RD, RS, a0", 2),
        # "Scope and Purpose": a hit in the data cache has a latency of three cycles. Each load feeds the next.
        ("lw RD, 0(RS)", 3),
        # The manual has no figure for these, but that the divider is serial.
        ("lw RD, 0(a0)", 1),
        ("j 1f; 1:", 2),
        ("divu RD, a2, a3", 35),
        ("divu RD, a3, a3", 4),
        ("add t0, a0, a0", 2),
    ],
)
def test_cva6_takes_the_cycles_of_its_manual(code, cycles, tmp_path):
    assert cost(tmp_path, "cva6", code) == cycles


def test_cva6_takes_one_cycle_for_a_branch_that_it_has_predicted(tmp_path):
    """A loop keeps the predictor's first mistakes out of the difference."""

    def cycles(turns, branches):
        body = f".option norvc\nli t0, {turns}\n1: .rept {branches}\nbeqz a0, 2f\n.endr\naddi t0, t0, -1\nbnez t0, 1b"
        return measure(routine(tmp_path / f"{turns}-{branches}", f"{body}\n2: ret", "cva6", edges="basic")).cycles

    assert (cycles(20, 6) - cycles(10, 6)) - (cycles(20, 2) - cycles(10, 2)) == 10 * 4


def test_cva6_runs_the_reference_kernel_with_both_clocks_agreeing_cold_and_warm():
    """Its driver misses the cache between the counter's reading and the cold call."""
    on_cva6, on_spike = (measure(job(core, kernel="ml-kem/ref", march="rv32im")) for core in ("cva6", "spike-rv32im"))
    assert (on_cva6.clock, on_cva6.instret) == ("markers", on_spike.instret)
    assert on_cva6.instret < on_cva6.cycles < on_cva6.cold_cycles


@both
@pytest.mark.parametrize(
    ("body", "cause", "words"),
    [
        ("j .", "cycle-limit", "limit of 3,000; the last PC was"),
        ("lw t0, 1(a0)", "trap", "misaligned load"),
        ("sw t0, 2(a0)", "trap", "misaligned store"),
        ("ecall", "trap", "environment call"),
        ("lui t0, 0x70000; lw t0, 0(t0)", "trap", "load outside the memory"),
        ("lui ra, 0x70000", "trap", ""),
        ("sb zero, 35(a0)", "stray-write", "past the end of the array, to a[8]"),
        ("sw zero, 0(sp)", "stray-write", "above its own stack frame"),
    ],
)
def test_a_fault_is_named_by_the_core_itself(core, body, cause, words, tmp_path, monkeypatch):
    monkeypatch.setattr(measuring, "edge_checker", lambda *_: None)
    error = refusal(routine(tmp_path, f"{body}\nret", core, max_cycles=3_000))
    assert error.cause == cause
    assert words in error.message


def test_cva6_refuses_an_atomic_before_it_runs(tmp_path):
    """It would wait for ever for the memory's answer."""
    assert refusal(routine(tmp_path, "amoadd.w zero, t0, (a0)\nret", "cva6")).cause == "compile"


@both
def test_a_profile_adds_up_to_the_figure(core):
    options = {"ring": "16,97", "kernel": "*/ref"}
    shown = nttbench("profile", "--core", core, *(f"--{key}={value}" for key, value in options.items())).stdout
    total = next(line for line in shown.splitlines() if line.startswith("total"))
    assert total.split()[1] == f"{measure(job(core, **options)).cycles:,}"


@pytest.mark.parametrize(
    ("core", "code", "kinds"),
    [
        ("serv", "add t1, t0, t0", []),
        ("serv", "srl t1, t1, t0", ["time"]),
        ("serv", "andi t0, t0, 1; beqz t0, 1f; nop; 1:", ["branch"]),
        ("cva6", "mul t1, t0, t0", []),
        ("cva6", "li t1, 3; divu t1, t0, t1", ["time"]),
        ("cva6", "andi t0, t0, 1; beqz t0, 1f; nop; 1:", ["branch"]),
        # The load finishes behind the division, and retires in its second slot.
        ("cva6", "andi t0, t0, 12; add t2, t0, a0; divu t1, a0, a0; lw t3, 0(t2)", ["address"]),
    ],
)
def test_the_leak_check_finds_what_is_planted(core, code, kinds, tmp_path):
    check = check_leaks(probed(tmp_path, f"{SECRET}{code}\nret", BY_SUMS, core=core), 3, workers=1)
    assert [leak.kind for leak in check.leaks] == kinds
