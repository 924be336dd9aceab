"""Values in two RV32 registers, low word first, for a q that is too large for one."""

import functools

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic, Operation
from nttbench.codegen.assembler.assembly import Word, macro
from nttbench.codegen.assembler.target import Target
from nttbench.ring.formula import Interval
from nttbench.ring.ring import Ring


class InPairs(Arithmetic):
    """What all arithmetics on register pairs share. T holds a carry."""

    limbs = 2
    depths = (1, 2)
    add = macro(
        "add64 r0, r1, a0, a1, b0, b1",
        "r = a + b; r may be a, but not b.",
        r"add \r0, \a0, \b0; sltu T, \r0, \b0; add \r1, \a1, \b1; add \r1, \r1, T",
    )
    subtract = macro(
        "sub64 r0, r1, a0, a1, b0, b1",
        "r = a - b.",
        r"sltu T, \a0, \b0; sub \r0, \a0, \b0; sub \r1, \a1, \b1; sub \r1, \r1, T",
    )

    def __init__(self, ring: Ring, target: Target) -> None:
        super().__init__(ring, target)
        self.registers = dict[str, Word | None](zip(("Q0", "Q1"), split(self.q), strict=True)) | {"T": None}
        self.minus_inverse = split(-pow(self.q, -1, 1 << 32))[0]  # -1/q mod 2^32

    @functools.cached_property
    def lift(self) -> Operation:
        code = macro(
            "lift r0, r1, a0, a1",
            "r = a, plus q if a is negative.",
            self.sign(r"\r1", r"\a1")
            + r"""; and \r0, \r1, Q0; and \r1, \r1, Q1
                add \r0, \r0, \a0; sltu T, \r0, \a0; add \r1, \r1, \a1; add \r1, \r1, T""",
        )
        return Operation(code, Interval(-self.q, self.q - 1), Interval(0, self.q - 1))


def split(value: int) -> tuple[int, int]:
    """The low and the high word, each as a signed number."""
    return bounds.centred(value, 1 << 32), bounds.centred(value >> 32, 1 << 32)


def montgomery_by_words(x: str, y: str, s: str, top: str, m: str, inverse: str) -> str:
    """The code for s = x y / 2^64 mod q, below x y / 2^64 + q. The pairs x, y and s are named without their 0 and 1.

    x < 2^63 and q < 2^62, so each sum fits s and `top`. The low word of y may serve as m.
    """
    divide = f"""
        mul {m}, {inverse}, {s}0  // (sum + m q) / 2^32
        snez {s}0, {s}0; mulhu T, Q0, {m}; add {s}0, {s}0, T; add {s}0, {s}0, {s}1; sltu T, {s}0, {s}1
        add {top}, {top}, T; mul T, Q1, {m}; add {s}0, {s}0, T; sltu T, {s}0, T; add {top}, {top}, T
        mulhu T, Q1, {m}; add {s}1, {top}, T"""
    return f"""
        mul {s}0, {y}0, {x}0  // the product with the low word
        mulhu {s}1, {y}0, {x}0; mul T, {y}0, {x}1; add {s}1, {s}1, T; sltu T, {s}1, T
        mulhu {top}, {y}0, {x}1; add {top}, {top}, T {divide}
        mul T, {y}1, {x}0  // plus that with the high word
        add {s}0, {s}0, T; sltu {top}, {s}0, T; mulhu T, {y}1, {x}0; add T, T, {top}; add {s}1, {s}1, T
        sltu {top}, {s}1, T; mul T, {y}1, {x}1; add {s}1, {s}1, T; sltu T, {s}1, T; add {top}, {top}, T
        mulhu T, {y}1, {x}1; add {top}, {top}, T {divide}"""
