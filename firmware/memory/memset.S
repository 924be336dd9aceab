/* void *memset(void *to, int byte, size_t length). a3 is the next target, and a2 the target's end. */
#include "words.inc"

/* Stores a1 at a3, `count` units of `size` bytes a turn, until a3 is \end. It may be there already. */
.macro fill end, store, size, count=1
    beq a3, \end, 9f
8:  \store a1, 0(a3)
    .if \count == 4
    \store a1, \size(a3)
    \store a1, 2 * \size(a3)
    \store a1, 3 * \size(a3)
    .endif
    addi a3, a3, \count * \size
    bne a3, \end, 8b
9:
.endm

/* Repeats the low `bits` of a1 in the next `bits`. */
.macro double bits
    slli t0, a1, \bits
    or a1, a1, t0
.endm

function memset
    mv a3, a0
    sltiu t0, a2, WORD
    add a2, a0, a2
    bnez t0, .Lbytes /* The target might end before its first boundary. */
    andi a1, a1, 0xff
    double 8
    double 16
#if WORD == 8
    double 32
#endif
    next_boundary WORD
    fill a4, sb, 1
    whole_groups 4 * WORD
    fill a4, STORE, WORD, 4
    whole_groups WORD
    fill a4, STORE, WORD
.Lbytes:
    fill a2, sb, 1
    ret
    .size memset, . - memset
