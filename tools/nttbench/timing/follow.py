"""Runs machine code, and describes each instruction that runs to the timing model."""

from collections.abc import Iterator

from nttbench.riscv.decode import decode_at
from nttbench.riscv.hart import Hart, Trap
from nttbench.riscv.operands import Decoded, Kind
from nttbench.timing.ops import TimedOp, kind_of

_BY_DATA = frozenset(["mul", "mulh", "mulw", "div"])


def follow_hart(hart: Hart, until: int, constants: range) -> Iterator[TimedOp]:
    """Steps until the PC is `until`. A load from `constants` reads a table. Raises Trap as the hart does."""
    known: dict[int, tuple[Decoded, TimedOp]] = {}
    registers, xlen = hart.registers, hart.xlen
    while (pc := hart.pc) != until:
        instruction, op = known.get(pc) or known.setdefault(pc, _decoded(hart))
        first, second = registers[instruction.rs1], registers[instruction.rs2]
        hart.execute(instruction)
        if op.kind in _BY_DATA:
            op = op._replace(zeros=(xlen - first.bit_length(), xlen - second.bit_length()))
        elif op.kind == "load" and first + instruction.imm in constants:
            op = op._replace(kind="constant")
        elif op.kind in ("jal", "jalr"):
            op = op._replace(target=hart.pc)
        elif op.kind == "branch" and hart.pc != pc + op.size:
            op = op._replace(kind="taken", target=hart.pc)
        elif op.kind.startswith("shift") and instruction.kind is Kind.REGISTER:
            op = op._replace(distance=second % xlen)
        yield op


def timed_op(instruction: Decoded) -> TimedOp:
    """The instruction, with all that does not depend on its operands' values."""
    kind = kind_of(instruction.mnemonic)
    distance = instruction.imm if kind.startswith("shift") else 0
    registers = (instruction.rd or None, instruction.rs1 or None, instruction.rs2 or None)
    return TimedOp(kind, *registers, instruction.size, distance)


def _decoded(hart: Hart) -> tuple[Decoded, TimedOp]:
    instruction = decode_at(hart.memory, hart.pc - hart.base, hart.xlen)
    if instruction is None:
        raise Trap(hart.pc, "an instruction outside RV32 and RV64 with I, M, C, Zba and Zbb")
    return instruction, timed_op(instruction)
