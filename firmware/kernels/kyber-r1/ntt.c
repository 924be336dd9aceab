/* The transforms and products of Kyber, round 1. Sums are reduced in every other layer. */
#include "reduce.h"

/* Natural order in [0, q) to bit-reversed order in [0, 11768]. */
void ntt(uint16_t a[NTT_N]) {
    unsigned node = 1;
    /* t < 2^13 and x < 11768 + 2^13, so x + 4q - t is positive and below 2^16. */
    for (int layer = NTT_LOG_N - 1; layer >= 0; layer--) {
        unsigned distance = 1u << layer;
        for (unsigned block = 0; block < NTT_N; block += 2 * distance) {
            uint32_t zeta = zetas[node++];
            for (unsigned j = block; j < block + distance; j++) {
                uint16_t t = montgomery_reduce(zeta * a[j + distance]);
                a[j + distance] = barrett_reduce(a[j] + 4 * NTT_Q - t);
                a[j] = layer % 2 ? a[j] + t : barrett_reduce(a[j] + t);
            }
        }
    }
}

/* Bit-reversed order in [0, 11768] to the polynomial, in [0, 2^13): a cyclic transform, then the weights. */
void intt(uint16_t a[NTT_N]) {
    /* After a lazy layer x, y <= 2 * 11768 < 4q, so x + 4q - y is positive and x + y below 2^16. */
    for (unsigned layer = 0; layer < NTT_LOG_N; layer++) {
        unsigned distance = 1u << layer;
        for (unsigned offset = 0; offset < distance; offset++) {
            unsigned block = 0;
            for (unsigned j = offset; j < NTT_N; j += 2 * distance) {
                uint32_t omega = inverse_omegas[block++];
                uint16_t x = a[j], y = a[j + distance];
                a[j] = layer % 2 ? barrett_reduce(x + y) : x + y;
                a[j + distance] = montgomery_reduce(omega * (x + 4 * NTT_Q - y));
            }
        }
    }
    for (unsigned j = 0; j < NTT_N; j++)
        a[j] = montgomery_reduce((uint32_t)a[j] * inverse_weights[j]);
}

/* Operands in [0, 11768] to their products, below 2^13. The inner product puts in the R that the outer takes
 * out. */
void pointwise(uint16_t c[NTT_N], const uint16_t a[NTT_N], const uint16_t b[NTT_N]) {
    for (unsigned j = 0; j < NTT_N; j++)
        c[j] = montgomery_reduce((uint32_t)a[j] * montgomery_reduce((uint32_t)R_SQUARED * b[j]));
}

/* Polynomials in [0, q) to their product, in [0, 2^13). */
void polymul(uint16_t c[NTT_N], uint16_t a[NTT_N], uint16_t b[NTT_N]) {
    ntt(a);
    ntt(b);
    pointwise(c, a, b);
    intt(c);
}
