/* The kernel of a design that brings none: load, run, store. Inputs in [-q, 2q), outputs in [0, q). */
#include "accel.h"
#include "nttbench.h"

enum mode { FORWARD, INVERSE, FORWARD_CYCLIC };

static inline void transform(ntt_element *a, enum mode mode, enum accel_order in, enum accel_order out) {
    accel_mode(mode);
    accel_load(a, in);
    accel_run();
    accel_store(a, out);
}

void ntt(ntt_element a[NTT_N]) {
    transform(a, FORWARD, FORWARD_INPUT_REVERSED, SLOTS_REVERSED);
}

void intt(ntt_element a[NTT_N]) {
    transform(a, INVERSE, SLOTS_REVERSED, ACCEL_NATURAL);
}

void ntt_bare(ntt_element a[NTT_N]) {
    transform(a, FORWARD_CYCLIC, FORWARD_INPUT_REVERSED, SLOTS_REVERSED);
}
