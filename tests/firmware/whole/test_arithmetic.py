"""Reduction, compression and rounding equal the standards' definitions on every input."""

import shutil
from pathlib import Path

import pytest

from host_schemes import WHOLE, library

KEM = Path(__file__).with_name("ml_kem_arithmetic.c")
DSA = Path(__file__).with_name("ml_dsa_arithmetic.c")
NO_MULTIPLIER = "-D__riscv"  # Without __riscv_mul, multiply.h shifts and adds.


def count_wrong(folder, checker, flags, whole=WHOLE):
    return library(folder, [checker], "-O2", f"-I{whole}", *flags).count_wrong()


@pytest.mark.parametrize(
    ("checker", "flags"),
    [
        (KEM, ["-DML_KEM=768"]),
        (KEM, ["-DML_KEM=768", NO_MULTIPLIER]),
        (DSA, ["-DML_DSA=44"]),
        (DSA, ["-DML_DSA=65"]),
        pytest.param(DSA, ["-DML_DSA=44", NO_MULTIPLIER], marks=pytest.mark.slow),
        pytest.param(DSA, ["-DML_DSA=65", NO_MULTIPLIER], marks=pytest.mark.slow),
    ],
)
def test_no_input_gives_a_wrong_result(tmp_path, checker, flags):
    assert count_wrong(tmp_path, checker, flags) == 0


@pytest.mark.parametrize(
    ("checker", "flag", "header", "right", "planted"),
    [
        (KEM, "-DML_KEM=768", "ml-kem/reduce.h", "if (d > 5)", "if (d > 10)"),
        (DSA, "-DML_DSA=44", "ml-dsa/reduce.h", "is_less(0, high)", "is_less(1, high)"),
    ],
)
def test_a_planted_fault_is_counted(tmp_path, checker, flag, header, right, planted):
    whole = shutil.copytree(WHOLE, tmp_path / "whole")
    (whole / header).write_text((WHOLE / header).read_text().replace(right, planted))
    assert count_wrong(tmp_path, checker, [flag], whole) > 0
