/* A deterministic randombytes: first the coins of the op, then a fixed stream, as for masks. */
#include "include/randombytes.h"
#include "support.h"

struct random_source nttbench_random = {.stream = STREAM_SEED};

int randombytes(uint8_t *out, size_t length) {
    struct random_source *source = &nttbench_random;
    size_t from_coins = 0;
    if (source->drawn < source->length) {
        size_t left = source->length - source->drawn;
        from_coins = length < left ? length : left;
        __builtin_memcpy(out, source->coins + source->drawn, from_coins);
    }
    source->drawn += length;

    /* Marsaglia's xorshift generator of 32 bits. */
    uint32_t x = source->stream;
    for (size_t i = from_coins; i < length; i++) {
        x ^= x << 13;
        x ^= x >> 17;
        x ^= x << 5;
        out[i] = x;
    }
    source->stream = x;
    return 0;
}

int PQCLEAN_randombytes(uint8_t *out, size_t length) __attribute__((alias("randombytes")));
