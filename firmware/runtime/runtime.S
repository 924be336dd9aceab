/* The whole runtime, as one object. It is assembly so that no compiler flag can move, inline or drop the call
 * that it times.
 *
 * nttbench-job.h is generated: the offsets of request and reply, the call, and what the core offers. */
#include "nttbench-job.h"

#if __riscv_xlen == 64
#define LOAD ld
#define STORE sd
#define LOAD_ADDRESS_WORD lwu
#define REGISTER_BYTES 8
#else
#define LOAD lw
#define STORE sw
#define LOAD_ADDRESS_WORD lw
#define REGISTER_BYTES 4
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

/* The fill of the stack and the guards, as lw extends it. */
#define PAINT (0xa5a5a5a5 - 0x100000000)

    .option norelax
    .option norvc

#include "protect.S"
#include "registers.S"

#include "start.S"
#include "driver.S"
#include "inspect.S"
#include "prepare.S"
#include "block.S"
