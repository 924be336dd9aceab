/* The transforms of Dilithium, round 2. No sum or difference is ever reduced. */
#include "reduce.h"

/* Natural order below 2^32 - 16q to bit-reversed order, at most 16q larger. */
void ntt(uint32_t a[NTT_N]) {
    unsigned node = 1;
    /* t < 2q, so each of the eight layers adds at most 2q. */
    for (unsigned distance = NTT_N / 2; distance >= 1; distance /= 2) {
        for (unsigned block = 0; block < NTT_N; block += 2 * distance) {
            uint32_t zeta = zetas[node++];
            for (unsigned j = block; j < block + distance; j++) {
                uint32_t t = montgomery_reduce((uint64_t)zeta * a[j + distance]);
                a[j + distance] = a[j] + 2 * NTT_Q - t;
                a[j] = a[j] + t;
            }
        }
    }
}

/* Bit-reversed order in [0, 2q) to R times the polynomial, in [0, 2q). */
void intt(uint32_t a[NTT_N]) {
    /* Each layer doubles the bound: y < 256q in the last one, and its sums are below 512q < 2^32. */
    for (unsigned distance = 1; distance < NTT_N; distance *= 2) {
        unsigned node = NTT_N / 2 / distance;
        for (unsigned block = 0; block < NTT_N; block += 2 * distance) {
            uint32_t zeta = inverse_zetas[node++];
            for (unsigned j = block; j < block + distance; j++) {
                uint32_t x = a[j], y = a[j + distance];
                a[j] = x + y;
                a[j + distance] = montgomery_reduce((uint64_t)zeta * (x + 256u * NTT_Q - y));
            }
        }
    }
    for (unsigned j = 0; j < NTT_N; j++)
        a[j] = montgomery_reduce((uint64_t)INVERSE_SCALE * a[j]);
}

/* Operands below 18q to their products / R, in [0, 2q): (18q)^2 < q R. */
void pointwise(uint32_t c[NTT_N], const uint32_t a[NTT_N], const uint32_t b[NTT_N]) {
    for (unsigned j = 0; j < NTT_N; j++)
        c[j] = montgomery_reduce((uint64_t)a[j] * b[j]);
}

/* Polynomials in [0, 2q) to their product, in [0, 2q). */
void polymul(uint32_t c[NTT_N], uint32_t a[NTT_N], uint32_t b[NTT_N]) {
    ntt(a);
    ntt(b);
    pointwise(c, a, b);
    intt(c);
}
