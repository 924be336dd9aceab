"""The built-in cores that have RTL: right results, Spike's instruction counts, and each one's own timing."""

from dataclasses import replace

import pytest

from nttbench.catalog.cores import builtin_cores
from nttbench.catalog.schemes import builtin_schemes
from nttbench.errors import UsageError
from nttbench.measure.measure import measure
from sampling import in_turn
from support import job, routine

SMALL_CORES = [core.name for core in builtin_cores().values() if core.has_rtl and not core.spec.slow]
QUICK_CORES = [name for name in SMALL_CORES if name != "serv"]  # It would take minutes over a large ring.
SCHEMES = [name for name, scheme in builtin_schemes().items() if scheme.default]


def assert_retires_what_spike_does(core, kernel, op):
    isa = str(builtin_cores()[core].isa)
    on_spike = job("spike-rv64gc" if "64" in isa else "spike-rv32im", kernel=kernel, op=op, edges="basic")
    on_spike = replace(on_spike, core=replace(on_spike.core, isa=builtin_cores()[core].isa))
    measurement = measure(job(core, kernel=kernel, op=op, edges="basic"))
    assert measurement.clock == "markers"
    assert measurement.cycles > measurement.instret == measure(on_spike).instret


def quick_or_slow(core):
    """One Ibex and one CV32E40 stand for the other in the quick tests, as each needs a simulator.

    test_own_core.py runs SERV on a small ring.
    """
    is_slow = core in ("ibex-maxperf", "cv32e40x", "cva6", "serv")
    return pytest.param(core, marks=pytest.mark.slow) if is_slow else core


@pytest.mark.parametrize("core", [*map(quick_or_slow, [*SMALL_CORES, "cva6", "rocket"])])
def test_a_reference_kernel_is_right_and_retires_what_spike_does(core):
    assert_retires_what_spike_does(core, "ml-kem/ref", "ntt")


@pytest.mark.slow
@pytest.mark.parametrize(("scheme", "op", "core"), in_turn(SCHEMES, ["ntt", "intt"], last=QUICK_CORES))
def test_every_reference_kernel_is_right_and_retires_what_spike_does(core, scheme, op):
    assert_retires_what_spike_does(core, f"{scheme}/ref", op)


def cost(folder, core, instruction):
    """The cycles of one more of the instruction in a row of them."""
    few, more = (measure(routine(folder / str(n), f".rept {n}\n{instruction}\n.endr\nret", core)) for n in (4, 12))
    return (more.cycles - few.cycles) / 8


@pytest.mark.parametrize(
    ("core", "instruction", "cycles"),
    [
        # PicoRV32's manual gives these, for memory that answers at once.
        ("picorv32-im-serial", "mul t0, a0, a0", 40),
        ("picorv32-im-serial", "mulh t0, a0, a0", 72),
        ("picorv32-im-fast", "add t0, a0, a0", 3),
        ("picorv32-im-fast", "slli t0, a0, 31", 3),
        ("picorv32-im-fast", "lw t0, 0(a0)", 5),
        ("vexriscv", "add t0, t0, a0", 1),
        ("vexriscv", "mul t0, a0, a0", 1),
        ("vexriscv", "mul t0, t0, a0", 3),
        ("rocket", "add t0, t0, a0", 1),
    ],
)
def test_an_instruction_has_its_known_cost(core, instruction, cycles, tmp_path):
    assert cost(tmp_path, core, instruction) == cycles


def test_compressed_instructions_make_smaller_code():
    plain, compressed = (measure(job(core, kernel="ml-kem/ref")) for core in ("picorv32-im", "picorv32-imc"))
    assert compressed.code_bytes < 0.8 * plain.code_bytes


def test_look_ahead_memory_needs_a_wait_state_to_hide():
    with pytest.raises(UsageError, match="takes 1 to 255 wait states, not 0"):
        job("picorv32-im-fast", kernel="ml-kem/ref", wait_states=0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("core", "counts"),
    [("picorv32-im", (0, 1, 2, 3)), ("picorv32-im-fast", (1, 3)), ("vexriscv", (0, 1, 2)), ("rocket", (0, 1))],
)
def test_each_wait_state_costs_cycles_and_no_instructions(core, counts):
    """One core for each way to reach memory, as every count needs a simulator of its own."""
    results = [measure(job(core, kernel="ml-kem/ref", wait_states=count, edges="basic")) for count in counts]
    first_calls = [result.cold_cycles or result.cycles for result in results]
    assert first_calls == sorted(set(first_calls))
    assert len({result.instret for result in results}) == 1
