/* The state of randombytes and of the heap, which the functions of calls/ reset and report. */
#ifndef NTTBENCH_SUPPORT_H
#define NTTBENCH_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

#define STREAM_SEED 0x6e747462u /* Any number but 0 serves. */

/* randombytes gives the `length` coins, and then bytes from the generator whose state is `stream`. */
struct random_source {
    const uint8_t *coins;
    size_t length, drawn;
    uint32_t stream;
};

/* The bytes that were asked for and not yet freed, without headers and padding. */
struct heap_use {
    size_t now, peak;
};

extern struct random_source nttbench_random;
extern struct heap_use nttbench_heap_use;

/* Defines a function that ends the run with a trap. The host knows the cause by the function's name. */
#define DEFINE_STOP(name)                                                                                    \
    __attribute__((noipa, noreturn)) static void nttbench_stop_##name(void) {                                \
        __builtin_trap();                                                                                    \
    }

#endif
