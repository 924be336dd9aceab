/* Sampling (FIPS 204, section 7.3). */
#pragma once
#include "parameters.h"

/* Row r of ExpandA(rho) (algorithm 32), in [0, q). Its time depends on rho, which is public. */
void expand_row(poly row[L], const uint8_t rho[SEED_BYTES], unsigned r);

/* s = RejBoundedPoly(seed || index) (algorithm 31), in [-eta, eta]: one polynomial of ExpandS. Its time shows
 * which half-bytes were rejected, which says nothing of those that were kept. */
void rej_bounded_poly(poly s, const uint8_t seed[HASH_BYTES], unsigned index);

/* One polynomial of ExpandMask (algorithm 34), in (-gamma1, gamma1], for an index below 2^16. */
void expand_mask(poly y, const uint8_t seed[HASH_BYTES], unsigned index);

/* c = SampleInBall(c_tilde) (algorithm 29): tau coefficients are 1 or -1. Its time depends on c_tilde, a
 * hash. */
void sample_in_ball(poly c, const uint8_t c_tilde[C_TILDE_BYTES]);
