/* The seven-layer transforms of ML-KEM. They leave 128 polynomials of degree one. */
#include "reduce.h"

/* R^2 / 128 mod q: undoes the seven doublings, and leaves a factor R. */
#define INVERSE_SCALE ((int16_t)((1ull << 32) / 128 % NTT_Q))

/* Natural order in (-q, q) to bit-reversed pairs in (-8q, 8q). */
void ntt(int16_t a[NTT_N]) {
    unsigned node = 1;
    /* Each layer adds less than q to |a[j]|, so seven layers stay below 8q < 2^15. */
    for (unsigned distance = NTT_N / 2; distance >= 2; distance /= 2) {
        for (unsigned block = 0; block < NTT_N; block += 2 * distance) {
            int16_t zeta = zetas[node++];
            for (unsigned j = block; j < block + distance; j++) {
                int16_t t = montgomery_multiply(zeta, a[j + distance]);
                a[j + distance] = a[j] - t;
                a[j] = a[j] + t;
            }
        }
    }
}

/* Bit-reversed pairs in (-2q, 2q) to R times the polynomial, in (-q, q). */
void intt(int16_t a[NTT_N]) {
    /* Read backwards, the table gives the negated inverses; hence y - x. */
    unsigned node = NTT_N / 2 - 1;
    for (unsigned distance = 2; distance <= NTT_N / 2; distance *= 2) {
        for (unsigned block = 0; block < NTT_N; block += 2 * distance) {
            int16_t zeta = zetas[node--];
            for (unsigned j = block; j < block + distance; j++) {
                int16_t x = a[j], y = a[j + distance];
                a[j] = barrett_reduce(x + y);
                a[j + distance] = montgomery_multiply(zeta, y - x);
            }
        }
    }
    for (unsigned j = 0; j < NTT_N; j++)
        a[j] = montgomery_multiply(a[j], INVERSE_SCALE);
}

/* c = a b / R mod X^2 - root / R, from (-q, q) to (-2q, 2q). */
static void multiply_pair(int16_t c[2], const int16_t a[2], const int16_t b[2], int16_t root) {
    c[0] = montgomery_multiply(a[0], b[0]) + montgomery_multiply(montgomery_multiply(a[1], b[1]), root);
    c[1] = montgomery_multiply(a[0], b[1]) + montgomery_multiply(a[1], b[0]);
}

/* Each twiddle of the last layer splits a block of four into the pairs mod X^2 - zeta and X^2 + zeta. */
void pointwise(int16_t c[NTT_N], const int16_t a[NTT_N], const int16_t b[NTT_N]) {
    for (unsigned j = 0; j < NTT_N; j += 4) {
        int16_t zeta = zetas[NTT_N / 4 + j / 4];
        multiply_pair(c + j, a + j, b + j, zeta);
        multiply_pair(c + j + 2, a + j + 2, b + j + 2, -zeta);
    }
}

/* Polynomials in (-q, q) to their product, in (-q, q). */
void polymul(int16_t c[NTT_N], int16_t a[NTT_N], int16_t b[NTT_N]) {
    ntt(a);
    ntt(b);
    /* (8q)^2 is too large for a Montgomery product. */
    for (unsigned j = 0; j < NTT_N; j++) {
        a[j] = barrett_reduce(a[j]);
        b[j] = barrett_reduce(b[j]);
    }
    pointwise(c, a, b);
    intt(c);
}
