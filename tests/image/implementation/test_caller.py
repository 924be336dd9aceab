"""Each form of signing and verifying gets the same message, context, key and coins."""

import pytest

from implementations import mock, outputs
from nttbench.codegen.generate import generated_sources
from nttbench.errors import Refusal
from nttbench.image.build import build_image
from nttbench.results import load_results
from nttbench.workloads.whole.dsa import OTHER_MESSAGE, REFUSED
from support import ROOT, job, nttbench, refusal, write

SIZE = 2420
NO_CONTEXT = 0x7FFFFFFF
# The signature of these mocks is the prefix of FIPS 204, the message, and the first bytes of the coins and the key.
CORE = """
#include "randombytes.h"
typedef const uint8_t *in;
static int core(uint8_t *sig, in m, size_t mlen, in pre, size_t prelen, in rnd, in key) {
    memset(sig, 0, 2420);
    memcpy(sig, pre, prelen);
    memcpy(sig + prelen, m, mlen);
    sig[prelen + mlen] = *rnd;
    sig[prelen + mlen + 1] = *key;
    return 0;
}
static int sign(uint8_t *sig, in m, size_t mlen, in ctx, size_t ctxlen, in key) {
    uint8_t pre[257] = {0, ctxlen}, rnd[32];
    memcpy(pre + 2, ctx, ctxlen);
    randombytes(rnd, 32);
    return core(sig, m, mlen, pre, 2 + ctxlen, rnd, key);
}
static int verify_core(in sig, size_t siglen, in m, size_t mlen, in pre, size_t prelen, in key) {
    uint8_t expected[2420];
    core(expected, m, mlen, pre, prelen, (in) "R", key);
    return siglen != 2420 || memcmp(sig, expected, 2420);
}
static int verify(in sig, size_t siglen, in m, size_t mlen, in ctx, size_t ctxlen, in key) {
    uint8_t pre[257] = {0, ctxlen};
    memcpy(pre + 2, ctx, ctxlen);
    return verify_core(sig, siglen, m, mlen, pre, 2 + ctxlen, key);
}
"""
WITH_CONTEXT = {
    "usual": """
        int x_signature(uint8_t *s, size_t *n, in m, size_t k, in c, size_t l, in key) {
            *n = 2420; return sign(s, m, k, c, l, key); }
        int x_verify(in s, size_t n, in m, size_t k, in c, size_t l, in key) {
            return verify(s, n, m, k, c, l, key); }""",
    "fixed-length": """
        int x_signature(uint8_t *s, in m, size_t k, in c, size_t l, in key) { return sign(s, m, k, c, l, key); }
        int x_verify(in s, in m, size_t k, in c, size_t l, in key) { return verify(s, 2420, m, k, c, l, key); }""",
    "internal": """
        int x_signature_internal(uint8_t *s, size_t *n, in m, size_t k, in p, size_t l, in r, in key, int mu) {
            *n = 2420; return mu + core(s, m, k, p, l, r, key); }
        int x_verify_internal(in s, size_t n, in m, size_t k, in p, size_t l, in key) {
            return verify_core(s, n, m, k, p, l, key); }""",
}
# NIST's own interface: a signed message, no context, and lengths of 64 bits.
NIST = """
    int crypto_sign(uint8_t *sm, unsigned long long *n, in m, unsigned long long k, in key) {
        memcpy(sm + 2420, m, k); *n = 2420 + k; return sign(sm, m, k, 0, 0, key); }
    int crypto_sign_open(uint8_t *m, unsigned long long *k, in sm, unsigned long long n, in key) {
        *k = n - 2420; memcpy(m, sm + 2420, *k); return verify(sm, 2420, m, *k, 0, 0, key); }"""


def message(context, length=SIZE):
    """The input buffers of both ops."""
    signature = (bytes([0, len(context)]) + context + b"hello" + b"RK").ljust(SIZE, b"\0")
    given = {"message": b"hello", "context": context, "sk": b"K", "pk": b"K", "coins": b"R", "signature": signature}
    return given | {"lengths": (5, len(context), length)}


def both_ops(folder, source):
    return (mock(folder, CORE + source, op, "ml-dsa-44") for op in ("sign", "verify"))


@pytest.mark.parametrize("form", WITH_CONTEXT)
def test_a_form_with_a_context_gets_every_input(tmp_path, form):
    sign, verify = both_ops(tmp_path, WITH_CONTEXT[form])
    inputs = message(b"ctx"), message(b"")
    for given, call in zip(inputs, outputs(sign, *inputs), strict=True):
        assert call == {"report": (0, 32, 0, SIZE), "signature": given["signature"]}
    good, short = outputs(verify, message(b"ctx"), message(b"ctx", SIZE - 1))
    assert good["report"].returned == 0
    assert short["report"].returned == (REFUSED if form == "fixed-length" else 1)


def test_a_form_without_a_context_is_not_called_with_one(tmp_path):
    sign, verify = both_ops(tmp_path, NIST)
    plain, skipped = outputs(sign, message(b""), message(b"ctx"))
    assert plain == {"report": (0, 32, 0, SIZE), "signature": message(b"")["signature"]}
    assert skipped["report"].returned == NO_CONTEXT
    assert [call["report"].returned for call in outputs(verify, message(b""), message(b"") | {"pk": b"J"})] == [0, 1]


@pytest.mark.parametrize(
    ("op", "old", "new"),
    [
        ("sign", "memcpy(sm + 2420, m, k);", "memcpy(sm + 2420, m, k - 1);"),
        ("verify", "return verify(sm, 2420, m,", "m[4]++; return verify(sm, 2420, sm + 2420,"),
        ("verify", "return verify(sm, 2420, m, *k,", "return verify(sm, 2420, m, (*k)--,"),
    ],
)
def test_a_signed_or_opened_message_must_be_the_one_that_was_given(tmp_path, op, old, new):
    (call,) = outputs(mock(tmp_path, CORE + NIST.replace(old, new), op, "ml-dsa-44"), message(b""))
    assert call["report"].returned == OTHER_MESSAGE


def test_an_open_that_gives_back_no_message_gets_no_figure(tmp_path):
    accepts_all = "int crypto_sign_open(uint8_t *m, size_t *k, in sm, size_t n, in key) { *k = n - 2420; return 0; }"
    fault = refusal(mock(tmp_path, CORE + accepts_all, "verify", "ml-dsa-44"))
    assert fault.cause == "wrong-result"
    assert "the message that it gave back" in fault.message


def test_a_function_that_returns_nothing_counts_as_a_success(tmp_path):
    (call,) = outputs(mock(tmp_path, "void crypto_kem_keypair(uint8_t *ek, uint8_t *dk) {}"), {})
    assert call["report"].returned == 0


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Our ML-KEM as a library's folder, with a randombytes that needs Linux and two test programs."""
    whole, dot = ROOT / "firmware" / "whole", job(kernel="ml-kem/ref", op="dot", shape="1x2")
    paths = [path for name in ("ml-kem", "sponge", "common") for path in (whole / name).glob("*.[ch]")]
    paths += [*(whole / "keccak").glob("keccak.[ch]")]
    files = {path.name: path.read_text() for path in paths}
    for name in ("sponge", "common", "keccak"):
        files = {file: text.replace(f'"../{name}/', '"') for file, text in files.items()}
    for path in dot.sources:
        files[f"ring-{path.name}"] = path.read_text().replace('"reduce.h"', f'"{path.with_name("reduce.h")}"')
    files |= {"randombytes.c": "#include <sys/syscall.h>\nvoid randombytes(void) {}\n"}
    files |= dict.fromkeys(["test.c", "speed.c"], "int main(void) { return 0; }\n")
    return write(tmp_path_factory.mktemp("acme") / "ref", files | generated_sources(dot))


def test_a_folder_is_measured_and_checked_as_it_stands(library, tmp_path):
    name, out = f"{library.parent.name}-ref", tmp_path / "out.json"
    defines = ["-D", "ML_KEM=512", "-D", "crypto_kem_enc=ACME_MLKEM512_enc"]
    selection = ["--core", "spike-rv32im", "--scheme", "ml-kem-512", "--op", "encaps", "--kernel", name]
    nttbench("bench", *selection, "--source", library, *defines, "--edges", "basic", "--out", out)
    (measured,) = load_results(out).measurements
    assert (measured.kernel, measured.symbol) == (f"ml-kem-512/{name}", "ACME_MLKEM512_enc")
    assert measured.whole.supplied == ("randombytes", "memcpy", "memset")
    assert measured.whole.checks_inputs
    assert measured.static_bytes == 0


@pytest.mark.parametrize(("length", "cause"), [(800, "wrong-result"), (1184, "stray-write")])
def test_a_wrong_key_is_put_down_to_another_parameter_set_or_round(tmp_path, length, cause):
    fault = refusal(
        mock(tmp_path, f"int crypto_kem_keypair(uint8_t *ek, uint8_t *dk) {{ return !memset(ek, 0, {length}); }}")
    )
    assert fault.cause == cause
    assert "another parameter set than ml-kem-512" in fault.message
    assert "Kyber512 of round 3" in fault.message


@pytest.mark.parametrize(
    ("part", "code"),
    [
        ('ntt = "ml-kem/fast"', "void ntt(uint8_t *a) { a[0] = 1; }"),
        ('ntt = "ml-kem/fast"', "static void ntt(uint8_t *a) { a[0] = 1; }"),
        ('ntt = "ml-kem/ref", keccak_permute = "keccak/fast"', "void ntt(uint8_t *a);"),
    ],
)
def test_a_part_that_would_not_run_is_refused(tmp_path, part, code):
    source = f"{code} int crypto_kem_keypair(uint8_t *ek, uint8_t *dk) {{ ntt(ek); return 0; }}"
    manifest = f'scheme = "ml-kem-512"\nparts = {{ {part} }}'
    with pytest.raises(Refusal, match=r"/fast cannot be linked in: the sources define their own \w+, or call none"):
        build_image(mock(tmp_path, {"kernel.toml": manifest, "kem.c": source}))
