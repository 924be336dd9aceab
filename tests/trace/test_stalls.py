"""Kernels whose stalls are known from the cores' manuals, with a function for each cause."""

import pytest

from nttbench.trace.profile import profile
from support import routine

COPIES = 8
PLAIN = "xor a4, a6, a7; xor a5, a6, a7; xor t3, a6, a7; xor t4, a6, a7; xor t5, a6, a7; xor t6, a6, a7"
PATTERNS = {
    "nothing": "xor t0, a6, a7",
    "product": "mulhu t0, a6, a7; add t1, t0, t0",
    "quotient": "divu t0, a6, a7; add t1, t0, t0",
    "load": "lh t0, 0(a0); add t1, t0, t0",
    "branch": "bnez a0, 1f; nop; nop; 1:",
}
SLOW = pytest.mark.slow


def planted(folder, core, patterns=PATTERNS, copies=COPIES, **options):
    """The profile of a kernel that runs each pattern so often, in a function of its own."""
    functions = "\n".join(f"{name}:\n.rept {copies}\n{text}\n{PLAIN}\n.endr" for name, text in patterns.items())
    body = f".option norvc\nli a6, -1\nli a7, 1\n{PLAIN}\n{functions}\nleave:\n{PLAIN}\nret"
    return profile(routine(folder, body, core, edges="basic", **options))


@pytest.mark.parametrize(
    ("core", "product", "quotient", "load", "branch"),
    [
        ("vexriscv", 2, 34, 2, 3),
        ("ibex-small", 3, 36, 1, 2),
        ("cv32e40p", 4, 33, 1, 2),
        pytest.param("ibex-maxperf", 1, 36, 1, 1, marks=SLOW),
        pytest.param("cv32e40x", 3, 33, 1, 2, marks=SLOW),
    ],
)
def test_each_planted_stall_is_found_with_its_cause(core, product, quotient, load, branch, tmp_path):
    lost = planted(tmp_path, core).lost_by_function
    expected = {"product": product, "quotient": quotient, "load": load, "branch": branch}
    assert not lost["nothing"]
    for cause, cycles in expected.items():
        assert lost[cause] == {cause: COPIES * cycles}
