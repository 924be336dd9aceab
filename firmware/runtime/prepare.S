/* For an op with a step that prepares its cache: the function that the driver calls, so that both steps are timed.
 * It counts as the kernel's code. */
#ifdef PREPARE
    .section .text.nttbench.prepare, "ax"
KERNEL:
prepare.and.call: /* The name that a profile shows. No C function can have it. */
    addi sp, sp, -16
    STORE ra, 0(sp)
    load_arguments_of_prepare
    jal PREPARE
    LOAD ra, 0(sp)
    addi sp, sp, 16
    load_arguments_of_product
    j PRODUCT
#endif
