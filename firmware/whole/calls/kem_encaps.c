#include "call.h"

void nttbench_kem_encaps(struct report *report, uint8_t *ct, uint8_t *ss, const uint8_t *ek,
                         const uint8_t *coins) {
    begin(coins, COINS_BYTES);
    end(report, CALL(), 0);
}
