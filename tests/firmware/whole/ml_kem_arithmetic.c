/* Compares ml-kem/reduce.h with the definitions of FIPS 203, on all that it may be given. */
#include "ml-kem/reduce.h"

static uint32_t mod_q(int64_t x) {
    return (x % Q + Q) % Q;
}

/* Returns how many results differ. */
int count_wrong(void) {
    int wrong = 0;
    for (int32_t x = INT16_MIN; x <= INT16_MAX; x++) {
        wrong += reduce(x) != mod_q(x);
        /* The error is linear in y, and so is largest at its ends. */
        wrong += reduce_scaled_sum(x, INT16_MIN) != mod_q(x * 65536ll + INT16_MIN);
        wrong += reduce_scaled_sum(x, INT16_MAX) != mod_q(x * 65536ll + INT16_MAX);
        for (unsigned d = 1; d <= 11; d++)
            wrong += compress(x, d) != ((mod_q(x) << (d + 1)) + Q) / (2 * Q) % (1 << d);
    }
    for (unsigned d = 1; d <= 11; d++)
        for (uint32_t y = 0; y < 1u << d; y++)
            wrong += decompress(y, d) != (2 * Q * y + (1 << d)) / (2 << d);
    return wrong;
}
