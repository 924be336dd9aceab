/* SHA-3 and SHAKE (FIPS 202), as sponges over keccak_permute.
 *
 * Call sponge_start, then sponge_absorb any number of times, sponge_finish once, and then squeeze any number
 * of times. Bytes may lie at any address. No branch and no address depends on their values. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* A rate is 200 bytes less twice the security level. */
#define SPONGE_RATE_SHAKE128 168
#define SPONGE_RATE_SHAKE256 136
#define SPONGE_RATE_SHA3_256 136
#define SPONGE_RATE_SHA3_512 72

/* The bits that follow the message (01 or 1111) and the first bit of the padding, lowest first. */
#define SPONGE_SUFFIX_SHA3 0x06
#define SPONGE_SUFFIX_SHAKE 0x1f

/* Four bytes of any object, the first one lowest. */
typedef uint32_t __attribute__((may_alias)) sponge_word;

struct sponge {
    uint64_t state[25];
    uint32_t rate;     /* In bytes, a multiple of 8 */
    uint32_t position; /* How many bytes of this block are absorbed or squeezed */
};

void sponge_start(struct sponge *sponge, size_t rate);
void sponge_absorb(struct sponge *sponge, const uint8_t *in, size_t length);
void sponge_finish(struct sponge *sponge, uint8_t suffix);
void sponge_squeeze(struct sponge *sponge, uint8_t *out, size_t length);

/* Squeezes `rate` bytes without copying them, and drops what was left of the block before. They are valid
 * until the sponge's next use. */
const sponge_word *sponge_squeeze_block(struct sponge *sponge);

/* Finishes, squeezes, and wipes the state. */
void sponge_digest(struct sponge *sponge, uint8_t suffix, uint8_t *out, size_t length);
