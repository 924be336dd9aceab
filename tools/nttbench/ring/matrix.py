"""The contracts of `dot` and `matvec`: a matrix of polynomials times a vector of them."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from nttbench import limits
from nttbench.errors import UsageError
from nttbench.ring.contract import Contract
from nttbench.ring.formula import Interval
from nttbench.ring.order import Order

MATRIX_KINDS = ("dot", "matvec")


class MatrixShape(NamedTuple):
    """The size of a matrix, in polynomials."""

    rows: int
    columns: int

    def __str__(self) -> str:
        return f"{self.rows}x{self.columns}"


def read_shape(text: str | int) -> MatrixShape:
    """The shape that `6x5` stands for. A single number gives a square."""
    match = re.fullmatch(r"\s*([0-9]{1,9})(?:\s*[xX,*\N{MULTIPLICATION SIGN}]\s*([0-9]{1,9}))?\s*", str(text))
    if not match:
        raise UsageError(f"a shape is ROWSxCOLUMNS, such as 6x5, or one number for a square, not {str(text)[:40]!r}")
    shape = MatrixShape(int(match[1]), int(match[2] or match[1]))
    if not all(1 <= side <= limits.MATRIX_SIDE for side in shape):
        raise UsageError(f"a matrix has from 1 to {limits.MATRIX_SIDE} rows and columns, not {shape}")
    return shape


@dataclass(frozen=True, kw_only=True)
class MatrixContract(Contract):
    """The input is the matrix, row by row and in the transform domain, and then the vector.

    `input` and `input_order` are the vector's. `dot` has one row, and its vector and its output are transforms too.
    """

    shape: MatrixShape
    matrix_input: Interval
    matrix_order: Order

    @property
    def operands(self) -> int:
        return (self.shape.rows + 1) * self.shape.columns

    @property
    def results(self) -> int:
        return self.shape.rows

    @property
    def input_ranges(self) -> tuple[Interval, ...]:
        rows, columns = self.shape
        return (self.matrix_input,) * (rows * columns) + (self.input,) * columns

    @property
    def input_text(self) -> str:
        if self.matrix_input == self.input:
            return str(self.input)
        return f"{self.matrix_input} for a and {self.input} for b"

    @property
    def butterflies(self) -> int:
        return self.ring.butterflies * sum(self.shape) if self.kind == "matvec" else 0

    @property
    def steps(self) -> int:
        return self.butterflies + self.shape.rows * self.shape.columns * self.ring.n

    @property
    def transform(self) -> Contract:
        """The forward transform that takes a polynomial of `matvec`'s vector to the form of the matrix."""
        orders = self.input_order, self.matrix_order
        return Contract(self.ring, "ntt", self.element, self.input, None, *orders, scale=1, cyclic=self.cyclic)

    def with_shape(self, shape: MatrixShape) -> "MatrixContract":
        """The contract for another matrix, or for one row of it."""
        return replace(self, shape=shape._replace(rows=1) if self.kind == "dot" else shape)
