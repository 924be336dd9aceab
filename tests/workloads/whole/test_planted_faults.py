"""Each check that the standards ask for is taken out of our C, and the input that is meant for it notices."""

import re

import pytest

from planted_schemes import planted
from support import refusal

pytestmark = pytest.mark.needs("spike")

COMPARISON = "differ(c, secret.c, CIPHERTEXT_BYTES)"
HASH_CHECK = "differ(h, dk + DK_HASH, SEED_BYTES)"
SHORT_COMPARISON = ("decaps", "kem.c", COMPARISON, "differ(c, secret.c, CIPHERTEXT_BYTES - 16)", "damaged-ct-last")
CANCELLING_COMPARISON = "({ uint8_t r = 0; for (int i = 0; i < CIPHERTEXT_BYTES; i++) r %s; r != 0; })"
GAPPED_COMPARISON = "differ(c, secret.c, 320) | differ(c + 640, secret.c + 640, 128)"
KEM_FAULTS = [
    ("decaps", "kem.c", COMPARISON, CANCELLING_COMPARISON % "^= c[i] ^ secret.c[i]", "damaged-ct-twice"),
    ("decaps", "kem.c", COMPARISON, CANCELLING_COMPARISON % "+= c[i] - secret.c[i]", "damaged-ct-twice"),
    ("decaps", "kem.c", COMPARISON, GAPPED_COMPARISON, "damaged-ct-u1"),
    ("keygen", "sample.c", "candidate < Q", "candidate <= Q", "random-2|random-1|long-sampling"),
    ("encaps", "encode.c", "is_less(Q - 1, field)", "is_less(Q, field)", "invalid-ek-first"),
    ("encaps", "encode.c", "is_less(Q - 1, field)", "is_less(Q - 2, field)", "random-2|random-1|largest-ek"),
    ("encaps", "encode.c", "any_large |= large", "any_large |= large & ~i", "invalid-ek-last"),
    ("decaps", "kem.c", COMPARISON, "differ(c + 16, secret.c + 16, CIPHERTEXT_BYTES - 16)", "damaged-ct-first"),
    ("decaps", "kem.c", HASH_CHECK, "0", "invalid-dk-first"),
    ("decaps", "kem.c", HASH_CHECK, "differ(h, dk + DK_HASH, 16)", "invalid-dk-last"),
]
REPEATED_HINT = ("verify", "encode.c", "in[j - 1] >= in[j]", "in[j - 1] > in[j]", "hint-repeated|hint-applied-twice")
LAST_PADDING = "bytes[sponge->rate - 1] ^= 0x80"
LOST_SUFFIX = f"{LAST_PADDING} ^ (sponge->position == sponge->rate - 1 ? suffix : 0)"
BLOCK_IS_FULL = "sponge->position += count;\n        if ("
DSA_FAULTS = [
    ("sign", "../sponge/sponge.c", LAST_PADDING, LOST_SUFFIX, "block-less-one"),
    ("verify", "../sponge/sponge.c", BLOCK_IS_FULL, f"{BLOCK_IS_FULL}length && ", "whole-block"),
    ("sign", "sample.c", "candidate < Q", "candidate <= Q", "candidate-q"),
    ("sign", "reduce.h", "is_less(GAMMA2, low)", "is_less(GAMMA2 - 1, low)", "low-at-gamma2"),
    ("sign", "reduce.h", "is_less(0, high)", "0", "low-at-minus-gamma2"),
    ("sign", "reduce.h", "is_less(0, high)", "1", "zero-at-minus-gamma2"),
    ("verify", "reduce.h", "r + GAMMA2 - 1", "r + GAMMA2", "rounding-tie"),
    ("verify", "reduce.h", "r + GAMMA2 - 1", "r + GAMMA2 - 2", "rounding-wrap"),
    ("verify", "encode.c", "in[j - 1] >= in[j]", "i == 0 && in[j - 1] >= in[j]", "hints-unordered-last"),
    ("keygen", "sample.c", "candidate < Q", "candidate <= Q", "candidate-q"),
    ("sign", "sign.c", "GAMMA1 - BETA", "GAMMA1 - BETA + 1", "z-at-bound"),
    ("sign", "sign.c", "GAMMA1 - BETA", "GAMMA1 - BETA - 1", "z-below-bound"),
    ("sign", "sign.c", "GAMMA2 - BETA", "GAMMA2 - BETA + 1", "r0-at-bound"),
    ("sign", "sign.c", "GAMMA2 - BETA", "GAMMA2 - BETA - 1", "r0-below-bound"),
    ("sign", "sign.c", "is_less(OMEGA, ones)", "is_less(OMEGA + 1, ones)", "hints-above-omega"),
    ("sign", "sign.c", "is_less(OMEGA, ones)", "is_less(OMEGA - 1, ones)", "hints-at-omega"),
    ("sign", "rounding.c", "reaches(ct0, GAMMA2)", "0", "large-ct0"),
    ("sign", "sign.c", "context_length <= MAX_CONTEXT_BYTES", "1", "context-too-long"),
    ("sign", "sign.c", "context_length <= MAX_CONTEXT_BYTES", "context_length < MAX_CONTEXT_BYTES", "long-context"),
    ("sign", "sign.c", "message, message_length, context", "message, message_length % 256, context", "long-message"),
    ("sign", "sign.c", "sponge_absorb(&h, rnd,", "sponge_absorb(&h, (uint8_t[32]){0},", "random-2"),
    ("verify", "encode.c", "in[j - 1] >= in[j]", "in[j - 1] == in[j]", "hints-unordered"),
    ("verify", "encode.c", "end < first || ", "", "hint-count-falls"),
    ("verify", "encode.c", " || end > OMEGA", "", "hints-above-omega"),
    ("verify", "encode.c", "in[j] != 0", "0", "hint-padding"),
    ("verify", "encode.c", "j = first; j < OMEGA", "j = first; j < OMEGA - 1", "hint-padding-last"),
    ("verify", "encode.c", "z[i], GAMMA1 - BETA", "z[i], GAMMA1 - BETA + 1", "z-at-bound"),
    ("verify", "rounding.c", "w0[i] > 0", "w0[i] >= 0", "hints-on-zero"),
    ("verify", "verify.c", "signature, C_TILDE_BYTES)", "signature, 16)", "damaged-challenge-last"),
    ("verify", "verify.c", "!= SIGNATURE_BYTES", "< SIGNATURE_BYTES", "long-signature"),
    ("verify", "verify.c", "!= SIGNATURE_BYTES", "> SIGNATURE_BYTES", "short-signature"),
    ("verify", "verify.c", "context_length > MAX_CONTEXT_BYTES", "0", "context-too-long"),
]


def assert_noticed(folder, family, level, op, file, old, new, inputs):
    kernel = f"{family}-{level}/ref"
    chosen = planted(folder, kernel, op, f"{family}/{file}", old, new, core="spike-rv32im", edges="all")
    first_line = refusal(chosen).message.splitlines()[0]
    assert re.search(rf"input ({inputs})(?![-\w])", first_line), first_line


@pytest.mark.parametrize("fault", [SHORT_COMPARISON, *(pytest.param(f, marks=pytest.mark.slow) for f in KEM_FAULTS)])
def test_a_fault_in_ml_kem_is_noticed(tmp_path, fault):
    assert_noticed(tmp_path, "ml-kem", 512, *fault)


@pytest.mark.parametrize("fault", [REPEATED_HINT, *(pytest.param(f, marks=pytest.mark.slow) for f in DSA_FAULTS)])
def test_a_fault_in_ml_dsa_is_noticed(tmp_path, fault):
    assert_noticed(tmp_path, "ml-dsa", 44, *fault)
