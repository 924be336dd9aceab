#include "encode.h"
#include "../common/bits.h"
#include "reduce.h"

void encode_s(uint8_t out[restrict POLY_BYTES(12)], const poly s) {
    for (const int16_t *end = s + N; s != end; s += 2, out += 3) {
        uint32_t pending = put_field(out, 0, 12, reduce(s[0]), 0);
        put_field(out, 1, 12, reduce(s[1]), pending);
    }
}

void encode_t(uint8_t out[restrict POLY_BYTES(12)], const poly product, const poly e) {
    for (const int16_t *end = e + N; e != end; product += 2, e += 2, out += 3) {
        uint32_t pending = put_field(out, 0, 12, reduce_scaled_sum(product[0], e[0]), 0);
        put_field(out, 1, 12, reduce_scaled_sum(product[1], e[1]), pending);
    }
}

bool decode_12(poly f, const uint8_t in[restrict POLY_BYTES(12)]) {
    int32_t any_large = 0;
    for (const int16_t *end = f + N; f != end; f += 4, in += 6) {
        /* A field is below 2^12 < 2q, so one subtraction reduces it. */
        UNROLL(4)
        for (unsigned i = 0; i < 4; i++) {
            int32_t field = field_of_bytes(in, i, 12);
            int32_t large = is_less(Q - 1, field);
            f[i] = field - multiply(large, Q);
            any_large |= large;
        }
    }
    return !any_large;
}

INLINE void encode_compressed_sum(uint8_t *restrict out, const poly f, const poly g, unsigned d) {
    const unsigned group = BYTE_GROUP(d);
    for (const int16_t *end = f + N; f != end; f += group, g += group, out += group * d / 8) {
        uint32_t pending = 0;
        UNROLL(8)
        for (unsigned i = 0; i < group; i++)
            pending = put_field(out, i, d, compress(f[i] + g[i], d), pending);
    }
}

void encode_u(uint8_t out[restrict POLY_BYTES(DU)], const poly product, const poly e) {
    encode_compressed_sum(out, product, e, DU);
}

void encode_v(uint8_t out[restrict POLY_BYTES(DV)], const poly product, const poly e) {
    encode_compressed_sum(out, product, e, DV);
}

void decode_u(poly u, const uint8_t in[restrict POLY_BYTES(DU)]) {
    const unsigned group = BYTE_GROUP(DU);
    for (const int16_t *end = u + N; u != end; u += group, in += group * DU / 8) {
        UNROLL(8)
        for (unsigned i = 0; i < group; i++)
            u[i] = decompress(field_of_bytes(in, i, DU), DU);
    }
}

void add_message(poly f, const uint8_t m[restrict SEED_BYTES]) {
    for (const int16_t *end = f + N; f != end; f += 8, m++) {
        UNROLL(8)
        for (unsigned i = 0; i < 8; i++)
            f[i] += multiply(opaque(field_of_bytes(m, i, 1)), (Q + 1) / 2);
    }
}

void recover_message(uint8_t m[restrict SEED_BYTES], const uint8_t in[restrict POLY_BYTES(DV)],
                     const poly product) {
    for (const int16_t *end = product + N; product != end; product += 8, in += DV, m++) {
        uint32_t pending = 0;
        UNROLL(8)
        for (unsigned i = 0; i < 8; i++) {
            int32_t v = decompress(field_of_bytes(in, i, DV), DV);
            pending = put_field(m, i, 1, compress(v - product[i], 1), pending);
        }
    }
}
