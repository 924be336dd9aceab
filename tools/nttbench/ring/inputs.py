"""The timed input, and the edge inputs that every figure is checked on. docs/method.md defines them."""

import hashlib
import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from nttbench.ring.contract import Coefficients, Contract
from nttbench.ring.oracle import expected_output
from nttbench.ring.order import Permutation, reorder, to_natural

Edges = Literal["basic", "all"]
Cases = Iterator[tuple[str, Coefficients]]
TIMED_INPUT = "random-1"
WARM_UP_INPUT = "random-2"
_SPARSENESS = 4  # One coefficient in so many is not zero.


def random_input(scheme: str, contract: Contract, name: str = TIMED_INPUT) -> Coefficients:
    """An input that is uniform in [0, q). A value outside the contract's range gives way to a congruent one."""
    q = contract.ring.q
    return all_into_range([word % q for word in random_words(scheme, contract, name)], contract)


def wide_input(scheme: str, contract: Contract, name: str) -> Coefficients:
    """An input that is uniform over the whole range of the contract."""
    low, high = contract.input.low, contract.input.high
    return tuple(low + word % (high - low + 1) for word in random_words(scheme, contract, name))


def edge_inputs(scheme: str, contract: Contract, edges: Edges) -> dict[str, Coefficients]:
    """The edge inputs, by name. Where two definitions give the same values, the first name stands."""
    if isinstance(contract.input_order, Permutation):
        # The patterns aim at the butterflies, so they move with the coefficients.
        usual = edge_inputs(scheme, replace(contract, input_order=contract.usual_input_order), edges)
        return {name: _from_usual_order(values, contract) for name, values in usual.items()}
    cases = list(_basic(scheme, contract))
    if edges == "all":
        cases += _extremes(scheme, contract)
        cases += _mostly_zero(scheme, contract)
        cases += {"ntt": ladders, "intt": _plateaus}.get(contract.kind, _opposites)(contract)
    names: dict[Coefficients, str] = {}
    for name, values in cases:
        names.setdefault(values, name)
    return {name: values for values, name in names.items()}


def _from_usual_order(values: Coefficients, contract: Contract) -> Coefficients:
    n, group = contract.ring.n, contract.input_group
    operands = (to_natural(values[at : at + n], contract.usual_input_order, group) for at in range(0, len(values), n))
    return tuple(value for operand in operands for value in reorder(operand, contract.input_order, group))


def _basic(scheme: str, contract: Contract) -> Cases:
    count, q, valid = contract.operands * contract.ring.n, contract.ring.q, contract.input
    if q - 1 in valid:
        yield "all-q-minus-1", (q - 1,) * count
    yield "all-max", (valid.high,) * count
    yield "all-min", (valid.low,) * count
    yield "alternating", _stripes(contract, 1)
    if (valid.low, valid.high) != (0, q - 1):
        yield "random-wide", wide_input(scheme, contract, "random-wide")
    yield "all-zero", all_into_range([0] * count, contract)


def _mostly_zero(scheme: str, contract: Contract) -> Cases:
    """Sparse values, a single 1 at either end, and then the zeros in the output or in one whole operand."""
    n, operands = contract.ring.n, contract.operands
    impulse = [1] + [0] * (n - 1)
    yield "sparse", all_into_range(_sparse(scheme, contract, "sparse"), contract)
    yield "one-first", all_into_range(impulse * operands, contract)
    yield "one-last", all_into_range(impulse[::-1] * operands, contract)
    if operands == 1:
        output = tuple(_sparse(scheme, contract, "sparse-output"))
        yield "sparse-output", all_into_range(expected_output(contract.opposite, output), contract)
    else:
        dense = random_input(scheme, contract, "zero-by-random")[:n]
        yield "zero-by-random", all_into_range([0] * n + list(dense), contract)
        yield "random-by-zero", all_into_range(list(dense) + [0] * n, contract)


def _sparse(scheme: str, contract: Contract, name: str) -> list[int]:
    """Values that are mostly zero, and otherwise random. Whatever the draw, the first is zero and the second is not."""
    words, q = random_words(scheme, contract, name), contract.ring.q

    def not_zero(word: int) -> int:
        return 1 + word // _SPARSENESS % (q - 1)

    return [0, not_zero(words[1]), *(0 if word % _SPARSENESS else not_zero(word) for word in words[2:])]


def _extremes(scheme: str, contract: Contract) -> Cases:
    """The largest difference of either sign at each butterfly distance, and extremes in no pattern."""
    for layer in range(contract.ring.log_n):
        stripes = _stripes(contract, 1 << layer)
        yield f"stripes-{1 << layer}", stripes
        yield f"stripes-{1 << layer}-low-first", stripes[::-1]
    bounds = contract.input.low, contract.input.high
    for name in ("random-extremes-1", "random-extremes-2", "random-extremes-3"):
        yield name, tuple(bounds[word & 1] for word in random_words(scheme, contract, name))


def ladders(contract: Contract) -> Cases:
    """Inputs that make output 0 of a forward transform as large as lazy reduction lets it be.

    That output is a[0] plus one reduced product a layer, and here all those products are the same extreme residue.
    Near q/2 the sign of a centred Montgomery product depends on its operands, so 15q/32 is tried as well.
    """
    ring, q, valid = contract.ring, contract.ring.q, contract.input
    rungs = {"top": q - 1, "zero": 0, "half": q // 2, "near-half": 15 * q // 32}
    rungs |= {"minus-half": -rungs["half"], "minus-near-half": -rungs["near-half"]}
    root = 1 if contract.cyclic else ring.psi
    for name, rung in rungs.items():
        values = [_into_range(0, contract)] * ring.n
        values[0] = valid.low if rung < 0 else valid.high
        for layer in range(ring.layers):
            values[ring.degree << layer] = _into_range(rung * pow(root, -(1 << layer), q) % q, contract)
        yield f"ladder-{name}", reorder(values, contract.input_order, 1)


def _plateaus(contract: Contract) -> Cases:
    """Inputs that leave every coefficient at the largest residue, or the largest centred one, after some layers.

    An inverse transform doubles its sums in each layer that does not reduce them, and a constant input is extreme only
    until the first reduction.
    """
    ring, q = contract.ring, contract.ring.q
    forward = replace(contract, kind="ntt", input_order="natural", output_order=contract.input_order, scale=1)
    for layers in range(ring.layers):
        for name, height in (("top", q - 1), ("half", q // 2)):
            width = ring.degree << layers
            plateau = (height * pow(2, -layers, q) % q,) * width + (0,) * (ring.n - width)
            values = expected_output(forward, plateau)
            yield f"plateau-{name}-{layers}", all_into_range(values, contract)


def _opposites(contract: Contract) -> Cases:
    yield "max-by-min", _stripes(contract, contract.ring.n)


def _stripes(contract: Contract, width: int) -> Coefficients:
    pair = (contract.input.high,) * width + (contract.input.low,) * width
    return pair * (contract.operands * contract.ring.n // (2 * width))


def random_words(scheme: str, contract: Contract, name: str) -> Coefficients:
    """A pseudo-random word for each coefficient: of 64 bits, or as large as its limbs together."""
    size = max(8, contract.element.size)
    stream = hashlib.shake_128(f"{scheme}/{contract.kind}/{name}".encode())
    data = stream.digest(size * contract.operands * contract.ring.n)
    if size == 8:  # The same words, many times faster.
        return struct.unpack(f"<{len(data) // size}Q", data)
    return tuple(int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size))


def all_into_range(values: Sequence[int], contract: Contract) -> Coefficients:
    """The values within the contract's input range: congruent ones, if the range has any."""
    if min(values) in contract.input and max(values) in contract.input:
        return tuple(values)
    return tuple(_into_range(value, contract) for value in values)


def _into_range(value: int, contract: Contract) -> int:
    low, high = contract.input.low, contract.input.high
    if low <= value <= high:
        return value
    return low + (value - low) % contract.ring.q % (high - low + 1)
