#include "encode.h"
#include "../common/bits.h"
#include "reduce.h"

/* Packs top - f[i], which must be in [0, 2^bits). */
INLINE void bit_pack(uint8_t *restrict out, const poly f, int32_t top, unsigned bits) {
    const unsigned group = BYTE_GROUP(bits);
    for (const int32_t *end = f + N; f != end; f += group, out += group * bits / 8) {
        uint32_t pending = 0;
        UNROLL(8)
        for (unsigned i = 0; i < group; i++)
            pending = put_field(out, i, bits, top - f[i], pending);
    }
}

/* Gives f in (top - 2^bits, top]. */
INLINE void bit_unpack(poly f, const uint8_t *restrict in, int32_t top, unsigned bits) {
    const unsigned group = BYTE_GROUP(bits);
    for (const int32_t *end = f + N; f != end; f += group, in += group * bits / 8) {
        UNROLL(8)
        for (unsigned i = 0; i < group; i++)
            f[i] = top - (int32_t)field_of_bytes(in, i, bits);
    }
}

void pack_s(uint8_t out[restrict POLY_BYTES(S_BITS)], const poly s) {
    bit_pack(out, s, ETA, S_BITS);
}

void unpack_s(poly s, const uint8_t in[restrict POLY_BYTES(S_BITS)]) {
    bit_unpack(s, in, ETA, S_BITS);
}

void pack_t0(uint8_t out[restrict POLY_BYTES(T0_BITS)], const poly t0) {
    bit_pack(out, t0, 1 << (D - 1), T0_BITS);
}

void unpack_t0(poly t0, const uint8_t in[restrict POLY_BYTES(T0_BITS)]) {
    bit_unpack(t0, in, 1 << (D - 1), T0_BITS);
}

void pack_z(uint8_t out[restrict POLY_BYTES(Z_BITS)], const poly z) {
    bit_pack(out, z, GAMMA1, Z_BITS);
}

bool unpack_z(poly z, const uint8_t in[restrict POLY_BYTES(Z_BITS)]) {
    const unsigned group = BYTE_GROUP(Z_BITS);
    uint32_t too_large = 0;
    for (const int32_t *end = z + N; z != end; z += group, in += group * Z_BITS / 8) {
        UNROLL(4)
        for (unsigned i = 0; i < group; i++) {
            z[i] = GAMMA1 - (int32_t)field_of_bytes(in, i, Z_BITS);
            too_large |= reaches(z[i], GAMMA1 - BETA);
        }
    }
    return !too_large;
}

void pack_t1(uint8_t out[restrict POLY_BYTES(T1_BITS)], const poly t1) {
    for (const int32_t *end = t1 + N; t1 != end; t1 += 4, out += 5) {
        uint32_t pending = 0;
        UNROLL(4)
        for (unsigned i = 0; i < 4; i++)
            pending = put_field(out, i, T1_BITS, t1[i], pending);
    }
}

void unpack_scaled_t1(poly f, const uint8_t in[restrict POLY_BYTES(T1_BITS)]) {
    for (const int32_t *end = f + N; f != end; f += 4, in += 5) {
        UNROLL(4)
        for (unsigned i = 0; i < 4; i++)
            f[i] = field_of_bytes(in, i, T1_BITS) << D;
    }
}

void pack_w1(uint8_t out[restrict POLY_BYTES(W1_BITS)], const uint8_t w1[N]) {
    for (const uint8_t *end = w1 + N; w1 != end; w1 += 4, out += 4 * W1_BITS / 8) {
        uint32_t pending = 0;
        UNROLL(4)
        for (unsigned i = 0; i < 4; i++)
            pending = put_field(out, i, W1_BITS, w1[i], pending);
    }
}

OUT_OF_LINE void pack_hints(uint8_t out[restrict HINT_BYTES], const uint8_t h[K][N]) {
    unsigned count = 0;
    __builtin_memset(out, 0, OMEGA);
    for (unsigned i = 0; i < K; i++) {
        for (unsigned j = 0; j < N; j++)
            if (h[i][j])
                out[count++] = j;
        out[OMEGA + i] = count;
    }
}

bool hints_are_valid(const uint8_t in[HINT_BYTES]) {
    unsigned first = 0;
    for (unsigned i = 0; i < K; i++) {
        unsigned end = in[OMEGA + i];
        if (end < first || end > OMEGA)
            return false;
        for (unsigned j = first + 1; j < end; j++)
            if (in[j - 1] >= in[j])
                return false;
        first = end;
    }
    for (unsigned j = first; j < OMEGA; j++)
        if (in[j] != 0)
            return false;
    return true;
}
