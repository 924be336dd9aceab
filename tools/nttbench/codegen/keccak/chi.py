"""Chi with few NOTs: out[x] = b[x] ^ (~b[x + 1] & b[x + 2]).

If one of b[x + 1] and b[x + 2] is held complemented and the other is not, an AND or an OR gives the term or its
complement. If they are held alike, out[x + 1] may stand in for b[x + 1], as the two are equal wherever b[x + 2] is 1.
That spares the NOT if out[x + 1] is held the other way.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from nttbench.codegen.keccak.block import Block, Value
from nttbench.codegen.keccak.lanes import LANES, ORIGIN, SIDE, Lane
from nttbench.codegen.keccak.machine import KeccakTarget

# With these lanes held complemented between rounds, a round has three NOTs. No set gives fewer by the rules above,
# and none that is smaller gives as few.
COMPLEMENTED = frozenset([Lane(1, 0), Lane(0, 1), Lane(4, 2), Lane(2, 3), Lane(3, 3), Lane(0, 4), Lane(1, 4)])

Flags = tuple[bool, ...]  # For each lane of a row, whether it is held complemented.


class Operand(NamedTuple):
    """A word of the row: an input as it is held, the NOT of that, or an output."""

    kind: Literal["input", "not", "output"]
    x: int


class Formula(NamedTuple):
    """out[x] = base ^ (first `op` second)."""

    x: int
    base: Operand
    op: str
    first: Operand
    second: Operand

    @property
    def operands(self) -> tuple[Operand, ...]:
        return self.base, self.first, self.second


class Chi(NamedTuple):
    """The lanes that are held complemented, and each row's formulas in order.

    If the formulas leave lane (0, 0) the other way round, iota `complements` it too.
    """

    complemented: frozenset[Lane]
    rows: tuple[tuple[Formula, ...], ...]
    iota_complements: bool


def chi_for(machine: KeccakTarget) -> Chi:
    """With `andn`, no lane is complemented."""
    if not machine.has_bit_instructions:
        return _with_complemented_lanes()
    inputs = [Operand("input", x) for x in SIDE]
    row = _in_order([Formula(x, inputs[x], "andn", inputs[(x + 2) % 5], inputs[(x + 1) % 5]) for x in SIDE])
    return Chi(frozenset(), (row,) * 5, iota_complements=False)


def outputs(block: Block, formulas: Sequence[Formula], inputs: Sequence[Value]) -> Iterator[tuple[int, Value]]:
    """Writes chi for one word of each lane of a row, and yields each output with its x as soon as it is there."""
    known = {Operand("input", x): word for x, word in enumerate(inputs)}

    def value(operand: Operand) -> Value:
        if operand not in known:
            known[operand] = block.compute("not", inputs[operand.x])
        return known[operand]

    for x, base, op, first, second in formulas:
        term = block.compute(op, value(first), value(second))
        known[Operand("output", x)] = result = block.compute("xor", value(base), term)
        yield x, result


@functools.cache
def _with_complemented_lanes() -> Chi:
    """Follows the complements through theta, which adds those of two columns to each lane, and through pi."""
    odd = [sum(lane.x == x for lane in COMPLEMENTED) % 2 == 1 for x in SIDE]
    moved = {lane.after_pi: (lane in COMPLEMENTED) ^ odd[lane.x - 1] ^ odd[(lane.x + 1) % 5] for lane in LANES}

    def rows_that_leave(wanted: frozenset[Lane]) -> list[list[Formula]]:
        rows = [[Lane(x, y) for x in SIDE] for y in SIDE]
        return [_row(tuple(moved[lane] for lane in row), tuple(lane in wanted for lane in row)) for row in rows]

    plain, flipped = rows_that_leave(COMPLEMENTED), rows_that_leave(COMPLEMENTED ^ {ORIGIN})
    flips = _nots(flipped[0]) < _nots(plain[0])
    return Chi(COMPLEMENTED, tuple(map(_in_order, flipped if flips else plain)), flips)


def _nots(formulas: Sequence[Formula]) -> int:
    return len({operand for formula in formulas for operand in formula.operands if operand.kind == "not"})


def _row(given: Flags, wanted: Flags) -> list[Formula]:
    """The formulas with the fewest NOTs that turn inputs held one way into outputs held another."""
    subsets = (subset for count in range(6) for subset in itertools.combinations(SIDE, count))
    attempts = ([next(_formulas(x, given, wanted, inverted), None) for x in SIDE] for inverted in subsets)
    return next([formula for formula in formulas if formula] for formulas in attempts if all(formulas))


def _formulas(x: int, given: Flags, wanted: Flags, inverted: Sequence[int]) -> Iterator[Formula]:
    """Yields the ways to out[x], if the NOTs of the `inverted` inputs are at hand."""

    def forms(index: int) -> list[tuple[Operand, bool]]:
        held = [(Operand("input", index), given[index])]
        return [*held, (Operand("not", index), not given[index])] if index in inverted else held

    after, last = (x + 1) % 5, (x + 2) % 5
    firsts = [*forms(after), (Operand("output", after), wanted[after])]
    for (first, first_flag), (second, second_flag) in itertools.product(firsts, forms(last)):
        for base, base_flag in forms(x):
            if first_flag != second_flag and base_flag ^ second_flag == wanted[x]:  # An OR complements the term.
                yield Formula(x, base, "or" if second_flag else "and", first, second)


def _in_order(formulas: Sequence[Formula]) -> tuple[Formula, ...]:
    """The order that needs the fewest registers, among those in which no output is read before it is there."""
    return min(filter(_is_possible, itertools.permutations(formulas)), key=_pressure)


def _is_possible(order: Sequence[Formula]) -> bool:
    done = [formula.x for formula in order]
    return all(formula.first.x in done[:count] for count, formula in enumerate(order) if formula.first.kind == "output")


def _pressure(order: Sequence[Formula]) -> list[int]:
    """How many words are alive beside the term of each formula, the most first."""
    alive = []
    for count, formula in enumerate(order):
        begun = {operand for each in order[: count + 1] for operand in each.operands}
        needed = {formula.base, *(operand for each in order[count + 1 :] for operand in each.operands)}
        alive.append(len({operand if operand in begun else Operand("input", operand.x) for operand in needed}))
    return sorted(alive, reverse=True)
