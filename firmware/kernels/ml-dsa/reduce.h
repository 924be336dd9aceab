/* Arithmetic mod q = 8380417 on signed words, with R = 2^32. */
#pragma once
#include "nttbench.h"

/* Returns v / R mod q in (-q, q), for |v| < q 2^31. */
static inline int32_t montgomery_reduce(int64_t v) {
    int32_t m = (uint32_t)v * (uint32_t)NTT_Q_INVERSE;
    return (v - (int64_t)m * NTT_Q) >> 32;
}
