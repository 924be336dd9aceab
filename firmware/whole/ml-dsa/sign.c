/* Signing (FIPS 204, algorithms 2 and 7).
 *
 * A round ends at the first polynomial that fails its check. Its time thus shows which check rejected a
 * candidate that is never published, but not which coefficient did. */
#include "../common/secrets.h"
#include "dsa.h"
#include "encode.h"
#include "hash.h"
#include "parts.h"
#include "randombytes.h"
#include "rounding.h"
#include "sample.h"

/* What all rounds read */
struct signing_key {
    poly s1_hat[L], s2_hat[K], t0_hat[K];
    uint8_t mask_seed[HASH_BYTES]; /* rho'' */
};

/* What one round writes. It ends with z in the place of y, and with h in that of w1. */
struct candidate {
    poly y[L], w0[K];
    union {
        poly y_hat[L];
        struct {
            poly c_hat, product;
        };
    };
    uint8_t w1[K][N], c_tilde[C_TILDE_BYTES];
};

/* Returns a verdict that depends on secrets, and may steer a branch all the same. The manifest names it
 * `public`.
 */
OUT_OF_LINE uint32_t declassify(uint32_t verdict) {
    __asm__ volatile("" : "+r"(verdict));
    return verdict;
}

/* Lines 1 to 4 and 7 of algorithm 7 */
static void prepare_key(struct signing_key *key, const uint8_t sk[SK_BYTES], const uint8_t rnd[SEED_BYTES],
                        const uint8_t mu[HASH_BYTES]) {
    for (unsigned i = 0; i < L; i++) {
        unpack_s(key->s1_hat[i], sk + SK_S1 + i * POLY_BYTES(S_BITS));
        ntt(key->s1_hat[i]);
    }
    for (unsigned i = 0; i < K; i++) {
        unpack_s(key->s2_hat[i], sk + SK_S2 + i * POLY_BYTES(S_BITS));
        ntt(key->s2_hat[i]);
        unpack_t0(key->t0_hat[i], sk + SK_T0 + i * POLY_BYTES(T0_BITS));
        ntt(key->t0_hat[i]);
    }
    struct sponge h;
    sponge_start(&h, SPONGE_RATE_SHAKE256);
    sponge_absorb(&h, sk + SK_KEY, SEED_BYTES);
    sponge_absorb(&h, rnd, SEED_BYTES);
    sponge_absorb(&h, mu, HASH_BYTES);
    sponge_digest(&h, SPONGE_SUFFIX_SHAKE, key->mask_seed, HASH_BYTES);
}

/* Returns c f, in (-q, q). It stays valid until the next such product. */
static const int32_t *times_challenge(struct candidate *candidate, const poly f_hat) {
    pointwise(candidate->product, candidate->c_hat, f_hat);
    intt(candidate->product);
    return candidate->product;
}

/* Lines 11 to 30 of algorithm 7. Returns whether the candidate is a signature. */
OUT_OF_LINE bool sign_round(struct candidate *candidate, const poly a_hat[K][L],
                            const struct signing_key *key, const uint8_t mu[HASH_BYTES], unsigned kappa) {
    for (unsigned i = 0; i < L; i++) {
        expand_mask(candidate->y[i], key->mask_seed, kappa + i);
        __builtin_memcpy(candidate->y_hat[i], candidate->y[i], sizeof(poly));
        ntt(candidate->y_hat[i]);
    }
    for (unsigned i = 0; i < K; i++) {
        dot(candidate->w0[i], a_hat[i], candidate->y_hat);
        intt(candidate->w0[i]);
        split_w(candidate->w1[i], candidate->w0[i]);
    }
    hash_commitment(candidate->c_tilde, mu, candidate->w1);
    sample_in_ball(candidate->c_hat, candidate->c_tilde);
    ntt(candidate->c_hat);

    /* r0 fails more often than z, so it comes first. As |c s2| <= beta, either of LowBits(w - c s2) and w0 -
     * c s2 is below gamma2 - beta only if the two are equal. */
    for (unsigned i = 0; i < K; i++) {
        const int32_t *cs2 = times_challenge(candidate, key->s2_hat[i]);
        if (declassify(subtract_and_check(candidate->w0[i], cs2, GAMMA2 - BETA)))
            return false;
    }
    for (unsigned i = 0; i < L; i++) {
        const int32_t *cs1 = times_challenge(candidate, key->s1_hat[i]);
        if (declassify(add_and_check(candidate->y[i], cs1, GAMMA1 - BETA)))
            return false;
    }
    uint32_t ones = 0;
    for (unsigned i = 0; i < K; i++)
        ones += make_hints(candidate->w1[i], candidate->w0[i], times_challenge(candidate, key->t0_hat[i]));
    return !declassify(is_less(OMEGA, ones));
}

/* Algorithm 7, from mu on. Returns false if the 16-bit counter of masks runs out. */
static bool sign_internal(uint8_t signature[SIGNATURE_BYTES], const uint8_t sk[SK_BYTES],
                          const uint8_t rnd[SEED_BYTES], const uint8_t mu[HASH_BYTES]) {
    poly a_hat[K][L];
    struct signing_key key;
    struct candidate candidate;

    prepare_key(&key, sk, rnd, mu);
    for (unsigned i = 0; i < K; i++)
        expand_row(a_hat[i], sk, i);

    bool is_signed = false;
    for (unsigned kappa = 0; !is_signed && kappa + L <= 1 << 16; kappa += L)
        is_signed = sign_round(&candidate, a_hat, &key, mu, kappa);
    if (is_signed) {
        __builtin_memcpy(signature, candidate.c_tilde, C_TILDE_BYTES);
        for (unsigned i = 0; i < L; i++)
            pack_z(signature + SIGNATURE_Z + i * POLY_BYTES(Z_BITS), candidate.y[i]);
        pack_hints(signature + SIGNATURE_HINT, candidate.w1);
    }
    wipe(&key, sizeof key);
    wipe(&candidate, sizeof candidate);
    return is_signed;
}

int crypto_sign_signature(uint8_t signature[SIGNATURE_BYTES], size_t *signature_length,
                          const uint8_t *message, size_t message_length, const uint8_t *context,
                          size_t context_length, const uint8_t sk[SK_BYTES]) {
    WORD_ALIGNED uint8_t rnd[SEED_BYTES], mu[HASH_BYTES];
    bool is_signed = false;

    if (context_length <= MAX_CONTEXT_BYTES && randombytes(rnd, sizeof rnd) == 0) {
        hash_message(mu, sk + SK_TR, message, message_length, context, context_length);
        is_signed = sign_internal(signature, sk, rnd, mu);
    }
    wipe(rnd, sizeof rnd);
    *signature_length = is_signed ? SIGNATURE_BYTES : 0;
    return is_signed ? 0 : -1;
}
