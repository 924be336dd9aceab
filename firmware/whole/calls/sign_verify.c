#include "message.h"

#ifdef TAKES_SIGNED_MESSAGE
static _Alignas(8) uint8_t
    signed_message[SIGNATURE_BYTES + MESSAGE_BYTES]; /* The signature, then the message. */
static _Alignas(8) uint8_t opened_message[sizeof signed_message];
static uint64_t length;
#define signed_length (signature_length + message_length)
#endif

void nttbench_sign_verify(struct report *report, const struct lengths *lengths, const uint8_t *signature,
                          const uint8_t *message, const uint8_t *context, const uint8_t *pk) {
    size_t message_length = lengths->message, context_length = lengths->context;
    size_t signature_length = lengths->signature;

    begin(NULL, 0);
    int status = prepare_context(context, context_length);
#if defined(TAKES_SIGNED_MESSAGE)
    __builtin_memcpy(signed_message, signature, signature_length);
    __builtin_memcpy(signed_message + signature_length, message, message_length);
#elif !defined(TAKES_SIGNATURE_LENGTH)
    /* A function that takes no length leaves this check to its caller. */
    if (status == 0 && signature_length != FIXED_LENGTH)
        status = REFUSED;
#endif
    if (status == 0)
        status = CALL();
#ifdef TAKES_SIGNED_MESSAGE
    if (status == 0)
        status = length == message_length ? check_message(opened_message, message, length) : OTHER_MESSAGE;
#endif
    end(report, status, 0);
}
