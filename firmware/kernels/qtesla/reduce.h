/* Arithmetic mod a q of 29 or 30 bits on signed 64-bit words, with R = 2^32. */
#pragma once
#include "nttbench.h"

/* Returns v / R mod q in [v / R, v / R + q), for |v| < 2^63 - q R. */
static inline int64_t montgomery_reduce(int64_t v) {
    int64_t m = (uint64_t)v * (uint32_t)-NTT_Q_INVERSE & UINT32_MAX;
    return (v + m * NTT_Q) >> 32;
}

/* Returns v mod q in [0, q), give or take |v| / 24 for p-I and |v| / 300 for p-III. */
static inline int64_t barrett_reduce(int64_t v) {
    const int64_t reciprocal = (1ll << BARRETT_SHIFT) / NTT_Q;
    return v - (v * reciprocal >> BARRETT_SHIFT) * NTT_Q;
}
