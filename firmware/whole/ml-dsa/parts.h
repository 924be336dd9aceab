/* The transforms and products, which the manifest's `parts` link in from other kernels. R is 2^32.
 * A product divides by R and `intt` multiplies by it, so the two cancel. */
#pragma once
#include "parameters.h"

/* NTT (algorithm 41), from (-q, q) to (-9q, 9q). */
void ntt(poly w);

/* R times NTT^-1 (algorithm 42), from (-q, q) to (-q, q). */
void intt(poly w);

/* MultiplyNTT (algorithm 45) over R, from (-9q, 9q) to (-q, q). */
void pointwise(poly c, const poly a, const poly b);

/* One row of MatrixVectorNTT (algorithm 48) over R, in (-q, q), for a in (-q, q) and b in (-9q, 9q). */
void dot(poly c, const poly a[L], const poly b[L]);
