/* The transforms of ML-DSA. No sum is ever reduced. */
#include "reduce.h"

/* Natural order in (-q, q) to bit-reversed order in (-9q, 9q). */
void ntt(int32_t a[NTT_N]) {
    unsigned node = 1;
    /* Each of the eight layers adds less than q to |a[j]|. */
    for (unsigned distance = NTT_N / 2; distance >= 1; distance /= 2) {
        for (unsigned block = 0; block < NTT_N; block += 2 * distance) {
            int32_t zeta = zetas[node++];
            for (unsigned j = block; j < block + distance; j++) {
                int32_t t = montgomery_reduce((int64_t)zeta * a[j + distance]);
                a[j + distance] = a[j] - t;
                a[j] = a[j] + t;
            }
        }
    }
}

/* Bit-reversed order in (-q, q) to R times the polynomial, in (-q, q). */
void intt(int32_t a[NTT_N]) {
    /* Read backwards, the table gives the negated inverses. */
    unsigned node = NTT_N - 1;
    /* Each layer doubles the bound, and 256q < 2^31. */
    for (unsigned distance = 1; distance < NTT_N; distance *= 2) {
        for (unsigned block = 0; block < NTT_N; block += 2 * distance) {
            int32_t zeta = -zetas[node--];
            for (unsigned j = block; j < block + distance; j++) {
                int32_t x = a[j], y = a[j + distance];
                a[j] = x + y;
                a[j + distance] = montgomery_reduce((int64_t)zeta * (x - y));
            }
        }
    }
    for (unsigned j = 0; j < NTT_N; j++)
        a[j] = montgomery_reduce((int64_t)INVERSE_SCALE * a[j]);
}

/* Operands in (-9q, 9q) to their products / R, in (-q, q): (9q)^2 < q 2^31. */
void pointwise(int32_t c[NTT_N], const int32_t a[NTT_N], const int32_t b[NTT_N]) {
    for (unsigned j = 0; j < NTT_N; j++)
        c[j] = montgomery_reduce((int64_t)a[j] * b[j]);
}

/* Polynomials in (-q, q) to their product, in (-q, q). */
void polymul(int32_t c[NTT_N], int32_t a[NTT_N], int32_t b[NTT_N]) {
    ntt(a);
    ntt(b);
    pointwise(c, a, b);
    intt(c);
}
