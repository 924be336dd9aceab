/* ML-DSA's forward transform with Shoup's products. It has the default contract, so it needs no manifest:
 *
 *     nttbench bench --core picorv32-im --scheme ml-dsa --op ntt --source my_ntt.c --symbol my_ntt
 */
#include <stdint.h>

#define N 256
#define Q 8380417
#define PSI 1753

static struct twiddle {
    int32_t w;
    int32_t quotient; /* w 2^32 / q, rounded towards 0; w is centred */
} twiddles[N];

/* Entry k is psi^rev(k). A constructor runs before the call, so it is not timed. */
__attribute__((constructor)) static void fill_twiddles(void) {
    int64_t power = 1;
    for (unsigned exponent = 0; exponent < N; exponent++, power = power * PSI % Q) {
        unsigned k = 0;
        for (unsigned bit = 0; bit < 8; bit++)
            k = k << 1 | (exponent >> bit & 1);
        int32_t w = power > Q / 2 ? power - Q : power;
        twiddles[k] = (struct twiddle){w, w * (1ll << 32) / Q};
    }
}

/* Returns y w mod q in (-q, 2q), for any y. The high words cancel, so the low ones are enough. */
static inline int32_t multiply(int32_t y, struct twiddle t) {
    uint32_t estimate = (int64_t)y * t.quotient >> 32;
    return (uint32_t)y * t.w - estimate * Q;
}

/* Natural order in (-q, q) to bit-reversed order in (-17q, 17q). */
void my_ntt(int32_t a[N]) {
    const struct twiddle *next = &twiddles[1];
    /* Each of the eight layers adds less than 2q to |a[j]|. */
    for (unsigned distance = N / 2; distance >= 1; distance /= 2) {
        for (int32_t *block = a; block < a + N; block += 2 * distance) {
            struct twiddle twiddle = *next++;
            for (int32_t *x = block; x < block + distance; x++) {
                int32_t t = multiply(x[distance], twiddle);
                x[distance] = *x - t;
                *x += t;
            }
        }
    }
}
