/* What signing and verifying share: the lengths of their inputs, and the ways in which a context is passed.
 */
#ifndef NTTBENCH_MESSAGE_H
#define NTTBENCH_MESSAGE_H

#include "call.h"

#define MOST_CONTEXT_BYTES 255
#define REFUSED (-32)                 /* The status of an invalid input that is refused here, with no call. */
#define NO_CONTEXT INT32_MAX          /* The status of an input that the implementation cannot be given. */
#define OTHER_MESSAGE (INT32_MAX - 1) /* The status of a success that gave back another message. */

struct lengths {
    uint32_t message, context, signature;
};

#ifdef TAKES_PREFIX
/* What FIPS 204 puts ahead of the message: 0, the context's length and the context. */
static uint8_t prefix[2 + MOST_CONTEXT_BYTES];
#define prefix_length (2 + context_length)
#endif

/* Makes the context ready for the call. Returns 0, or the status to report in place of a call. */
static inline int prepare_context(const uint8_t *context, size_t context_length) {
#if defined(TAKES_PREFIX)
    if (context_length > MOST_CONTEXT_BYTES)
        return REFUSED;
    prefix[0] = 0;
    prefix[1] = context_length;
    for (size_t i = 0; i < context_length; i++)
        prefix[2 + i] = context[i];
#elif !defined(TAKES_CONTEXT)
    if (context_length > 0)
        return NO_CONTEXT;
#endif
    return 0;
}

/* The status of a call that succeeded, and had to give back the message: signed, or opened. */
static inline int check_message(const uint8_t *copy, const uint8_t *message, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (copy[i] != message[i])
            return OTHER_MESSAGE;
    return 0;
}

#endif
