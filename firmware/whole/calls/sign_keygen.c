#include "call.h"

void nttbench_sign_keygen(struct report *report, uint8_t *pk, uint8_t *sk, const uint8_t *coins) {
    begin(coins, COINS_BYTES);
    end(report, CALL(), 0);
}
