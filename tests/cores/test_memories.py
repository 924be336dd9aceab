"""The memories of a core with pipelined ports: wait states, a flash, a shared port, and the same on a board."""

import shutil
from dataclasses import replace

import pytest

from nttbench.files import shipped
from nttbench.measure.measure import measure
from nttbench.results import MemoryTiming, load_results
from support import ROOT, SMALL_RING, job, nttbench, refusal, routine, write

pytestmark = pytest.mark.slow

FLASH = {"fetch_wait_states": 2}
SHARED = {"memory_ports": "shared"}
OLD_BUS = SHARED | {"wait_states": 1}
SLOW_DATA = {"wait_states": 4, "fetch_wait_states": 1}
PLACES = ".section .rodata\n.balign 4\nconstant: .word 0\n.data\n.balign 4\nvariable: .word 0\n.text"
HORNER = str(ROOT / "examples/horner")


def cost(folder, core, code, memory):
    """The cycles of one more of the instruction in a row of them. t1 points to a constant, and t2 to a variable."""

    def cycles(count):
        body = f".option norvc\nlla t1, constant\nlla t2, variable\n.rept {count}\n{code}\n.endr\nret"
        return measure(routine(folder / str(count), body, core, ahead=PLACES, **memory)).cycles

    return (cycles(24) - cycles(16)) / 8


@pytest.mark.parametrize(
    ("core", "memory", "code", "cycles"),
    [
        ("cv32e40p", {}, "lw t0, 0(t1)", 1),
        ("cv32e40p", SHARED, "nop", 1),
        ("cv32e40p", SHARED, "lw t0, 0(t2)", 2),
        ("ibex-small", OLD_BUS, "nop", 2),
        ("ibex-small", OLD_BUS, "sw zero, 0(t2)", 4),
        ("ibex-small", FLASH, "nop", 3),
        ("ibex-small", FLASH, "lw t0, 0(t2)", 3),  # The RAM works beside the flash,
        ("ibex-small", FLASH, "sw zero, 0(a0)", 3),
        ("ibex-small", FLASH, "lw t0, -4(sp)", 3),
        ("ibex-small", FLASH, "lw t0, 0(t1)", 6),  # and a constant takes its turn with the fetches.
        ("ibex-small", SLOW_DATA, "nop", 2),
        ("ibex-small", SLOW_DATA, "lw t0, 0(t2)", 6),
        ("ibex-small", SLOW_DATA, "lw t0, 0(t1)", 4),
    ],
    ids=str,
)
def test_each_word_takes_its_memory_for_one_cycle_and_the_wait_states(core, memory, code, cycles, tmp_path):
    assert cost(tmp_path, core, code, memory) == cycles


@pytest.mark.parametrize("counters", ["machine", "soc"])
@pytest.mark.parametrize(("core", "memory", "cycles"), [("ibex-small", SLOW_DATA, 8), ("cv32e40p", SHARED, 4)], ids=str)
def test_the_clocks_agree_however_full_the_prefetch_buffer_is(core, memory, cycles, counters, tmp_path):
    def counted(name, body):
        chosen = routine(tmp_path / name, body, core, **memory)
        spec = chosen.core.spec.model_copy(update={"counters": counters})
        return measure(replace(chosen, core=replace(chosen.core, spec=spec))).cycles

    assert counted("empty", "ret") == cycles
    assert counted("stores", "sw zero, 0(a0)\nsw zero, 4(a0)\nret") > cycles
    assert counted("quotient", "li t0, 1\ndivu t0, a0, t0\nret") > cycles + 30


def test_a_sweep_saves_a_figure_for_each_memory(tmp_path):
    out = tmp_path / "out.json"
    options = ["--core=ibex-small", "--kernel=ml-kem/ref", "--op=ntt", "--edges=basic", "--out", out]
    done = nttbench("bench", *options, "--fetch-wait-states=0", "--fetch-wait-states=2")
    sram, flash = load_results(out).measurements
    assert [m.setup.memory_timing for m in (sram, flash)] == [MemoryTiming(0, "separate", n) for n in (0, 2)]
    assert sram.cycles < flash.cycles
    assert sram.instret == flash.instret
    assert "SRAM with 0 wait states on each port" in done.stdout
    assert "SRAM with 0 wait states and flash with 2 wait states" in done.stdout


@pytest.mark.parametrize(("board", "memory"), [("ulx3s", {}), ("ulx3s", FLASH), ("icebreaker", OLD_BUS)], ids=str)
def test_a_board_counts_what_the_simulator_counts_on_the_same_memory(board, memory):
    options = {"kernel": "ml-kem/ref", "edges": "basic", **memory}
    on_board = measure(job("ibex-small", board=board, port="virtual", **options))
    simulated = measure(job("ibex-small", **options))
    assert (on_board.cycles, on_board.instret) == (simulated.cycles, simulated.instret)
    assert on_board.setup.memory_timing == simulated.setup.memory_timing


def test_a_board_names_a_trap(tmp_path):
    fault = refusal(routine(tmp_path, ".option norvc\nnop\nebreak", "ibex-small", board="ulx3s", port="virtual"))
    assert "breakpoint" in fault.message
    assert "kernel+0x4" in fault.message


@pytest.mark.parametrize(("core", "memory"), [("ibex-small", {}), ("cv32e40p", {}), ("ibex-small", OLD_BUS)], ids=str)
def test_an_accelerator_takes_the_same_cycles_behind_any_core(core, memory):
    options = {"accel": HORNER, "ring": SMALL_RING, "kernel": "*/accel"}
    pipelined, plain = measure(job(core, **options, **memory)), measure(job("picorv32-im", **options))
    assert pipelined.accel_cycles == plain.accel_cycles > 0
    assert pipelined.cycles > pipelined.accel_cycles + 2 * 8 * 2  # Eight words each way, of two cycles or more.


def test_the_dma_engine_is_watched_behind_a_pipelined_port(tmp_path):
    body = "accel_load(a, ACCEL_NATURAL); accel_run(); accel_store(a + 1, ACCEL_NATURAL);"
    source = write(tmp_path, {"own.c": f'#include "accel.h"\nvoid ntt(uint32_t *a) {{ {body} }}\n'}) / "own.c"
    fault = refusal(job("ibex-small", accel=HORNER, ring=SMALL_RING, source=source, symbol="ntt"))
    assert "the DMA engine wrote past the end of the array" in fault.message


def test_a_users_obi_core_needs_no_file_of_ours_and_takes_its_memory_from_its_manifest(tmp_path):
    folder = shutil.copytree(shipped("cores", "ibex"), tmp_path / "my ibex")
    common = (folder / "core.toml").read_text().partition("\n[variants")[0].replace('counters = "machine"\n', "")
    (folder / "core.toml").write_text(f'name = "mine"\nfetch_wait_states = 2\n{common}')
    options = {"kernel": "ml-kem/ref", "edges": "basic"}
    assert measure(job(str(folder), **options)).cycles == measure(job("ibex-small", **options, **FLASH)).cycles
