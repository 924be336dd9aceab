/* The matrix is sampled one row at a time. Each function keeps its secrets in one struct, which it wipes.
 * `dot` divides by R and `intt` multiplies by it, so only t_hat, which stays a transform, needs a correction.
 */
#include "pke.h"
#include "../common/secrets.h"
#include "encode.h"
#include "hash.h"
#include "parts.h"
#include "sample.h"

void pke_keygen(uint8_t ek[EK_BYTES], uint8_t dk[VECTOR_BYTES], const uint8_t d[SEED_BYTES]) {
    struct {
        poly s_hat[K], e_hat, product;
        uint8_t seeds[2 * SEED_BYTES];
    } secret;
    poly row[K];
    const uint8_t k = K, *rho = secret.seeds, *sigma = secret.seeds + SEED_BYTES;

    hash_g(secret.seeds, d, &k, 1);
    for (unsigned i = 0; i < K; i++) {
        sample_cbd_eta1(secret.s_hat[i], sigma, i);
        ntt(secret.s_hat[i]);
        encode_s(dk + i * POLY_BYTES(12), secret.s_hat[i]);
    }
    for (unsigned i = 0; i < K; i++) {
        for (unsigned j = 0; j < K; j++)
            sample_ntt(row[j], rho, j, i);
        dot(secret.product, row, secret.s_hat);
        sample_cbd_eta1(secret.e_hat, sigma, K + i);
        ntt(secret.e_hat);
        encode_t(ek + i * POLY_BYTES(12), secret.product, secret.e_hat);
    }
    __builtin_memcpy(ek + VECTOR_BYTES, rho, SEED_BYTES);
    wipe(&secret, sizeof secret);
}

bool pke_decode_key(struct public_key *key, const uint8_t ek[EK_BYTES]) {
    bool is_reduced = true;
    for (unsigned i = 0; i < K; i++)
        is_reduced &= decode_12(key->t_hat[i], ek + i * POLY_BYTES(12));
    key->rho = ek + VECTOR_BYTES;
    return is_reduced;
}

void pke_encrypt(uint8_t c[CIPHERTEXT_BYTES], const struct public_key *key, const uint8_t m[SEED_BYTES],
                 const uint8_t r[SEED_BYTES]) {
    struct {
        poly y_hat[K], e, product;
    } secret;
    poly column[K];

    for (unsigned i = 0; i < K; i++) {
        sample_cbd_eta1(secret.y_hat[i], r, i);
        ntt(secret.y_hat[i]);
    }
    for (unsigned i = 0; i < K; i++) {
        for (unsigned j = 0; j < K; j++)
            sample_ntt(column[j], key->rho, i, j);
        dot(secret.product, column, secret.y_hat);
        intt(secret.product);
        sample_cbd_eta2(secret.e, r, K + i);
        encode_u(c + i * POLY_BYTES(DU), secret.product, secret.e);
    }
    dot(secret.product, key->t_hat, secret.y_hat);
    intt(secret.product);
    sample_cbd_eta2(secret.e, r, 2 * K);
    add_message(secret.e, m);
    encode_v(c + K * POLY_BYTES(DU), secret.product, secret.e);
    wipe(&secret, sizeof secret);
}

void pke_decrypt(uint8_t m[SEED_BYTES], const uint8_t dk[VECTOR_BYTES], const uint8_t c[CIPHERTEXT_BYTES]) {
    struct {
        poly s_hat[K], product;
    } secret;
    poly u_hat[K];

    for (unsigned i = 0; i < K; i++) {
        decode_u(u_hat[i], c + i * POLY_BYTES(DU));
        ntt(u_hat[i]);
        decode_12(secret.s_hat[i], dk + i * POLY_BYTES(12));
    }
    dot(secret.product, secret.s_hat, u_hat);
    intt(secret.product);
    recover_message(m, c + K * POLY_BYTES(DU), secret.product);
    wipe(&secret, sizeof secret);
}
