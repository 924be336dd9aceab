#include "rounding.h"
#include "reduce.h"

void split_t(poly product, poly s2) {
    UNROLL(2)
    for (unsigned i = 0; i < N; i++) {
        struct halves t = power2round(lift(centre(product[i] + s2[i])));
        product[i] = t.high;
        s2[i] = t.low;
    }
}

void split_w(uint8_t w1[restrict N], poly w) {
    for (const int32_t *end = w + N; w != end; w += 4, w1 += 4) {
        UNROLL(4)
        for (unsigned i = 0; i < 4; i++) {
            struct halves halves = decompose(lift(w[i]));
            w1[i] = halves.high;
            w[i] = halves.low;
        }
    }
}

INLINE uint32_t combine_and_check(poly f, int sign, const poly product, int32_t bound) {
    uint32_t too_large = 0;
    for (const int32_t *end = f + N; f != end; f += 4, product += 4) {
        UNROLL(4)
        for (unsigned i = 0; i < 4; i++) {
            f[i] = sign > 0 ? f[i] + centre(product[i]) : f[i] - centre(product[i]);
            too_large |= reaches(f[i], bound);
        }
    }
    return too_large;
}

uint32_t add_and_check(poly f, const poly product, int32_t bound) {
    return combine_and_check(f, +1, product, bound);
}

uint32_t subtract_and_check(poly f, const poly product, int32_t bound) {
    return combine_and_check(f, -1, product, bound);
}

uint32_t make_hints(uint8_t w1[restrict N], const poly r0, const poly product) {
    _Static_assert(OMEGA < N, "N ones are too many");
    uint32_t ones = 0, too_large = 0;
    for (unsigned i = 0; i < N; i++) {
        int32_t ct0 = centre(product[i]);
        too_large |= reaches(ct0, GAMMA2);
        w1[i] = carries(w1[i], r0[i] + ct0);
        ones += w1[i];
    }
    return ones + multiply(too_large, N);
}

void subtract(poly f, const poly g) {
    for (const int32_t *end = f + N; f != end; f += 4, g += 4) {
        UNROLL(4)
        for (unsigned i = 0; i < 4; i++)
            f[i] = centre(f[i] - g[i]);
    }
}

void use_hints(uint8_t w1[N], const poly w0, const uint8_t *positions, unsigned count) {
    for (unsigned k = 0; k < count; k++) {
        unsigned i = positions[k];
        if (w0[i] > 0)
            w1[i] = w1[i] == W1_VALUES - 1 ? 0 : w1[i] + 1;
        else
            w1[i] = w1[i] == 0 ? W1_VALUES - 1 : w1[i] - 1;
    }
}
