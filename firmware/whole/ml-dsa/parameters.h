/* The parameter sets of ML-DSA (FIPS 204, tables 1 and 2). The build defines ML_DSA as 44, 65 or 87. */
#pragma once
#include <stdint.h>

#define N 256
#define Q 8380417
#define D 13

#if ML_DSA == 44
#define K 4
#define L 4
#define ETA 2
#define TAU 39
#define LAMBDA 128
#define GAMMA1_BITS 17
#define GAMMA2 ((Q - 1) / 88)
#define OMEGA 80
#elif ML_DSA == 65
#define K 6
#define L 5
#define ETA 4
#define TAU 49
#define LAMBDA 192
#define GAMMA1_BITS 19
#define GAMMA2 ((Q - 1) / 32)
#define OMEGA 55
#elif ML_DSA == 87
#define K 8
#define L 7
#define ETA 2
#define TAU 60
#define LAMBDA 256
#define GAMMA1_BITS 19
#define GAMMA2 ((Q - 1) / 32)
#define OMEGA 75
#else
#error "define ML_DSA as 44, 65 or 87"
#endif

#define GAMMA1 (1 << GAMMA1_BITS)
#define BETA (TAU * ETA)
#define W1_VALUES ((Q - 1) / (2 * GAMMA2))

/* The bits of a packed coefficient */
#define S_BITS (ETA == 2 ? 3 : 4) /* bitlen(2 eta) */
#define T0_BITS D
#define T1_BITS (23 - D) /* bitlen(q - 1) - d */
#define Z_BITS (GAMMA1_BITS + 1)
#define W1_BITS (W1_VALUES == 44 ? 6 : 4) /* bitlen(W1_VALUES - 1) */
#define POLY_BYTES(bits) (N * (bits) / 8)

#define SEED_BYTES 32 /* xi, rho, K and rnd */
#define HASH_BYTES 64 /* rho', rho'', tr and mu */
#define C_TILDE_BYTES (LAMBDA / 4)
#define HINT_BYTES (OMEGA + K)
#define MAX_CONTEXT_BYTES 255

/* A public key is rho || t1 (algorithm 22). */
#define PK_T1 SEED_BYTES
#define PK_BYTES (PK_T1 + K * POLY_BYTES(T1_BITS))

/* A private key is rho || K || tr || s1 || s2 || t0 (algorithm 24). */
#define SK_KEY SEED_BYTES
#define SK_TR (SK_KEY + SEED_BYTES)
#define SK_S1 (SK_TR + HASH_BYTES)
#define SK_S2 (SK_S1 + L * POLY_BYTES(S_BITS))
#define SK_T0 (SK_S2 + K * POLY_BYTES(S_BITS))
#define SK_BYTES (SK_T0 + K * POLY_BYTES(T0_BITS))

/* A signature is c_tilde || z || h (algorithm 26). */
#define SIGNATURE_Z C_TILDE_BYTES
#define SIGNATURE_HINT (SIGNATURE_Z + L * POLY_BYTES(Z_BITS))
#define SIGNATURE_BYTES (SIGNATURE_HINT + HINT_BYTES)

/* The coefficients of a polynomial or of its transform. Kernels may count on this alignment. */
typedef int32_t poly[N] __attribute__((aligned(64)));
