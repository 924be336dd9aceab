/* The matrix products over ML-KEM's transforms. */
#include "reduce.h"

void ntt(int16_t a[NTT_N]);
void intt(int16_t a[NTT_N]);

_Static_assert(NTT_COLUMNS <= 8, "a longer sum could overflow");

/* Returns v / R mod q, within q/2 of v / R, for |v| < 2^31 - q 2^15. */
static int16_t montgomery_reduce(int32_t v) {
    int16_t m = (int16_t)v * (int16_t)NTT_Q_INVERSE;
    return (v - (int32_t)m * NTT_Q) >> 16;
}

/* a in (-q, q) and b in (-8q, 8q) to their inner product / R, in (-q, q). */
void dot(int16_t c[NTT_N], const int16_t a[NTT_COLUMNS][NTT_N], const int16_t b[NTT_COLUMNS][NTT_N]) {
    for (unsigned j = 0; j < NTT_N; j += 2) {
        /* A sum has at most 16 products below 8q^2. So it is below 2^30.5, and over R it is below 7q. */
        int32_t constant = 0, linear = 0, square = 0;
        for (unsigned k = 0; k < NTT_COLUMNS; k++) {
            constant += a[k][j] * b[k][j];
            linear += a[k][j] * b[k][j + 1] + a[k][j + 1] * b[k][j];
            square += a[k][j + 1] * b[k][j + 1];
        }
        /* X^2 is zeta in the first pair of a block of four, and -zeta in the second. */
        int16_t zeta = zetas[NTT_N / 4 + j / 4];
        constant += montgomery_reduce(square) * (j % 4 ? -zeta : zeta);
        c[j] = barrett_reduce(montgomery_reduce(constant));
        c[j + 1] = barrett_reduce(montgomery_reduce(linear));
    }
}

/* c = a b, where only the matrix a holds transforms. dot takes all that ntt gives, and intt all that dot
 * gives. */
void matvec(int16_t c[NTT_ROWS][NTT_N], const int16_t a[NTT_ROWS][NTT_COLUMNS][NTT_N],
            int16_t b[NTT_COLUMNS][NTT_N]) {
    for (unsigned k = 0; k < NTT_COLUMNS; k++)
        ntt(b[k]);
    for (unsigned row = 0; row < NTT_ROWS; row++) {
        dot(c[row], a[row], b);
        intt(c[row]);
    }
}
