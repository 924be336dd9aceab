#include "sample.h"
#include "../common/bits.h"
#include "../common/multiply.h"
#include "../sponge/sponge.h"

/* Leaves the sponge ready to squeeze SHAKE(seed || index), with the index in two bytes. */
static void start_stream(struct sponge *xof, size_t rate, const uint8_t *seed, size_t length,
                         unsigned index) {
    const uint8_t index_bytes[] = {index & 0xff, index >> 8};
    sponge_start(xof, rate);
    sponge_absorb(xof, seed, length);
    sponge_absorb(xof, index_bytes, sizeof index_bytes);
    sponge_finish(xof, SPONGE_SUFFIX_SHAKE);
}

/* Algorithm 30, for row r and column s. */
OUT_OF_LINE void rej_ntt_poly(poly a, const uint8_t rho[SEED_BYTES], unsigned r, unsigned s) {
    struct sponge xof;
    start_stream(&xof, SPONGE_RATE_SHAKE128, rho, SEED_BYTES, r << 8 | s);

    const int32_t *end = a + N;
    for (;;) {
        /* Three words hold four candidates, and a block is 14 times three words. */
        const sponge_word *block = sponge_squeeze_block(&xof);
        for (const sponge_word *last = block + SPONGE_RATE_SHAKE128 / 4; block != last; block += 3) {
            const uint32_t words[] = {block[0], block[1], block[2]};
            UNROLL(4)
            for (unsigned k = 0; k < 4; k++) {
                uint32_t candidate = field_of_words(words, k, 24) & ((1 << 23) - 1);
                if (LIKELY(candidate < Q)) {
                    *a++ = candidate;
                    if (a == end)
                        return;
                }
            }
        }
    }
}

void expand_row(poly row[L], const uint8_t rho[SEED_BYTES], unsigned r) {
    for (unsigned s = 0; s < L; s++)
        rej_ntt_poly(row[s], rho, r, s);
}

/* Appends to the `count` values in `kept` the half-bytes of a block that CoeffFromHalfByte (algorithm 15)
 * accepts, up to N in all. Returns the new count. */
OUT_OF_LINE unsigned rej_bounded(poly kept, unsigned count,
                                 const sponge_word block[SPONGE_RATE_SHAKE256 / 4]) {
    const uint32_t limit = 16 - 16 % (2 * ETA + 1);
    int32_t *next = kept + count;
    for (const sponge_word *last = block + SPONGE_RATE_SHAKE256 / 4; block != last; block++) {
        uint32_t word = *block;
        UNROLL(8)
        for (unsigned k = 0; k < 8; k++, word = opaque(word >> 4)) {
            if (LIKELY((word & 15) < limit)) {
                *next++ = word & 15;
                if (next == kept + N)
                    return N;
            }
        }
    }
    return next - kept;
}

OUT_OF_LINE void rej_bounded_poly(poly s, const uint8_t seed[HASH_BYTES], unsigned index) {
    struct sponge xof;
    start_stream(&xof, SPONGE_RATE_SHAKE256, seed, HASH_BYTES, index);
    for (unsigned count = 0; count < N;)
        count = rej_bounded(s, count, sponge_squeeze_block(&xof));
    wipe(&xof, sizeof xof);

    for (const int32_t *end = s + N; s != end; s += 4) {
        UNROLL(4)
        for (unsigned i = 0; i < 4; i++) {
            int32_t b = s[i];
            if (ETA == 2) /* b mod 5, by ceil(2^32 / 5) */
                b -= multiply(multiply_high(b, UINT32_MAX / 5 + 1), 5);
            s[i] = ETA - b;
        }
    }
}

OUT_OF_LINE void expand_mask(poly y, const uint8_t seed[HASH_BYTES], unsigned index) {
    const unsigned group = WORD_GROUP(Z_BITS);
    uint32_t words[POLY_BYTES(Z_BITS) / 4];
    struct sponge xof;
    start_stream(&xof, SPONGE_RATE_SHAKE256, seed, HASH_BYTES, index);
    sponge_squeeze(&xof, (uint8_t *)words, sizeof words);

    const uint32_t *next = words;
    for (const int32_t *end = y + N; y != end; y += group, next += group * Z_BITS / 32) {
        UNROLL(16)
        for (unsigned i = 0; i < group; i++)
            y[i] = GAMMA1 - (int32_t)field_of_words(next, i, Z_BITS);
    }
    wipe(&xof, sizeof xof);
    wipe(words, sizeof words);
}

OUT_OF_LINE void sample_in_ball(poly c, const uint8_t c_tilde[C_TILDE_BYTES]) {
    struct sponge xof;
    sponge_start(&xof, SPONGE_RATE_SHAKE256);
    sponge_absorb(&xof, c_tilde, C_TILDE_BYTES);
    sponge_finish(&xof, SPONGE_SUFFIX_SHAKE);

    const sponge_word *block = sponge_squeeze_block(&xof);
    uint64_t signs = (uint64_t)block[1] << 32 | block[0];
    unsigned position = sizeof signs;

    __builtin_memset(c, 0, sizeof(poly));
    for (unsigned i = N - TAU; i < N; i++, signs >>= 1) {
        unsigned j;
        do {
            if (position == SPONGE_RATE_SHAKE256) {
                block = sponge_squeeze_block(&xof);
                position = 0;
            }
            j = ((const uint8_t *)block)[position++];
        } while (j > i);
        c[i] = c[j];
        c[j] = signs & 1 ? -1 : 1;
    }
}
