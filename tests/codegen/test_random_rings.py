"""Generated kernels for rings and contracts that no scheme has, on every edge input."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from nttbench.measure.measure import measure
from nttbench.ring.ring import nearest_moduli
from sampling import in_turn
from support import job, write

CORES = ["spike-rv32i", "spike-rv32im", "spike-rv64gc"]
OPS = ["ntt", "intt", "pointwise", "polymul"]
LONGEST = ["he-4096/compact", "ring-32768-786433/fast", "ring-32768-786433/compact", "he-4096/fast"]
# Values in register pairs take only those that are at most 2q wide.
RANGES = {"uint": ["[0, q)", "[0, 2q)"], "int": ["[0, q)", "(-q, q)", "[-(q/2) - q, q + q/2]"]}


@st.composite
def manifests(draw):
    log_n = draw(st.integers(3, 8))
    layers = draw(st.integers(log_n - 2, log_n))
    bits = draw(st.sampled_from([8, 12, 13, 14, 15, 16, 20, 26, 28, 29, 30, 31, 32, 40, 59, 61, 62]))
    q = nearest_moduli(draw(st.integers(1 << bits - 1, 1 << bits)), 2 << layers)[0]
    sign = draw(st.sampled_from(list(RANGES)))
    widths = [width for width in (16, 32, 64) if (2 if sign == "uint" else 3) * q < 1 << width]
    element, op = f"{sign}{draw(st.sampled_from(widths))}_t", draw(st.sampled_from(OPS))
    source, result = (draw(st.sampled_from(RANGES[sign][: 3 if bits < 30 else 2])) for _ in range(2))
    text = f"""
        generator = "{draw(st.sampled_from(["compact", "fast"]))}"
        ring = {{ n = {1 << log_n}, q = {q}, layers = {layers} }}
        element = "{element}"
        [ops.{op}]
        symbol = "{op}"
        input = "{source}"
        output = "{result}"
        scale = {1 if op == "ntt" else draw(st.integers(1, q - 1))}
    """
    return op, text


@pytest.mark.parametrize("core", CORES)
@settings(max_examples=15, phases=[Phase.generate])
@given(manifest=manifests())
def test_any_ring_element_range_and_scale_gives_the_right_result(core, manifest, tmp_path_factory):
    op, text = manifest
    folder = write(tmp_path_factory.mktemp("ring"), {"kernel.toml": text})
    assert len(measure(job(core, source=folder, op=op)).checked["spike"]) > 5


@pytest.mark.parametrize("op", ["ntt", "intt"])
@pytest.mark.parametrize("orders", [("natural", "natural"), ("bit-reversed",) * 2, ("bit-reversed", "natural")])
def test_any_order_of_coefficients_can_be_asked_for(op, orders, tmp_path):
    source, result = orders if op == "ntt" else reversed(orders)
    text = f"""
        generator = "compact"
        ring = {{ n = 32, q = 7681 }}
        ops.{op} = {{ symbol = "f", input_order = "{source}", output_order = "{result}" }}
    """
    assert measure(job("spike-rv32im", source=write(tmp_path, {"kernel.toml": text}), op=op)).instret > 0


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize("ring", ["8,17", "64,2013265921", "16,4611686018427387617"])
def test_the_smallest_ring_and_the_largest_moduli_multiply(ring, core):
    assert measure(job(core, ring=ring, kernel="*/fast", op="polymul", edges="all")).butterflies > 0


@pytest.mark.parametrize("core", ["spike-rv32i", "spike-rv32im"])
def test_a_modulus_that_fills_an_unsigned_word_multiplies_in_register_pairs(core, tmp_path):
    text = """
        generator = "fast"
        ring = { n = 8, q = 3221225473 }
        element = "uint32_t"
        ops.pointwise = { symbol = "f", output = "[0, q)" }
    """
    assert measure(job(core, source=write(tmp_path, {"kernel.toml": text}), op="pointwise")).instret > 0


@pytest.mark.slow
@pytest.mark.parametrize(("op", "core", "kernel"), in_turn(OPS, CORES, last=LONGEST))
def test_the_longest_transforms_are_right(op, core, kernel):
    assert measure(job(core, kernel=kernel, op=op)).instret > 0
