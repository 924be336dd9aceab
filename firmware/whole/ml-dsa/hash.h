/* The uses of H = SHAKE256 that key generation, signing and verification share (FIPS 204, section 6). */
#pragma once
#include "../common/secrets.h"
#include "../sponge/sponge.h"
#include "encode.h"

/* tr = H(pk, 64) */
static inline void hash_public_key(uint8_t tr[HASH_BYTES], const uint8_t pk[PK_BYTES]) {
    struct sponge h;
    sponge_start(&h, SPONGE_RATE_SHAKE256);
    sponge_absorb(&h, pk, PK_BYTES);
    sponge_digest(&h, SPONGE_SUFFIX_SHAKE, tr, HASH_BYTES);
}

/* mu = H(tr || M', 64), where M' = 0 || |ctx| || ctx || M, for a context of at most 255 bytes. */
static inline void hash_message(uint8_t mu[HASH_BYTES], const uint8_t tr[HASH_BYTES], const uint8_t *message,
                                size_t message_length, const uint8_t *context, size_t context_length) {
    const uint8_t prefix[] = {0, context_length};
    struct sponge h;
    sponge_start(&h, SPONGE_RATE_SHAKE256);
    sponge_absorb(&h, tr, HASH_BYTES);
    sponge_absorb(&h, prefix, sizeof prefix);
    sponge_absorb(&h, context, context_length);
    sponge_absorb(&h, message, message_length);
    sponge_digest(&h, SPONGE_SUFFIX_SHAKE, mu, HASH_BYTES);
}

/* c_tilde = H(mu || w1Encode(w1), lambda / 4) */
static inline void hash_commitment(uint8_t c_tilde[C_TILDE_BYTES], const uint8_t mu[HASH_BYTES],
                                   const uint8_t w1[K][N]) {
    WORD_ALIGNED uint8_t packed[POLY_BYTES(W1_BITS)];
    struct sponge h;
    sponge_start(&h, SPONGE_RATE_SHAKE256);
    sponge_absorb(&h, mu, HASH_BYTES);
    for (unsigned i = 0; i < K; i++) {
        pack_w1(packed, w1[i]);
        sponge_absorb(&h, packed, sizeof packed);
    }
    sponge_digest(&h, SPONGE_SUFFIX_SHAKE, c_tilde, C_TILDE_BYTES);
    wipe(packed, sizeof packed); /* The w1 of a rejected round is never published. */
}
