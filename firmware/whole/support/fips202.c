/* The functions of include/fips202.h, or of a user's header of that name, over our sponge.
 *
 * A state is the caller's struct itself or, with STATE_ON_HEAP, a block that its only member points to.
 * The sponge is included so that one object has it all, and only the names that were asked for stay global.
 */
#include <stdlib.h>

#include "../sponge/sponge.c"

#define LANES_BYTES 200
_Static_assert(sizeof(struct sponge) == 26 * sizeof(uint64_t), "the size of an incremental state");

#if STATE_ON_HEAP
static void *made(void *state, size_t size) {
    return *(void **)state = malloc(size);
}
static void *held(const void *state) {
    return *(void *const *)state;
}
static void release(void *state) {
    free(held(state));
}
#else
static void *made(void *state, size_t size) {
    return state;
}
static void *held(const void *state) {
    return (void *)state;
}
static void release(void *state) {}
#endif

static void absorb_all(struct sponge *sponge, size_t rate, uint8_t suffix, const uint8_t *in, size_t length) {
    sponge_start(sponge, rate);
    sponge_absorb(sponge, in, length);
    sponge_finish(sponge, suffix);
}

static void hash(size_t rate, uint8_t suffix, uint8_t *out, size_t out_length, const uint8_t *in,
                 size_t length) {
    struct sponge sponge;
    absorb_all(&sponge, rate, suffix, in, length);
    sponge_squeeze(&sponge, out, out_length);
}

static void absorb_into_lanes(void *state, size_t rate, const uint8_t *in, size_t length) {
    struct sponge sponge;
    absorb_all(&sponge, rate, SPONGE_SUFFIX_SHAKE, in, length);
    __builtin_memcpy(made(state, LANES_BYTES), sponge.state, LANES_BYTES);
}

/* This serves a whole sponge too, which starts with its lanes and stands at the end of a block. */
static void squeeze_lanes(uint8_t *out, size_t blocks, size_t rate, uint64_t *lanes) {
    for (; blocks > 0; blocks--, out += rate) {
        keccak_permute(lanes);
        __builtin_memcpy(out, lanes, rate);
    }
}

#define DEFINE_INCREMENTAL(name, rate)                                                                       \
    void name##_inc_init(void *state) {                                                                      \
        sponge_start(made(state, sizeof(struct sponge)), rate);                                              \
    }                                                                                                        \
    void name##_inc_absorb(void *state, const uint8_t *in, size_t length) {                                  \
        sponge_absorb(held(state), in, length);                                                              \
    }                                                                                                        \
    void name##_inc_ctx_clone(void *to, const void *from) {                                                  \
        __builtin_memcpy(made(to, sizeof(struct sponge)), held(from), sizeof(struct sponge));                \
    }                                                                                                        \
    void name##_inc_ctx_release(void *state) {                                                               \
        release(state);                                                                                      \
    }

#define DEFINE_SHAKE(name, rate)                                                                             \
    DEFINE_INCREMENTAL(name, rate)                                                                           \
    void name##_inc_finalize(void *state) {                                                                  \
        sponge_finish(held(state), SPONGE_SUFFIX_SHAKE);                                                     \
    }                                                                                                        \
    void name##_inc_squeeze(uint8_t *out, size_t length, void *state) {                                      \
        sponge_squeeze(held(state), out, length);                                                            \
    }                                                                                                        \
    void name##_absorb_once(void *state, const uint8_t *in, size_t length) {                                 \
        absorb_all(made(state, sizeof(struct sponge)), rate, SPONGE_SUFFIX_SHAKE, in, length);               \
    }                                                                                                        \
    void name##_absorb(void *state, const uint8_t *in, size_t length) {                                      \
        absorb_into_lanes(state, rate, in, length);                                                          \
    }                                                                                                        \
    void name##_squeezeblocks(uint8_t *out, size_t blocks, void *state) {                                    \
        squeeze_lanes(out, blocks, rate, held(state));                                                       \
    }                                                                                                        \
    void name##_ctx_clone(void *to, const void *from) {                                                      \
        __builtin_memcpy(made(to, LANES_BYTES), held(from), LANES_BYTES);                                    \
    }                                                                                                        \
    void name##_ctx_release(void *state) {                                                                   \
        release(state);                                                                                      \
    }                                                                                                        \
    void name(uint8_t *out, size_t out_length, const uint8_t *in, size_t length) {                           \
        hash(rate, SPONGE_SUFFIX_SHAKE, out, out_length, in, length);                                        \
    }

/* A digest has `bytes` bytes, and the rate is 200 less twice as many. */
#define DEFINE_SHA3(name, bytes)                                                                             \
    DEFINE_INCREMENTAL(name, LANES_BYTES - 2 * bytes)                                                        \
    void name##_inc_finalize(uint8_t *out, void *state) {                                                    \
        sponge_finish(held(state), SPONGE_SUFFIX_SHA3);                                                      \
        sponge_squeeze(held(state), out, bytes);                                                             \
        release(state);                                                                                      \
    }                                                                                                        \
    void name(uint8_t *out, const uint8_t *in, size_t length) {                                              \
        hash(LANES_BYTES - 2 * bytes, SPONGE_SUFFIX_SHA3, out, bytes, in, length);                           \
    }

DEFINE_SHAKE(shake128, SPONGE_RATE_SHAKE128)
DEFINE_SHAKE(shake256, SPONGE_RATE_SHAKE256)
DEFINE_SHA3(sha3_256, 32)
DEFINE_SHA3(sha3_384, 48)
DEFINE_SHA3(sha3_512, 64)
