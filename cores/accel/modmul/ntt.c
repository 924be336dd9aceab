/* Both transforms on the instructions of modmul.h. Inputs in [-q, 2q), outputs in [0, q).
 *
 * A load and a store cost as much as a butterfly, so a pass takes up to 16 coefficients through four layers
 * in registers. Layer 0 has the distance n/2. No unrolled loop holds another, or GCC would keep x[] in
 * memory. */
#include <stdbool.h>

#include "modmul.h"
#include "nttbench.h"

#define MAX_DEPTH 4
#define PASSES ((NTT_LAYERS + MAX_DEPTH - 1) / MAX_DEPTH)
#define UNROLLED _Pragma("GCC unroll 32")
#define INLINE static inline __attribute__((always_inline))

/* NewHope's arrays are the usual ones with the bits of every index reversed. */
#if MIRRORED
#define PLACE(index) reversed[index]
#else
#define PLACE(index) (index)
#endif

/* Where member m of a group lies after member 0: PLACE(m n / 2^(first + depth)), as a constant. */
INLINE unsigned member(unsigned m, unsigned first, unsigned depth) {
    unsigned mirrored = (m & 1) << 3 | (m & 2) << 1 | (m & 4) >> 1 | m >> 3;
    return MIRRORED ? mirrored >> (MAX_DEPTH - depth) << first : m * (NTT_N >> first >> depth);
}

/* Butterfly `step` of a group. The group is the block `node`, whose halves are 2 node and 2 node + 1. */
INLINE void butterfly(uint32_t *x, unsigned step, unsigned node, unsigned depth, bool inverse, bool scaled) {
    const unsigned round = step >> (depth - 1), pair = step % (1 << (depth - 1));
    const unsigned level = inverse ? depth - 1 - round : round, distance = 1 << (depth - 1 - level);
    const unsigned block = pair / distance, low = pair + block * distance;
    const uint32_t u = x[low], v = x[low + distance];

    if (!inverse) {
        const uint32_t t = modmul(v, (zetas + (node << level))[block]);
        x[low] = modadd(u, t);
        x[low + distance] = modsub(u, t);
    } else if (scaled && level == 0) {
        x[low] = modmul(modadd(u, v), SCALE);
        x[low + distance] = modmul(modsub(u, v), SCALED_ZETA);
    } else {
        x[low] = modadd(u, v);
        x[low + distance] = modmul(modsub(u, v), (inverse_zetas + (node << level))[block]);
    }
}

INLINE void pass(ntt_element *a, unsigned number, bool inverse) {
    if (number >= PASSES)
        return;
    const unsigned first = NTT_LAYERS * number / PASSES, depth = NTT_LAYERS * (number + 1) / PASSES - first;
    const unsigned length = NTT_N >> first;
    const bool raw = number == (inverse ? PASSES - 1 : 0);

    for (unsigned block = 0; block < 1u << first; block++) {
        for (unsigned offset = 0; offset < length >> depth; offset++) {
            ntt_element *group = a + PLACE(block * length + offset);
            uint32_t x[1 << MAX_DEPTH];

            UNROLLED for (unsigned m = 0; m < 1u << depth; m++) {
                const ntt_element value = group[member(m, first, depth)];
                x[m] = raw ? modfold(value) : (uint32_t)value;
            }
            UNROLLED for (unsigned step = 0; step < depth << (depth - 1); step++) {
                butterfly(x, step, (1 << first) + block, depth, inverse, first == 0);
            }
            UNROLLED for (unsigned m = 0; m < 1u << depth; m++) {
                group[member(m, first, depth)] = x[m];
            }
        }
    }
}

/* Cuts the array into rows by the top half of an index's bits. Row x has in column PLACE(row y) the
 * coefficient that belongs in row y, column PLACE(row x). */
INLINE void unmirror(ntt_element *a) {
    const unsigned rows = 1 << NTT_LOG_N / 2, width = NTT_N / rows;

    for (ntt_element *middle = a; middle < a + width; middle += rows) {
        for (unsigned x = width; x < NTT_N; x += width) {
            ntt_element *row = middle + x, *column = middle + PLACE(x);
            for (unsigned y = 0; y < x; y += width) {
                const ntt_element t = row[PLACE(y)];
                row[PLACE(y)] = column[y];
                column[y] = t;
            }
        }
    }
}

/* Four passes serve every n up to 2^16. */
void ntt(ntt_element a[NTT_N]) {
    pass(a, 0, false);
    pass(a, 1, false);
    pass(a, 2, false);
    pass(a, 3, false);
}

void intt(ntt_element a[NTT_N]) {
    pass(a, 3, true);
    pass(a, 2, true);
    pass(a, 1, true);
    pass(a, 0, true);
    if (MIRRORED) /* NewHope's inverse ends in natural order. */
        unmirror(a);
}
