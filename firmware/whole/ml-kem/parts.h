/* The transforms and the product, which the manifest's `parts` link in from other kernels. R is 2^16. */
#pragma once
#include "parameters.h"

/* NTT (algorithm 9), from (-q, q) to (-8q, 8q). */
void ntt(poly f);

/* R times NTT^-1 (algorithm 10), from (-q, q) to (-q, q). */
void intt(poly f);

/* The sum of MultiplyNTTs(f[i], g[i]) (algorithm 11) over R, in (-q, q), for f in (-q, q), g in (-8q, 8q). */
void dot(poly h, const poly f[K], const poly g[K]);
