/* Calls the kernel between two readings of the counters, and looks for what it damaged. */
#include "runtime.h"

#define CALLEE_SAVED 4, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
#define CALLEE_SAVED_FLOAT 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
/* Register k holds SENTINEL + k during the call. */
#if __riscv_xlen == 64
#define SENTINEL 0x5ca1ab1e5afe0000
#else
#define SENTINEL 0x5afe0000
#endif

#if COUNTERS_SOC
#define READ_CYCLE(rd) lui rd, %hi(MONITOR_ADDRESS); lw rd, 4(rd)
#define READ_INSTRET(rd) lui rd, %hi(MONITOR_ADDRESS); lw rd, 8(rd)
#elif COUNTERS_MACHINE
#define READ_CYCLE(rd) csrr rd, mcycle
#define READ_INSTRET(rd) csrr rd, minstret
#else
#define READ_CYCLE(rd) rdcycle rd
#define READ_INSTRET(rd) rdinstret rd
#endif

    .option norelax
    .option norvc

/* The calibration and the call run the same two macros, from the start of a cache line, so that all but
 * the call cancels out. Only low words are read: their difference is right across a wrap, and cannot tear. */
.macro open_window slot
    lla t2, __nttbench_reply + \slot
    sw zero, 0(t2)
#if DRAIN_TURNS
    /* Lets a write buffer empty. Earlier stores would else hold up the two below, and not alike each time. */
    li t0, DRAIN_TURNS
8:  addi t0, t0, -1
    bnez t0, 8b
#endif
    j 9f
    .balign 64
9:  READ_INSTRET(t0)
    sw t0, 4(t2)
    READ_CYCLE(t0)
    sw t0, 0(t2)
    nop
.endm

/* The reading goes to ra, which the return has just used. Any other register may still be waiting for a
 * product or quotient that the kernel never needed, and would hold the reading up. */
.macro close_window slot
    nop
    READ_CYCLE(ra)
    READ_INSTRET(t1)
    lla t2, __nttbench_reply + \slot
    lw t3, 0(t2)
    sub t0, ra, t3
    sw t0, 0(t2)
    lw t3, 4(t2)
    sub t1, t1, t3
    sw t1, 4(t2)
.endm

/* Stores the accelerator's count in the reply: as it stands, or less the count stored before. */
.macro read_accelerator less=0
#ifdef ACCEL_CYCLES_ADDRESS
    lla t2, __nttbench_reply
    li t0, ACCEL_CYCLES_ADDRESS
    lw t0, 0(t0)
    .if \less
    lw t1, REPLY_ACCEL_CYCLES(t2)
    sub t0, t0, t1
    .endif
    sw t0, REPLY_ACCEL_CYCLES(t2)
#endif
.endm

/* Sets bit \bit of t5 unless \register equals \expected. */
.macro expect register, expected, bit
    sub t1, \register, \expected
    snez t1, t1
    slli t1, t1, \bit
    or t5, t5, t1
.endm

    .section .nttbench.driver, "ax"
    .balign 64
    .globl __nttbench_driver
__nttbench_driver:
    /* Twice, so that the calibration that is kept has no cache miss in it. */
    li s0, 2
1:  open_window REPLY_EMPTY_CYCLES
__nttbench_idle:
    close_window REPLY_EMPTY_CYCLES
    addi s0, s0, -1
    bnez s0, 1b

__nttbench_next_call:
    li t0, SENTINEL
    .irp k, CALLEE_SAVED
    addi x\k, t0, \k
    .endr
#ifndef __riscv_float_abi_soft
    .irp k, CALLEE_SAVED_FLOAT
    fmv.w.x f\k, x\k
    .endr
#endif
    read_accelerator
    load_arguments
    open_window REPLY_CYCLES
    jal KERNEL
    close_window REPLY_CYCLES
    read_accelerator less=1

    lla t6, __nttbench_reply
    li t5, 0
    lla t0, __nttbench_stack_end
    expect sp, t0, 2
    lla t0, __global_pointer$
    expect gp, t0, 3
    li t0, SENTINEL
    .irp k, CALLEE_SAVED
    addi t2, t0, \k
    expect x\k, t2, \k
    .endr
    sw t5, REPLY_CHANGED_REGISTERS(t6)
    bnez t5, __nttbench_finish
#ifndef __riscv_float_abi_soft
    li t0, SENTINEL & 0xffffffff
    .irp k, CALLEE_SAVED_FLOAT
    addi t2, t0, \k
    fmv.x.w t3, f\k
    expect t3, t2, \k
    .endr
    sw t5, REPLY_CHANGED_FLOAT_REGISTERS(t6)
    bnez t5, __nttbench_finish
#endif

#if WARM_CALL
    lla t6, __nttbench_reply
    lla t0, __nttbench_request
    lw t0, REQUEST_CALLS(t0)
    lw t1, REPLY_CALLS(t6)
    addi t1, t1, 1
    sw t1, REPLY_CALLS(t6)
    lla a0, __nttbench_arrays
    lla a1, __nttbench_spare
    li t2, 1
    bne t1, t2, __nttbench_compare_calls
    beq t0, t2, __nttbench_last_look

    /* Exchange the cold call's output with the spare copy of the input, and call again. The array is loaded
     * last, so that it stays in a cache which cannot hold both. */
    lw t0, REPLY_CYCLES(t6)
    sw t0, REPLY_COLD_CYCLES(t6)
    lw t0, REPLY_INSTRET(t6)
    sw t0, REPLY_COLD_INSTRET(t6)
    lla a2, __nttbench_arrays_end
1:  LOAD t1, 0(a1)
    LOAD t0, 0(a0)
    STORE t1, 0(a0)
    STORE t0, 0(a1)
    addi a0, a0, REGISTER_BYTES
    addi a1, a1, REGISTER_BYTES
    bltu a0, a2, 1b
    j __nttbench_next_call

    /* Only the warm output goes home, so the cold one must equal it. */
__nttbench_compare_calls:
    lla a2, end_signature
1:  LOAD t0, 0(a0)
    LOAD t1, 0(a1)
    beq t0, t1, 2f
    sw a0, REPLY_CALLS_DIFFER_AT(t6)
2:  addi a0, a0, REGISTER_BYTES
    addi a1, a1, REGISTER_BYTES
    bltu a0, a2, 1b
#endif
    /* Not between the calls, where the scan would push the kernel's data out of the cache. */
__nttbench_last_look:
    jal __nttbench_inspect
    j __nttbench_finish

/* Stores in reply field \field the address of the first word from \start to \end that lost its paint. */
.macro scan start, end, field
    lla t0, \start
    lla t1, \end
1:  lw t2, 0(t0)
    bne t2, t3, 2f
    addi t0, t0, 4
    bltu t0, t1, 1b
    j 3f
2:  sw t0, \field(t6)
3:
.endm

/* Finds the deepest write to the stack, and any write to a guard. Uses no stack itself. */
    .globl __nttbench_inspect
__nttbench_inspect:
    lla t0, __nttbench_request
    lw t0, REQUEST_INSPECT(t0)
    beqz t0, 4f
    lla t6, __nttbench_reply
    li t3, PAINT
    scan __nttbench_stack_floor, __nttbench_stack_end, REPLY_DEEPEST_WRITE
    scan __nttbench_stack_end, __nttbench_stack_ceiling, REPLY_STRAY_WRITE
    .irp array, ARRAYS
    scan (__nttbench_\array - GUARD_BYTES), __nttbench_\array, REPLY_STRAY_WRITE
    .endr
    scan __nttbench_arrays_end, __nttbench_block_end, REPLY_STRAY_WRITE
4:  ret
