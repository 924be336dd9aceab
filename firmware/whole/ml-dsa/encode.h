/* The packing of polynomials and hints (FIPS 204, section 7.1). */
#pragma once
#include "parameters.h"
#include <stdbool.h>

/* BitPack and BitUnpack (algorithms 17 and 19) of s in [-eta, eta]. A malformed key unpacks into [-11, eta].
 */
void pack_s(uint8_t out[restrict POLY_BYTES(S_BITS)], const poly s);
void unpack_s(poly s, const uint8_t in[restrict POLY_BYTES(S_BITS)]);

/* The same of t0 in (-2^(d-1), 2^(d-1)] */
void pack_t0(uint8_t out[restrict POLY_BYTES(T0_BITS)], const poly t0);
void unpack_t0(poly t0, const uint8_t in[restrict POLY_BYTES(T0_BITS)]);

/* The same of z in (-gamma1, gamma1]. unpack_z returns whether z is below gamma1 - beta in size. */
void pack_z(uint8_t out[restrict POLY_BYTES(Z_BITS)], const poly z);
bool unpack_z(poly z, const uint8_t in[restrict POLY_BYTES(Z_BITS)]);

/* SimpleBitPack and SimpleBitUnpack (algorithms 16 and 18) of t1 in [0, 2^10). The second gives t1 2^d < q.
 */
void pack_t1(uint8_t out[restrict POLY_BYTES(T1_BITS)], const poly t1);
void unpack_scaled_t1(poly f, const uint8_t in[restrict POLY_BYTES(T1_BITS)]);

/* SimpleBitPack of w1 in [0, W1_VALUES) */
void pack_w1(uint8_t out[restrict POLY_BYTES(W1_BITS)], const uint8_t w1[N]);

/* HintBitPack (algorithm 20) of at most omega ones. Its time depends on h, so it is for a final signature
 * only. */
void pack_hints(uint8_t out[restrict HINT_BYTES], const uint8_t h[K][N]);

/* Whether HintBitUnpack (algorithm 21) accepts these bytes. The ones of polynomial i are then at the
 * positions in[j], for j from the end of polynomial i - 1 (or 0) up to its own end, which is in[omega + i].
 */
bool hints_are_valid(const uint8_t in[HINT_BYTES]);
