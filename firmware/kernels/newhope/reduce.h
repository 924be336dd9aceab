/* Arithmetic mod q = 12289 on unsigned half-words, with R = 2^18. */
#pragma once
#include "nttbench.h"

#define R_BITS 18
#define R_MASK ((1u << R_BITS) - 1)

/* Returns v / R mod q, below 2^14, for v < 2^32 - q R. */
static inline uint16_t montgomery_reduce(uint32_t v) {
    uint32_t m = v * ((uint32_t)-NTT_Q_INVERSE & R_MASK) & R_MASK;
    return (v + m * NTT_Q) >> R_BITS;
}
