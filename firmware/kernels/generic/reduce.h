/* Arithmetic mod any odd q < R / 2, where R is 2^32 or 2^64 as word is wide.
 * Operands and results are in [0, q), and nothing branches. */
#pragma once
#include "nttbench.h"

typedef ntt_element word;

#define ELEMENT_BITS (8 * sizeof(word))

/* Returns floor(x y / R). */
static inline word multiply_high(word x, word y) {
#if NTT_Q_BITS <= 31
    return (uint64_t)x * y >> 32;
#elif defined(__SIZEOF_INT128__)
    return (unsigned __int128)x * y >> 64;
#else
    uint64_t x0 = (uint32_t)x, x1 = x >> 32, y0 = (uint32_t)y, y1 = y >> 32;
    /* A product of two words plus a word fits 64 bits. */
    uint64_t first = x1 * y0 + (x0 * y0 >> 32);
    uint64_t second = x0 * y1 + (uint32_t)first;
    return x1 * y1 + (first >> 32) + (second >> 32);
#endif
}

/* Takes v in [-q, q), in two's complement. */
static inline word add_q_if_negative(word v) {
    return v + (NTT_Q & -(v >> (ELEMENT_BITS - 1)));
}

static inline word add(word x, word y) {
    return add_q_if_negative(x + y - NTT_Q);
}

static inline word subtract(word x, word y) {
    return add_q_if_negative(x - y);
}

/* Returns x y / R mod q. As m q = x y mod R, the low halves cancel; both high halves are below q. */
static inline word montgomery_multiply(word x, word y) {
    word m = x * y * (word)NTT_Q_INVERSE;
    return subtract(multiply_high(x, y), multiply_high(m, NTT_Q));
}
