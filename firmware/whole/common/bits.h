/* Strings of fields of up to 24 bits, lowest bit first, as FIPS 203 and 204 pack them.
 *
 * A loop takes one group at a time: the fewest fields that fill whole bytes or words. When the compiler
 * unrolls the loop over a group, every shift becomes a constant. */
#pragma once
#include "../sponge/sponge.h"
#include "compiler.h"

/* How many fields of d bits are a group: 8 / gcd(8, d) for bytes, and 32 / gcd(32, d) for words. */
#define BYTE_GROUP(d) (8 / ((d) & -(d)))
#define WORD_GROUP(d) (32 / ((d) & -(d)))

/* Returns field i of a group of words. */
INLINE uint32_t field_of_words(const sponge_word *words, unsigned i, unsigned d) {
    unsigned first = i * d / 32, skipped = i * d % 32;
    uint32_t field = words[first] >> skipped;
    if (skipped + d > 32)
        field |= words[first + 1] << (32 - skipped);
    return field & ((1u << d) - 1);
}

/* Returns field i of a group of bytes. */
INLINE uint32_t field_of_bytes(const uint8_t *bytes, unsigned i, unsigned d) {
    unsigned first = i * d / 8, skipped = i * d % 8;
    uint32_t field = bytes[first] >> skipped;
    UNROLL(3)
    for (unsigned k = 1; k <= 3; k++)
        if (skipped + d > 8 * k)
            field |= (uint32_t)bytes[first + k] << (8 * k - skipped);
    return field & ((1u << d) - 1);
}

/* Writes field i of a group of bytes, for a value below 2^d. `pending` holds the bits of earlier fields that
 * do not yet fill a byte, and is 0 for the first. Returns those bits for the next field. */
INLINE uint32_t put_field(uint8_t *bytes, unsigned i, unsigned d, uint32_t value, uint32_t pending) {
    unsigned first = i * d / 8, skipped = i * d % 8;
    pending |= value << skipped;
    UNROLL(3)
    for (unsigned k = 0; k < 3; k++) {
        if (skipped + d >= 8 * (k + 1)) {
            bytes[first + k] = pending;
            pending >>= 8;
        }
    }
    return pending;
}
