/* Arithmetic mod q = 3329 on signed half-words, with R = 2^16. */
#pragma once
#include "nttbench.h"

/* Returns a b / R mod q in (-q, q), for |a b| < q 2^15. */
static inline int16_t montgomery_multiply(int16_t a, int16_t b) {
    int32_t v = (int32_t)a * b;
    int16_t m = (int16_t)v * (int16_t)NTT_Q_INVERSE;
    return (v - (int32_t)m * NTT_Q) >> 16;
}

/* Returns v mod q in [-(q - 1)/2, (q - 1)/2]. */
static inline int16_t barrett_reduce(int16_t v) {
    const int16_t reciprocal = ((1 << 26) + NTT_Q / 2) / NTT_Q;
    int16_t quotient = ((int32_t)reciprocal * v + (1 << 25)) >> 26;
    return v - quotient * NTT_Q;
}
