"""The right answer, by FLINT's polynomial evaluation and products. It has no butterflies and no tables."""

import functools

from flint import fmpz_mod_poly_ctx, fmpz_poly

from nttbench.ring.contract import Coefficients, Contract, Kind
from nttbench.ring.matrix import MatrixContract
from nttbench.ring.order import reorder, to_natural
from nttbench.ring.ring import Ring

_LARGEST_REMEMBERED = 4096


def expected_output(contract: Contract, values: Coefficients) -> Coefficients:
    """What a kernel with this contract must return for `values`, reduced into [0, q)."""
    ring, kind = contract.ring, contract.kind
    polynomials = [values[start : start + ring.n] for start in range(0, len(values), ring.n)]
    if isinstance(contract, MatrixContract):
        return _matrix_product(contract, polynomials)
    operands = tuple(to_natural(each, contract.input_order, contract.input_group) for each in polynomials)
    solve = _remembered if ring.n <= _LARGEST_REMEMBERED else _scaled
    scaled = solve(ring, kind, contract.cyclic, operands, contract.scale)
    return reorder(scaled, contract.output_order, contract.output_group)


def wrong_places(contract: Contract, values: Coefficients, output: Coefficients) -> list[int]:
    """The places at which the output for this input is wrong mod q."""
    pairs = zip(output, expected_output(contract, values), strict=True)
    return [place for place, (got, want) in enumerate(pairs) if got % contract.ring.q != want]


def mismatch(contract: Contract, values: Coefficients, output: Coefficients) -> str | None:
    """Names the first wrong coefficient and counts all, if any is wrong."""
    wrong = wrong_places(contract, values, output)
    if not wrong:
        return None
    first, expected = wrong[0], expected_output(contract, values)
    return (
        f"coefficient {first} is {output[first]}, expected {expected[first]} (mod {contract.ring.q}); "
        f"{len(wrong)} of {len(output)} differ"
    )


def _matrix_product(contract: MatrixContract, polynomials: list[Coefficients]) -> Coefficients:
    ring, cyclic, (rows, columns) = contract.ring, contract.cyclic, contract.shape
    matrix = [to_natural(entry, contract.matrix_order, ring.degree) for entry in polynomials[:-columns]]
    vector = [to_natural(entry, contract.input_order, contract.input_group) for entry in polynomials[-columns:]]
    if contract.kind == "matvec":
        vector = [tuple(_exact(ring, "ntt", cyclic, (entry,))) for entry in vector]
    output: list[int] = []
    for row in range(rows):
        products = (_exact(ring, "pointwise", cyclic, (matrix[row * columns + k], vector[k])) for k in range(columns))
        total = [sum(terms) * contract.scale % ring.q for terms in zip(*products, strict=True)]
        if contract.kind == "matvec":
            total = _scaled(ring, "intt", cyclic, (tuple(total),), 1)
        output += reorder(total, contract.output_order, contract.output_group)
    return tuple(output)


def _scaled(ring: Ring, kind: Kind, cyclic: bool, operands: tuple[Coefficients, ...], scale: int) -> list[int]:
    return [value * scale % ring.q for value in _exact(ring, kind, cyclic, operands)]


_remembered = functools.lru_cache(maxsize=128)(_scaled)  # The kernels of one scheme share their inputs.


def _exact(ring: Ring, kind: Kind, cyclic: bool, operands: tuple[Coefficients, ...]) -> list[int]:
    """The unscaled result in natural order, where slot k holds the polynomial mod X^degree - roots[k]."""
    first_root = 1 if cyclic else ring.psi
    roots = _powers(ring, first_root, ring.psi**2)
    match kind:
        case "ntt":
            return _evaluate(ring, operands[0], roots)
        case "intt":
            sums = _evaluate(ring, operands[0], _powers(ring, 1, pow(ring.psi, -2, ring.q)))
            weights = _powers(ring, pow(ring.slots, -1, ring.q), pow(first_root, -1, ring.q))
            return [value * weights[index // ring.degree] for index, value in enumerate(sums)]
        case "pointwise":
            a, b = ([o[k : k + ring.degree] for k in range(0, ring.n, ring.degree)] for o in operands)
            return [c for x, y, root in zip(a, b, roots, strict=True) for c in _product(x, y, root)]
        case _:
            return _product(operands[0], operands[1], 1 if cyclic else -1)


@functools.lru_cache(maxsize=8)
def _powers(ring: Ring, first: int, ratio: int) -> list[int]:
    powers = [first]
    for _ in range(ring.slots - 1):
        powers.append(powers[-1] * ratio % ring.q)
    return powers


def _evaluate(ring: Ring, values: Coefficients, points: list[int]) -> list[int]:
    """Evaluates the `degree` interleaved polynomials in `values` at each point."""
    polynomials = fmpz_mod_poly_ctx(ring.q)
    result = [0] * ring.n
    for offset in range(ring.degree):
        polynomial = polynomials(list(values[offset :: ring.degree]))
        result[offset :: ring.degree] = map(int, polynomial.multipoint_evaluate(points))
    return result


def _product(a: Coefficients, b: Coefficients, root: int) -> list[int]:
    """a b mod X^len(a) - root, over the integers."""
    product = fmpz_poly(list(a)) * fmpz_poly(list(b))
    return [int(product[index] + root * product[index + len(a)]) for index in range(len(a))]
