/* Calls the kernel between two readings of the counters: once, or twice with two inputs. */

/* The calibration and the call run the same two macros, from the start of a cache line, so that all but
 * the call cancels out. Only low words are read: their difference is right across a wrap, and cannot tear. */
.macro open_window slot
    lla ra, __nttbench_reply + \slot
    sw zero, 0(ra)
#if DRAIN_TURNS
    /* Lets a write buffer empty. Earlier stores would else hold up the two below, and not alike each time. */
    li t0, DRAIN_TURNS
8:  addi t0, t0, -1
    bnez t0, 8b
#endif
    j 9f
    .balign 64
9:  READ_INSTRET(t0)
    sw t0, 4(ra)
    READ_CYCLE(t0)
    sw t0, 0(ra)
#if READING_IS_MARKER
    /* The first jump outlasts the stores, and the second empties the prefetch buffer that filled behind them. */
    j 8f
8:  j 9f
9:
#endif
    xori t0, s0, 8 ^ 5 /* Gives t0 its junk, from that of s0. */
.endm

/* The reading goes to ra, which the return has just used. Any other register may still be waiting for a
 * product or quotient that the kernel never needed, and would hold the reading up.
 *
 * The first instruction is the PC marker. On slow memory, the time from a nop to the reading would depend on
 * how full the kernel has left a prefetch buffer, so there the reading itself is the marker. */
.macro close_window slot
#if !READING_IS_MARKER
    nop
    READ_CYCLE(ra)
#elif COUNTERS_SOC
    lw ra, -12(zero) /* The monitor's cycles, which repeat up to the last address. */
#else
    READ_CYCLE(ra)
#endif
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

/* Exchanges an array with its spare. The array is written last, so that it stays in a cache which cannot hold both. */
.macro exchange array
    lla a0, __nttbench_\array
    lla a1, __nttbench_spare_\array
    lla a2, __nttbench_\array + .Lbytes_\array
1:  LOAD t1, 0(a1)
    LOAD t0, 0(a0)
    STORE t1, 0(a0)
    STORE t0, 0(a1)
    addi a0, a0, REGISTER_BYTES
    addi a1, a1, REGISTER_BYTES
    bltu a0, a2, 1b
.endm

    .section .nttbench.driver, "ax"
__nttbench_changed_registers:
    list_changed_registers
    j __nttbench_finish

    .balign 64
__nttbench_driver:
    /* Twice, so that the calibration that is kept has no cache miss in it. */
    li s0, 2
1:  open_window REPLY_EMPTY_CYCLES
__nttbench_idle:
    close_window REPLY_EMPTY_CYCLES
    addi s0, s0, -1
    bnez s0, 1b

    junk_of_this_call
    mv s1, t0
    load_protection s2

    /* s1 and s2 were loaded ahead, as a load here would push a line of the input out of the cache. */
__nttbench_next_call:
    read_accelerator
    protect s2
    mv t0, s1
    fill_registers
    load_arguments
    open_window REPLY_CYCLES
    jal KERNEL
    close_window REPLY_CYCLES
    unprotect
    read_accelerator less=1
    check_registers 6f
    report_vectors
    not s1, t0
    load_protection s2

    lla t0, __nttbench_request
    lw t0, REQUEST_CALLS(t0)
    lw t1, REPLY_CALLS(t6)
    addi t1, t1, 1
    sw t1, REPLY_CALLS(t6)
    beq t0, t1, __nttbench_last_look

    /* The first call's counts and output make way for the second's. */
    lw t0, REPLY_CYCLES(t6)
    sw t0, REPLY_FIRST_CYCLES(t6)
    lw t0, REPLY_INSTRET(t6)
    sw t0, REPLY_FIRST_INSTRET(t6)
#ifdef ACCEL_CYCLES_ADDRESS
    lw t0, REPLY_ACCEL_CYCLES(t6)
    sw t0, REPLY_FIRST_ACCEL_CYCLES(t6)
#endif
#if HAS_SPARES
    .irp array, ARRAYS
    exchange \array
    .endr
    j __nttbench_next_call
#endif

    /* Not between the calls, where the scan would push the kernel's data out of the cache. */
__nttbench_last_look:
    jal __nttbench_inspect
    j __nttbench_finish
    /* Behind the branches that lead here, as a static predictor would fetch the target of a backward one. */
6:  j __nttbench_changed_registers
