/* What memcpy, memmove and memset share. They access only the bytes that they are given, never misaligned, and
 * branch on addresses and lengths alone. They are assembly so that no compiler or flag changes their cycles. */

#if __riscv_xlen == 64
#define LOAD ld
#define STORE sd
#define WORD 8
#else
#define LOAD lw
#define STORE sw
#define WORD 4
#endif

.macro function name
    .section .text.\name, "ax"
    .balign 4
    .globl \name
    .type \name, @function
\name:
.endm

/* Copies upwards from a1 to a3, `count` units of `size` bytes a turn, until a3 is \end. It may be there already. */
.macro copy_up end, load, store, size, count=1
    beq a3, \end, 9f
8:  \load t0, 0(a1)
    .if \count == 4
    \load t1, \size(a1)
    \load t2, 2 * \size(a1)
    \load a5, 3 * \size(a1)
    .endif
    addi a1, a1, \count * \size
    \store t0, 0(a3)
    .if \count == 4
    \store t1, \size(a3)
    \store t2, 2 * \size(a3)
    \store a5, 3 * \size(a3)
    .endif
    addi a3, a3, \count * \size
    bne a3, \end, 8b
9:
.endm

/* Sets a4 to the end of as many whole groups of `size` bytes as lie between a3 and a2. */
.macro whole_groups size
    sub a4, a2, a3
    andi a4, a4, -(\size)
    add a4, a4, a3
.endm

/* Sets a4 to the first multiple of `size` at or after a3. */
.macro next_boundary size
    addi a4, a3, \size - 1
    andi a4, a4, -\size
.endm
