/* K-PKE, the encryption inside ML-KEM (FIPS 203, section 5). */
#pragma once
#include "parameters.h"
#include <stdbool.h>

/* An encryption key after decoding. */
struct public_key {
    poly t_hat[K]; /* In [0, q) */
    const uint8_t *rho;
};

/* Algorithm 13 */
void pke_keygen(uint8_t ek[EK_BYTES], uint8_t dk[VECTOR_BYTES], const uint8_t d[SEED_BYTES]);

/* Lines 2 and 3 of algorithm 14. Returns whether ek passes the modulus check of section 7.2. */
bool pke_decode_key(struct public_key *key, const uint8_t ek[EK_BYTES]);

/* The rest of algorithm 14 */
void pke_encrypt(uint8_t c[CIPHERTEXT_BYTES], const struct public_key *key, const uint8_t m[SEED_BYTES],
                 const uint8_t r[SEED_BYTES]);

/* Algorithm 15 */
void pke_decrypt(uint8_t m[SEED_BYTES], const uint8_t dk[VECTOR_BYTES], const uint8_t c[CIPHERTEXT_BYTES]);
