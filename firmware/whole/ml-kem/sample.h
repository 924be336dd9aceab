/* Sampling (FIPS 203, section 4.2.2). */
#pragma once
#include "parameters.h"

/* a = SampleNTT(rho || j || i), in [0, q): row i and column j of the matrix. Its time depends on rho, which
 * is public. */
void sample_ntt(poly a, const uint8_t rho[SEED_BYTES], uint8_t j, uint8_t i);

/* f = SamplePolyCBD_eta(PRF_eta(seed, counter)), in [-eta, eta], for eta = 2 and 3. */
void sample_cbd2(poly f, const uint8_t seed[SEED_BYTES], uint8_t counter);
void sample_cbd3(poly f, const uint8_t seed[SEED_BYTES], uint8_t counter);

#if ETA1 == 3
#define sample_cbd_eta1 sample_cbd3
#else
#define sample_cbd_eta1 sample_cbd2
#endif
#define sample_cbd_eta2 sample_cbd2
