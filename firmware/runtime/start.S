/* From reset to the driver, and from the driver or a trap to the halt. */

#define MSTATUS_INTERRUPTS 0x8
#define MSTATUS_VECTOR_AND_FLOAT_ON 0x2200
#define MIE_TIMER 0x80
#define MCOUNTINHIBIT 0x320
#define INHIBIT_CYCLE 1
#define INHIBIT_INSTRET 4

/* Some cores leave reset with their counters inhibited, and others trap on mcountinhibit. So a bit is cleared only if its
 * counter stands still. This fits into the 64 bytes ahead of the stack, where it moves no other code. */
    .section .nttbench.entry, "ax"
    .globl __nttbench_entry
__nttbench_entry:
#if !COUNTERS_SOC
#if TRAPS_MTVEC
    /* A core without these CSRs goes on, and the driver then reports what is wrong with its counters. */
    lla t0, __nttbench_start
    csrw mtvec, t0
#endif
    READ_INSTRET(t0)
    READ_CYCLE(t1)
    READ_CYCLE(t2)
    beq t1, t2, 2f
1:  READ_INSTRET(t1)
    beq t0, t1, 3f
    tail __nttbench_start
2:  csrci MCOUNTINHIBIT, INHIBIT_CYCLE
    j 1b
3:  csrci MCOUNTINHIBIT, INHIBIT_INSTRET
#endif
    tail __nttbench_start

    .section .nttbench.driver, "ax"
__nttbench_start:
#if MANY_HARTS
    /* Hart 0 alone goes on, and says what it is. */
    csrr t0, mhartid
    beqz t0, 2f
1:  wfi
    j 1b
2:  csrr t0, marchid
    lla t1, __nttbench_reply
    sw t0, REPLY_MARCHID(t1)
#endif
    lla sp, __nttbench_stack_end
    lla gp, __global_pointer$
#if TRAPS_MTVEC
    lla t0, __nttbench_trap
    csrw mtvec, t0
#if defined(__riscv_flen) || HAS_VECTORS
    li t0, MSTATUS_VECTOR_AND_FLOAT_ON
    csrs mstatus, t0
#endif
    /* Where nothing outside can see the PC, the timer interrupt ends an endless kernel. */
    lla t0, __nttbench_request
    LOAD_ADDRESS_WORD t1, REQUEST_TIMER_ADDRESS(t0)
    beqz t1, 1f
    lw t2, REQUEST_TIMER_TICKS(t0)
    sw t2, 0(t1)
    sw zero, 4(t1)
    li t0, MIE_TIMER
    csrw mie, t0
    csrs mstatus, MSTATUS_INTERRUPTS
1:
#endif

    /* A board's host may start the core again with new inputs, and with the variables as they were left. */
    lla t0, __nttbench_reply
    lw t0, REPLY_IS_SET_UP(t0)
    bnez t0, __nttbench_driver

    /* The constructors, and then the manifest's set-up function. */
    lla s0, __nttbench_setup_list_start
    lla s1, __nttbench_setup_list_end
    beq s0, s1, 2f
    set_permissions REQUEST_PMP_IN_SETUP
1:  LOAD t1, 0(s0)
    load_protection t0
    protect t0
    jalr ra, t1
    unprotect
    addi s0, s0, REGISTER_BYTES
    bltu s0, s1, 1b
    /* What these left on the stack is not the kernel's. */
    lla t0, __nttbench_stack_start
    li t1, PAINT
1:  sw t1, 0(t0)
    addi t0, t0, 4
    bltu t0, sp, 1b
2:  set_permissions REQUEST_PMP_IN_CALL
    lla t0, __nttbench_reply
    li t1, 1
    sw t1, REPLY_IS_SET_UP(t0)
    lla t0, __nttbench_request
    lw t0, REQUEST_CALLS(t0)
    beqz t0, __nttbench_last_look
    j __nttbench_driver

#ifdef SETUP
    .pushsection .nttbench.setup, "a"
    .balign REGISTER_BYTES
    .dc.a SETUP
    .popsection
#endif

#if TRAPS_MTVEC
    .balign HANDLER_ALIGNMENT
__nttbench_trap:
    lla t0, __nttbench_reply
    li t1, 1
    sw t1, REPLY_TRAPPED(t0)
    csrr t1, mcause
    sltz t2, t1 /* The interrupt flag, at bit 31 on RV64 too. */
    slli t2, t2, 31
    or t1, t1, t2
    sw t1, REPLY_TRAP_CAUSE(t0)
    csrr t1, mepc
    sw t1, REPLY_TRAP_PC(t0)
    csrr t1, mtval
    sw t1, REPLY_TRAP_VALUE(t0)
    jal __nttbench_inspect
#endif

__nttbench_finish:
#if TRAPS_MTVEC
    csrci mstatus, MSTATUS_INTERRUPTS
#endif
    lla t0, __nttbench_reply
    li t1, END_MARKER
    sw t1, REPLY_END_MARKER(t0)

    /* A write-back cache would keep the record from the host: copy it through an uncached alias. */
    lla s0, __nttbench_request
    lw t2, REQUEST_UNCACHED_OFFSET(s0)
    beqz t2, 2f
    lla t0, begin_signature
    lla t1, end_signature
1:  LOAD t3, 0(t0)
    add t4, t0, t2
    STORE t3, 0(t4)
    addi t0, t0, REGISTER_BYTES
    bltu t0, t1, 1b
    fence

2:  LOAD_ADDRESS_WORD t0, REQUEST_HALT_ADDRESS(s0)
    li t1, 1
    sw t1, 0(t0)
__nttbench_halted:
    j __nttbench_halted
