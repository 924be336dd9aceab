/* Products of a secret and a constant, in a time that does not depend on the secret.
 *
 *     multiply(secret, factor)       returns secret * factor mod 2^32
 *     multiply_high(secret, factor)  returns floor(secret * factor / 2^32) */
#pragma once
#include "secrets.h"

#if defined(__riscv) && !defined(__riscv_mul)

/* The library's multiplication branches on the bits of either operand, and these on those of `factor`. */
INLINE uint32_t multiply(uint32_t secret, uint32_t factor) {
    uint32_t product = 0;
    UNROLL(32)
    for (unsigned bit = 0; bit < 32; bit++)
        if (factor >> bit & 1)
            product += opaque(secret << bit);
    return product;
}

INLINE uint32_t multiply_high(uint32_t secret, uint32_t factor) {
    uint32_t low = 0, high = 0;
    UNROLL(32)
    for (unsigned bit = 0; bit < 32; bit++) {
        if (factor >> bit & 1) {
            uint32_t term = opaque(secret << bit);
            low += term;
            high += (secret >> 1 >> (31 - bit)) + opaque(low < term);
        }
    }
    return high;
}

#elif defined(__riscv)

/* Rocket's multiplier ends early on the leading zeros of its first operand, so the constant stands there. */
INLINE unsigned long register_product(unsigned long secret, unsigned long factor) {
    unsigned long product;
    __asm__("mul %0, %1, %2" : "=r"(product) : "r"(factor), "r"(secret));
    return product;
}

INLINE uint32_t multiply(uint32_t secret, uint32_t factor) {
    return register_product((int32_t)secret, factor);
}

INLINE uint32_t multiply_high(uint32_t secret, uint32_t factor) {
#if __riscv_xlen == 64
    return register_product(secret, factor) >> 32;
#else
    uint32_t high;
    __asm__("mulhu %0, %1, %2" : "=r"(high) : "r"(factor), "r"(secret));
    return high;
#endif
}

#else

INLINE uint32_t multiply(uint32_t secret, uint32_t factor) {
    return secret * factor;
}

INLINE uint32_t multiply_high(uint32_t secret, uint32_t factor) {
    return (uint64_t)secret * factor >> 32;
}

#endif
