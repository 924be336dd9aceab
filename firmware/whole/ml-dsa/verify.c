/* Verification (FIPS 204, algorithms 3 and 8). The matrix is sampled one row at a time. */
#include "../common/secrets.h"
#include "dsa.h"
#include "encode.h"
#include "hash.h"
#include "parts.h"
#include "rounding.h"
#include "sample.h"

/* w1 = UseHint(h, A z - c t1 2^d). Returns false if z or the hints are invalid. */
static bool recover_commitment(uint8_t w1[K][N], const uint8_t signature[SIGNATURE_BYTES],
                               const uint8_t pk[PK_BYTES]) {
    const uint8_t *hints = signature + SIGNATURE_HINT;
    poly z_hat[L], row[L], c_hat, t1_hat, ct1_hat, w;

    if (!hints_are_valid(hints))
        return false;
    for (unsigned i = 0; i < L; i++) {
        if (!unpack_z(z_hat[i], signature + SIGNATURE_Z + i * POLY_BYTES(Z_BITS)))
            return false;
        ntt(z_hat[i]);
    }
    sample_in_ball(c_hat, signature);
    ntt(c_hat);

    unsigned first = 0;
    for (unsigned i = 0; i < K; i++) {
        expand_row(row, pk, i);
        dot(w, row, z_hat);
        unpack_scaled_t1(t1_hat, pk + PK_T1 + i * POLY_BYTES(T1_BITS));
        ntt(t1_hat);
        pointwise(ct1_hat, c_hat, t1_hat);
        subtract(w, ct1_hat);
        intt(w);

        unsigned end = hints[OMEGA + i];
        split_w(w1[i], w);
        use_hints(w1[i], w, hints + first, end - first);
        first = end;
    }
    return true;
}

int crypto_sign_verify(const uint8_t *signature, size_t signature_length, const uint8_t *message,
                       size_t message_length, const uint8_t *context, size_t context_length,
                       const uint8_t pk[PK_BYTES]) {
    WORD_ALIGNED uint8_t tr[HASH_BYTES], mu[HASH_BYTES], c_tilde[C_TILDE_BYTES], w1[K][N];

    if (context_length > MAX_CONTEXT_BYTES || signature_length != SIGNATURE_BYTES)
        return -1;
    if (!recover_commitment(w1, signature, pk))
        return -1;
    hash_public_key(tr, pk);
    hash_message(mu, tr, message, message_length, context, context_length);
    hash_commitment(c_tilde, mu, w1);
    return differ(c_tilde, signature, C_TILDE_BYTES) ? -1 : 0;
}
