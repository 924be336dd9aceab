/* ByteEncode and ByteDecode (FIPS 203, algorithms 5 and 6). Each takes in the sum, reduction or compression
 * beside it, which saves a pass over the polynomial. Coefficients may be any int16_t unless a bound is given.
 */
#pragma once
#include "parameters.h"
#include <stdbool.h>

/* ByteEncode_12(s mod q) */
void encode_s(uint8_t out[restrict POLY_BYTES(12)], const poly s);

/* ByteEncode_12(R product + e mod q), where R = 2^16 undoes the scale of `dot`. */
void encode_t(uint8_t out[restrict POLY_BYTES(12)], const poly product, const poly e);

/* f = ByteDecode_12(in), in [0, q). Returns whether every field was below q before its reduction. */
bool decode_12(poly f, const uint8_t in[restrict POLY_BYTES(12)]);

/* ByteEncode_d(Compress_d(product + e)) for d = du and dv, for both terms in (-q, q). */
void encode_u(uint8_t out[restrict POLY_BYTES(DU)], const poly product, const poly e);
void encode_v(uint8_t out[restrict POLY_BYTES(DV)], const poly product, const poly e);

/* u = Decompress_du(ByteDecode_du(in)), in [0, q). */
void decode_u(poly u, const uint8_t in[restrict POLY_BYTES(DU)]);

/* f += Decompress_1(ByteDecode_1(m)), which is 0 or (q + 1) / 2. */
void add_message(poly f, const uint8_t m[restrict SEED_BYTES]);

/* m = ByteEncode_1(Compress_1(v - product)), for v = Decompress_dv(ByteDecode_dv(in)), product in (-q, q). */
void recover_message(uint8_t m[restrict SEED_BYTES], const uint8_t in[restrict POLY_BYTES(DV)],
                     const poly product);
