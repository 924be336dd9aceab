"""`export --for`: back ends, built into mocks of the libraries and run at the ends of the libraries' ranges."""

import re
import shlex
import subprocess
from dataclasses import replace

import pytest

from nttbench.cli import export_library
from nttbench.codegen.export import find_destination
from nttbench.codegen.libraries.back_end import plan_back_end, suited_to
from nttbench.codegen.libraries.files import assembly, header
from nttbench.codegen.libraries.interface import find_library, libraries
from nttbench.errors import NttbenchError, Refusal
from nttbench.measure.measure import measure
from support import job, nttbench, write

RV32IM = find_destination([], "rv32im", data_indexed_tables=False)

# The mocks state each contract apart from firmware/libraries.toml. Like the libraries, they include the back end first.
COMMON = """#ifndef {P}_COMMON_H
#define {P}_COMMON_H
#ifndef __ASSEMBLER__
#include <stdint.h>
#endif
#define {P}_INLINE __inline__
{parameters}
#ifdef {P}_CONFIG_USE_NATIVE_BACKEND_ARITH
#include {P}_CONFIG_ARITH_BACKEND_FILE
#endif
#endif
"""
API = """#ifndef {P}_NATIVE_API_H
#define {P}_NATIVE_API_H
#include "../common.h"
#define {P}_NATIVE_FUNC_SUCCESS (0)
{bounds}
#endif
"""
KEM_CALLS = """
#if !defined(MLK_USE_NATIVE_NTT) || !defined(MLK_USE_NATIVE_INTT) || !defined(MLK_USE_NATIVE_POLY_MULCACHE_COMPUTE) \\
    || !defined(MLK_USE_NATIVE_POLYVEC_BASEMUL_ACC_MONTGOMERY_CACHED)
#error a function is not switched on
#endif
void ntt(int16_t *p) { MUST(mlk_ntt_native(p)); }
void intt(int16_t *p) { MUST(mlk_intt_native(p)); }
#define ROW(k) mlk_polyvec_basemul_acc_montgomery_cached_k##k##_native
void dot(int16_t *r, const int16_t *a, const int16_t *b, int k) {
    int16_t cache[4 * 128];
    int i;
    for (i = 0; i < k; i++)
        MUST(mlk_poly_mulcache_compute_native(cache + 128 * i, b + 256 * i));
    for (i = 0; i < 128 * k; i++)
        MUST(cache[i] <= -MLKEM_Q || cache[i] >= MLKEM_Q);
    MUST(k == 2 ? ROW(2)(r, a, b, cache) : k == 3 ? ROW(3)(r, a, b, cache) : ROW(4)(r, a, b, cache));
}
"""
DSA_CALLS = """
#if !defined(MLD_USE_NATIVE_NTT) || !defined(MLD_USE_NATIVE_INTT) || !defined(MLD_USE_NATIVE_POINTWISE_MONTGOMERY) \\
    || !defined(MLD_USE_NATIVE_POLYVECL_POINTWISE_ACC_MONTGOMERY_L4) \\
    || !defined(MLD_USE_NATIVE_POLYVECL_POINTWISE_ACC_MONTGOMERY_L5) \\
    || !defined(MLD_USE_NATIVE_POLYVECL_POINTWISE_ACC_MONTGOMERY_L7)
#error a function is not switched on
#endif
void ntt(int32_t *p) { MUST(mld_ntt_native(p)); }
void intt(int32_t *p) { MUST(mld_intt_native(p)); }
void pointwise_in_place(int32_t *a, const int32_t *b) { MUST(mld_poly_pointwise_montgomery_native(a, b)); }
void pointwise(int32_t *c, const int32_t *a, const int32_t *b) { MUST(mld_poly_pointwise_montgomery_native(c, a, b)); }
#define ROW(l) mld_polyvecl_pointwise_acc_montgomery_l##l##_native
void dot(int32_t *w, const int32_t u[][256], const int32_t v[][256], int l) {
    MUST(l == 4 ? ROW(4)(w, u, v) : l == 5 ? ROW(5)(w, u, v) : ROW(7)(w, u, v));
}
"""
KEM_OPS = """
ntt = { symbol = "ntt", output = "(-8q, 8q)" }
intt = { symbol = "intt", input = "[-32768, 32767]", output = "(-8q, 8q)" }
dot = { symbol = "dot", args = ["out", "a", "b", "columns"], matrix_input = "[0, 4095]", input = "[-32768, 32767]" }
"""
DSA_OPS = """
ntt = { symbol = "ntt", output = "(-9q, 9q)" }
intt = { symbol = "intt", output = "(-q, q)" }
pointwise = { symbol = "pointwise", input = "(-94279698, 94279698)", output = "(-q, q)" }
[ops.pointwise_in_place]
kind = "pointwise"
symbol = "pointwise_in_place"
args = ["a", "b"]
input = "(-94279698, 94279698)"
output = "(-q, q)"
[ops.dot]
symbol = "dot"
args = ["out", "a", "b", "columns"]
matrix_input = "[0, q)"
input = "(-94279698, 94279698)"
output = "(-q, q)"
"""
MOCKS = {
    "mlkem-native": {
        "P": "MLK",
        "parameters": "#define MLKEM_N 256\n#define MLKEM_Q 3329\n#define MLKEM_UINT12_LIMIT 4096",
        "bounds": "#define MLK_NTT_BOUND (8 * MLKEM_Q)\n#define MLK_INVNTT_BOUND (8 * MLKEM_Q)",
        "calls": KEM_CALLS,
        "ops": KEM_OPS,
    },
    "mldsa-native": {
        "P": "MLD",
        "parameters": "#define MLDSA_N 256\n#define MLDSA_Q 8380417",
        "bounds": "#define MLD_NTT_BOUND 94279698\n#define MLD_INTT_BOUND MLDSA_Q\n"
        "static MLD_INLINE int mld_poly_pointwise_montgomery_native(int32_t a[256], const int32_t b[256]);",
        "calls": DSA_CALLS,
        "ops": DSA_OPS,
    },
}
SCHEMES = {"mlkem-native": "ml-kem", "mldsa-native": "ml-dsa"}


def mock(library):
    """The files of a library that does nothing but call its back end."""
    parts = MOCKS[library]
    calls = '#include "common.h"\n#define MUST(status) if (status) __builtin_trap()\n' + parts["calls"]
    return {"src/common.h": COMMON.format(**parts), "src/native/api.h": API.format(**parts), "src/poly.c": calls}


def export_into_mock(folder, library, kernel, *target):
    """Exports a back end, and makes a kernel of the mock with just what the command says to add."""
    done = nttbench("export", f"{SCHEMES[library]}/{kernel}", *target, "--for", library, "--out", "my out", cwd=folder)
    source = shlex.split(done.stderr.partition("\nAdd ")[2].partition(" to your build")[0])[0]
    use, file, _, ours, _, theirs = shlex.split(re.search(r"^  -D.*", done.stderr, re.MULTILINE)[0])
    write(folder / theirs, mock(library))
    manifest = f"""name = "mock"
scheme = "{SCHEMES[library]}"
edges = "basic"
sources = ["{theirs}/src/poly.c", "{source}"]
include = ["{ours}", "{theirs}"]
flags = ['{use}', '{file}']
[ops]{MOCKS[library]["ops"]}"""
    return write(folder, {"kernel.toml": manifest}), done


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    return {
        name: export_into_mock(tmp_path_factory.mktemp("lib"), name, "compact", "--isa", "rv32im") for name in MOCKS
    }


CALLS = [
    *((library, op, None) for library in MOCKS for op in ("ntt", "intt")),
    *(("mlkem-native", "dot", k) for k in "234"),
    *(("mldsa-native", op, None) for op in ("pointwise", "pointwise_in_place")),
    *(("mldsa-native", "dot", length) for length in "457"),
]


def measure_mock(folder, core, op, shape):
    return measure(job(core, source=folder, op=op, **({"shape": shape} if shape else {})))


@pytest.mark.parametrize(("library", "op", "shape"), CALLS)
def test_each_function_keeps_the_librarys_contract_in_a_build_with_the_printed_flags(exported, library, op, shape):
    folder, done = exported[library]
    assert f"_{op}{shape or ''}: proved" in done.stderr
    assert measure_mock(folder, "spike-rv32im", op, shape).instret


@pytest.mark.slow
@pytest.mark.parametrize("library", MOCKS)
@pytest.mark.parametrize(
    ("target", "spike"),
    [
        ("rocket", "spike-rv64gc"),
        ("spike-rv64gc", "spike-rv64gc"),
        ("vexriscv", "spike-rv32im"),
        ("picorv32-i", "spike-rv32i"),
    ],
)
def test_a_back_end_is_proved_and_right_for_each_kind_of_multiplier(tmp_path, library, target, spike):
    folder, _ = export_into_mock(tmp_path, library, "fast", "--core", target)
    assert "No branch and no address depends on data" in next(folder.glob("my out/*.h")).read_text()
    for _, op, shape in (call for call in CALLS if call[0] == library):
        assert measure_mock(folder, spike, op, shape).instret


def test_the_plain_inverse_is_wrong_on_an_input_that_mlkem_native_may_pass(exported, tmp_path):
    """A slot that is the same everywhere is a constant polynomial, which the inverse multiplies by 2^16."""
    nttbench("export", "ml-kem/compact", "--isa", "rv32im", "--op", "intt", "--prefix", "k", "--no-prove", cwd=tmp_path)
    manifest = 'scheme = "ml-kem"\nops.intt = { symbol = "k_intt", input = "[-32768, 32767]" }\n'
    write(tmp_path, {"kernel.toml": manifest, "input.txt": "-32768 0 " * 128})
    run = ("run", "--core", "spike-rv32im", "--op", "intt", "--input", tmp_path / "input.txt", "--source")
    assert "wrong result" in nttbench(*run, tmp_path, status=1).stderr
    output = nttbench(*run, exported["mlkem-native"][0]).stdout.split()
    assert [int(value) % 3329 for value in output] == [-32768 * 2**16 % 3329] + [0] * 255


def compile_mock(folder, library, back_end, *flags, source="src/poly.c", changed=("", "")):
    """The compiler's complaints about the mock, with this header as its back end and one text in it changed."""
    write(folder, {name: text.replace(*changed) for name, text in mock(library).items()} | {"ours.h": back_end})
    config = f"-D{MOCKS[library]['P']}_CONFIG"
    ours = [f"{config}_USE_NATIVE_BACKEND_ARITH", f'{config}_ARITH_BACKEND_FILE="ours.h"', "-I", "."]
    command = ["riscv64-unknown-elf-gcc", "-ffreestanding", "-fsyntax-only", *ours, *flags, source]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stderr


def header_of(exported, library):
    return next(exported[library][0].glob("my out/*.h")).read_text()


@pytest.mark.parametrize("library", MOCKS)
def test_the_header_suits_c90_assembly_and_a_build_that_includes_it_for_each_level(exported, tmp_path, library):
    again = f'#include "src/common.h"\n#undef {MOCKS[library]["P"]}_COMMON_H\n#include "src/common.h"\n'
    write(tmp_path, {"levels.c": again, "all.S": again})
    for source in ("src/poly.c", "levels.c", "all.S"):
        strict = ("-std=c90", "-pedantic", "-Wall", "-Wextra")
        assert not compile_mock(tmp_path, library, header_of(exported, library), *strict, source=source)


@pytest.mark.parametrize(
    ("library", "old", "new", "message"),
    [
        ("mlkem-native", "K_NTT_BOUND (", "K_NTT_BOUND (-1 + ", "by MLK_NTT_BOUND, this mlkem-native expects smaller"),
        ("mlkem-native", "INVNTT_BOUND (", "INVNTT_BOUND (-1 + ", "by MLK_INVNTT_BOUND"),
        ("mlkem-native", "4096", "4097", "by MLKEM_UINT12_LIMIT, this mlkem-native may pass larger"),
        ("mlkem-native", "UINT12_LIMIT", "RENAMED", "by MLKEM_UINT12_LIMIT"),
        ("mlkem-native", "3329", "7681", "q = 3329"),
        ("mlkem-native", "FUNC_SUCCESS", "NOTHING", "too old"),
        ("mlkem-native", "MLK_NATIVE_API_H", "MLD_NATIVE_API_H", "define ML_KEM_COMPACT_BACKEND_API as the path"),
        ("mldsa-native", "94279698", "94279699", "may pass larger"),
        ("mldsa-native", "94279698", "(9 * MLDSA_Q - 1)", "expects smaller"),
        ("mldsa-native", "INTT_BOUND MLDSA_Q", "INTT_BOUND (3 * MLDSA_Q / 4)", "by MLD_INTT_BOUND"),
    ],
)
def test_a_library_with_other_bounds_does_not_compile(exported, tmp_path, library, old, new, message):
    errors = compile_mock(tmp_path, library, header_of(exported, library), changed=(old, new))
    assert re.search(f'error: #error ".*{message}', errors)


def test_the_librarys_header_may_lie_elsewhere(exported, tmp_path):
    flags = ('-DML_DSA_COMPACT_BACKEND_API="native/api.h"', "-I", "src")
    moved = header_of(exported, "mldsa-native").replace('"src/native/api.h"', '"missing.h"')
    assert not compile_mock(tmp_path, "mldsa-native", moved, *flags)


def test_a_plain_export_does_not_compile_in_a_back_end_that_could_overflow_it(tmp_path):
    nttbench("export", "ml-kem/compact", "--isa", "rv32im", "--op", "intt", "--prefix", "k", "--no-prove", cwd=tmp_path)

    def errors(*defined):
        own = "".join(f"#define {name}\n" for name in defined) + '#include "k.h"\n'
        return compile_mock(tmp_path, "mlkem-native", own, source="src/common.h")

    assert "export with --for mlkem-native" in errors("MLK_USE_NATIVE_INTT")
    assert not errors("MLK_USE_NATIVE_NTT")
    assert not errors("MLK_USE_NATIVE_INTT", "K_RANGES_KEPT")


def test_op_leaves_the_other_functions_to_the_library():
    text = header(plan_back_end(find_library("mlkem-native"), "ml-kem/compact", ["NTT"], "k"), RV32IM)
    assert re.findall(r"#define MLK_USE_NATIVE_(\w+)", text) == ["NTT"]
    assert re.findall(r"int (\w+)\(", text) == ["mlk_ntt_native"]


def test_a_multiplier_that_ends_early_only_widens_the_inputs():
    for library in libraries().values():
        asked = plan_back_end(library, f"{library.spec.scheme}/fast", ["dot"], None)
        suited = suited_to(asked, find_destination([], "rv64gc", data_indexed_tables=False).target)
        for symbol, hook in asked.hooks.items():
            theirs, ours = hook.op.contract, suited.hooks[symbol].op.contract
            assert ours.matrix_input.covers(theirs.matrix_input)
            assert ours.matrix_input.low < 0
            assert replace(ours, matrix_input=theirs.matrix_input) == theirs


@pytest.mark.needs("spike")
@pytest.mark.parametrize(
    ("planted", "error", "message"),
    [
        (
            "sw zero, 0(a0)",
            Refusal,
            "k_pointwise_in_place is wrong",
        ),  # Only since the output is also the first operand.
        ("csrr t0, cycle", NttbenchError, "there is no proof of k_pointwise_in_place"),
        ("lw t0, 0(a2); beqz t0, 8f; nop; 8:", NttbenchError, "depends on the data"),
    ],
)
def test_without_a_proof_of_the_written_code_nothing_is_written(monkeypatch, tmp_path, planted, error, message):
    back_end = plan_back_end(find_library("mldsa-native"), "ml-dsa/compact", ["pointwise"], "k")
    source = assembly(back_end, RV32IM).replace("k_pointwise_in_place:", f"k_pointwise_in_place: {planted}")
    monkeypatch.setattr(export_library, "assembly", lambda *_: source)
    with pytest.raises(error, match=f"nothing is written.*{message}"):
        export_library.export_back_end(back_end, RV32IM, 60, tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_users_file_stops_the_export_before_the_proof(tmp_path):
    write(tmp_path, {"k.h": "/* mine */"})
    arguments = ("ml-dsa/compact", "--isa", "rv32im", "--for", "mldsa-native", "--op", "pointwise", "--prefix", "k")
    errors = nttbench("export", *arguments, status=2, cwd=tmp_path).stderr
    assert "nttbench did not write it" in errors
    assert "Proving" not in errors
    assert [path.read_text() for path in tmp_path.iterdir()] == ["/* mine */"]


@pytest.mark.parametrize(
    ("kernel", "ops", "prefix", "message"),
    [
        ("ml-dsa/fast", [], None, "that one goes with --for mldsa-native"),
        ("ml-kem/ref", [], None, "takes ml-kem/compact or ml-kem/fast"),
        ("ml-kem-768/fast", [], None, "which serve every parameter set"),
        ("ml-kem/fast", ["polymul"], None, "choose from ntt, intt, dot"),
        ("ml-kem/fast", [], "poly", "clashes"),
        ("ml-kem/fast", [], "MLK_poly", "clashes"),
        ("ml-kem/fast", [], "my-kem", "C identifier"),
    ],
)
def test_what_does_not_suit_the_library_is_refused(kernel, ops, prefix, message):
    with pytest.raises(NttbenchError, match=message):
        plan_back_end(find_library("mlkem-native"), kernel, ops, prefix)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--for mlkem_native", "did you mean mlkem-native"),
        ("--for mlkem-native --shape 3", "--shape does not go with --for"),
        ("--for mlkem-native --no-prove", "only if it is proved"),
    ],
)
def test_wrong_usage_says_why_and_writes_nothing(arguments, message, tmp_path):
    done = nttbench("export", "ml-kem/fast", "--isa", "rv32im", *arguments.split(), status=2, cwd=tmp_path)
    assert message in done.stderr
    assert not any(tmp_path.iterdir())
