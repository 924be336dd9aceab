/* Transforms that keep every value in [0, q), as Falcon's verification does.
 * The kernel's own reduce.h gives `word`, add, subtract and montgomery_multiply. */
#include "reduce.h"

/* Natural order to bit-reversed order. */
void ntt(ntt_element a[NTT_N]) {
    unsigned node = 1;
    for (unsigned distance = NTT_N / 2; distance >= 1; distance /= 2) {
        for (unsigned block = 0; block < NTT_N; block += 2 * distance) {
            word zeta = zetas[node++];
            for (unsigned j = block; j < block + distance; j++) {
                word x = a[j], t = montgomery_multiply(a[j + distance], zeta);
                a[j] = add(x, t);
                a[j + distance] = subtract(x, t);
            }
        }
    }
}

/* Bit-reversed order to the polynomial. */
void intt(ntt_element a[NTT_N]) {
    for (unsigned distance = 1, blocks = NTT_N / 2; distance < NTT_N; distance *= 2, blocks /= 2) {
        unsigned node = blocks;
        for (unsigned block = 0; block < NTT_N; block += 2 * distance) {
            word zeta = inverse_zetas[node++];
            for (unsigned j = block; j < block + distance; j++) {
                word x = a[j], y = a[j + distance];
                a[j] = add(x, y);
                a[j + distance] = montgomery_multiply(subtract(x, y), zeta);
            }
        }
    }
    for (unsigned j = 0; j < NTT_N; j++)
        a[j] = montgomery_multiply(a[j], INVERSE_SCALE);
}

/* The second product puts back the R that the first takes out. */
void pointwise(ntt_element c[NTT_N], const ntt_element a[NTT_N], const ntt_element b[NTT_N]) {
    for (unsigned j = 0; j < NTT_N; j++)
        c[j] = montgomery_multiply(montgomery_multiply(a[j], b[j]), R_SQUARED);
}

/* Polynomials to their product. */
void polymul(ntt_element c[NTT_N], ntt_element a[NTT_N], ntt_element b[NTT_N]) {
    ntt(a);
    ntt(b);
    pointwise(c, a, b);
    intt(c);
}
