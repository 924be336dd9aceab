/* Arithmetic mod q = 12289, with R = 2^16. Operands and results are in [0, q), and nothing branches. */
#pragma once
#include "nttbench.h"

typedef uint32_t word;

/* Takes v in [-q, q), in two's complement. */
static inline word add_q_if_negative(word v) {
    return v + (NTT_Q & -(v >> 31));
}

static inline word add(word x, word y) {
    return add_q_if_negative(x + y - NTT_Q);
}

static inline word subtract(word x, word y) {
    return add_q_if_negative(x - y);
}

/* Returns x y / R mod q. The quotient is below 2q, so one correction is enough. */
static inline word montgomery_multiply(word x, word y) {
    word v = x * y;
    word m = v * (uint16_t)-NTT_Q_INVERSE & 0xffff;
    return add_q_if_negative(((v + m * NTT_Q) >> 16) - NTT_Q);
}
