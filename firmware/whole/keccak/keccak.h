#ifndef KECCAK_H
#define KECCAK_H

#include <stdint.h>

/* Applies Keccak-f[1600] of FIPS 202 in place. Lane (x, y) is state[x + 5y], and bit z of the lane has weight
 * 2^z. The state is aligned to 8 bytes. No branch and no address depends on it. */
void keccak_permute(uint64_t state[25]);

#endif
