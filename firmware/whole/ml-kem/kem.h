/* ML-KEM (FIPS 203, section 7). It is written for measuring, and has had no audit.
 *
 * Each function returns 0, or -1 if randombytes fails or the key is invalid; it then writes no output.
 * Arguments may lie at any address, and must not overlap. */
#pragma once
#include "parameters.h"

/* A decapsulation key is dk_PKE || ek || H(ek) || z. */
#define DK_EK VECTOR_BYTES
#define DK_HASH (DK_EK + EK_BYTES)
#define DK_Z (DK_HASH + SEED_BYTES)
#define DK_BYTES (DK_Z + SEED_BYTES)

/* Algorithms 19 and 16 */
int crypto_kem_keypair(uint8_t ek[EK_BYTES], uint8_t dk[DK_BYTES]);

/* Algorithms 20 and 17, after the modulus check of section 7.2 */
int crypto_kem_enc(uint8_t c[CIPHERTEXT_BYTES], uint8_t shared[SEED_BYTES], const uint8_t ek[EK_BYTES]);

/* Algorithms 21 and 18, after the hash check of section 7.3. A wrong ciphertext gives 0 and an unrelated key.
 */
int crypto_kem_dec(uint8_t shared[SEED_BYTES], const uint8_t c[CIPHERTEXT_BYTES], const uint8_t dk[DK_BYTES]);
