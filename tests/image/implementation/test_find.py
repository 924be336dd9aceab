"""The function of an op is found under any namespace, and an unclear choice is refused."""

import subprocess

import pytest

from implementations import INCLUDES, mock, outputs
from nttbench.catalog.kernels.forms import FORMS
from nttbench.errors import Refusal, UsageError
from nttbench.image.build import build_image
from nttbench.image.compile import compile_kernel
from nttbench.image.implementation.find import FunctionFinder
from nttbench.toolchain.compiler import find_compiler
from support import job, write

PAIR = "(uint8_t *a, uint8_t *b) { return 0; }\n"
THREE = "(uint8_t *a, uint8_t *b, const uint8_t c[32]) { return 0; }\n"
BARE = "(const uint8_t *s, size_t n, const uint8_t *m, size_t k, const uint8_t *pk) { return 0; }\n"
WITH_CONTEXT = BARE.replace("k,", "k, const uint8_t *c, size_t l,")


def found(job, folder):
    """The symbol and the arguments."""
    compiler, forms = find_compiler(job.options.compiler), FORMS[job.op.caller.source.stem]
    (folder / "build").mkdir()
    finder = FunctionFinder(job, forms, compiler, compile_kernel(job, compiler, folder / "build"), folder / "build")
    symbol = finder.usual_symbol()
    return symbol, " ".join(map(str, finder.call_of(symbol).args))


def refused(job, folder):
    with pytest.raises(Refusal) as caught:
        found(job, folder)
    assert caught.value.cause == "no-symbol"
    return caught.value.message


@pytest.mark.parametrize(
    ("wanted", "others"),
    [
        ("crypto_kem_keypair", ["indcpa_keypair", "crypto_sign_keypair", "other_keypair"]),
        ("PQCLEAN_MLKEM512_CLEAN_crypto_kem_keypair", ["PQCLEAN_MLKEM768_CLEAN_crypto_kem_keypair"]),
        ("PQCP_MLKEM_NATIVE_MLKEM512_keypair", ["PQCP_MLDSA_NATIVE_MLDSA44_keypair"]),
        ("pqcrystals_kyber512_ref_keypair", ["pqcrystals_kyber512_ref_indcpa_keypair"]),
        ("acme_keypair", ["acme_cpapke_keypair", "acme_keypairs"]),
    ],
)
def test_the_function_is_found_among_its_lookalikes(tmp_path, wanted, others):
    source = "".join(f"int {name}{PAIR}" for name in [*others, wanted]) + f"int {wanted}_derand{THREE}"
    assert found(mock(tmp_path, source), tmp_path) == (wanted, "ek dk")


def test_a_derandomised_function_serves_if_there_is_no_other(tmp_path):
    assert found(mock(tmp_path, f"int mlkem_keypair_derand{THREE}"), tmp_path) == (
        "mlkem_keypair_derand",
        "ek dk coins",
    )


def test_a_function_of_cxx_is_found_in_its_namespace(tmp_path):
    source = {"mock.cpp": f"namespace acme {{ namespace indcpa {{ int keypair{PAIR} }} int keypair{PAIR} }}"}
    assert found(mock(tmp_path, source), tmp_path) == ("_ZN4acme7keypairEPhS0_", "ek dk")


@pytest.mark.parametrize("options", [{}, {"compiler": "clang"}, {"cflags": "-flto"}, {"core": "spike-rv64gc"}])
@pytest.mark.parametrize(("parameters", "has_context"), [(BARE, False), (WITH_CONTEXT, True)])
def test_the_parameters_tell_whether_there_is_a_context(tmp_path, parameters, has_context, options):
    verify = mock(tmp_path, f"int crypto_sign_verify{parameters}", "verify", "ml-dsa-44", **options)
    assert ("context" in found(verify, tmp_path)[1]) == has_context


def test_a_function_with_a_context_is_preferred(tmp_path):
    source = f"int crypto_sign_verify{BARE} int crypto_sign_verify_ctx{WITH_CONTEXT}"
    assert found(mock(tmp_path, source, "verify", "ml-dsa-44"), tmp_path)[0] == "crypto_sign_verify_ctx"


def test_two_implementations_are_refused_by_name(tmp_path):
    message = refused(mock(tmp_path, f"int a_crypto_kem_keypair{PAIR} int b_crypto_kem_keypair{PAIR}"), tmp_path)
    assert message.endswith("\n  a_crypto_kem_keypair\n  b_crypto_kem_keypair")


def test_a_name_of_another_parameter_set_is_refused_with_that_set(tmp_path):
    message = refused(mock(tmp_path, f"int pqcrystals_dilithium3_ref_keypair{PAIR}", scheme="ml-dsa-44"), tmp_path)
    assert "another parameter set" in message
    assert "--scheme ml-dsa-65" in message


def test_unusual_parameters_are_refused_with_the_usual_ones(tmp_path):
    message = refused(mock(tmp_path, "int crypto_kem_keypair(int level, uint8_t *a) { return 0; }"), tmp_path)
    assert "crypto_kem_keypair(integer, pointer)" in message
    assert 'args = ["ek", "dk", "coins"]' in message


def test_code_without_such_a_function_is_refused_with_those_that_it_has(tmp_path):
    assert "are: generate\n" in refused(mock(tmp_path, f"int generate{PAIR}"), tmp_path)


def test_a_named_function_is_taken_although_another_is_preferred(tmp_path):
    source = f"int crypto_kem_keypair{PAIR} static int mine{THREE.replace('0', '7')}"
    (call,) = outputs(mock(tmp_path, source, symbol="mine"), {})
    assert (call["report"].returned, call["report"].drawn) == (7, 64)


def prebuilt(folder, *flags):
    source = f"#include <stddef.h>\n#include <stdint.h>\nint crypto_sign_verify{BARE.replace('0', 'n + k')}"
    write(folder / "src", {"verify.c": source})
    gcc = find_compiler().gcc
    target = ["-march=rv32im", "-mabi=ilp32", "-ffreestanding"]
    subprocess.run([gcc, *target, *flags, "-c", "verify.c"], cwd=folder / "src", check=True)
    archiver = gcc.with_name(gcc.name.replace("gcc", "ar"))
    subprocess.run([archiver, "rc", "../lib.a", "verify.o"], cwd=folder / "src", check=True)
    return job("spike-rv32im", scheme="ml-dsa-44", source=folder, op="verify")


def test_an_archive_with_debug_information_needs_no_manifest(tmp_path):
    assert "context" not in found(prebuilt(tmp_path, "-g"), tmp_path)[1]


def test_an_archive_without_it_needs_the_arguments_that_the_refusal_lists(tmp_path):
    choices = refused(prebuilt(tmp_path), tmp_path).splitlines()[2:]
    assert len(choices) == 3
    verify = mock(tmp_path, {"kernel.toml": f'scheme = "ml-dsa-44"\n[ops.verify]\n{choices[2]}'}, "verify", "ml-dsa-44")
    assert outputs(verify, {"lengths": (30, 0, 400)})[0]["report"].returned == 430
    assert build_image(verify).origin.compiler is None


def test_a_manifest_may_reorder_the_arguments_and_add_integers(tmp_path):
    manifest = 'scheme = "ml-kem-512"\nops.keygen = { symbol = "make", args = [512, "coins", "dk", "ek"] }'
    source = "int make(int level, uint8_t *seed, uint8_t *dk, uint8_t *ek) { *ek = *seed; return level; }"
    (call,) = outputs(mock(tmp_path, {"kernel.toml": manifest, "make.c": source}), {"coins": b"x"})
    assert (call["report"].returned, call["ek"][:1]) == (512, b"x")


def test_arguments_of_no_form_are_wrong_usage(tmp_path):
    with pytest.raises(UsageError, match=r'(?s)op keygen: `args` must have.*\["ek", "dk"\]'):
        mock(tmp_path, {"kernel.toml": 'scheme = "ml-kem-512"\nops.keygen.args = ["ek", "sk"]', "a.c": ""})


def test_arguments_that_the_function_does_not_take_are_refused(tmp_path):
    manifest = 'scheme = "ml-kem-512"\nops.keygen = { symbol = "make", args = ["ek", "dk"] }'
    with pytest.raises(Refusal, match=r"do not suit make\(pointer, pointer, pointer\)"):
        build_image(mock(tmp_path, {"kernel.toml": manifest, "make.c": f"int make{THREE}"}))


def test_a_name_of_another_scheme_is_refused_with_its_parameter_set(tmp_path):
    other = mock(tmp_path, f"int PQCLEAN_MLKEM768_CLEAN_crypto_kem_keypair{PAIR}", scheme="ml-dsa-44")
    assert "--scheme ml-kem-768," in refused(other, tmp_path)


def two_folders(folder, mine):
    """The job of the folder `mine`, which has this text, and of a library's, whose names are preferred."""
    library = f"int mlkem512_keypair{PAIR} int mlkem512_enc{THREE} int mlkem512_dec{THREE}"
    write(folder, {"mine/kem.c": INCLUDES + mine, "library/kem.c": INCLUDES + library})
    return job("spike-rv32im", scheme="ml-kem-512", source=[folder / "mine", folder / "library"], op="keygen")


def test_one_implementation_is_not_measured_under_the_name_of_another(tmp_path):
    both = two_folders(tmp_path, f"int acme_keypair{PAIR} int acme_enc{THREE} int acme_dec{THREE}")
    assert f"implementations of ml-kem-512, in {tmp_path.name}/library and {tmp_path.name}/mine" in refused(
        both, tmp_path
    )


def test_a_folder_may_wrap_the_implementation_in_another(tmp_path):
    wrapper = "int mlkem512_keypair(); int acme_keypair(uint8_t *a, uint8_t *b) { return mlkem512_keypair(a, b); }"
    wrapped = two_folders(tmp_path, f"{wrapper} int acme_enc{THREE} int acme_dec{THREE}")
    assert found(wrapped, tmp_path)[0] == "mlkem512_keypair"


def test_a_folder_with_only_some_lookalikes_is_no_second_implementation(tmp_path):
    assert (
        found(two_folders(tmp_path, f"int x25519_keypair{PAIR} int aes_enc{THREE}"), tmp_path)[0] == "mlkem512_keypair"
    )
