/* Reduction and rounding of one coefficient (FIPS 204, section 7.4), with no branch and no division. */
#pragma once
#include "../common/multiply.h"
#include "parameters.h"

/* A number's high and low part */
struct halves {
    int32_t high, low;
};

/* Returns x - round(x / 2^23) q, for |x| < 2q. As 2^23 - q < 2^13, that is below 2^22 + 2^14 in size, and it
 * is x mod+- q wherever that is below 2^22 - 2^14. */
INLINE int32_t centre(int32_t x) {
    return x - (int32_t)multiply((x + (1 << 22)) >> 23, Q);
}

/* Returns x mod q in [0, q), for |x| < q. */
INLINE int32_t lift(int32_t x) {
    return x + (opaque(x >> 31) & Q);
}

/* Returns 1 if |x| >= bound, and otherwise 0, for both below 2^30. Negative sums wrap around, and are large.
 */
INLINE uint32_t reaches(int32_t x, int32_t bound) {
    return opaque((uint32_t)(x + bound - 1) > (uint32_t)(2 * bound - 2));
}

/* Power2Round (algorithm 35) of r in [0, q): r = high 2^d + low, with low in (-2^(d-1), 2^(d-1)]. */
INLINE struct halves power2round(int32_t r) {
    int32_t high = (r + (1 << (D - 1)) - 1) >> D;
    return (struct halves){high, r - (high << D)};
}

/* Decompose (algorithm 36) of r in [0, q): r = high 2 gamma2 + low mod q, with high in [0, W1_VALUES) and
 * |low| <= gamma2. */
INLINE struct halves decompose(int32_t r) {
    /* 2 gamma2 is 2^9 times a divisor below 2^10. The dividend is below 2^15 after its shift, so a reciprocal
     * that is rounded up adds less than 2^-17 to the quotient, which cannot reach the next whole number. */
    const uint32_t reciprocal = UINT32_MAX / (2 * GAMMA2 >> 9) + 1;
    int32_t high = multiply_high((r + GAMMA2 - 1) >> 9, reciprocal);
    int32_t low = r - (int32_t)multiply(high, 2 * GAMMA2);
    /* W1_VALUES 2 gamma2 is q - 1, which counts as 0 - 1. */
    int32_t wraps = -is_less(W1_VALUES - 1, high);
    return (struct halves){high & ~wraps, low + wraps};
}

/* Returns 1 if HighBits(high 2 gamma2 + low) is not `high`, and otherwise 0, for |low| < 2 gamma2. That is
 * MakeHint (algorithm 39) for the w whose high part is `high`, where low = w0 - c s2 + c t0. */
INLINE uint32_t carries(int32_t high, int32_t low) {
    /* Only a high part of 0 has the low part -gamma2. */
    int32_t least = -GAMMA2 + is_less(0, high);
    return is_less(low, least) | is_less(GAMMA2, low);
}
