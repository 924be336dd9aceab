/* Keccak-f[1600], from section 3 of FIPS 202. */
#include "keccak.h"

#define ROUNDS 24

/* A loop that the compiler writes out, so that its indices and rotations are constants. */
#define EACH_OF_FIVE(i) _Pragma("GCC unroll 5") for (unsigned i = 0; i < 5; i++)

/* Bit 2^j - 1 of entry i is rc(j + 7i) (Algorithms 5 and 6). */
static const uint64_t round_constants[ROUNDS] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000, 0x000000000000808b,
    0x0000000080000001, 0x8000000080008081, 0x8000000000008009, 0x000000000000008a, 0x0000000000000088,
    0x0000000080008009, 0x000000008000000a, 0x000000008000808b, 0x800000000000008b, 0x8000000000008089,
    0x8000000000008003, 0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

/* Entry [y][x] is (t + 1)(t + 2) / 2 mod 64, where step t of Algorithm 2 visits lane (x, y). */
static const unsigned char rho_offsets[5][5] = {
    {0, 1, 62, 28, 27}, {36, 44, 6, 55, 20}, {3, 10, 43, 25, 39}, {41, 45, 15, 21, 8}, {18, 2, 61, 56, 14},
};

static inline __attribute__((always_inline)) uint64_t rotate_left(uint64_t lane, unsigned distance) {
    return lane << distance | lane >> (-distance & 63);
}

/* Writes to `out` what theta, rho, pi and chi make of `in`. Iota is left to the caller. */
static void theta_to_chi(uint64_t out[25], const uint64_t in[25]) {
    uint64_t parity[5], theta[5], row[5];

    /* Theta adds the parities of two columns to each lane. */
    EACH_OF_FIVE(x) {
        parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
    }
    EACH_OF_FIVE(x) {
        theta[x] = parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1);
    }
    EACH_OF_FIVE(y) {
        /* Theta and rho, on the lanes that pi moves into row y: (x + 3y, x) goes to (x, y). */
        EACH_OF_FIVE(x) {
            unsigned column = (x + 3 * y) % 5;
            row[x] = rotate_left(in[column + 5 * x] ^ theta[column], rho_offsets[x][column]);
        }
        /* Chi. */
        EACH_OF_FIVE(x) {
            out[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
        }
    }
}

void keccak_permute(uint64_t state[25]) {
    uint64_t other[25];

    for (unsigned round = 0; round < ROUNDS; round += 2) {
        theta_to_chi(other, state);
        other[0] ^= round_constants[round];
        theta_to_chi(state, other);
        state[0] ^= round_constants[round + 1];
    }
}
