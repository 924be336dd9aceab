/* The matrix products over qTESLA's transforms. */
#include "reduce.h"

void ntt(int64_t a[NTT_N]);
void intt(int64_t a[NTT_N]);

_Static_assert(NTT_COLUMNS <= 8, "a longer sum could overflow");

/* a in (-q, q) and b in the range of ntt's output to their inner product / n, in (-q, 2q).
 * Eight whole products could pass 2^63, so each is reduced, which leaves it in (-2q, 3q). */
void dot(int64_t c[NTT_N], const int64_t a[NTT_COLUMNS][NTT_N], const int64_t b[NTT_COLUMNS][NTT_N]) {
    for (unsigned j = 0; j < NTT_N; j++) {
        int64_t sum = 0;
        for (unsigned k = 0; k < NTT_COLUMNS; k++)
            sum += montgomery_reduce(a[k][j] * b[k][j]);
        c[j] = barrett_reduce(montgomery_reduce(barrett_reduce(sum) * POINTWISE_SCALE));
    }
}

/* c = a b, where only the matrix a holds transforms. dot takes all that ntt gives, and intt all that dot
 * gives. */
void matvec(int64_t c[NTT_ROWS][NTT_N], const int64_t a[NTT_ROWS][NTT_COLUMNS][NTT_N],
            int64_t b[NTT_COLUMNS][NTT_N]) {
    for (unsigned k = 0; k < NTT_COLUMNS; k++)
        ntt(b[k]);
    for (unsigned row = 0; row < NTT_ROWS; row++) {
        dot(c[row], a[row], b);
        intt(c[row]);
    }
}
