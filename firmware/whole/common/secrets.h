/* Working on secrets without a branch, and wiping them. */
#pragma once
#include "compiler.h"
#include <stddef.h>
#include <stdint.h>

/* Returns x. The compiler then knows nothing of it, and so cannot turn a mask into a branch. */
INLINE uint32_t opaque(uint32_t x) {
    __asm__("" : "+r"(x));
    return x;
}

/* Returns 1 if a < b, and otherwise 0. */
INLINE int32_t is_less(int32_t a, int32_t b) {
    return opaque(a < b);
}

/* Returns 1 if two strings differ, and otherwise 0. Their length is a multiple of 16. */
static inline uint32_t differ(const uint8_t *a, const uint8_t *b, size_t length) {
    typedef uint32_t __attribute__((may_alias)) word;
    const uint8_t *end = a + length;
    uint32_t difference = 0;
    if (((uintptr_t)a | (uintptr_t)b) % 4 == 0) {
        for (; a != end; a += 16, b += 16) {
            UNROLL(4)
            for (unsigned i = 0; i < 4; i++)
                difference = opaque(difference | (((const word *)a)[i] ^ ((const word *)b)[i]));
        }
    }
    while (a != end)
        difference = opaque(difference | (*a++ ^ *b++));
    return opaque(difference != 0);
}

/* Zeroes an object, even if nothing reads it again. */
INLINE void wipe(void *object, size_t size) {
    __builtin_memset(object, 0, size);
    __asm__ volatile("" : : "r"(object) : "memory");
}
