/* Rounding, hints and norms of polynomials (FIPS 204, section 7.4).
 *
 * A `product` is what `intt` gives, in (-q, q). A small one is congruent to a polynomial below 2^21 in size,
 * as are c s1, c s2 and c t0. Only use_hints has a branch or an address that depends on its data. */
#pragma once
#include "parameters.h"

/* (t1, t0) = Power2Round(product + s2), for |s2| <= eta. t1 replaces the product, and t0 replaces s2. */
void split_t(poly product, poly s2);

/* (w1, w0) = Decompose(w), for w in (-q, q). w0 replaces w. */
void split_w(uint8_t w1[restrict N], poly w);

/* f += product and f -= product, for a small product and |f| <= 2^21. Each returns 1 if a coefficient of the
 * result reaches `bound` in size, and otherwise 0. */
uint32_t add_and_check(poly f, const poly product, int32_t bound);
uint32_t subtract_and_check(poly f, const poly product, int32_t bound);

/* Replaces w1 by MakeHint(-c t0, w - c s2 + c t0), for r0 = w0 - c s2 below gamma2 in size and the small
 * product c t0. Returns the number of ones, or more than omega if c t0 reaches gamma2 in size. */
uint32_t make_hints(uint8_t w1[restrict N], const poly r0, const poly product);

/* f = f - g mod q, all in (-q, q). */
void subtract(poly f, const poly g);

/* Turns the w1 of split_w into UseHint(h, w) (algorithm 40), where h has ones at `count` distinct positions.
 */
void use_hints(uint8_t w1[N], const poly w0, const uint8_t *positions, unsigned count);
