/* Key generation (FIPS 204, algorithms 1 and 6). The matrix is sampled one row at a time. */
#include "../common/secrets.h"
#include "dsa.h"
#include "encode.h"
#include "hash.h"
#include "parts.h"
#include "randombytes.h"
#include "rounding.h"
#include "sample.h"

/* (rho, rho', K) = H(xi || k || l, 128) */
struct seeds {
    uint8_t rho[SEED_BYTES], rho_prime[HASH_BYTES], key[SEED_BYTES];
};

static void expand_seed(struct seeds *seeds, const uint8_t xi[SEED_BYTES]) {
    const uint8_t shape[] = {K, L};
    struct sponge h;
    sponge_start(&h, SPONGE_RATE_SHAKE256);
    sponge_absorb(&h, xi, SEED_BYTES);
    sponge_absorb(&h, shape, sizeof shape);
    sponge_digest(&h, SPONGE_SUFFIX_SHAKE, (uint8_t *)seeds, sizeof *seeds);
}

static void keygen_internal(uint8_t pk[PK_BYTES], uint8_t sk[SK_BYTES], const uint8_t xi[SEED_BYTES]) {
    struct {
        poly s1_hat[L], high, low;
        struct seeds seeds;
    } secret;
    poly row[L];

    expand_seed(&secret.seeds, xi);
    for (unsigned i = 0; i < L; i++) {
        rej_bounded_poly(secret.s1_hat[i], secret.seeds.rho_prime, i);
        pack_s(sk + SK_S1 + i * POLY_BYTES(S_BITS), secret.s1_hat[i]);
        ntt(secret.s1_hat[i]);
    }
    for (unsigned i = 0; i < K; i++) {
        /* `high` and `low` hold A s1 and s2, and then t1 and t0. */
        expand_row(row, secret.seeds.rho, i);
        dot(secret.high, row, secret.s1_hat);
        intt(secret.high);
        rej_bounded_poly(secret.low, secret.seeds.rho_prime, L + i);
        pack_s(sk + SK_S2 + i * POLY_BYTES(S_BITS), secret.low);
        split_t(secret.high, secret.low);
        pack_t1(pk + PK_T1 + i * POLY_BYTES(T1_BITS), secret.high);
        pack_t0(sk + SK_T0 + i * POLY_BYTES(T0_BITS), secret.low);
    }
    __builtin_memcpy(pk, secret.seeds.rho, SEED_BYTES);
    __builtin_memcpy(sk, secret.seeds.rho, SEED_BYTES);
    __builtin_memcpy(sk + SK_KEY, secret.seeds.key, SEED_BYTES);
    hash_public_key(sk + SK_TR, pk);
    wipe(&secret, sizeof secret);
}

int crypto_sign_keypair(uint8_t pk[PK_BYTES], uint8_t sk[SK_BYTES]) {
    WORD_ALIGNED uint8_t xi[SEED_BYTES];
    int status = randombytes(xi, sizeof xi) == 0 ? 0 : -1;
    if (status == 0)
        keygen_internal(pk, sk, xi);
    wipe(xi, sizeof xi);
    return status;
}
