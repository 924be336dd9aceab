"""The SHAKE that code without one gets, under our header and under its own."""

import hashlib

import pytest

from implementations import mock, outputs
from nttbench.errors import Refusal
from nttbench.image.build import build_image
from support import ROOT

OUR_HEADER = (ROOT / "firmware" / "whole" / "support" / "include" / "fips202.h").read_text()
POINTER_HEADER = OUR_HEADER.replace("ctx[25]", "*ctx").replace("ctx[26]", "*ctx")
CRYSTALS_STEPS = ("init", "absorb", "finalize", "squeeze", "absorb_once", "squeezeblocks")
NAMESPACE = "".join(f"#define shake256_{step} acme_fips202_ref_shake256_{step}\n" for step in CRYSTALS_STEPS)
MESSAGE = bytes(range(200))

PQCLEAN = """
    shake128ctx blocks, more_blocks;
    shake128_absorb(&blocks, in, 200);
    shake128_squeezeblocks(dk, 1, &blocks);
    shake128_ctx_clone(&more_blocks, &blocks);
    shake128_ctx_release(&blocks);
    shake128_squeezeblocks(dk + 168, 2, &more_blocks);
    shake128_ctx_release(&more_blocks);

    shake256incctx state, copy;
    shake256_inc_init(&state);
    shake256_inc_absorb(&state, in, 3);
    shake256_inc_ctx_clone(&copy, &state);
    shake256_inc_ctx_release(&state);
    shake256_inc_absorb(&copy, in + 3, 197);
    shake256_inc_finalize(&copy);
    shake256_inc_squeeze(dk + 504, 5, &copy);
    shake256_inc_squeeze(dk + 509, 195, &copy);
    shake256_inc_ctx_release(&copy);

    sha3_384incctx digest;
    sha3_384_inc_init(&digest);
    sha3_384_inc_absorb(&digest, in, 200);
    sha3_384_inc_finalize(dk + 704, &digest);
    sha3_256(dk + 752, in, 200);
    sha3_512(dk + 784, in, 200);
    shake256(dk + 848, 9, in, 200);"""
CRYSTALS = """
    keccak_state state;
    shake256_init(&state);
    shake256_absorb(&state, in, 3);
    shake256_absorb(&state, in + 3, 197);
    shake256_finalize(&state);
    shake256_squeezeblocks(dk, 1, &state);
    shake256_squeeze(dk + 136, 64, &state);
    shake256_absorb_once(&state, in, 200);
    shake256_squeezeblocks(dk + 200, 2, &state);"""


def hashing(folder, body, header, ahead="", **options):
    source = f"""#include "fips202.h"\n{ahead}
    int crypto_kem_keypair(uint8_t *ek, uint8_t *dk) {{
        uint8_t *in = ek + 1;
        for (int i = 0; i < 200; i++) in[i] = i;
        {body}
        return 0;
    }}"""
    return mock(folder, {"mock.c": source} | ({"fips202.h": header} if header else {}), **options)


@pytest.mark.parametrize(
    ("header", "core", "heap_bytes"),
    [(None, "spike-rv64gc", 0), (OUR_HEADER, "spike-rv32im", 0), (POINTER_HEADER, "spike-rv32im", 416)],
    ids=["ours", "pqm4", "pqclean"],
)
def test_the_interface_of_pqclean_and_pqm4_gives_the_bytes_of_hashlib(tmp_path, header, core, heap_bytes):
    expected = hashlib.shake_128(MESSAGE).digest(504) + hashlib.shake_256(MESSAGE).digest(200)
    expected += b"".join(hashlib.new(f"sha3_{bits}", MESSAGE).digest() for bits in (384, 256, 512))
    expected += hashlib.shake_256(MESSAGE).digest(9)
    for call in outputs(hashing(tmp_path, PQCLEAN, header, core=core), {}, {}):
        assert call["dk"].startswith(expected + b"\xa5")
        assert call["report"].heap_bytes == heap_bytes


@pytest.mark.parametrize("has_namespace", [False, True])
def test_the_interface_of_pq_crystals_gives_the_bytes_of_hashlib(tmp_path, has_namespace):
    header = OUR_HEADER.replace("#include <stddef.h>", NAMESPACE + "#include <stddef.h>") if has_namespace else None
    expected = hashlib.shake_256(MESSAGE).digest(272)
    assert outputs(hashing(tmp_path, CRYSTALS, header), {})[0]["dk"].startswith(expected[:200] + expected + b"\xa5")


def test_a_state_of_an_unknown_kind_is_not_overrun(tmp_path):
    with pytest.raises(Refusal, match=r"no fips202\.h shows a known keccak_state"):
        build_image(hashing(tmp_path, CRYSTALS, OUR_HEADER.replace("ctx[26]", "ctx[20]")))


@pytest.mark.parametrize("flags", [[], "-flto"])
def test_only_what_the_code_lacks_is_supplied(tmp_path, flags):
    own = """void sha3_256(uint8_t *out, const uint8_t *in, size_t n) { *out = 1; }
    void sponge_start(uint8_t *out) { *out = 2; }"""
    body = "sha3_256(dk, in, 200); sponge_start(dk + 1); shake128(dk + 2, 4, in, 200);"
    mixed = hashing(tmp_path, body, None, own, cflags=flags)
    assert outputs(mixed, {})[0]["dk"].startswith(b"\1\2" + hashlib.shake_128(MESSAGE).digest(4))
    assert "SHAKE" in build_image(mixed).origin.supplied


def test_a_permutation_whose_source_was_forgotten_is_not_replaced_by_ours(tmp_path):
    with pytest.raises(Refusal, match="undefined: keccak_permute"):
        build_image(hashing(tmp_path, "keccak_permute(dk);", None, "void keccak_permute(void *);"))
