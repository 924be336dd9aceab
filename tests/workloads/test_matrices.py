"""`dot` and `matvec` for a user's kernel: the right answer, the edge inputs, shapes and a prepared cache."""

import random
from dataclasses import replace

import pytest

from nttbench.errors import UsageError
from nttbench.image.build import build_image
from nttbench.measure.measure import measure
from nttbench.report.tables.terminal import measurement_tables
from nttbench.ring.oracle import expected_output
from nttbench.sweep.plan import plan
from nttbench.sweep.selection import Selection
from nttbench.trace.leak import check_leaks
from support import job, nttbench, refusal, write

# A dot mod 7681 for any shape. With a cache, it takes the vector from there, and doubled.
DOT = """#include "nttbench.h"
void dot(uint32_t *c, const uint32_t *a, const uint32_t *b) {
    for (int j = 0; j < NTT_N; j++) {
        uint32_t sum = 0;
        for (int k = 0; k < NTT_COLUMNS; k++)
            sum += a[k * NTT_N + j] * b[k * NTT_N + j];
        c[j] = sum % NTT_Q;
    }
}
static void twice(uint32_t *cache, const uint32_t *b, int columns) {
    for (int j = 0; j < columns * NTT_N; j++)
        cache[j] = 2 * b[j];
}
"""
PLAIN = 'ops.dot.symbol = "dot"'
CACHED = """[ops.dot]
symbol = "dot"
args = ["out", "a", "cache"]
prepare = { symbol = "twice", args = ["cache", "b", "columns"] }
scale = 2
"""


def folder_of(tmp_path, keys=PLAIN, code=DOT):
    return write(tmp_path, {"kernel.toml": f"ring = {{ n = 8, q = 7681 }}\n{keys}\n", "dot.c": code})


def own(tmp_path, keys=PLAIN, code=DOT, core="spike-rv32im", **options):
    return job(core, source=folder_of(tmp_path, keys, code), op="dot", **options)


@pytest.mark.parametrize("scheme", ["ml-kem", "newhope-512"])
def test_the_answer_of_matvec_is_that_of_sums_of_whole_products(scheme):
    matvec = job(kernel=f"{scheme}/ref", op="matvec", shape="2x3").op.contract
    polymul, n, q = job(kernel=f"{scheme}/ref", op="polymul").op.contract, matvec.ring.n, matvec.ring.q
    rng = random.Random(1)
    *matrix, b0, b1, b2 = [tuple(rng.randrange(q) for _ in range(n)) for _ in range(9)]
    sums = []
    for row in (matrix[:3], matrix[3:]):
        products = [expected_output(polymul, a + b) for a, b in zip(row, (b0, b1, b2), strict=True)]
        sums += [sum(terms) % q for terms in zip(*products, strict=True)]
    transforms = [value for entry in matrix for value in expected_output(matvec.transform, entry)]
    assert expected_output(matvec, (*transforms, *b0, *b1, *b2)) == tuple(sums)


@pytest.mark.parametrize("op", ["dot", "matvec"])
def test_every_input_keeps_the_range_of_each_operand(op, tmp_path):
    keys = f'ops.{op} = {{ symbol = "f", matrix_input = "[5, 99]", input = "[0, 3q)" }}'
    found = job(source=folder_of(tmp_path, keys), op=op, shape="2x3")
    split = found.workload.buffer("a").length
    inputs = [given.values for given in found.workload.inputs("all")]
    assert {len(values) for values in inputs} == {split + 24}
    assert (min(min(v[:split]) for v in inputs), max(max(v[:split]) for v in inputs)) == (5, 99)
    assert (min(min(v[split:]) for v in inputs), max(max(v[split:]) for v in inputs)) == (0, 3 * 7681 - 1)


def test_an_accumulator_that_overflows_only_in_a_long_row_of_large_values_is_caught(tmp_path):
    keys = 'ops.dot = { symbol = "dot", matrix_input = "[0, 4q)", input = "[0, 3q)" }'
    assert measure(own(tmp_path, keys, shape="6")).shape == "1x6"
    assert "wrong result for input all-max" in str(refusal(own(tmp_path, keys, shape="7")))


def test_a_sum_that_overflows_only_downwards_is_caught(tmp_path):
    keys = 'element = "int32_t"\nops.dot = { symbol = "dot", matrix_input = "[0, 4q)", input = "(-5q, q)" }'
    signed = DOT.replace("uint32_t", "int32_t")
    assert "wrong result for input max-by-min" in str(refusal(own(tmp_path, keys, signed)))


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("sum % NTT_Q", "3 * sum % NTT_Q", "set `scale = 3`"),
        ("k < NTT_COLUMNS", "k < 1", "called as dot(out, a, b) on a 1x2 matrix"),
        ("j < NTT_N; j++) {", "j <= NTT_N; j++) {", "past the end of the array, to out[8]"),
    ],
)
def test_a_planted_fault_is_named(right, wrong, message, tmp_path):
    assert message in str(refusal(own(tmp_path, code=DOT.replace(right, wrong))))


def test_a_matvec_that_takes_the_matrix_by_columns_is_wrong(tmp_path):
    reference = job("spike-rv32im", ring="8,17", kernel="*/ref", op="matvec")
    (source,) = reference.op.sources
    text = source.read_text().replace("dot(c[row], a[row], b)", "dot(c[row], a[NTT_ROWS - 1 - row], b)")
    planted = replace(reference.op, sources=(write(tmp_path, {"matrix.c": text}) / "matrix.c",))
    assert refusal(replace(reference, op=planted)).cause == "wrong-result"


def test_the_figure_includes_the_prepare_step_which_is_also_timed_alone_and_proved(tmp_path):
    plain = measure(own(tmp_path / "plain", core="picorv32-im", edges="basic"))
    cached = measure(replace(own(tmp_path, CACHED, core="picorv32-im", edges="basic"), proof_seconds=60))
    assert (plain.prepare_cycles, cached.symbol, cached.proved) == (None, "dot", True)
    assert cached.instret - cached.prepare_instret - plain.instret == 16  # The instructions that join the two calls.
    assert 0 < cached.cycles - cached.prepare_cycles - plain.cycles < 100
    assert cached.array_bytes - plain.array_bytes == 2 * 8 * 4
    assert "in prepare" in measurement_tables([cached])


def test_the_prover_finds_a_rare_fault_in_the_prepare_step(tmp_path):
    code = DOT.replace("2 * b[j]", "2 * b[j] + (b[j] == 4321)")
    assert measure(own(tmp_path, CACHED, code, edges="basic")).instret > 0
    assert "counterexample" in str(refusal(replace(own(tmp_path, CACHED, code, edges="basic"), proof_seconds=60)))


def test_leak_sees_a_branch_in_the_prepare_step(tmp_path):
    code = DOT.replace("cache[j] = 2 * b[j];", 'if ((cache[j] = 2 * b[j])) __asm__ volatile("nop");')
    leaks = check_leaks(own(tmp_path, CACHED, code, core="picorv32-im", edges="basic"), random_count=1, workers=1).leaks
    assert ("branch", "twice") in {(leak.kind, leak.place.function) for leak in leaks}


def test_a_write_past_a_cache_of_odd_size_is_refused(tmp_path):
    short = own(tmp_path, CACHED + 'cache = "columns * n - 1"')
    assert len(build_image(short).arrays["cache"]) == 60
    assert "to cache[15]" in str(refusal(short))


@pytest.mark.parametrize(
    ("keys", "options", "message"),
    [
        (PLAIN, {"shape": "9x1"}, "from 1 to 8 rows and columns"),
        (PLAIN, {"shape": "3 by 3"}, "ROWSxCOLUMNS"),
        (f'shape = "0x3"\n{PLAIN}', {}, "shape: a matrix has from 1"),
        (f"shape = 3\n{PLAIN}", {"shape": "2"}, "written for the shape 3x3"),
        ('ops.dot = { symbol = "dot", args = ["a", "b"] }', {}, "must have 'out'"),
        ('ops.dot = { symbol = "dot", cache = "n" }', {}, "not among its `args`"),
        (CACHED + 'cache = "0"', {}, "must have from 1 to"),
        (CACHED + 'cache = "2^40"', {}, "must have from 1 to"),
        (f'{PLAIN}\nops.ntt = {{ symbol = "f", matrix_input = "[0, q)" }}', {}, "only `dot` and `matvec`"),
        (f'{PLAIN}\nops.ntt = {{ symbol = "f", prepare.symbol = "g" }}', {}, "only `dot` and `matvec`"),
    ],
)
def test_terms_that_cannot_hold_are_refused(keys, options, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        own(tmp_path, keys, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "ml-kem/ref", "shape": "2"}, "--shape goes with"),
        ({"kernel": "ring-8192-65537/ref", "op": "matvec", "shape": "8"}, "the limit is 262,144"),
    ],
)
def test_a_shape_that_nothing_can_take_is_refused(options, message):
    with pytest.raises(UsageError, match=message):
        job(**options)


def test_built_in_kernels_take_the_shape_of_the_users_and_run_only_on_request(tmp_path):
    source = folder_of(tmp_path, f'shape = "5x4"\n{PLAIN}')
    jobs = plan(Selection(core=["spike-rv32im"], source=[source])).jobs
    assert [found.op.label for found in jobs] == ["dot 1x4"] * 4
    assert {found.op.name for found in plan(Selection(core=["spike-rv32im"], kernel=["ml-*"])).jobs} == {"ntt", "intt"}


def test_shapes_that_differ_only_in_their_rows_are_one_dot():
    jobs = plan(
        Selection(core=["spike-rv32im"], kernel=["ml-dsa/ref"], op=["dot", "matvec"], shape=["4", "6 X 4"])
    ).jobs
    assert [found.op.label for found in jobs] == ["dot 1x4", "matvec 4x4", "matvec 6x4"]


def test_run_reads_the_row_and_then_the_vector_each_in_its_range(tmp_path):
    source = folder_of(tmp_path, 'ops.dot = { symbol = "dot", matrix_input = "[0, 9]" }')
    write(tmp_path, {"right.txt": "2\n" * 8 + "3\n" * 8 + "100\n" * 16, "wrong.txt": "100\n" * 32})
    command = ("run", "--core", "spike-rv32im", "--source", source, "--input")
    assert nttbench(*command, tmp_path / "right.txt").stdout == "500\n" * 8
    assert "range [0, 9]" in nttbench(*command, tmp_path / "wrong.txt", status=2).stderr
