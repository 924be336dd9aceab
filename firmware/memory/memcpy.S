/* void *memcpy(void *to, const void *from, size_t length), in the widest units in which both are aligned alike.
 *
 * a1 and a3 are the next source and target, and a2 is the target's end. */
#include "words.inc"

/* For addresses that agree mod `size`, copies up to the first boundary and then four units at a time. */
.macro copy_aligned load, store, size
    next_boundary \size
    copy_up a4, lbu, sb, 1
    whole_groups 4 * \size
    copy_up a4, \load, \store, \size, 4
.endm

function memcpy
    mv a3, a0
    sltiu t0, a2, WORD
    add a2, a0, a2
    bnez t0, .Lbytes /* The target might end before its first boundary. */
    xor t1, a0, a1
    andi t0, t1, WORD - 1
    bnez t0, .Lnarrow
    copy_aligned LOAD, STORE, WORD
    whole_groups WORD
    copy_up a4, LOAD, STORE, WORD
.Lbytes:
    copy_up a2, lbu, sb, 1
    ret

.Lnarrow:
#if WORD == 8
    andi t0, t1, 3
    bnez t0, 1f
    copy_aligned lw, sw, 4
    j .Lbytes
1:
#endif
    andi t0, t1, 1
    bnez t0, 1f
    copy_aligned lhu, sh, 2
    j .Lbytes
1:  whole_groups 4
    copy_up a4, lbu, sb, 1, 4
    j .Lbytes
    .size memcpy, . - memcpy
