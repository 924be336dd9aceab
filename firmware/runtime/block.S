/* The memory that host and firmware share. The host fills it (tools/nttbench/image/block.py), and brings
 * the record home: the reply, a guard, and the output array. HTIF simulators call that the signature. */
#include "runtime.h"

.macro label name
    .globl \name
\name:
.endm

    .section .nttbench.block, "aw", @progbits
    .balign 64
    label tohost
    .zero 64
    label fromhost
    .zero 64

    label __nttbench_request
    .zero HEADER_BYTES
    label __nttbench_spare
#if WARM_CALL
    .zero ARRAY_COUNT * (ARRAY_BYTES + GUARD_BYTES)
    .balign 64
#endif
    label begin_signature
    label __nttbench_reply
    .zero HEADER_BYTES
    .irp array, ARRAYS
    .fill GUARD_BYTES, 1, 0xa5
    label __nttbench_\array
    .zero ARRAY_BYTES
    .endr
    label __nttbench_arrays_end
    .fill TAIL_GUARD_BYTES, 1, 0xa5
    label __nttbench_block_end

    .globl __nttbench_arrays, end_signature
    .set __nttbench_arrays, __nttbench_reply + HEADER_BYTES + GUARD_BYTES
    .set end_signature, __nttbench_arrays + ARRAY_BYTES
