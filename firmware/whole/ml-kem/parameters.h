/* The parameter sets of ML-KEM (FIPS 203, tables 2 and 3). The build defines ML_KEM as 512, 768 or 1024. */
#pragma once
#include <stdint.h>

#define N 256
#define Q 3329
#define ETA2 2

#if ML_KEM == 512
#define K 2
#define ETA1 3
#define DU 10
#define DV 4
#elif ML_KEM == 768
#define K 3
#define ETA1 2
#define DU 10
#define DV 4
#elif ML_KEM == 1024
#define K 4
#define ETA1 2
#define DU 11
#define DV 5
#else
#error "define ML_KEM as 512, 768 or 1024"
#endif

/* Seeds, hashes, messages and shared keys all have this size. */
#define SEED_BYTES 32
#define POLY_BYTES(d) (N * (d) / 8)
#define VECTOR_BYTES (K * POLY_BYTES(12))
#define EK_BYTES (VECTOR_BYTES + SEED_BYTES)
#define CIPHERTEXT_BYTES (K * POLY_BYTES(DU) + POLY_BYTES(DV))

/* The coefficients of a polynomial or of its transform. Kernels may count on this alignment. */
typedef int16_t poly[N] __attribute__((aligned(64)));
