/* The sponge construction (FIPS 202, algorithm 8). It moves words where both sides are aligned. */
#include "sponge.h"
#include "../common/secrets.h"
#include "../keccak/keccak.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the state's bytes are read in place");

/* to ^= from */
static void xor_bytes(uint8_t *to, const uint8_t *from, size_t length) {
    const uint8_t *end = from + length;
    if (((uintptr_t)to | (uintptr_t)from) % 4 == 0) {
        for (const uint8_t *last = end - length % 8; from != last; to += 8, from += 8) {
            sponge_word *sum = (sponge_word *)to;
            const sponge_word *term = (const sponge_word *)from;
            uint32_t low = sum[0] ^ term[0], high = sum[1] ^ term[1];
            sum[0] = low;
            sum[1] = high;
        }
    }
    while (from != end)
        *to++ ^= *from++;
}

/* How many of `length` bytes fit into this block. */
static size_t fitting(const struct sponge *sponge, size_t length) {
    size_t room = sponge->rate - sponge->position;
    return length < room ? length : room;
}

void sponge_start(struct sponge *sponge, size_t rate) {
    __builtin_memset(sponge->state, 0, sizeof sponge->state);
    sponge->rate = rate;
    sponge->position = 0;
}

void sponge_absorb(struct sponge *sponge, const uint8_t *in, size_t length) {
    while (length > 0) {
        size_t count = fitting(sponge, length);
        xor_bytes((uint8_t *)sponge->state + sponge->position, in, count);
        in += count;
        length -= count;
        sponge->position += count;
        if (sponge->position == sponge->rate) {
            keccak_permute(sponge->state);
            sponge->position = 0;
        }
    }
}

/* The last block is permuted by the first squeeze, which finds nothing left to read. */
void sponge_finish(struct sponge *sponge, uint8_t suffix) {
    uint8_t *bytes = (uint8_t *)sponge->state;
    bytes[sponge->position] ^= suffix;
    bytes[sponge->rate - 1] ^= 0x80; /* The last bit of pad10*1 */
    sponge->position = sponge->rate;
}

void sponge_squeeze(struct sponge *sponge, uint8_t *out, size_t length) {
    while (length > 0) {
        if (sponge->position == sponge->rate) {
            keccak_permute(sponge->state);
            sponge->position = 0;
        }
        size_t count = fitting(sponge, length);
        __builtin_memcpy(out, (const uint8_t *)sponge->state + sponge->position, count);
        out += count;
        length -= count;
        sponge->position += count;
    }
}

const sponge_word *sponge_squeeze_block(struct sponge *sponge) {
    keccak_permute(sponge->state);
    sponge->position = sponge->rate;
    return (const sponge_word *)sponge->state;
}

void sponge_digest(struct sponge *sponge, uint8_t suffix, uint8_t *out, size_t length) {
    sponge_finish(sponge, suffix);
    sponge_squeeze(sponge, out, length);
    wipe(sponge->state, sizeof sponge->state);
}
