/* ML-DSA (FIPS 204, section 5), without a pre-hash. It is written for measuring, and has had no audit.
 *
 * Each function returns 0 or -1. Arguments may lie at any address, and must not overlap. */
#pragma once
#include "parameters.h"
#include <stddef.h>

/* Algorithms 1 and 6. Fails if randombytes does. */
int crypto_sign_keypair(uint8_t pk[PK_BYTES], uint8_t sk[SK_BYTES]);

/* Algorithms 2 and 7, hedged. Fails if the context is too long, if randombytes fails, or if a malformed key
 * uses up all masks. It then sets the length to 0, and writes no signature. */
int crypto_sign_signature(uint8_t signature[SIGNATURE_BYTES], size_t *signature_length,
                          const uint8_t *message, size_t message_length, const uint8_t *context,
                          size_t context_length, const uint8_t sk[SK_BYTES]);

/* Algorithms 3 and 8. Returns 0 only for a valid signature. */
int crypto_sign_verify(const uint8_t *signature, size_t signature_length, const uint8_t *message,
                       size_t message_length, const uint8_t *context, size_t context_length,
                       const uint8_t pk[PK_BYTES]);
