"""Bit interleaving: one word has a lane's even bits and the other its odd bits, so that each rotates on its own."""

from nttbench.codegen.assembler.assembly import Line, note, parse
from nttbench.codegen.keccak.lanes import LANE_BITS, LANES, STATE_BYTES

# For each distance, the places in a word whose binary number has a 0 at that weight.
_MASKS = {16: 0x0000FFFF, 8: 0x00FF00FF, 4: 0x0F0F0F0F, 2: 0x33333333, 1: 0x55555555}


def interleaved(lane: int) -> int:
    """The lane with its even bits in the low word, and its odd bits in the high word."""
    return sum((lane >> z & 1) << (z // 2 + 32 * (z % 2)) for z in range(LANE_BITS))


def conversion(state: str, back: bool) -> list[Line]:
    """A loop that interleaves each lane of the state that this register points at, or brings it back.

    Each step exchanges one bit of a bit's place in its word with the choice of the word. It changes t0 to t4 and
    a1 to a5.
    """
    masks = dict(zip(_MASKS, ("a1", "a2", "a3", "a4", "a5"), strict=True))
    steps = [
        f"srli t4, t2, {distance}; xor t4, t4, t3; and t4, t4, {masks[distance]}\n"
        f"xor t3, t3, t4; slli t4, t4, {distance}; xor t2, t2, t4"
        for distance in sorted(masks, reverse=not back)
    ]
    return [
        Line(""),
        *note("Each lane gets its bits back in order." if back else "Each lane is split into even and odd bits."),
        *parse(f"mv t0, {state}; addi t1, t0, {STATE_BYTES}"),
        *(Line("li", (register, str(_MASKS[distance]))) for distance, register in masks.items()),
        Line("3:", turns=len(LANES)),
        *parse("\n".join(["lw t2, 0(t0); lw t3, 4(t0); addi t0, t0, 8", *steps, "sw t3, -4(t0); sw t2, -8(t0)"])),
        Line("bne", ("t0", "t1", "3b"), turns=len(LANES)),
    ]
