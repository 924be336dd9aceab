#include "call.h"

void nttbench_kem_decaps(struct report *report, uint8_t *ss, const uint8_t *ct, const uint8_t *dk) {
    begin(NULL, 0);
    end(report, CALL(), 0);
}
