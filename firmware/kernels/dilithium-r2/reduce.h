/* Arithmetic mod q = 8380417 on unsigned words, with R = 2^32. */
#pragma once
#include "nttbench.h"

/* Returns v / R mod q in [0, 2q), for v < q R.
 * m is held in 64 bits and masked. In 32 bits, GCC 12 expands the constant products on RV32IM. */
static inline uint32_t montgomery_reduce(uint64_t v) {
    uint64_t m = v * (uint32_t)-NTT_Q_INVERSE & UINT32_MAX;
    return (v + m * NTT_Q) >> 32;
}
