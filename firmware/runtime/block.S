/* The memory that host and firmware share. The host fills it (tools/nttbench/image/block.py), and brings the record
 * home: the spares, the reply, and the output arrays with their guards. HTIF simulators call that the
 * signature. The spares hold the second call's input until the first call has returned, and then its output.
 * An image for a board that has no room for them has none.
 *
 * Only the names that an HTIF simulator asks for are global, so a kernel cannot link against the others. */

.macro htif_label name
    .globl \name
\name:
.endm

    .section .nttbench.block, "aw", @progbits
    .balign 64
    htif_label tohost
    .zero 64
    htif_label fromhost
    .zero 64

__nttbench_request:
    .zero HEADER_BYTES
__nttbench_spare:
    .irp array, ARRAYS
__nttbench_spare_\array:
    .zero HAS_SPARES * (.Lbytes_\array + GUARD_BYTES) /* Spaced as the arrays, so each pair meets a cache alike. */
    .endr
__nttbench_spare_end:
    .balign 64
__nttbench_reply:
    .zero HEADER_BYTES
    .irp array, ARRAYS
    .fill GUARD_BYTES, 1, 0xa5
__nttbench_\array:
    .zero .Lbytes_\array
    .endr
__nttbench_arrays_end:
    .fill TAIL_GUARD_BYTES, 1, 0xa5
__nttbench_block_end:

    .globl begin_signature, end_signature
    .set begin_signature, __nttbench_spare
    .set end_signature, __nttbench_reply + HEADER_BYTES + OUTPUT_BYTES
