"""A matrix product as a workload, with inputs that aim at its accumulators. docs/matrix-products.md defines them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from nttbench.ring import inputs
from nttbench.ring.contract import Coefficients, Contract
from nttbench.ring.formula import Interval
from nttbench.ring.inputs import Edges
from nttbench.ring.matrix import MatrixContract
from nttbench.ring.order import reorder
from nttbench.workloads.polynomials import RingWorkload
from nttbench.workloads.workload import Buffer, Input

# A name, a pattern that repeats over the matrix, and one that repeats over the vector.
Cases = Iterator[tuple[str, Sequence[int], Sequence[int]]]


@dataclass(frozen=True)
class MatrixWorkload(RingWorkload):
    """`cache` is the length of an array in which the kernel keeps what it likes, or 0 for none.

    Both operands count as secret: ML-KEM's decryption has its key in the place of the row.
    """

    contract: MatrixContract
    cache: int

    @property
    def buffers(self) -> tuple[Buffer, ...]:
        element, n, (rows, columns) = self.contract.element, self.contract.ring.n, self.contract.shape
        buffers = (
            Buffer("out", element, rows * n, "out"),
            Buffer("a", element, rows * columns * n, "in"),
            Buffer("b", element, columns * n, "in"),
            Buffer("cache", element, self.cache, "scratch"),
        )
        return tuple(buffer for buffer in buffers if buffer.length)

    def random_input(self, name: str) -> Input:
        matrix, vector = self._words(name)
        q = self.contract.ring.q
        return Input(name, self._values([word % q for word in matrix], [word % q for word in vector]))

    def edge_inputs(self, edges: Edges) -> list[Input]:
        """Where two definitions give the same values, the first name stands."""
        cases = list(self._basic())
        if edges == "all":
            cases += self._further()
        names: dict[Coefficients, str] = {}
        for name, matrix, vector in cases:
            names.setdefault(self._values(matrix, vector), name)
        return [Input(name, values) for values, name in names.items()]

    def _basic(self) -> Cases:
        """A sum of products is largest where all its factors lie at the ends of their ranges."""
        q, a, b = self.contract.ring.q, self.contract.matrix_input, self.contract.input
        if q - 1 in a and q - 1 in b:
            yield "all-q-minus-1", [q - 1], [q - 1]
        yield "all-max", [a.high], [b.high]
        yield "all-min", [a.low], [b.low]
        yield "max-by-min", [a.high], [b.low]
        yield "min-by-max", [a.low], [b.high]
        yield "alternating", [a.high, a.low], [b.high, b.low]
        if self.contract.kind == "matvec":
            yield "max-by-flat-max", [a.high], self._flat(b.high)
            yield "max-by-flat-min", [a.high], self._flat(b.low)
        matrix, vector = self._words("random-wide")
        yield "random-wide", _spread(matrix, a), _spread(vector, b)
        yield "all-zero", [0], [0]

    def _further(self) -> Cases:
        contract = self.contract
        ring, a, b = contract.ring, contract.matrix_input, contract.input
        yield "alternating-by-max", [a.high, a.low], [b.high]
        yield "alternating-apart", [a.high, a.low], [b.low, b.high]
        for name in ("random-extremes-1", "random-extremes-2", "random-extremes-3"):
            matrix, vector = self._words(name)
            yield name, _ends(matrix, a), _ends(vector, b)
        # Code that reduces each product before it adds has its largest sum where all are the largest residue.
        for name, residue in (("top", ring.q - 1), ("half", ring.q // 2), ("minus-half", ring.q // 2 + 1)):
            yield f"products-{name}", [residue * pow(contract.scale, -1, ring.q) % ring.q], self._one()
        matrix, vector = self._words("zero-by-random")
        yield "zero-by-random", [0], _spread(vector, b)
        yield "random-by-zero", _spread(matrix, a), [0]
        if contract.kind == "matvec":
            for name, ladder in inputs.ladders(contract.transform):
                yield f"max-by-{name}", [a.high], ladder

    def _flat(self, height: int) -> Coefficients:
        """A polynomial whose transform has this height everywhere."""
        ring = self.contract.ring
        return reorder([height] * ring.degree + [0] * (ring.n - ring.degree), self.contract.input_order, 1)

    def _one(self) -> Coefficients:
        """The polynomial 1, in the form that the vector has."""
        contract, ring = self.contract, self.contract.ring
        period = ring.degree if contract.kind == "dot" else ring.n
        natural = [int(index % period == 0) for index in range(ring.n)]
        return reorder(natural, contract.input_order, contract.input_group)

    def _words(self, name: str) -> tuple[Coefficients, Coefficients]:
        """A pseudo-random word for each coefficient of the matrix, and for each of the vector."""
        words, split = inputs.random_words(self.scheme, self.contract, name), self.buffer("a").length
        return words[:split], words[split:]

    def _values(self, matrix: Sequence[int], vector: Sequence[int]) -> Coefficients:
        """The whole input, from a pattern for each operand. A value outside its range gives way to a congruent one."""
        of_matrix = replace(self.contract, input=self.contract.matrix_input)
        return _filled(self.buffer("a"), matrix, of_matrix) + _filled(self.buffer("b"), vector, self.contract)


def _filled(buffer: Buffer, pattern: Sequence[int], contract: Contract) -> Coefficients:
    return inputs.all_into_range(pattern, contract) * (buffer.length // len(pattern))


def _spread(words: Sequence[int], valid: Interval) -> list[int]:
    return [valid.low + word % (valid.high - valid.low + 1) for word in words]


def _ends(words: Sequence[int], valid: Interval) -> list[int]:
    return [valid.high if word & 1 else valid.low for word in words]
