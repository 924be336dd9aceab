/* The custom instructions of nttbench_accel.v. Results are in [0, q), and so must operands be. */
#pragma once

#include <stdint.h>

/* `volatile` keeps them in the order written, which needs fewer registers than the scheduler's. */
#define MOD_INSTRUCTION(funct3, a, b)                                                                        \
    __extension__({                                                                                          \
        uint32_t result;                                                                                     \
        __asm__ volatile(".insn r 0x0b, " #funct3 ", 0, %0, %1, %z2" : "=r"(result) : "r"(a), "rJ"(b));      \
        result;                                                                                              \
    })

/* a b / R mod q. R is `r` in accel.toml. */
static inline uint32_t modmul(uint32_t a, uint32_t b) {
    return MOD_INSTRUCTION(0, a, b);
}

static inline uint32_t modadd(uint32_t a, uint32_t b) {
    return MOD_INSTRUCTION(1, a, b);
}

static inline uint32_t modsub(uint32_t a, uint32_t b) {
    return MOD_INSTRUCTION(2, a, b);
}

/* a mod q, for any a in [-q, 2q). */
static inline uint32_t modfold(int32_t a) {
    return MOD_INSTRUCTION(3, a, 0);
}
