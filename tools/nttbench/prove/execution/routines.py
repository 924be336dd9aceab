"""libgcc's software products and quotients for RV32I, each with the M instructions that compute the same.

Their loops end when an operand runs out of bits, so to follow every path would take long. A routine is known by its
instructions, never by its name: code that differs in any of them is run as it stands.
"""

from typing import NamedTuple

from nttbench.prove.claim import Claim
from nttbench.riscv.decode import decode_at
from nttbench.riscv.operands import RA, REGISTER_NAMES, SP, Decoded, Kind

_CALL = "call multiply"


class Routine(NamedTuple):
    """After the `effect`, the `destroyed` registers are unset and the routine returns. Its branches depend on the
    values that the `tested` registers had at its entry."""

    code: str
    effect: tuple[Decoded, ...]
    destroyed: tuple[int, ...]
    tested: tuple[int, ...]


def _registers(names: str) -> tuple[int, ...]:
    return tuple(REGISTER_NAMES.index(name) for name in names.split())


def _operations(*lines: str) -> tuple[Decoded, ...]:
    return tuple(Decoded(name, Kind.REGISTER, *_registers(rest)) for name, rest in (s.split(" ", 1) for s in lines))


# __mulsi3. Each turn keeps a0 + a2 a1 the same mod 2^32, and halves a1. It starts at the product and ends with a1 = 0.
MULTIPLY = Routine(
    """addi a2, a0, 0; addi a0, zero, 0; andi a3, a1, 1; beq a3, zero, .+8; add a0, a0, a2; srli a1, a1, 1;
    slli a2, a2, 1; bne a1, zero, .-20; jalr zero, 0(ra)""",
    _operations("mul a0 a0 a1"),
    destroyed=_registers("a1 a2 a3"),
    tested=_registers("a1"),
)

# __muldi3. The same loop on register pairs gives the whole product of the low words, and the two cross products are
# added to its high word.
MULTIPLY_PAIRS = Routine(
    f"""addi t3, a0, 0; addi sp, sp, -16; addi t1, a3, 0; sw ra, 12(sp); addi a0, a2, 0; addi a7, t3, 0;
    addi a3, a2, 0; addi a4, zero, 0; addi a5, zero, 0; addi a6, zero, 0; andi t4, a3, 1; slli a2, a4, 1;
    beq t4, zero, .+20; add a6, a7, a6; add a5, a5, a4; sltu a4, a6, a7; add a5, a4, a5; srli a4, a7, 31;
    srli a3, a3, 1; or a4, a2, a4; slli a7, a7, 1; bne a3, zero, .-44; beq a1, zero, .+12; {_CALL}; add a5, a5, a0;
    beq t1, zero, .+20; addi a0, t3, 0; addi a1, t1, 0; {_CALL}; add a5, a0, a5; lw ra, 12(sp); addi a0, a6, 0;
    addi a1, a5, 0; addi sp, sp, 16; jalr zero, 0(ra)""",
    (
        Decoded("sw", Kind.STORE, rs1=SP, rs2=RA, imm=-4),
        *_operations("mul a4 a0 a3", "mul a5 a1 a2", "add a4 a4 a5", "mulhu a5 a0 a2", "add a1 a4 a5", "mul a0 a0 a2"),
    ),
    destroyed=_registers("a2 a3 a4 a5 a6 a7 t1 t3 t4"),
    tested=_registers("a1 a2 a3"),
)

# __udivsi3, which also leaves the remainder. It doubles the divisor until twice that exceeds the dividend, and then
# takes one bit of the quotient for each halving. For a divisor of 0 it gives what divu and remu do.
DIVIDE = Routine(
    """addi a2, a1, 0; addi a1, a0, 0; addi a0, zero, -1; beq a2, zero, .+56; addi a3, zero, 1; bgeu a2, a1, .+20;
    bge zero, a2, .+16; slli a2, a2, 1; slli a3, a3, 1; bltu a2, a1, .-12; addi a0, zero, 0; bltu a1, a2, .+12;
    sub a1, a1, a2; or a0, a0, a3; srli a3, a3, 1; srli a2, a2, 1; bne a3, zero, .-20; jalr zero, 0(ra)""",
    _operations("divu a2 a0 a1", "remu a1 a0 a1", "add a0 a2 zero"),
    destroyed=_registers("a2 a3"),
    tested=_registers("a0 a1"),
)


def routine_at(claim: Claim, pc: int) -> Routine | None:
    """The routine that starts at this address, if any does."""
    first = decode_at(claim.memory, pc - claim.base, claim.xlen)
    if claim.xlen != 32 or not first or (first.mnemonic, first.imm) != ("addi", 0):  # Each starts with a move.
        return None
    return next((routine for routine in (MULTIPLY, MULTIPLY_PAIRS, DIVIDE) if _matches(claim, pc, routine)), None)


def _matches(claim: Claim, pc: int, routine: Routine) -> bool:
    for line in routine.code.split(";"):
        found = decode_at(claim.memory, pc - claim.base, claim.xlen)
        if not found or found.size != 4 or pc % 4 or pc not in claim.code or pc + 3 not in claim.code:
            return False
        if line.strip() == _CALL:
            if (found.kind, found.rd) != (Kind.JAL, RA) or not _matches(claim, pc + found.imm, MULTIPLY):
                return False
        elif str(found) != line.strip():
            return False
        pc += 4
    return True
