/* The transforms of NewHope. Both are a cyclic Gentleman-Sande transform and a weighting by powers of psi. */
#include "reduce.h"

/* Bit-reversed order below 2^14 to natural order: below 2^14, or 2^15 if the last layer is a lazy one. */
static void cyclic_transform(uint16_t a[NTT_N], const uint16_t omegas[NTT_N / 2]) {
    /* x, y < 2^15 < 3q, so x + 3q - y is positive, and below 2^17: its product fits 32 unsigned bits. */
    for (unsigned layer = 0; layer < NTT_LOG_N; layer += 2) {
        unsigned distance = 1u << layer;
        for (unsigned offset = 0; offset < distance; offset++) {
            const uint16_t *omega = omegas;
            for (unsigned j = offset; j < NTT_N; j += 2 * distance) {
                uint32_t x = a[j], y = a[j + distance];
                a[j] = x + y;
                a[j + distance] = montgomery_reduce(*omega++ * (x + 3 * NTT_Q - y));
            }
        }
        if (layer + 1 == NTT_LOG_N)
            break;
        distance *= 2;
        for (unsigned offset = 0; offset < distance; offset++) {
            const uint16_t *omega = omegas;
            for (unsigned j = offset; j < NTT_N; j += 2 * distance) {
                uint32_t x = a[j], y = a[j + distance];
                a[j] = (x + y) % NTT_Q;
                a[j + distance] = montgomery_reduce(*omega++ * (x + 3 * NTT_Q - y));
            }
        }
    }
}

/* Any half-words to a[j] weights[j] / R, below 2^14. */
static void weigh(uint16_t a[NTT_N], const uint16_t weights[NTT_N]) {
    for (unsigned j = 0; j < NTT_N; j++)
        a[j] = montgomery_reduce((uint32_t)a[j] * weights[j]);
}

void bit_reverse(uint16_t a[NTT_N]) {
    for (unsigned j = 0; j < NTT_N; j++) {
        unsigned k = reversed[j];
        if (j < k) {
            uint16_t x = a[j];
            a[j] = a[k];
            a[k] = x;
        }
    }
}

/* Bit-reversed order in [0, q) to natural order, with the bounds of cyclic_transform. */
void ntt(uint16_t a[NTT_N]) {
    weigh(a, zetas);
    cyclic_transform(a, zetas);
}

/* The same without the weighting. */
void ntt_bare(uint16_t a[NTT_N]) {
    cyclic_transform(a, zetas);
}

/* Natural order below 2^14 to the polynomial, in natural order and below 2^14. */
void intt(uint16_t a[NTT_N]) {
    bit_reverse(a);
    cyclic_transform(a, inverse_omegas);
    weigh(a, inverse_weights);
}

/* Operands below 2^15 to their products, below 2^14. The inner product puts in the R that the outer takes
 * out. */
void pointwise(uint16_t c[NTT_N], const uint16_t a[NTT_N], const uint16_t b[NTT_N]) {
    for (unsigned j = 0; j < NTT_N; j++)
        c[j] = montgomery_reduce((uint32_t)a[j] * montgomery_reduce((uint32_t)R_SQUARED * b[j]));
}

/* Polynomials in [0, q), in natural order, to their product, below 2^14. */
void polymul(uint16_t c[NTT_N], uint16_t a[NTT_N], uint16_t b[NTT_N]) {
    bit_reverse(a);
    bit_reverse(b);
    ntt(a);
    ntt(b);
    pointwise(c, a, b);
    intt(c);
}
