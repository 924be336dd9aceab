/* Compares ml-dsa/reduce.h with the definitions of FIPS 204, on all that it may be given. */
#include "ml-dsa/reduce.h"

/* x mod+- m */
static int32_t centred(int32_t x, int32_t m) {
    int32_t r = (x % m + m) % m;
    return r > m / 2 ? r - m : r;
}

/* Algorithm 36 */
static struct halves defined_decompose(int32_t r) {
    r = (r + Q) % Q;
    int32_t low = centred(r, 2 * GAMMA2);
    if (r - low == Q - 1)
        return (struct halves){0, low - 1};
    return (struct halves){(r - low) / (2 * GAMMA2), low};
}

/* Returns how many results differ. */
int count_wrong(void) {
    int wrong = 0;
    for (int32_t x = -2 * Q + 1; x < 2 * Q; x++) {
        int32_t exact = centred(x, Q), got = centre(x);
        wrong += (got - x) % Q != 0 || __builtin_abs(got) >= (1 << 22) + (1 << 14);
        wrong += __builtin_abs(exact) < (1 << 22) - (1 << 14) && got != exact;
        wrong += reaches(x, GAMMA2) != (__builtin_abs(x) >= GAMMA2);
    }
    for (int32_t r = 0; r < Q; r++) {
        wrong += lift(r) != r || lift(-r) != (Q - r) % Q;
        struct halves got = power2round(r);
        wrong += got.low != centred(r, 1 << D) || got.high * (1 << D) + got.low != r;
        struct halves expected = defined_decompose(r);
        got = decompose(r);
        wrong += got.high != expected.high || got.low != expected.low;
    }
    for (int32_t high = 0; high < W1_VALUES; high++)
        for (int32_t low = -2 * GAMMA2 + 1; low < 2 * GAMMA2; low++)
            wrong += carries(high, low) != (defined_decompose(high * 2 * GAMMA2 + low).high != high);
    return wrong;
}
