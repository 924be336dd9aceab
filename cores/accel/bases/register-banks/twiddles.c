/* Fills the third register bank. A transfer is n aligned coefficients, of which the bank takes the first. */
#include "accel.h"
#include "nttbench.h"

#define MODE_TWIDDLES 4

void load_twiddles(void) {
    _Alignas(4) _Alignas(ntt_element) ntt_element transfer[NTT_N];
    for (unsigned k = 0; k < NTT_N; k++)
        transfer[k] = twiddles[k % (1u << NTT_LAYERS)];
    accel_mode(MODE_TWIDDLES);
    accel_load(transfer, ACCEL_NATURAL);
}
