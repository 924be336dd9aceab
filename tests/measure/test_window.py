"""The window holds the whole call and nothing else. Costs are those of PicoRV32 with one wait state."""

from dataclasses import replace

import pytest

from nttbench.backends.registry import backend_for
from nttbench.errors import Refusal
from nttbench.image.build import build_image
from nttbench.measure.counts import count_calls
from nttbench.measure.measure import measure
from nttbench.measure.runs import request_for
from nttbench.records import Count
from nttbench.workloads.workload import Input
from support import job, routine, small_kernel

EMPTY = 11  # jal and ret


def counts(job):
    measurement = measure(job)
    return measurement.cycles, measurement.instret


@pytest.mark.parametrize("core", ["picorv32-im", "picorv32-i"])
def test_an_empty_call_costs_11_cycles_and_2_instructions(core, tmp_path):
    measurement = measure(routine(tmp_path, "ret", core))
    assert (measurement.cycles, measurement.instret, measurement.clock) == (EMPTY, 2, "markers")
    assert (measurement.code_bytes, measurement.table_bytes, measurement.stack_bytes) == (4, 0, 0)


COSTS = {
    "add t0, t1, t2": 4,
    "lui t0, 1": 4,
    "jal zero, . + 4": 4,
    "bne zero, zero, . + 4": 4,
    "beq zero, zero, . + 4": 7,
    "lw t0, 0(a0)": 7,
    "sw zero, 0(a0)": 7,
    "mul t0, t1, t2": 6,
    "mulh t0, t1, t2": 6,
    "mulhu t0, t1, t2": 6,
    "remu t0, a0, a0": 40,
    **{f"slli t0, t1, {s}": 4 + s // 4 + s % 4 for s in (0, 1, 3, 4, 16, 31)},
}


@pytest.mark.parametrize("instruction", COSTS)
def test_each_instruction_has_its_known_cost(instruction, tmp_path):
    body = f".rept 10\n{instruction}\n.endr\nret"
    assert counts(routine(tmp_path, body)) == (EMPTY + 10 * COSTS[instruction], 12)


@pytest.mark.parametrize(
    ("body", "cycles", "instret"),
    [
        pytest.param("j 1f\n.size kernel, 4\n.globl other\nother:\n1: nop\nret", 4 + 4, 2, id="tail call"),
        pytest.param("beqz zero, 1f\nret\n1: nop\nret", 7 + 4, 2, id="two returns"),
        pytest.param("mv t1, ra\njal 1f\njr t1\n1: ret", 4 + 4 + 7, 3, id="return through another register"),
        pytest.param("lla t0, 1f\njr t0\n1: ret", 4 + 4 + 7, 3, id="computed jump"),
    ],
)
def test_the_whole_call_is_counted(body, cycles, instret, tmp_path):
    assert counts(routine(tmp_path, body)) == (EMPTY + cycles, 2 + instret)


def test_recursion_is_counted_to_the_outermost_return(tmp_path):
    body = """
        addi a1, a1, -1
        beqz a1, 1f
        addi sp, sp, -16
        sw ra, 0(sp)
        jal kernel
        lw ra, 0(sp)
        addi sp, sp, 16
    1:  ret"""
    recursive = routine(tmp_path, body)
    measurement = measure(replace(recursive, op=replace(recursive.op, args=("a", 4))))
    assert measurement.cycles == EMPTY + 4 + 7 + 3 * (4 + 4 + 4 + 7 + 4 + 7 + 4 + 7)
    assert (measurement.stack_bytes, measurement.stack_exact) == (48, False)


def test_a_compressed_call_inside_the_kernel_is_counted(tmp_path):
    body = "mv t1, ra\nc.jal 1f\njr t1\n1: c.nop\nret"
    assert measure(routine(tmp_path, body, "picorv32-imc")).instret == 6


@pytest.mark.parametrize("flags", ["-msave-restore", "-flto"])
def test_flags_that_move_code_leave_a_real_call(flags):
    plain, rtl, spike = (
        measure(job(core, kernel="ml-kem/ref", op="polymul", cflags=cflags))
        for core, cflags in (("spike-rv32im", ""), ("picorv32-im", flags), ("spike-rv32im", flags))
    )
    assert rtl.instret == spike.instret == pytest.approx(plain.instret, rel=0.1)
    assert flags in rtl.setup.flags


@pytest.mark.parametrize("core", ["picorv32-im", "picorv32-imc"])
def test_unrelated_code_ahead_of_the_kernel_does_not_move_the_count(core, tmp_path):
    body = "li t0, 9\n1: addi t0, t0, -1\nlw t1, 0(a0)\nbnez t0, 1b\nret"
    sizes = (0, 2, 4, 6) if core.endswith("c") else (0, 4, 12)
    assert len({counts(routine(tmp_path / str(size), body, core, ahead=f".zero {size}")) for size in sizes}) == 1


def test_memory_timing_changes_the_count_and_is_named(tmp_path):
    results = [measure(routine(tmp_path, "lw t0, 0(a0)\nret", wait_states=count)) for count in (0, 1, 2)]
    assert [result.setup.wait_states for result in results] == [0, 1, 2]
    assert results[0].cycles < results[1].cycles < results[2].cycles


def test_spike_counts_instructions_and_never_cycles(tmp_path):
    add, div = (routine(tmp_path / i, f".rept 100\n{i} t0, a0, a0\n.endr\nret", "spike-rv32im") for i in ("add", "div"))
    assert counts(add) == counts(div) == (None, 102)


def test_a_counter_that_wraps_in_the_call_gives_the_same_count(tmp_path):
    """The SoC's own counters start 4,096 below 2^32."""
    plain = routine(tmp_path, "li t0, 5000\n1: addi t0, t0, -1\nbnez t0, 1b\nret")
    wrapping = replace(plain, core=replace(plain.core, spec=plain.core.spec.model_copy(update={"counters": "soc"})))
    image = build_image(wrapping)
    run = backend_for(wrapping.system, wrapping.site).run(image, request_for(wrapping, Input("zeros", (0,) * 8)))
    by_counters = count_calls(wrapping, replace(run, windows=None), run.reply, counts_cycles=True)
    assert by_counters == (Count(*counts(plain)),)


@pytest.mark.parametrize("error", [Count(1, 0), Count(0, 1)])
def test_clocks_that_disagree_are_refused(error, tmp_path):
    empty = routine(tmp_path, "ret")
    run = backend_for(empty.system, empty.site).run(build_image(empty), request_for(empty, Input("zeros", (0,) * 8)))
    with pytest.raises(Refusal, match="two clocks disagree"):
        count_calls(empty, replace(run, windows=(Count(EMPTY + error.cycles, 2 + error.instret),)), run.reply, True)


def test_time_that_depends_on_data_shows_its_spread_and_its_function(tmp_path):
    measurement = measure(small_kernel(tmp_path, core="picorv32-i"))
    assert measurement.spread.min < measurement.cycles <= measurement.spread.max
    assert {"__mulsi3", "__udivsi3", "__hidden___udivsi3"} & set(measurement.spread.functions[:1])
    assert measure(small_kernel(tmp_path)).spread is None
