/* Reduction and compression mod q (FIPS 203, section 4.2.1), with no division.
 *
 * Both start from the fraction x / q mod 1, as a 32-bit number with the point on its left. A product that
 * overflows drops the whole part, so x may be negative or above q. */
#pragma once
#include "../common/multiply.h"
#include "parameters.h"

/* x / q as such a fraction, within 1/2, for a constant x in [0, q). */
#define FRACTION(x) ((uint32_t)((((uint64_t)(x) << 32) + Q / 2) / Q))

/* The 16 bits of 1 / q that follow those of FRACTION(1), which is rounded down. */
#define FRACTION_TAIL ((uint32_t)((1ull << 48) / Q % (1 << 16)))

/* Returns the x in [0, q) whose fraction is nearest. The error must be below 2^31 / q, about 645,000. */
INLINE uint32_t numerator(uint32_t fraction) {
    return multiply_high(fraction + FRACTION(1) / 2, Q);
}

/* Returns x mod q in [0, q). The fraction's error is at most |x| / 2 <= 2^14. */
INLINE uint32_t reduce(int16_t x) {
    return numerator(multiply(x, FRACTION(1)));
}

/* Returns R x + y mod q in [0, q), for R = 2^16. The fraction's error is at most (|x| + |y|) / 2 <= 2^15. */
INLINE uint32_t reduce_scaled_sum(int16_t x, int16_t y) {
    return numerator(multiply(x, FRACTION((1 << 16) % Q)) + multiply(y, FRACTION(1)));
}

/* Returns Compress_d(x mod q) = round(2^d x / q) mod 2^d, for |x| <= 2^15 and d <= 11. */
INLINE uint32_t compress(int32_t x, unsigned d) {
    /* As q is odd, the fraction is at least 2^(31 - d) / q from a tie: over 20,000 for d <= 5, and over 300
     * for d <= 11. Its error is at most 2^14, and below 2 with the tail. */
    uint32_t fraction = multiply(x, FRACTION(1));
    if (d > 5)
        fraction += (int32_t)multiply(x, FRACTION_TAIL) >> 16;
    return (fraction + (1u << (31 - d))) >> (32 - d);
}

/* Returns Decompress_d(y) = round(q y / 2^d) in [0, q), for y < 2^d. */
INLINE uint32_t decompress(uint32_t y, unsigned d) {
    return (multiply(y, Q) + (1u << (d - 1))) >> d;
}
