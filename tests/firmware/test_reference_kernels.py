import hashlib
import struct
import tomllib
from pathlib import Path

import pytest

from nttbench.backends.spike import Spike
from nttbench.image.build import build_image
from nttbench.measure.measure import measure
from nttbench.measure.single_input import unchecked_output
from nttbench.workloads.workload import Input
from support import committed_cycles, job

KNOWN_ANSWERS = tomllib.loads(Path(__file__).with_name("known_answers.toml").read_text())
UPSTREAM_CYCLES = tomllib.loads(Path(__file__).with_name("upstream_cycles.toml").read_text())
TRANSFORMS = [(scheme, op) for scheme in KNOWN_ANSWERS for op in ("ntt", "intt")]
# Without a multiplier these take minutes, so their committed figures stand in for a run.
LONG = ("qtesla-p1", "qtesla-p3", "falcon-1024", "newhope-1024")


def known_input(scheme, op, case, ring):
    n, q = ring.n, ring.q
    if not case.startswith("random"):
        return {"zeros": (0,) * n, "impulse-1": (0, 1) + (0,) * (n - 2), "all-q-minus-1": (q - 1,) * n}[case]
    low = 1 - q if case == "random-2" and scheme.startswith("ml-") else 0
    words = struct.unpack(f"<{n}Q", hashlib.shake_128(f"{scheme}/{op}/{case}".encode()).digest(8 * n))
    return tuple(low + word % (q - low) for word in words)


def hashed(coefficients):
    return hashlib.sha256(" ".join(map(str, coefficients)).encode()).hexdigest()


def raw_output(transform, values):
    return unchecked_output(transform, build_image(transform), Spike(), Input("known", values))


def answers(transform):
    scheme, op = transform.kernel.scheme, transform.op.name
    inputs = {case: known_input(scheme, op, case, transform.kernel.ring) for case in KNOWN_ANSWERS[scheme][op]}
    outputs = {case: raw_output(transform, values) for case, values in inputs.items()}
    return {case: hashed(output) for case, output in outputs.items()}


@pytest.mark.parametrize("core", ["spike-rv32i", "spike-rv32im", "spike-rv64gc"])
@pytest.mark.parametrize(("scheme", "op"), TRANSFORMS)
def test_the_raw_output_equals_upstreams_bit_for_bit(scheme, op, core):
    assert answers(job(core, kernel=f"{scheme}/ref", op=op)) == KNOWN_ANSWERS[scheme][op]


def test_a_kernel_that_is_only_right_mod_q_misses_the_known_answers(tmp_path):
    source = tmp_path / "reduced.c"
    source.write_text(
        "#include <stdint.h>\nvoid ntt(uint16_t *a) { for (int j = 0; j < 256; j++) a[j] = 7681; }\n"  # 0 mod q
    )
    planted = job("spike-rv32im", scheme="kyber-r1", source=source, symbol="ntt")
    upstreams = raw_output(job("spike-rv32im", kernel="kyber-r1/ref"), (0,) * 256)
    assert {value % 7681 for value in upstreams} == {0}
    assert set(upstreams) != {7681}
    assert KNOWN_ANSWERS["kyber-r1"]["ntt"]["zeros"] == hashed(upstreams)
    assert answers(planted)["zeros"] == hashed([7681] * 256)


@pytest.mark.parametrize("core", ["picorv32-im", "picorv32-i"])
@pytest.mark.parametrize(("scheme", "op"), TRANSFORMS)
def test_the_cost_is_within_a_quarter_of_upstreams(scheme, op, core):
    if core == "picorv32-i" and scheme in LONG:
        cycles = committed_cycles(core)[f"{scheme}/ref", op]
    else:
        cycles = measure(job(core, kernel=f"{scheme}/ref", op=op)).cycles
    assert 0.75 <= cycles / UPSTREAM_CYCLES[scheme][core][op] <= 1.25


@pytest.mark.parametrize("op", ["ntt", "intt", "pointwise", "polymul"])
@pytest.mark.parametrize("scheme", KNOWN_ANSWERS)
def test_each_op_keeps_its_bounds_on_every_edge_input(scheme, op):
    measurement = measure(job("spike-rv32im", kernel=f"{scheme}/ref", op=op, edges="all"))
    assert len(measurement.checked["spike"]) > 12


@pytest.mark.parametrize(
    "ring",
    [
        "8,17",
        "512,12289,49",
        "64,2147483137",  # the largest that takes 32-bit elements
        "64,2147483777",
        "16,4611686018427387617",  # just below 2^62
        "32768,65537",
    ],
)
@pytest.mark.parametrize("core", ["spike-rv32im", "spike-rv64gc"])
def test_the_generic_kernel_serves_any_ring(ring, core):
    n, q = map(int, ring.split(",")[:2])
    for op in ("ntt", "intt", "polymul") if n < 32768 else ("ntt",):
        measurement = measure(job(core, ring=ring, kernel="*/ref", op=op))
        assert (measurement.ring["n"], measurement.ring["q"]) == (n, q)


def test_the_homomorphic_encryption_size_is_a_named_scheme():
    ring = measure(job("spike-rv64gc", kernel="he-4096/ref")).ring
    assert (ring["n"], ring["q"].bit_length()) == (4096, 60)
