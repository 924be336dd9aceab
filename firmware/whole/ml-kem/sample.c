#include "sample.h"
#include "../common/bits.h"
#include "../common/secrets.h"
#include "../sponge/sponge.h"

/* Algorithm 7 */
OUT_OF_LINE void sample_ntt(poly a, const uint8_t rho[SEED_BYTES], uint8_t j, uint8_t i) {
    const uint8_t indices[] = {j, i};
    struct sponge xof;
    sponge_start(&xof, SPONGE_RATE_SHAKE128);
    sponge_absorb(&xof, rho, SEED_BYTES);
    sponge_absorb(&xof, indices, sizeof indices);
    sponge_finish(&xof, SPONGE_SUFFIX_SHAKE);

    const int16_t *end = a + N;
    for (;;) {
        /* Three words hold eight candidates, and a block is 14 times three words. */
        const sponge_word *block = sponge_squeeze_block(&xof);
        for (const sponge_word *last = block + SPONGE_RATE_SHAKE128 / 4; block != last; block += 3) {
            const uint32_t words[] = {block[0], block[1], block[2]};
            UNROLL(8)
            for (unsigned k = 0; k < 8; k++) {
                uint32_t candidate = field_of_words(words, k, 12);
                if (LIKELY(candidate < Q)) {
                    *a++ = candidate;
                    if (a == end)
                        return;
                }
            }
        }
    }
}

/* Leaves the sponge ready to squeeze PRF(seed, counter). */
static void start_prf(struct sponge *prf, const uint8_t seed[SEED_BYTES], uint8_t counter) {
    sponge_start(prf, SPONGE_RATE_SHAKE256);
    sponge_absorb(prf, seed, SEED_BYTES);
    sponge_absorb(prf, &counter, 1);
    sponge_finish(prf, SPONGE_SUFFIX_SHAKE);
}

/* Algorithm 8 for eta = 2, on the first 128 bytes of one block. */
OUT_OF_LINE void sample_cbd2(poly f, const uint8_t seed[SEED_BYTES], uint8_t counter) {
    struct sponge prf;
    start_prf(&prf, seed, counter);
    const sponge_word *bits = sponge_squeeze_block(&prf);
    for (const int16_t *end = f + N; f != end; f += 8, bits++) {
        /* Each pair of bits becomes its sum. Each four then become x + 2 - y, in [0, 4], so none borrows. */
        uint32_t sums = (*bits & 0x55555555) + (*bits >> 1 & 0x55555555);
        uint32_t differences = (sums & 0x33333333) + 0x22222222 - (sums >> 2 & 0x33333333);
        UNROLL(8)
        for (unsigned i = 0; i < 8; i++, differences = opaque(differences >> 4))
            f[i] = (int32_t)(differences & 15) - 2;
    }
    wipe(&prf, sizeof prf);
}

/* Algorithm 8 for eta = 3. The masks are octal: a digit is three bits. */
OUT_OF_LINE void sample_cbd3(poly f, const uint8_t seed[SEED_BYTES], uint8_t counter) {
    struct sponge prf;
    WORD_ALIGNED uint8_t bytes[64 * 3];
    start_prf(&prf, seed, counter);
    sponge_squeeze(&prf, bytes, sizeof bytes);
    for (const uint8_t *next = bytes; next != bytes + sizeof bytes; next += 3, f += 4) {
        /* Each three bits become their sum. Each six then become x + 3 - y, in [0, 6], so none borrows. */
        uint32_t bits = field_of_bytes(next, 0, 24);
        uint32_t sums = (bits & 011111111) + (bits >> 1 & 011111111) + (bits >> 2 & 011111111);
        uint32_t differences = (sums & 007070707) + 003030303 - (sums >> 3 & 007070707);
        UNROLL(4)
        for (unsigned i = 0; i < 4; i++)
            f[i] = (int32_t)(differences >> 6 * i & 7) - 3;
    }
    wipe(&prf, sizeof prf);
    wipe(bytes, sizeof bytes);
}
