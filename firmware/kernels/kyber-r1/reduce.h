/* Arithmetic mod q = 7681 on unsigned half-words, with R = 2^18. */
#pragma once
#include "nttbench.h"

#define R_BITS 18
#define R_MASK ((1u << R_BITS) - 1)

/* Returns v / R mod q, below q + v / R, for v < 2^32 - q R. */
static inline uint16_t montgomery_reduce(uint32_t v) {
    uint32_t m = v * ((uint32_t)-NTT_Q_INVERSE & R_MASK) & R_MASK;
    return (v + m * NTT_Q) >> R_BITS;
}

/* Returns v mod q in [0, 11768]: each 2^13 in v leaves 2^13 - q = 511, and there are at most seven. */
static inline uint16_t barrett_reduce(uint16_t v) {
    return v - (v >> 13) * NTT_Q;
}
