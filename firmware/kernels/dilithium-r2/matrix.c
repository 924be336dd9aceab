/* The matrix products over Dilithium's transforms. */
#include "reduce.h"

void ntt(uint32_t a[NTT_N]);
void intt(uint32_t a[NTT_N]);

_Static_assert(NTT_COLUMNS <= 8, "a longer sum could overflow");

/* a below 2q and b below 18q to their inner product / R, in [0, 2q): 8 * 36q^2 < q R. */
void dot(uint32_t c[NTT_N], const uint32_t a[NTT_COLUMNS][NTT_N], const uint32_t b[NTT_COLUMNS][NTT_N]) {
    for (unsigned j = 0; j < NTT_N; j++) {
        uint64_t sum = 0;
        for (unsigned k = 0; k < NTT_COLUMNS; k++)
            sum += (uint64_t)a[k][j] * b[k][j];
        c[j] = montgomery_reduce(sum);
    }
}

/* c = a b, where only the matrix a holds transforms. dot takes all that ntt gives, and intt all that dot
 * gives. */
void matvec(uint32_t c[NTT_ROWS][NTT_N], const uint32_t a[NTT_ROWS][NTT_COLUMNS][NTT_N],
            uint32_t b[NTT_COLUMNS][NTT_N]) {
    for (unsigned k = 0; k < NTT_COLUMNS; k++)
        ntt(b[k]);
    for (unsigned row = 0; row < NTT_ROWS; row++) {
        dot(c[row], a[row], b);
        intt(c[row]);
    }
}
