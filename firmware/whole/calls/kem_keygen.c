#include "call.h"

void nttbench_kem_keygen(struct report *report, uint8_t *ek, uint8_t *dk, const uint8_t *coins) {
    begin(coins, COINS_BYTES);
    end(report, CALL(), 0);
}
