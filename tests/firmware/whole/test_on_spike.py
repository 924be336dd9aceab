"""The built-in ML-KEM and ML-DSA pass their checks on RISC-V, with every compiler and within their sizes.

Spike traps a misaligned access, so these tests also show that they make none.
"""

import pytest

from nttbench.image.build import build_image
from nttbench.measure.measure import measure
from support import job

KEM_OPS, DSA_OPS = ("keygen", "encaps", "decaps"), ("keygen", "sign", "verify")
EVERY_OP = [
    *((f"ml-kem-{level}", op) for level in (512, 768, 1024) for op in KEM_OPS),
    *((f"ml-dsa-{level}", op) for level in (44, 65, 87) for op in DSA_OPS),
]
CLANG = pytest.mark.needs("clang")


def assert_passes(core, **options):
    """`measure` raises for a wrong output. More than the two plain inputs must have run."""
    assert len(measure(job(core, **options)).checked["spike"]) > 2


@pytest.mark.needs("spike")
@pytest.mark.parametrize(
    ("core", "kernel", "op"), [("spike-rv32i", "ml-kem-512/ref", "decaps"), ("spike-rv64gc", "ml-dsa-44/ref", "keygen")]
)
def test_a_sample_is_right_on_other_instruction_sets(core, kernel, op):
    assert_passes(core, kernel=kernel, op=op)


@pytest.mark.slow
@pytest.mark.needs("spike")
@pytest.mark.parametrize("name", ["ref", "fast"])
@pytest.mark.parametrize(("scheme", "op"), EVERY_OP)
def test_every_op_is_right_on_every_edge_input(scheme, op, name):
    assert_passes("spike-rv32im", kernel=f"{scheme}/{name}", op=op, edges="all")


@pytest.mark.slow
@pytest.mark.needs("spike")
@pytest.mark.parametrize(
    ("core", "options"),
    [
        ("spike-rv32im", {"opt": "0"}),
        ("spike-rv32i", {"opt": "s"}),
        ("spike-rv64gc", {"opt": "3"}),
        pytest.param("spike-rv32im", {"compiler": "clang", "opt": "3"}, marks=CLANG),
        pytest.param("spike-rv32i", {"compiler": "clang", "opt": "s"}, marks=CLANG),
        pytest.param("spike-rv64gc", {"compiler": "clang", "opt": "0"}, marks=CLANG),
    ],
)
@pytest.mark.parametrize(("scheme", "op"), [("ml-kem-512", "decaps"), ("ml-dsa-44", "sign")])
def test_other_compilers_and_levels_are_right(scheme, op, core, options):
    assert_passes(core, kernel=f"{scheme}/fast", op=op, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scheme", "op", "code_bytes", "stack_bytes"),
    [
        ("ml-kem-768", "keygen", 11_624, 11_888),
        ("ml-kem-768", "encaps", 14_124, 15_072),
        ("ml-kem-768", "decaps", 14_992, 16_208),
        ("ml-dsa-44", "keygen", 16_888, 28_976),
        ("ml-dsa-44", "sign", 19_472, 46_400),
        ("ml-dsa-44", "verify", 17_400, 26_720),
        ("ml-dsa-65", "keygen", 16_860, 46_384),
        ("ml-dsa-65", "sign", 19_120, 71_008),
        ("ml-dsa-65", "verify", 17_236, 42_144),
    ],
)
def test_fast_keeps_within_a_tenth_of_its_budget(scheme, op, code_bytes, stack_bytes):
    """The budget is the size of mlkem-native or mldsa-native with tuned transforms and a tuned Keccak."""
    footprint = build_image(job(kernel=f"{scheme}/fast", op=op)).footprint
    assert footprint.stack_exact
    assert footprint.code_bytes <= 1.1 * code_bytes
    assert footprint.stack_bytes <= 1.1 * stack_bytes
