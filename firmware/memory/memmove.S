/* void *memmove(void *to, const void *from, size_t length), in words if both are aligned alike.
 *
 * It copies downwards if the target starts inside the source. a1 and a3 are the next source and target. */
#include "words.inc"

/* Copies downwards from below a1 to below a3, until a3 is \end. It may be there already. */
.macro copy_down end, load, store, size
    beq a3, \end, 9f
8:  \load t0, -\size(a1)
    addi a1, a1, -\size
    addi a3, a3, -\size
    \store t0, 0(a3)
    bne a3, \end, 8b
9:
.endm

function memmove
    sub t2, a0, a1
    andi t1, t2, WORD - 1
    sltiu t0, a2, WORD
    or t1, t1, t0 /* Not 0 if only bytes can be moved. */
    bltu t2, a2, .Ldown

    mv a3, a0
    add a2, a0, a2
    bnez t1, 1f
    next_boundary WORD
    copy_up a4, lbu, sb, 1
    whole_groups WORD
    copy_up a4, LOAD, STORE, WORD
1:  copy_up a2, lbu, sb, 1
    ret

.Ldown:
    add a1, a1, a2
    add a3, a0, a2
    bnez t1, 1f
    andi a4, a3, -WORD
    copy_down a4, lbu, sb, 1
    addi a4, a0, WORD - 1
    andi a4, a4, -WORD
    copy_down a4, LOAD, STORE, WORD
1:  copy_down a0, lbu, sb, 1
    ret
    .size memmove, . - memmove
