import json
import re

import pytest

from nttbench.bench.measure import measure
from support import job, nttbench, refusal, write


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "my firmware"
    done = nttbench("export", "ml-kem/fast", "--isa", "rv32im", "--out", folder)
    assert done.stdout.splitlines() == [str(folder / "ml_kem_fast.S"), str(folder / "ml_kem_fast.h")]
    return folder


def test_an_exported_kernel_takes_the_cycles_of_the_built_in_one(exported, tmp_path):
    source = ("--scheme", "ml-kem", "--source", exported / "ml_kem_fast.S", "--symbol", "ml_kem_fast_ntt")
    results = tmp_path / "results.json"
    nttbench("bench", "--core", "picorv32-im", "--kernel", "ml-kem/fast", "--op", "ntt", *source, "--out", results)
    cycles = {m["kernel"]: m["cycles"] for m in json.loads(results.read_text())["measurements"]}
    assert cycles["ml-kem/ml_kem_fast_ntt"] == cycles["ml-kem/fast"]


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
    nttbench("export", "mine", "--isa", "rv32ic", "--op", "intt", "--prefix", "toy", cwd=tmp_path)
    header = (tmp_path / "toy.h").read_text()
    assert re.findall(r"void (\w+)", header) == ["toy_intt"]
    assert "only on a core with no cache" in header
    assert measure(job("spike-rv32i", ring="16,97", source=tmp_path / "toy.S", op="intt", symbol="toy_intt")).instret


def test_an_export_replaces_its_own_files_and_no_others(tmp_path):
    arguments = ("export", "ring-8-17/compact", "--isa", "rv32im", "--prefix", "poly", "--out", tmp_path)
    write(tmp_path, {"poly.h": "/* mine */"})
    assert "nttbench did not write it" in nttbench(*arguments, status=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["/* mine */"]
    (tmp_path / "poly.h").unlink()
    nttbench(*arguments)
    nttbench(*arguments)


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
