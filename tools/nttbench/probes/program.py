"""Probes as a kernel that times each with the core's cycle counter, and what its output must be."""

import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

from nttbench.cache import build_once
from nttbench.catalog.cores import Core
from nttbench.catalog.kernels.manifest import KernelSection
from nttbench.catalog.kernels.ring import RingKernel, resolve
from nttbench.catalog.manifest import parse
from nttbench.catalog.schemes import ring_scheme
from nttbench.errors import Refusal
from nttbench.files import digest
from nttbench.image import access
from nttbench.image.elf import read_elf
from nttbench.probes.probe import CODE_REGION, ProbeLoop, Timed, Times
from nttbench.records import Image
from nttbench.riscv.hart import Hart
from nttbench.riscv.operands import A0, RA
from nttbench.timing.follow import follow_hart
from nttbench.timing.ops import TimedOp

# The kernel's array holds the scratch bytes, a checksum, the sum of all calls' cycles, and a word for each probe.
_WORDS, _SCRATCH_WORDS = 256, 32
MOST_PROBES = _WORDS - _SCRATCH_WORDS - 2
OUTPUT_BYTES = 4 * _WORDS
_SOURCE = "probes.S"
_MANIFEST = {
    "name": "probes",
    "ring": {"n": _WORDS, "q": 7681},
    "element": "uint32_t",
    "stack_limit": 1024,
    "sources": [_SOURCE],
    "ops": {"ntt": {"symbol": "run_probes"}},
}
_MAIN = """
.option norvc
.option norelax
.text
.globl run_probes
.balign 64
run_probes:
    addi sp, sp, -64
    .set at, 0
    .irp register, ra, s0, s1, s2, s3, s4, s5, s6
    {store} \\register, at(sp)
    .set at, at + 8
    .endr
    mv a1, a0
    lla s0, probes                      // each has a word for its place, and a byte for each call's turns
    addi s1, a0, {results}
    li s2, 0                            // the checksum
    li s3, 0                            // the sum of all calls' cycles
1:  lw s4, 4(s0)
2:  lw t1, 0(s0)
    add t1, t1, s0
    andi a0, s4, 255
    {read_s5}
    jalr t1
    {read_t0}
    sub s5, t0, s5
    add s2, s2, a0
    add s3, s3, s5
    sub t0, s5, s6                      // this call's cycles, less those of the one before
    mv s6, s5
    srli s4, s4, 8
    bnez s4, 2b
    sw t0, 0(s1)
    addi s1, s1, 4
    addi s0, s0, 8
    lw t0, 0(s0)
    bnez t0, 1b
    sw s2, {results} - 8(a1)
    sw s3, {results} - 4(a1)
    .set at, 0
    .irp register, ra, s0, s1, s2, s3, s4, s5, s6
    {load} \\register, at(sp)
    .set at, at + 8
    .endr
    addi sp, sp, 64
just_return:
    ret
"""
_CLEARED = ("t0", "t1", "t2", "t3", "a4", "a5", "a6", "a7")


def probe_kernel(core: Core, probes: Sequence[ProbeLoop]) -> RingKernel:
    """The kernel that runs these probes. Its one op is called `ntt`, and it takes any input."""
    text = "\n".join(_source(core, probes)) + "\n"

    def write(folder: Path) -> list[Path]:
        (folder / _SOURCE).write_text(text)
        return []

    section = parse(KernelSection, _MANIFEST)
    assert section.ring
    return resolve(section, ring_scheme(section.ring), build_once("probes/source", digest(text), write, [_SOURCE]))


def read_times(image: Image, probes: Sequence[ProbeLoop], output: bytes, call_cycles: int) -> Times:
    """The times in the kernel's output. Raises Refusal unless the probes computed what they do in Python."""
    checksum, total, *differences = struct.unpack_from(f"<2I{len(probes)}i", output, 4 * _SCRATCH_WORDS)
    elf = read_elf(image.elf)
    hart = Hart(image.isa.xlen, image.ram.start, elf.memory)
    tables = access.constants(image)[0]
    times, expected = {}, 0
    for index, (probe, cycles) in enumerate(zip(probes, differences, strict=True)):
        for turns in probe.turns:
            hart.pc, hart.registers[RA] = elf.addresses[f"probe_{index}"], image.markers.returned
            hart.registers[A0 : A0 + 2] = turns, image.arrays["a"].start
            ops = list(follow_hart(hart, image.markers.returned, range(tables.start, tables.end)))
            expected += hart.registers[A0]
        start = elf.addresses[f"loop_{index}"]
        times[probe.name] = Timed(cycles, probe.turns[2] - probe.turns[1], _one_turn(ops, start), start)
    if checksum != expected % (1 << 32):
        raise Refusal("wrong-result", f"the probes' checksum is {checksum:#010x}, expected {expected % 2**32:#010x}")
    if not 0 < total <= call_cycles:
        raise Refusal("clocks", f"the probes counted {total:,} cycles inside a call of {call_cycles:,}")
    return times


def _one_turn(ops: list[TimedOp], start: int) -> tuple[TimedOp, ...]:
    """The second turn of the loop at `start`."""
    first, second, *_ = (index + 1 for index, op in enumerate(ops) if op.kind == "taken" and op.target == start)
    return tuple(ops[first:second])


def _source(core: Core, probes: Sequence[ProbeLoop]) -> Iterator[str]:
    width = "d" if core.isa.xlen == 64 else "w"
    readings = {f"read_{register}": _read_cycles(core, register) for register in ("s5", "t0")}
    yield _MAIN.format(store=f"s{width}", load=f"l{width}", results=4 * (_SCRATCH_WORDS + 2), **readings)
    walks = [index for index, probe in enumerate(probes) if probe.region]
    for index, probe in enumerate(probes):
        if not probe.region:
            yield from _routine(index, probe)
    for index in walks:  # The walks touch the start of each KiB, so their own code keeps to other sets.
        yield from (".balign 1024", ".skip 512", *_routine(index, probes[index]))
    if walks:
        yield from (".balign 1024", f"{CODE_REGION}:", f".rept {max(probe.region for probe in probes) // 4}")
        yield from ("ret", ".endr")
    yield "probes:"
    for index, probe in enumerate(probes):
        yield f".word probe_{index} - .; .byte {', '.join(map(str, probe.turns))}, 0"
    yield from (".word 0", ".section .rodata", ".balign 8", "constants: .fill 128, 1, 0x35")


def _routine(index: int, probe: ProbeLoop) -> Iterator[str]:
    """The function of a probe. It runs a0 turns, and returns a sum of its results. Only `c.` lines are compressed."""
    lines = [
        *(f"probe_{index}:  // {probe.name}", "mv t6, ra"),
        *(f"li {register}, 5" for register in _CLEARED),
        *probe.setup,
        f"loop_{index}:",
        *probe.body,
        *("addi a0, a0, -1", f"bnez a0, loop_{index}"),
        *("9: add t0, t0, t1", "add t2, t2, t3", "add a0, t0, t2", "mv ra, t6", "ret"),
    ]
    for line in lines:
        yield f".option push; .option rvc; {line}; .option pop" if line.startswith("c.") else line
    if sum(line.startswith("c.") for line in lines) % 2:
        yield ".2byte 0"


def _read_cycles(core: Core, register: str) -> str:
    match core.spec.counters:
        case "soc":
            return f"lui {register}, %hi({core.spec.monitor_address}); lw {register}, 4({register})"
        case "machine":
            return f"csrr {register}, mcycle"
        case "user":
            return f"rdcycle {register}"
