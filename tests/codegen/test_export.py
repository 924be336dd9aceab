import itertools
import json
import re
import subprocess

import pytest

from nttbench.measure.measure import measure
from support import job, nttbench, refusal, write


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "my firmware"
    done = nttbench("export", "ml-kem/fast", "--isa", "rv32im", "--out", folder, "--no-prove")
    assert done.stdout.splitlines() == [str(folder / "ml_kem_fast.S"), str(folder / "ml_kem_fast.h")]
    return folder


def test_an_exported_kernel_takes_the_cycles_of_the_built_in_one(exported, tmp_path):
    source = ("--scheme", "ml-kem", "--source", exported / "ml_kem_fast.S", "--symbol", "ml_kem_fast_ntt")
    results = tmp_path / "results.json"
    nttbench("bench", "--core", "picorv32-im", "--kernel", "ml-kem/fast", "--op", "ntt", *source, "--out", results)
    cycles = {m["kernel"]: m["cycles"] for m in json.loads(results.read_text())["measurements"]}
    assert cycles["ml-kem/ml_kem_fast_ntt"] == cycles["ml-kem/fast"]


def test_an_export_for_a_core_says_so_and_takes_the_cycles_of_the_kernel_that_is_measured_there(tmp_path):
    nttbench("export", "ml-kem/fast", "--core", "vexriscv", "--op", "ntt", "--prefix", "k", "--no-prove", cwd=tmp_path)
    for name in ("k.S", "k.h"):
        assert "tuned for vexriscv, on RAM with 1 wait state" in (tmp_path / name).read_text()
    ours = measure(job("vexriscv", scheme="ml-kem", source=tmp_path / "k.S", symbol="k_ntt", op="ntt", edges="basic"))
    assert ours.cycles == measure(job("vexriscv", kernel="ml-kem/fast", op="ntt")).cycles


def test_one_file_may_hold_ops_of_several_arithmetics(tmp_path):
    ops = ("--op", "ntt", "--op", "pointwise")
    nttbench("export", "ml-dsa/fast", "--core", "cv32e40p", *ops, "--prefix", "k", "--no-prove", cwd=tmp_path)
    assert (tmp_path / "k.S").read_text().count("// Arithmetic: ") > 1
    for op in ("ntt", "pointwise"):
        assert measure(job("spike-rv32im", scheme="ml-dsa", source=tmp_path / "k.S", symbol=f"k_{op}", op=op)).instret


def test_two_ops_of_one_file_keep_their_own_macros_of_one_name(tmp_path):
    ops = ("--op", "pointwise", "--op", "dot")
    done = nttbench("export", "ring-16-3329/fast", "--isa", "rv32im", *ops, "--prefix", "k", cwd=tmp_path)
    assert done.stderr.count(": proved") == 2
    assert (tmp_path / "k.S").read_text().count(".macro fold") == 2


CALLER = """#include "ml_kem_fast.h"
void product(int16_t *c, int16_t *a, int16_t *b) {
    ml_kem_fast_ntt(a);
    ml_kem_fast_ntt(b);
    for (int j = 0; j < ML_KEM_FAST_N; j++)
        a[j] %= ML_KEM_FAST_Q, b[j] %= ML_KEM_FAST_Q;
    ml_kem_fast_pointwise(a, a, b);
    for (int j = 0; j < ML_KEM_FAST_N; j++)
        c[j] = a[j];
    ml_kem_fast_intt(c);
}
"""


def test_c_code_multiplies_polynomials_through_the_header_with_the_product_in_place(exported, tmp_path):
    sources = [write(tmp_path, {"caller.c": CALLER}) / "caller.c", exported / "ml_kem_fast.S"]
    options = {"scheme": "ml-kem", "op": "polymul", "symbol": "product", "cflags": "-Wall -Werror"}
    assert measure(job("spike-rv32im", source=sources, include=exported, **options)).instret > 0


def test_the_kernel_fails_without_its_first_shift_by_q(exported, tmp_path):
    text = re.sub(r".*// \+ q\n", "", (exported / "ml_kem_fast.S").read_text(), count=1)
    source = write(tmp_path, {"planted.S": text}) / "planted.S"
    assert "wrong result" in str(refusal(job("spike-rv32im", scheme="ml-kem", source=source, symbol="ml_kem_fast_ntt")))


@pytest.mark.parametrize("core", ["spike-rv32i", "spike-rv64gc"])
def test_the_file_does_not_build_for_another_target(exported, core):
    wrong = job(core, scheme="ml-kem", source=exported / "ml_kem_fast.S", symbol="ml_kem_fast_ntt")
    assert "this file is for RV32IM" in str(refusal(wrong))


def test_a_manifest_of_ones_own_exports_the_chosen_ops_and_warns_of_its_tables(tmp_path):
    manifest = 'generator = "fast"\nring = { n = 16, q = 97 }\nops = { ntt.symbol = "f", intt.symbol = "g" }\n'
    write(tmp_path, {"mine/kernel.toml": manifest})
    nttbench(
        "export", "mine", "--isa", "rv32ic", "--data-indexed-tables", "--op", "intt", "--prefix", "toy", cwd=tmp_path
    )
    header = (tmp_path / "toy.h").read_text()
    assert re.findall(r"void (\w+)", header) == ["toy_intt"]
    assert "only on a core with no cache" in header
    assert "not position-independent" in header
    assert measure(job("spike-rv32i", ring="16,97", source=tmp_path / "toy.S", op="intt", symbol="toy_intt")).instret


def test_an_export_replaces_its_own_files_and_no_others(tmp_path):
    arguments = ("export", "ring-8-17/compact", "--isa", "rv32im", "--prefix", "poly", "--out", tmp_path, "--no-prove")
    write(tmp_path, {"poly.h": "/* mine */"})
    assert "nttbench did not write it" in nttbench(*arguments, status=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["/* mine */"]
    (tmp_path / "poly.h").unlink()
    nttbench(*arguments)
    nttbench(*arguments, "--op", "ntt")
    edited = (tmp_path / "poly.S").read_text().replace("ret", "nop; ret")
    write(tmp_path, {"poly.S": edited})
    assert "has been edited" in nttbench(*arguments, status=2).stderr
    assert (tmp_path / "poly.S").read_text() == edited


@pytest.mark.parametrize(
    ("target", "indexed", "slower"),
    [
        ("--isa rv32i", False, True),
        ("--core spike-rv32i", False, True),
        ("--core vexriscv --isa rv32i", False, False),
        ("--core picorv32-i", True, False),
        ("--core picorv32-im-serial", True, False),
        ("--isa rv32i --data-indexed-tables", True, False),
    ],
)
def test_data_indexes_tables_only_on_a_core_without_caches_or_on_request(tmp_path, target, indexed, slower):
    done = nttbench("export", "ring-16-97/fast", *target.split(), "--prefix", "k", "--no-prove", cwd=tmp_path)
    assert ("antilogs" in (tmp_path / "k.S").read_text()) is indexed
    assert ("table indices do" in (tmp_path / "k.h").read_text()) is indexed
    assert ("it is slower" in done.stderr) is slower


def test_the_default_export_without_a_multiplier_is_right_and_leaks_no_address(tmp_path):
    nttbench("export", "ring-16-97/fast", "--isa", "rv32i", "--prefix", "k", cwd=tmp_path)
    own = ("--ring", "16,97", "--source", tmp_path / "k.S", "--symbol", "k_ntt", "--op", "ntt")
    nttbench("leak", "--core", "picorv32-i", *own)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("", "name your core"),
        ("--core picorv32-i --isa rv32im", "cannot run"),
        ("--isa rv32im --wait-states 2", "go with --core"),
        ("--core spike-rv32im --wait-states 2", "not ours to set"),
        ("--core vexriscv --fetch-wait-states 2", "does not apply to vexriscv"),
    ],
)
def test_the_target_must_be_named_and_agree_with_itself(tmp_path, target, message):
    assert message in nttbench("export", "ml-kem/fast", *target.split(), status=2, cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ml-kem/ref"], "export ml-kem/compact or ml-kem/fast"),
        (["ml-kem/fast", "--op", "nt"], "did you mean ntt"),
        (["ml-kem/fast", "--prefix", "../x"], "must be a C identifier"),
    ],
)
def test_wrong_usage_says_what_to_do_and_writes_nothing(arguments, message, tmp_path):
    assert message in nttbench("export", *arguments, "--isa", "rv32im", status=2, cwd=tmp_path).stderr
    assert not any(tmp_path.iterdir())


def test_the_header_says_which_transform_it_is_and_which_arrays_may_overlap(exported):
    header = (exported / "ml_kem_fast.h").read_text()
    assert "7 layers, and psi has order 256" in header
    assert "Slot i is a mod X^2 - psi^(2 rev7(i) + 1)" in header
    assert re.search(r"a and b must not overlap[^/]*/\nvoid ml_kem_fast_polymul", header)
    assert "position-independent" not in header


OVERLAPPING = """#include "k.h"
static void copy(int16_t *to, const int16_t *from) {
    for (int j = 0; j < K_N; j++)
        to[j] = from[j];
}
void into_a(int16_t *c, int16_t *a, int16_t *b) { OP(a, a, b); copy(c, a); }
void into_b(int16_t *c, int16_t *a, int16_t *b) { OP(b, a, b); copy(c, b); }
"""


@pytest.mark.parametrize("isa", ["rv32im", "rv64gc"])
def test_a_product_may_replace_either_operand(isa, tmp_path):
    manifest = 'generator = "fast"\nring = { n = 16, q = 97 }\nlayers = 2\nelement = "int16_t"\n'
    ops = 'ops = { pointwise.symbol = "f", polymul.symbol = "g" }\n'
    write(tmp_path, {"k/kernel.toml": manifest + ops, "caller.c": OVERLAPPING})
    nttbench("export", "k", "--isa", isa, "--prefix", "k", cwd=tmp_path)
    caller = manifest.replace('generator = "fast"', 'sources = ["caller.c", "k.S"]')
    for op, symbol in itertools.product(("pointwise", "polymul"), ("into_a", "into_b")):
        write(tmp_path, {"kernel.toml": f'{caller}ops.{op}.symbol = "{symbol}"\n'})
        assert measure(job(f"spike-{isa}", source=tmp_path, op=op, cflags=f"-DOP=k_{op}")).instret


def test_scheduled_code_shows_its_macros_and_tags_its_butterflies(tmp_path):
    nttbench("export", "ring-8-8380417/compact", "--isa", "rv64gc", "--prefix", "k", cwd=tmp_path)
    text = (tmp_path / "k.S").read_text()
    assert "// mulmod r, a, w: r = a w mod q, centred, for |a| <= 2^32." in text
    assert "//     mul     a, w, a\n" in text
    for tag in ("mulmod: w1 x4", "x4 = x0 - w1 x4", "x0 = x0 + w1 x4", "mulmod: x4 = w1 (x4 - x0)"):
        assert f" // {tag}\n" in text


def test_the_file_does_not_build_with_sixteen_registers(exported):
    command = ["riscv64-unknown-elf-gcc", "-march=rv32em", "-mabi=ilp32e", "-E", exported / "ml_kem_fast.S"]
    assert "this file is for RV32IM" in subprocess.run(command, capture_output=True, text=True, check=False).stderr


def test_out_must_be_a_folder(tmp_path):
    write(tmp_path, {"k.S": "mine"})
    done = nttbench("export", "ring-8-17/compact", "--isa", "rv32im", "--out", "k.S", cwd=tmp_path, status=2)
    assert "k.S is a file" in done.stderr
