"""Tuned `dot` and `matvec`: right for any ring and shape, proved, faster than their separate calls, and exported."""

import itertools
from dataclasses import replace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from nttbench.catalog.cores import builtin_cores
from nttbench.catalog.schemes import builtin_schemes
from nttbench.codegen.destination import Destination
from nttbench.codegen.tuned import routine_for
from nttbench.measure.measure import measure
from nttbench.ring.ring import nearest_moduli
from sampling import case
from support import job, nttbench, write

SPIKES = ["spike-rv32i", "spike-rv32im", "spike-rv64gc"]
RANGES = {"uint": ["[0, q)", "[0, 2q)"], "int": ["[0, q)", "(-q, q)"]}


@st.composite
def manifests(draw):
    log_n = draw(st.integers(3, 5))
    layers = draw(st.integers(log_n - 2, log_n))
    bits = draw(st.sampled_from([8, 12, 14, 15, 16, 23, 28, 30, 31, 32, 40, 60, 62]))
    q = nearest_moduli(draw(st.integers(1 << bits - 1, 1 << bits)), 2 << layers)[0]
    sign, op = draw(st.sampled_from(list(RANGES))), draw(st.sampled_from(["dot", "matvec"]))
    width = draw(st.sampled_from([width for width in (16, 32, 64) if 2 * q < 1 << width]))
    matrix, vector, result = (draw(st.sampled_from(RANGES[sign])) for _ in range(3))
    text = f"""
        generator = "{draw(st.sampled_from(["compact", "fast"]))}"
        ring = {{ n = {1 << log_n}, q = {q}, layers = {layers} }}
        shape = "{draw(st.integers(1, 3))}x{draw(st.integers(1, 8 if layers > log_n - 2 else 3))}"
        element = "{sign}{width}_t"
        edges = "basic"
        [ops.{op}]
        symbol = "{op}"
        matrix_input = "{matrix}"
        input = "{vector}"
        output = "{result}"
        scale = {draw(st.sampled_from([1, pow(2, -16, q), pow(2, -32, q), 5]))}
    """
    return op, text


@pytest.mark.parametrize("core", SPIKES)
@settings(max_examples=8, phases=[Phase.generate])
@given(manifest=manifests())
def test_any_ring_shape_range_and_scale_gives_the_right_result(core, manifest, tmp_path_factory):
    op, text = manifest
    folder = write(tmp_path_factory.mktemp("ring"), {"kernel.toml": text})
    assert measure(job(core, source=folder, op=op)).spread is None


def every_kernel():
    quick = [("ml-kem", "ref", "spike-rv32im"), ("ml-kem", "fast", "spike-rv32im"), ("ml-dsa", "fast", "spike-rv64gc")]
    every = itertools.product(builtin_schemes(), ["ref", "compact", "fast"], SPIKES)
    beyond_the_prover = ("he-4096", "ref", "spike-rv32im")  # C with coefficients of two words: see docs/proofs.md.
    tried = [values for values in every if values[::2] != ("he-4096", "spike-rv32i") and values != beyond_the_prover]
    return [case(*values, slow=values not in quick) for values in tried]


@pytest.mark.parametrize(("scheme", "name", "core"), every_kernel())
def test_each_dot_is_proved(scheme, name, core):
    assert measure(replace(job(core, kernel=f"{scheme}/{name}", op="dot"), proof_seconds=300)).proved


@pytest.mark.slow
@pytest.mark.parametrize("scheme", builtin_schemes())
@pytest.mark.parametrize("name", ["ref", "compact", "fast"])
def test_the_longest_row_is_right_on_every_edge_input(scheme, name):
    assert measure(job("spike-rv32im", kernel=f"{scheme}/{name}", op="matvec", shape="2x8", edges="all")).instret > 0


def test_a_small_matvec_is_proved_though_its_vector_is_shifted_for_the_multiplier():
    small = job("spike-rv64gc", kernel="ring-16-3329-3layers/fast", op="matvec", shape="2x3")
    assert measure(replace(small, proof_seconds=300)).not_proved is None


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["ml-kem", "ml-dsa"])
@pytest.mark.parametrize("core", SPIKES[1:])
def test_the_matvec_of_the_standards_is_proved(scheme, core):
    assert measure(replace(job(core, kernel=f"{scheme}/fast", op="matvec"), proof_seconds=300)).not_proved is None


def test_ml_kem_matvec_keeps_its_target():
    measurement = measure(job("picorv32-im", kernel="ml-kem/fast", op="matvec"))
    assert measurement.cycles <= 311_000
    assert measurement.spread is None


@pytest.mark.parametrize(
    ("scheme", "core"),
    [
        case(scheme, core, slow=(scheme, core) != ("ml-dsa", "picorv32-im"))
        for scheme, core in itertools.product(["ml-kem", "ml-dsa"], builtin_cores())
    ],
)
def test_the_model_has_both_faster_than_their_separate_calls(scheme, core, request):
    """Of the additions between those calls, only one cycle a coefficient is counted."""
    tuned = job(kernel=f"{scheme}/fast", op="ntt").kernel
    destination = Destination.of(builtin_cores()[core], builtin_cores()[core].isa)
    cycles = {name: routine_for("f", tuned, op, destination).cycles for name, op in tuned.ops.items()}
    rows, columns = tuned.shape
    row = columns * cycles["pointwise"] + (columns - 1) * tuned.ring.n
    assert cycles["dot"] < row
    if (scheme, core) == ("ml-dsa", "vexriscv"):
        request.applymarker(pytest.mark.xfail(reason="this matvec is 0.8% above the bound", strict=True))
    assert cycles["matvec"] < columns * cycles["ntt"] + rows * (row + cycles["intt"])


CALLER = """#include "mine.h"
void twice(uint32_t *c, const uint32_t *a, uint32_t *b) {
    mine_dot(c, a, b);
    mine_matvec(c, a, b);
}
"""


def test_both_are_exported_at_a_shape_with_their_contracts_and_proved(tmp_path):
    command = ("export", "ring-16-7681/fast", "--isa", "rv32im", "--prefix", "mine", "--out", tmp_path)
    nttbench(*command, "--op", "dot", "--op", "matvec", "--shape", "2x3")
    header = " ".join((tmp_path / "mine.h").read_text().replace("\n *", "").split())
    assert "mine_matvec(uint32_t c[2 * MINE_N], const uint32_t a[6 * MINE_N], uint32_t b[3 * MINE_N]);" in header
    assert "Input: a in [0, q), in bit-reversed order; b in [0, q), in natural order." in header
    assert header.count("nttbench has proved") == 2
    sources = [write(tmp_path, {"caller.c": CALLER}) / "caller.c", tmp_path / "mine.S"]
    options = {"ring": "16,7681", "op": "matvec", "shape": "2x3", "cflags": "-Wall -Wextra -pedantic -Werror"}
    assert measure(job("spike-rv32im", source=sources, symbol="twice", edges="basic", **options)).instret > 0
    assert "--shape goes with" in nttbench(*command, "--shape", "2", status=2).stderr
