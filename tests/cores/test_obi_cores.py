"""Ibex, CV32E40P and CV32E40X on their own memory: timing, faults, and what the retirement port shows."""

import functools
from dataclasses import replace

import pytest

from nttbench.backends.registry import tracer_for
from nttbench.backends.verilator import Watch
from nttbench.image.build import build_image
from nttbench.measure.calls import warm_up_and_timed
from nttbench.measure.measure import measure
from nttbench.measure.runs import request_for
from nttbench.trace.leak import check_leaks
from probes import probed
from support import job, refusal, routine

pytestmark = pytest.mark.slow

CORES = ["ibex-small", "ibex-maxperf", "cv32e40p", "cv32e40x"]
each_core = pytest.mark.parametrize("core", CORES)

# Cycles on each of CORES, from "Pipeline Details" in each core's manual. Ibex's gives the stalls, which are one fewer,
# and leaves out the writeback stage of ibex-maxperf. A figure that is no manual's has a comment.
COSTS = {
    "add t0, t0, a0": (1, 1, 1, 1),
    "slli t0, t0, 31": (1, 1, 1, 1),
    "sltu t0, t0, a0": (1, 1, 1, 1),
    "lui t0, 1": (1, 1, 1, 1),
    "csrr t0, mscratch; nop; nop": (3, 3, 3, 3),  # CV32E40X would hold up a second access in a row.
    "mul t0, t0, a0": (3, 1, 1, 1),
    "mulh t0, t0, a0": (4, 2, 5, 4),
    "mulhsu t0, t0, a0": (4, 2, 5, 4),
    "mulhu t0, t0, a0": (4, 2, 5, 4),
    "divu t0, a0, zero": (2, 2, 35, 35),
    "remu t0, a0, t2": (37, 37, 3, 3),  # t2 is all ones. Ibex has 38 in that table, and 37 under "Divider".
    "lw t0, 0(a0)": (2, 1, 1, 1),  # The writeback stage hides the answer's cycle,
    "sw zero, 0(a0)": (2, 1, 1, 1),
    "lw t0, 0(a0); add t1, t0, t0": (3, 3, 3, 3),  # unless the next instruction needs it.
    "lw t0, 2(a0)": (3, 2, 2, 2),  # Ibex's manual says only that this takes two accesses.
    "bnez zero, 1f; 1:": (1, 1, 1, 1),
    "beqz zero, 1f; nop; 1:": (3, 2, 3, 3),
    "jal t0, 1f; nop; 1:": (2, 2, 2, 2),
    "auipc t0, 0; jalr t1, 12(t0); nop": (3, 3, 4, 4),
    "auipc t0, 0; nop; jalr t1, 16(t0); nop": (4, 4, 4, 4),
}


def cycles_of(folder, core, body):
    text = f".option norvc\nli t2, -1\nnop\n{body}\nnop\nnop\nret"
    return measure(routine(folder, text, core)).cycles


@pytest.fixture(scope="module")
def empty_cycles(tmp_path_factory):
    return functools.cache(lambda core: cycles_of(tmp_path_factory.mktemp("empty"), core, ""))


@each_core
@pytest.mark.parametrize("code", COSTS)
def test_an_instruction_takes_the_cycles_of_the_cores_manual(core, code, empty_cycles, tmp_path):
    cycles = cycles_of(tmp_path, core, f".rept 8\n{code}\n.endr") - empty_cycles(core)
    assert cycles / 8 == COSTS[code][CORES.index(core)]


@each_core
def test_a_jump_to_an_instruction_across_two_words_takes_a_cycle_more(core, empty_cycles, tmp_path):
    jumps = ".rept 8\nj 1f\n.half 1\n1: nop\n.option rvc\nc.nop\n.option norvc\n.endr"
    assert (cycles_of(tmp_path, core, jumps) - empty_cycles(core)) / 8 == 3 + 2  # The jump, and two nops.


@each_core
def test_an_empty_call_takes_two_jumps(core, tmp_path):
    assert measure(routine(tmp_path, "ret", core)).cycles == 4


def test_the_own_counters_of_cv32e40x_agree_with_the_markers_too():
    usual = job("cv32e40x", kernel="ml-kem/ref", edges="basic")
    core = replace(usual.core, spec=usual.core.spec.model_copy(update={"counters": "machine"}))
    assert measure(replace(usual, core=core)).cycles == measure(usual).cycles


def steps(chosen):
    """The PC, the data address and the cycles of each instruction of the kernel, and the image."""
    image = build_image(chosen)
    request = request_for(chosen, *warm_up_and_timed(chosen))
    return tracer_for(chosen.system).observe(image, request, Watch(chunk=100, excerpt=range(1, 100))).excerpt, image


@each_core
def test_the_retirement_port_shows_the_first_byte_of_each_access_and_no_other(core, tmp_path):
    accesses = {
        "c.lw a1, 4(a0)": 4,
        "add a2, a0, a1": None,
        "lw a3, 8(a2)": 8,
        "c.sw a1, 12(a0)": 12,
        "c.li a3, 0": None,
        "lbu a1, 3(a0)": 3,
        "sb a1, 5(a0)": 5,
        "lw a1, 6(a0)": 6,
        "sw a1, 17(a0)": 17,
        "sh a1, 23(a0)": 23,
        "mulh a1, a1, a1": None,
        "lh a1, 30(a0)": 30,
        "ret": None,
    }
    seen, image = steps(routine(tmp_path, "\n".join(accesses), core))
    (array,) = image.arrays.values()
    assert [address - array.start if address else None for _, address, _ in seen] == list(accesses.values())


@pytest.mark.parametrize(("core", "cycles"), [*zip(CORES, (4, 2, 5, 4), strict=True)])
def test_a_profile_charges_a_long_product_to_itself(core, cycles, tmp_path):
    seen, _ = steps(routine(tmp_path, "nop\nnop\nmulh t0, a0, a0\nnop\nret", core))
    assert [taken for _, _, taken in seen[1:4]] == [1, cycles, 1]


@each_core
@pytest.mark.parametrize(
    ("body", "cause", "words"),
    [
        ("ebreak", "trap", ["breakpoint", "kernel+0x4"]),
        ("ecall", "trap", ["environment call", "kernel+0x4"]),
        ("csrr t0, 0x5c0", "trap", ["illegal instruction", "kernel+0x4"]),
        ("mulh t0, a0, a0\nunimp", "trap", ["illegal instruction", "kernel+0x8"]),
        ("lw t0, 0(a0)\nebreak", "trap", ["breakpoint", "kernel+0x8"]),
        ("jr zero", "trap", ["jump outside the code", "kernel+0x4"]),
        ("li t0, 0x90000000\njr t0", "trap", ["0x90000000"]),
        ("lw t0, 16(zero)", "trap", ["load outside the memory", "kernel+0x4"]),
        ("sw zero, 32(a0)", "stray-write", ["past the end", "kernel+0x4"]),
        ("sb zero, -1(a0)", "stray-write", ["before the start", "kernel+0x4"]),
        ("sw zero, 30(a0)", "stray-write", ["past the end"]),
        ("li t0, 0x80000000\nsw zero, 0(t0)", "stray-write", ["0x80000000", "kernel+0x8"]),
        ("li s3, 0", "register", ["s3"]),
        ("j .", "cycle-limit", ["kernel+0x4"]),
        ("wfi", "cycle-limit", []),
    ],
)
def test_a_fault_is_named_with_its_place(core, body, cause, words, tmp_path):
    fault = refusal(routine(tmp_path, f".option norvc\nnop\n{body}\nret", core, max_cycles=1000))
    assert fault.cause == cause
    assert all(word in fault.message for word in words), fault.message


@each_core
@pytest.mark.parametrize(
    ("body", "kinds"),
    [
        ("mulh t0, t0, t0", []),
        ("andi t0, t0, 1\nbeqz t0, 1f\nnop\n1:", ["branch"]),
        ("andi t0, t0, 4\nadd t0, t0, a0\nlw t0, 0(t0)", ["address"]),
        ("divu t0, a0, t0", ["time"]),
    ],
)
def test_the_leak_check_finds_what_was_planted(core, body, kinds, tmp_path):
    check = check_leaks(probed(tmp_path, f"lw t0, 12(a0)\n{body}\nret", core=core), 3, workers=1)
    assert [leak.kind for leak in check.leaks] == kinds


@pytest.mark.parametrize(("core", "cycles"), [*zip(CORES, (28_243, 18_253, 19_148, 19_148), strict=True)])
def test_the_reference_kernel_keeps_its_count_without_compressed_instructions(core, cycles):
    measurement = measure(job(core, kernel="ml-kem/ref", march="rv32im", edges="basic"))
    if " 12.2" not in measurement.setup.compiler:
        pytest.skip("these figures are from GCC 12.2")
    assert measurement.cycles == cycles
