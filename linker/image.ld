/* The layout of every image. A memory map comes first on the command line, and --defsym gives
 * __nttbench_stack_bytes, __nttbench_code_shift and __nttbench_data_alignment.
 *
 * The stack is lowest and the arrays are highest, so an overflow of either leaves the RAM before it can
 * reach the driver or its record. */
OUTPUT_ARCH(riscv)
ENTRY(__nttbench_entry)

SECTIONS {
  /DISCARD/ : { *(.eh_frame .eh_frame_hdr .note .note.* .fini_array*) }

  .entry : { KEEP(*(.nttbench.entry)) } > ram

  /* Painted, so that the deepest write shows. */
  .stack : ALIGN(64) {
    __nttbench_stack_floor = .;
    LONG(0xa5a5a5a5)
    . = ALIGN(64) + 128;
    __nttbench_stack_start = .;
    . += __nttbench_stack_bytes;
    __nttbench_stack_end = .;
    . += 64;
    __nttbench_stack_ceiling = .;
  } > ram =0xa5a5a5a5

  .driver : ALIGN(64) {
    KEEP(*(.nttbench.driver))
    . = ALIGN(8);
    __nttbench_constructors_start = .;
    KEEP(*(.preinit_array SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    __nttbench_constructors_end = .;
  } > ram

  /* The shift puts the kernel's entry at the start of a cache line, whatever code lies ahead of it. */
  .text : ALIGN(64) {
    . += __nttbench_code_shift;
    __nttbench_code_start = .;
    INPUT_SECTION_FLAGS(SHF_EXECINSTR) *(*)
    __nttbench_code_end = .;
  } > ram

  .rodata ALIGN(__nttbench_data_alignment) : {
    __nttbench_tables_start = .;
    INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_WRITE) *(*)
    __nttbench_tables_end = .;
  } > ram

  .bss : ALIGN(64) {
    __nttbench_bss_start = .;
    *(.sbss .sbss.* .bss .bss.* COMMON)
    . = ALIGN(4);
    __nttbench_bss_end = .;
  } > ram

  /* Aligned as .bss is. An empty section does not move the location counter, so .data could else lie below it. */
  .data : ALIGN(64) {
    __nttbench_data_start = .;
    INPUT_SECTION_FLAGS(SHF_ALLOC & SHF_WRITE & !SHF_TLS) *(EXCLUDE_FILE(*nttbench-block.o) *)
    __nttbench_data_end = .;
  } > ram

  .tls : { *(.tdata .tdata.* .tbss .tbss.*) } > ram
  ASSERT(SIZEOF(.tls) == 0, "a kernel cannot use thread-local storage, errno included")

  .block : ALIGN(64) { KEEP(*(.nttbench.block)) } > ram

  /* Out of reach of all data. Otherwise the linker would shorten some accesses and not others, so that
   * counts would depend on the layout, and a kernel that borrows gp would break. */
  __global_pointer$ = . + 0x10000;
}
