/* c = a b mod (X^n + 1, q). Each coefficient is in [0, q), as NTT_LIMBS limbs of 48 bits, lowest first. */
#include "accel.h"
#include "nttbench.h"

enum mode { FIRST_OPERAND, SECOND_OPERAND, QUEUED };

/* One transfer moves n limbs, so a polynomial takes NTT_LIMBS of them. */
static inline void load(const uint64_t *limbs, enum mode operand) {
    accel_mode(operand);
    for (unsigned k = 0; k < NTT_LIMBS; k++)
        accel_load(limbs + k * NTT_N, ACCEL_NATURAL);
}

static inline void run_and_store(uint64_t *limbs) {
    accel_run();
    for (unsigned k = 0; k < NTT_LIMBS; k++)
        accel_store(limbs + k * NTT_N, ACCEL_NATURAL);
}

void polymul(uint64_t *c, uint64_t *a, uint64_t *b) {
    load(a, FIRST_OPERAND);
    load(b, SECOND_OPERAND);
    run_and_store(c);
}

/* The same product, right behind another in the pipeline. Its extra bare cycles are the block period. */
void polymul_queued(uint64_t *c, uint64_t *a, uint64_t *b) {
    load(a, FIRST_OPERAND);
    load(b, SECOND_OPERAND);
    accel_mode(QUEUED);
    run_and_store(c);
}
