/* The matrix products over ML-DSA's transforms. */
#include "reduce.h"

void ntt(int32_t a[NTT_N]);
void intt(int32_t a[NTT_N]);

_Static_assert(NTT_COLUMNS <= 8, "a longer sum could overflow");

/* a in (-q, q) and b in (-9q, 9q) to their inner product / R, in (-q, q): 8 * 9q^2 < q 2^31. */
void dot(int32_t c[NTT_N], const int32_t a[NTT_COLUMNS][NTT_N], const int32_t b[NTT_COLUMNS][NTT_N]) {
    for (unsigned j = 0; j < NTT_N; j++) {
        int64_t sum = 0;
        for (unsigned k = 0; k < NTT_COLUMNS; k++)
            sum += (int64_t)a[k][j] * b[k][j];
        c[j] = montgomery_reduce(sum);
    }
}

/* c = a b, where only the matrix a holds transforms. dot takes all that ntt gives, and intt all that dot
 * gives. */
void matvec(int32_t c[NTT_ROWS][NTT_N], const int32_t a[NTT_ROWS][NTT_COLUMNS][NTT_N],
            int32_t b[NTT_COLUMNS][NTT_N]) {
    for (unsigned k = 0; k < NTT_COLUMNS; k++)
        ntt(b[k]);
    for (unsigned row = 0; row < NTT_ROWS; row++) {
        dot(c[row], a[row], b);
        intt(c[row]);
    }
}
