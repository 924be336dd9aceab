/* For an implementation that has no such header. The bytes are not random: they are an input of the op. */
#ifndef NTTBENCH_RANDOMBYTES_H
#define NTTBENCH_RANDOMBYTES_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fills `out`, and returns 0. */
int randombytes(uint8_t *out, size_t length);

#ifdef __cplusplus
}
#endif

#endif
