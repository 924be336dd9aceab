#include "kem.h"
#include "../common/secrets.h"
#include "hash.h"
#include "pke.h"
#include "randombytes.h"

int crypto_kem_keypair(uint8_t ek[EK_BYTES], uint8_t dk[DK_BYTES]) {
    WORD_ALIGNED uint8_t seeds[2 * SEED_BYTES];
    const uint8_t *d = seeds, *z = seeds + SEED_BYTES;

    int status = randombytes(seeds, sizeof seeds) == 0 ? 0 : -1;
    if (status == 0) {
        pke_keygen(ek, dk, d);
        __builtin_memcpy(dk + DK_EK, ek, EK_BYTES);
        hash_h(dk + DK_HASH, ek);
        __builtin_memcpy(dk + DK_Z, z, SEED_BYTES);
    }
    wipe(seeds, sizeof seeds);
    return status;
}

int crypto_kem_enc(uint8_t c[CIPHERTEXT_BYTES], uint8_t shared[SEED_BYTES], const uint8_t ek[EK_BYTES]) {
    WORD_ALIGNED struct {
        uint8_t m[SEED_BYTES], key_and_r[2 * SEED_BYTES];
    } secret;
    WORD_ALIGNED uint8_t h[SEED_BYTES];
    struct public_key key;

    if (!pke_decode_key(&key, ek))
        return -1;
    int status = randombytes(secret.m, SEED_BYTES) == 0 ? 0 : -1;
    if (status == 0) {
        hash_h(h, ek);
        hash_g(secret.key_and_r, secret.m, h, SEED_BYTES);
        pke_encrypt(c, &key, secret.m, secret.key_and_r + SEED_BYTES);
        __builtin_memcpy(shared, secret.key_and_r, SEED_BYTES);
    }
    wipe(&secret, sizeof secret);
    return status;
}

/* out = `other` if `choice` is 1, and `usual` if it is 0. */
static void select_key(uint8_t *out, const uint8_t *usual, const uint8_t *other, uint32_t choice) {
    uint32_t mask = opaque(-choice);
    for (unsigned i = 0; i < SEED_BYTES; i++)
        out[i] = usual[i] ^ (mask & (usual[i] ^ other[i]));
}

int crypto_kem_dec(uint8_t shared[SEED_BYTES], const uint8_t c[CIPHERTEXT_BYTES],
                   const uint8_t dk[DK_BYTES]) {
    WORD_ALIGNED struct {
        uint8_t m[SEED_BYTES], key_and_r[2 * SEED_BYTES], rejection_key[SEED_BYTES], c[CIPHERTEXT_BYTES];
    } secret;
    WORD_ALIGNED uint8_t h[SEED_BYTES];
    struct public_key key;

    hash_h(h, dk + DK_EK);
    if (differ(h, dk + DK_HASH, SEED_BYTES))
        return -1;

    pke_decrypt(secret.m, dk, c);
    hash_g(secret.key_and_r, secret.m, h, SEED_BYTES);
    hash_j(secret.rejection_key, dk + DK_Z, c);
    pke_decode_key(&key, dk + DK_EK); /* The standard asks for no modulus check here. */
    pke_encrypt(secret.c, &key, secret.m, secret.key_and_r + SEED_BYTES);
    select_key(shared, secret.key_and_r, secret.rejection_key, differ(c, secret.c, CIPHERTEXT_BYTES));
    wipe(&secret, sizeof secret);
    return 0;
}
