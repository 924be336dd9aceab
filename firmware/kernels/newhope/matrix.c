/* The matrix products over NewHope's transforms. */
#include "reduce.h"

void bit_reverse(uint16_t a[NTT_N]);
void ntt(uint16_t a[NTT_N]);
void intt(uint16_t a[NTT_N]);

_Static_assert(NTT_COLUMNS <= 8, "a longer sum could overflow");

/* a in [0, q) and b below 2^15 to their inner product, below 2^14: 8 * 2^15 q < 2^32.
 * The second reduction puts back the R that the first takes out. */
void dot(uint16_t c[NTT_N], const uint16_t a[NTT_COLUMNS][NTT_N], const uint16_t b[NTT_COLUMNS][NTT_N]) {
    for (unsigned j = 0; j < NTT_N; j++) {
        uint32_t sum = 0;
        for (unsigned k = 0; k < NTT_COLUMNS; k++)
            sum += (uint32_t)a[k][j] * b[k][j];
        sum = (sum >> 16) * (0x10000 % NTT_Q) + (sum & 0xffff); /* Now below 2^28, which can be reduced. */
        c[j] = montgomery_reduce((uint32_t)R_SQUARED * montgomery_reduce(sum));
    }
}

/* c = a b, where only the matrix a holds transforms. dot takes all that ntt gives, and intt all that dot
 * gives. */
void matvec(uint16_t c[NTT_ROWS][NTT_N], const uint16_t a[NTT_ROWS][NTT_COLUMNS][NTT_N],
            uint16_t b[NTT_COLUMNS][NTT_N]) {
    for (unsigned k = 0; k < NTT_COLUMNS; k++) {
        bit_reverse(b[k]);
        ntt(b[k]);
    }
    for (unsigned row = 0; row < NTT_ROWS; row++) {
        dot(c[row], a[row], b);
        intt(c[row]);
    }
}
