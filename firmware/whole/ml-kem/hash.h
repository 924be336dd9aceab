/* The hash functions G, H and J (FIPS 203, section 4.1). */
#pragma once
#include "../sponge/sponge.h"
#include "parameters.h"

/* out = G(seed || rest) */
static inline void hash_g(uint8_t out[2 * SEED_BYTES], const uint8_t seed[SEED_BYTES], const uint8_t *rest,
                          size_t length) {
    struct sponge sponge;
    sponge_start(&sponge, SPONGE_RATE_SHA3_512);
    sponge_absorb(&sponge, seed, SEED_BYTES);
    sponge_absorb(&sponge, rest, length);
    sponge_digest(&sponge, SPONGE_SUFFIX_SHA3, out, 2 * SEED_BYTES);
}

/* out = H(ek) */
static inline void hash_h(uint8_t out[SEED_BYTES], const uint8_t ek[EK_BYTES]) {
    struct sponge sponge;
    sponge_start(&sponge, SPONGE_RATE_SHA3_256);
    sponge_absorb(&sponge, ek, EK_BYTES);
    sponge_digest(&sponge, SPONGE_SUFFIX_SHA3, out, SEED_BYTES);
}

/* out = J(z || c) */
static inline void hash_j(uint8_t out[SEED_BYTES], const uint8_t z[SEED_BYTES],
                          const uint8_t c[CIPHERTEXT_BYTES]) {
    struct sponge sponge;
    sponge_start(&sponge, SPONGE_RATE_SHAKE256);
    sponge_absorb(&sponge, z, SEED_BYTES);
    sponge_absorb(&sponge, c, CIPHERTEXT_BYTES);
    sponge_digest(&sponge, SPONGE_SUFFIX_SHAKE, out, SEED_BYTES);
}
