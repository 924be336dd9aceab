/* What stands between the driver and an implementation of a whole scheme, ours or a user's.
 *
 * nttbench-call.h is generated. It has the implementation's SYMBOL, its RESULT type and PARAMETERS, and the
 * ARGUMENTS to give it, which are names in the calling function. TAKES_NAME is defined for each NAME among
 * them. NAME_BYTES is the size of each buffer. */
#ifndef NTTBENCH_CALL_H
#define NTTBENCH_CALL_H

#include <stddef.h>
#include <stdint.h>

#include "nttbench-call.h"
#include "support.h"

/* The first output of every op. */
struct report {
    int32_t status; /* 0 is success. */
    uint32_t random_bytes;
    uint32_t heap_bytes;
    uint32_t signature_length;
};

RESULT implementation(PARAMETERS) __asm__(SYMBOL);

#if RETURNS_STATUS
#define CALL() implementation(ARGUMENTS)
#else
#define CALL() (implementation(ARGUMENTS), 0)
#endif

/* Forgets the last call. The coins are the first bytes of randombytes, unless they go in as an argument. */
static inline void begin(const uint8_t *coins, size_t length) {
#if HAS_RANDOMBYTES
    nttbench_random = (struct random_source){.coins = coins, .length = length, .stream = STREAM_SEED};
#ifdef TAKES_COINS
    nttbench_random.drawn = length;
#endif
#else
    (void)coins, (void)length;
#endif
#if HAS_HEAP
    nttbench_heap_use.peak = nttbench_heap_use.now;
#endif
}

static inline void end(struct report *report, int status, size_t signature_length) {
    *report = (struct report){.status = status, .signature_length = signature_length};
#if HAS_RANDOMBYTES
    report->random_bytes = nttbench_random.drawn;
#elif defined(TAKES_COINS)
    report->random_bytes = COINS_BYTES;
#endif
#if HAS_HEAP
    report->heap_bytes = nttbench_heap_use.peak;
#endif
}

#endif
