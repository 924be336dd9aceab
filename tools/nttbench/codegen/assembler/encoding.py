"""What a line of assembly becomes: its instructions, their registers and their bytes."""

import functools
import re
from collections.abc import Iterable, Mapping

from nttbench.codegen.assembler.assembly import Line, Macro, fits_immediate
from nttbench.riscv.instructions import LOADS, STORES
from nttbench.timing.ops import kind_of

# The registers that every compressed instruction can name.
POPULAR = frozenset(["s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5"])
COMMUTATIVE = frozenset(["add", "addw", "and", "or", "xor"])

_REGISTER = re.compile(r"\\?[A-Za-z]\w*")


def instructions(line: Line) -> int:
    """How many instructions a line that calls no macro becomes, at most."""
    op = str(line.op)
    if op == "li":
        value = int(line.operands[1])
        if not -(1 << 31) <= value < 1 << 31:
            return 8
        return 1 if fits_immediate(value) or value % 4096 == 0 else 2
    if op in ("lla", "call"):
        return 2
    if not op or op.startswith(".") or op.endswith(":"):  # A comment, a directive or a label.
        return 0
    return 1


def code_bytes(lines: Iterable[Line]) -> int:
    """An upper bound on the size of the lines. The assembler and the linker may find shorter forms."""
    total, repeats = 0, 1
    for line in lines:
        if line.op in (".rept", ".endr"):
            repeats = int(line.operands[0]) if line.operands else 1
        total += repeats * (4 * instructions(line) if line.op == "li" else _bytes(line.op))
    return total


@functools.lru_cache(maxsize=4096)
def _bytes(op: Macro | str) -> int:
    return code_bytes(op.body) if isinstance(op, Macro) else 4 * instructions(Line(op))


@functools.lru_cache(maxsize=4096)
def is_straight(macro: Macro) -> bool:
    """Whether each instruction of the macro runs once: it has no label, jump or directive."""
    return all(instructions(line) and not _jumps(str(line.op)) for line in macro.body if line.op)


def _jumps(op: str) -> bool:
    return kind_of(op) in ("branch", "jal", "jalr")


def address(operand: str) -> tuple[int, str]:
    """The offset and the base of an operand such as `8(a0)`."""
    offset, _, base = operand.partition("(")
    return int(offset), base[:-1]


def registers(line: Line) -> tuple[str | None, tuple[str, ...]]:
    """The register that an instruction writes, if any, and those that it reads."""
    op, operands = str(line.op), line.operands
    if op in STORES:
        return None, (operands[0], address(operands[1])[1])
    if op in LOADS:
        return operands[0], (address(operands[1])[1],)
    if op in ("li", "lla"):
        return operands[0], ()
    if _jumps(op):
        return None, operands[:-1]
    return operands[0], tuple(operand for operand in operands[1:] if _REGISTER.match(operand))


def compresses(line: Line, homes: Mapping[str, str], xlen: int) -> bool:
    """Whether the assembler makes 16 bits of an instruction. `homes` has the registers that go by other names."""
    op, operands = str(line.op), [homes.get(operand, operand) for operand in line.operands]
    if op in ("lw", "sw", "ld", "sd"):
        (offset, base), size = address(operands[1]), 4 if op[1] == "w" else 8
        if base == "sp":
            return 0 <= offset < 64 * size
        return 0 <= offset < 32 * size and {operands[0], homes.get(base, base)} <= POPULAR
    if op == "li":
        return -32 <= int(operands[1]) < 32
    if op in ("mv", "ret", "j"):
        return True
    if len(operands) != 3:
        return False
    result, first, second = operands
    if op in COMMUTATIVE and result == second:
        first, second = second, first
    if result != first:
        return False
    if op in ("add", "slli"):
        return True
    if op in ("addi", "andi") or (op == "addiw" and xlen == 64):
        small = -32 <= int(second) < 32 or (result == "sp" and -512 <= int(second) < 512)
        return small and (op != "andi" or result in POPULAR)
    if op in ("srai", "srli"):
        return result in POPULAR
    return op in ("sub", "subw", *COMMUTATIVE) and {result, second} <= POPULAR
