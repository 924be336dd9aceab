"""The leak check of ML-KEM and ML-DSA: silent on what is public, and exact on what is planted."""

import pytest

from nttbench.trace.secrets.check import check_secrets
from nttbench.trace.secrets.text import secrets_report
from planted_schemes import planted
from support import job, nttbench

KYBERSLASH = (
    "ml-kem/encode.c",
    "compress(v - product[i], 1)",
    "(((uint32_t)(v - product[i] + 10 * Q) << 1) + Q / 2) / opaque(Q) & 1",
)


def checked(chosen):
    return check_secrets(chosen, 1, workers=1)


def lines(check):
    return [(found.use, found.place.source.path.name, found.place.source.text) for found in check.dependences]


@pytest.mark.parametrize(
    "kernel",
    [
        "ml-kem-512/fast",
        *(
            pytest.param(kernel, marks=pytest.mark.slow)
            for kernel in ("ml-kem-512/ref", "ml-kem-768/ref", "ml-kem-768/fast", "ml-kem-1024/ref", "ml-kem-1024/fast")
        ),
    ],
)
def test_decaps_leaks_nothing_and_takes_as_long_to_accept_as_to_reject(kernel):
    check = checked(job(kernel=kernel, op="decaps"))
    assert not check.leaks
    assert (list(check.followed), check.left_out) == (["random-1"], {})
    assert list(check.comparison.cycles) == ["random-1", "zero-secrets"]


def test_a_division_by_q_is_found_on_a_core_whose_divider_hides_it(tmp_path):
    check = checked(planted(tmp_path, "ml-kem-512/ref", "decaps", *KYBERSLASH))
    ((use, file, text),) = lines(check)
    assert (use, file) == ("division", "encode.c")
    assert "/ opaque(Q)" in text
    assert check.comparison.leaks == ()
    assert "256 times on random-1\n  this core's time did not differ: 40 cycles" in secrets_report(check)


def test_the_sampling_of_a_matrix_from_a_secret_seed_is_no_leak_and_needs_no_public_function():
    check = checked(job(kernel="ml-kem-512/fast", op="keygen"))
    assert not check.leaks
    assert (check.left_out, check.comparison) == ({}, None)


@pytest.mark.slow
def test_sampling_from_the_secret_half_of_the_seed_is_a_leak(tmp_path):
    old = "    struct sponge prf;\n    WORD_ALIGNED uint8_t bytes"
    check = checked(
        planted(tmp_path, "ml-kem-512/ref", "keygen", "ml-kem/sample.c", old, f"sample_ntt(f, seed, 0, 0);\n{old}")
    )
    assert {found.callers[0].function for found in check.dependences} == {"sample_cbd3"}


@pytest.mark.slow
def test_a_comparison_of_ciphertexts_that_ends_early_is_found(tmp_path):
    old, new = "differ(c, secret.c, CIPHERTEXT_BYTES)", "__builtin_memcmp(c, secret.c, CIPHERTEXT_BYTES) != 0"
    check = checked(planted(tmp_path, "ml-kem-512/ref", "decaps", "ml-kem/kem.c", old, new))
    assert {(found.use, found.place.function) for found in check.dependences} == {("branch", "memcmp")}
    assert [leak.inputs for leak in check.comparison.leaks] == [("zero-secrets",)]


@pytest.mark.slow
@pytest.mark.parametrize(("op", "public"), [("keygen", {"rej_bounded"}), ("sign", {"declassify", "pack_hints"})])
def test_ml_dsa_leaks_nothing_outside_a_hundredth_of_its_instructions(op, public):
    check = checked(job(kernel="ml-dsa-44/fast", op=op))
    assert not check.leaks
    assert set(check.left_out) == public
    assert check.left_out.total() < check.followed["random-1"] / 100


@pytest.mark.slow
def test_a_branch_inside_a_round_of_signing_is_found(tmp_path):
    old, new = "too_large |= reaches(ct0, GAMMA2);", "if (reaches(ct0, GAMMA2)) return N;"
    assert lines(checked(planted(tmp_path, "ml-dsa-44/fast", "sign", "ml-dsa/rounding.c", old, new))) == [
        ("branch", "rounding.c", new)
    ]


@pytest.mark.slow
def test_a_custom_instruction_in_the_swapped_transform_hides_no_division(tmp_path):
    swapped = planted(tmp_path, "ml-kem-512/ref", "decaps", *KYBERSLASH, ntt="modmul")
    check = check_secrets(swapped, 1, workers=1, unswapped=planted(tmp_path, "ml-kem-512/ref", "decaps", *KYBERSLASH))
    assert [found.use for found in check.dependences] == ["division"]
    assert "stand-in: ml-kem/ref was followed" in secrets_report(check)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--kernel", "ml-dsa-44/ref", "--op", "verify"), "verify has no secret input"),
        (("--kernel", "ml-kem/ref", "--public", "ntt"), "--public is for whole schemes"),
    ],
)
def test_what_has_no_meaning_is_wrong_usage(arguments, words):
    assert words in nttbench("leak", "--core", "picorv32-im", *arguments, status=2).stderr
