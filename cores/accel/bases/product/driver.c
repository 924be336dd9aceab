/* c = a b mod (X^n + 1, q) on a multiplier. Inputs in [-q, 2q), outputs in [0, q). */
#include "accel.h"
#include "nttbench.h"

enum operand { FIRST, SECOND };

void polymul(ntt_element c[NTT_N], ntt_element a[NTT_N], ntt_element b[NTT_N]) {
    accel_mode(FIRST);
    accel_load(a, ACCEL_NATURAL);
    accel_mode(SECOND);
    accel_load(b, ACCEL_NATURAL);
    accel_run();
    accel_store(c, ACCEL_NATURAL);
}
