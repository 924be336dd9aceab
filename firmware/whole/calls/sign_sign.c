#include "message.h"

#ifdef TAKES_SIGNED_MESSAGE
static _Alignas(8) uint8_t
    signed_message[FIXED_LENGTH + MESSAGE_BYTES]; /* The signature, then the message. */
#endif

void nttbench_sign_sign(struct report *report, uint8_t *signature, const struct lengths *lengths,
                        const uint8_t *message, const uint8_t *context, const uint8_t *sk,
                        const uint8_t *coins) {
    size_t message_length = lengths->message, context_length = lengths->context;
    /* The processor is little-endian, so this serves as a size_t and as an unsigned long long. */
    uint64_t length = 0;

    begin(coins, COINS_BYTES);
    int status = prepare_context(context, context_length);
    if (status == 0)
        status = CALL();
    if (status == 0) {
#ifdef TAKES_SIGNED_MESSAGE
        __builtin_memcpy(signature, signed_message, FIXED_LENGTH);
        length -= message_length;
        status = check_message(signed_message + FIXED_LENGTH, message, message_length);
#endif
#ifndef TAKES_LENGTH
        length = FIXED_LENGTH;
#endif
    }
    end(report, status, length);
}
