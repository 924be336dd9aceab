"""What each output must be, as a polynomial mod q in the input.

Slot k of a transform holds the polynomial mod X^degree - root(k), where root(k) = root(0) * ratio^k. With
coefficient j * degree + o written as (j, o), every row of every kind of op is a sum of geometric series.
"""

from nttbench.prove.symbolic.residues import Monomial, Residue, ResidueLayout
from nttbench.ring.contract import Contract
from nttbench.ring.matrix import MatrixContract
from nttbench.ring.order import reorder

_LARGEST_DENSE_DEGREE = 8
_SLOT_BY_SLOT = ("pointwise", "dot")


class Specification:
    """The variables are the input's coefficients. But where a product takes a polynomial, they are that one's slots.

    The transform is a bijection mod q, so either covers every input. In slots, the factors that a kernel multiplies
    have a term or two. If not `split`, a `polymul` has one slot, which suits a kernel with no transform.
    """

    def __init__(self, contract: Contract, split: bool = True) -> None:
        ring = contract.ring
        self._contract, self._q, self._n = contract, ring.q, ring.n
        self._slots = ring.slots if split else 1
        self._degree = degree = ring.n // self._slots
        self._root = 1 if contract.cyclic else ring.psi if split else -1
        self._ratio = ring.psi**2 % ring.q
        self._inputs = [reorder(range(ring.n), contract.input_order, contract.input_group)] * contract.operands
        self._outputs = reorder(range(ring.n), contract.output_order, contract.output_group)
        self._entries, self._width = 0, 1  # Of a matrix: the polynomials in it, and those in a row.
        if isinstance(contract, MatrixContract):
            self._entries, self._width = contract.shape.rows * contract.shape.columns, contract.shape.columns
            self._inputs[: self._entries] = [reorder(range(ring.n), contract.matrix_order, degree)] * self._entries
        variables: list[Monomial] = [(index,) for index in range(contract.operands * ring.n)]
        self._columns = [variables[start : start + self._slots] for start in range(0, len(variables), self._slots)]
        self._products = {
            (u, v): [x + y for x, y in zip(self._columns[u], self._columns[v], strict=True)]
            for result in range(contract.results)
            for offset in range(degree)
            for u, v, _ in self._terms(result, offset)
        }
        products = [monomial for column in self._products.values() for monomial in column]
        dense = variables + products if degree <= _LARGEST_DENSE_DEGREE else variables
        self.layout = ResidueLayout(ring.q, [] if contract.kind in _SLOT_BY_SLOT else dense)

    def input(self, index: int) -> Residue:
        """The coefficient at this place of the input, in terms of the variables."""
        operand, place = divmod(index, self._n)
        row, offset = divmod(self._inputs[operand][place], self._degree)
        column = self._columns[operand * self._degree + offset]
        if self._contract.kind in ("polymul", "matvec") and operand >= self._entries:
            return self.layout.series(column, *self._inverse_row(row))
        return self.layout.residue({column[row]: 1})

    def output(self, index: int) -> Residue:
        """What the coefficient at this place of the output must be."""
        layout, scale = self.layout, self._contract.scale
        result, place = divmod(index, self._n)
        row, offset = divmod(self._outputs[place], self._degree)
        root = self._root * pow(self._ratio, row, self._q)
        first, ratio = self._inverse_row(row)
        if self._contract.kind == "ntt":
            return layout.series(self._columns[offset], scale, root)
        if self._contract.kind == "intt":
            return layout.series(self._columns[offset], scale * first, ratio)
        columns = [(self._products[u, v], wraps) for u, v, wraps in self._terms(result, offset)]
        if self._contract.kind in _SLOT_BY_SLOT:
            return layout.residue({column[row]: scale * root if wraps else scale for column, wraps in columns})
        series = {False: (first, ratio), True: (first * self._root, ratio * self._ratio)}
        return layout.combination([(scale, layout.series(column, *series[wraps])) for column, wraps in columns])

    def _terms(self, result: int, offset: int) -> list[tuple[int, int, bool]]:
        """The pairs of columns whose products go into this coefficient of a slot, and whether each wraps.

        X^u X^v is X^offset if u <= offset, and otherwise X^(offset + degree), which is root(k) X^offset.
        """
        operands, degree, width = self._contract.operands, self._degree, self._width
        pairs = [(result * width + k, operands - width + k) for k in range(width)] if operands > 1 else []
        return [
            (a * degree + u, b * degree + (offset - u) % degree, u > offset) for a, b in pairs for u in range(degree)
        ]

    def _inverse_row(self, row: int) -> tuple[int, int]:
        """Coefficient (row, o) is the sum of slot k's coefficient o times root(k)^-row / slots: first and ratio."""
        q = self._q
        return pow(self._slots, -1, q) * pow(self._root, -row, q) % q, pow(self._ratio, -row, q)
