/* Matrix products that keep every value in [0, q). */
#include "reduce.h"

void ntt(ntt_element a[NTT_N]);
void intt(ntt_element a[NTT_N]);

/* The last product puts back the R that the others take out. */
void dot(ntt_element c[NTT_N], const ntt_element a[NTT_COLUMNS][NTT_N],
         const ntt_element b[NTT_COLUMNS][NTT_N]) {
    for (unsigned j = 0; j < NTT_N; j++) {
        word sum = 0;
        for (unsigned k = 0; k < NTT_COLUMNS; k++)
            sum = add(sum, montgomery_multiply(a[k][j], b[k][j]));
        c[j] = montgomery_multiply(sum, R_SQUARED);
    }
}

/* c = a b, where only the matrix a holds transforms. dot takes all that ntt gives, and intt all that dot
 * gives. */
void matvec(ntt_element c[NTT_ROWS][NTT_N], const ntt_element a[NTT_ROWS][NTT_COLUMNS][NTT_N],
            ntt_element b[NTT_COLUMNS][NTT_N]) {
    for (unsigned k = 0; k < NTT_COLUMNS; k++)
        ntt(b[k]);
    for (unsigned row = 0; row < NTT_ROWS; row++) {
        dot(c[row], a[row], b);
        intt(c[row]);
    }
}
