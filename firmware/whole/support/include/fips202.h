/* SHA-3 and SHAKE for an implementation that has none, as PQClean, pqm4 and pq-crystals call them. */
#ifndef NTTBENCH_FIPS202_H
#define NTTBENCH_FIPS202_H

#include <stddef.h>
#include <stdint.h>

#define SHAKE128_RATE 168
#define SHAKE256_RATE 136
#define SHA3_256_RATE 136
#define SHA3_384_RATE 104
#define SHA3_512_RATE 72

/* A state that gives whole blocks is just its lanes. Any other also keeps its place in the block. */
typedef struct {
    uint64_t ctx[25];
} shake128ctx, shake256ctx;
typedef struct {
    uint64_t ctx[26];
} shake128incctx, shake256incctx, sha3_256incctx, sha3_384incctx, sha3_512incctx, keccak_state;

/* shakeN_absorb has two meanings. In code that calls shakeN_init, as pq-crystals' does, it adds input to a
 * keccak_state. In other code it takes the whole input into a new shakeNctx. */
#define NTTBENCH_DECLARE_SHAKE(shake)                                                                        \
    void shake(uint8_t *out, size_t out_length, const uint8_t *in, size_t in_length);                        \
    void shake##_absorb(void *state, const uint8_t *in, size_t length);                                      \
    void shake##_squeezeblocks(uint8_t *out, size_t blocks, void *state);                                    \
    void shake##_ctx_clone(shake##ctx *to, const shake##ctx *from);                                          \
    void shake##_ctx_release(shake##ctx *state);                                                             \
    void shake##_inc_init(shake##incctx *state);                                                             \
    void shake##_inc_absorb(shake##incctx *state, const uint8_t *in, size_t length);                         \
    void shake##_inc_finalize(shake##incctx *state);                                                         \
    void shake##_inc_squeeze(uint8_t *out, size_t length, shake##incctx *state);                             \
    void shake##_inc_ctx_clone(shake##incctx *to, const shake##incctx *from);                                \
    void shake##_inc_ctx_release(shake##incctx *state);                                                      \
    void shake##_init(keccak_state *state);                                                                  \
    void shake##_finalize(keccak_state *state);                                                              \
    void shake##_absorb_once(keccak_state *state, const uint8_t *in, size_t length);                         \
    void shake##_squeeze(uint8_t *out, size_t length, keccak_state *state);

#define NTTBENCH_DECLARE_SHA3(sha3)                                                                          \
    void sha3(uint8_t *out, const uint8_t *in, size_t length);                                               \
    void sha3##_inc_init(sha3##incctx *state);                                                               \
    void sha3##_inc_absorb(sha3##incctx *state, const uint8_t *in, size_t length);                           \
    void sha3##_inc_finalize(uint8_t *out, sha3##incctx *state);                                             \
    void sha3##_inc_ctx_clone(sha3##incctx *to, const sha3##incctx *from);                                   \
    void sha3##_inc_ctx_release(sha3##incctx *state);

#ifdef __cplusplus
extern "C" {
#endif

NTTBENCH_DECLARE_SHAKE(shake128)
NTTBENCH_DECLARE_SHAKE(shake256)
NTTBENCH_DECLARE_SHA3(sha3_256)
NTTBENCH_DECLARE_SHA3(sha3_384)
NTTBENCH_DECLARE_SHA3(sha3_512)

#ifdef __cplusplus
}
#endif

#endif
