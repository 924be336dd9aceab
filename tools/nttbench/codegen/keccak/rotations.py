"""Rotates a lane in the way that is cheapest on the core."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from nttbench.codegen.assembler.assembly import Line
from nttbench.codegen.keccak.block import Block, Value
from nttbench.codegen.keccak.lanes import rho_distances
from nttbench.codegen.keccak.machine import KeccakTarget

_PRODUCTS = ("mul", "mulhu")


class Shifts(NamedTuple):
    """The instructions that give a word's two parts: `word << distance`, and the bits that leave it at the top.

    They are also the low and the high word of its product with 2^distance. A distance of 1 needs no shifter either:
    the parts are the word's double and its sign.
    """

    left: str
    right: str

    @property
    def products(self) -> int:
        return sum(op in _PRODUCTS for op in self)


def rotated(block: Block, words: Sequence[Value], distance: int) -> list[Value]:
    """The words of a lane, rotated to the left."""
    machine, xlen = block.machine, block.machine.target.xlen
    if machine.rotates_words:
        return _rotated_words(block, words, distance)
    if distance >= xlen:
        words, distance = words[::-1], distance - xlen
    if not distance:
        return list(words)
    shifts = cheapest_shifts(machine, distance)
    factor = block.compute("li", _power_of_two(distance, xlen)) if shifts.products else ""

    def part(op: str, word: Value) -> Value:
        return block.compute(op, *_operands(op, word, distance, xlen, factor))

    # The parts have no bit in common, so `add` joins them. Unlike `or`, it compresses on any registers.
    if len(words) == 1:
        top = part(shifts.right, words[0])
        return [block.compute("add", part(shifts.left, words[0]), top)]
    if shifts.left == "add":  # Adding the word twice spares the register of its double.
        return [_plus_twice(block, part(shifts.right, other), word) for word, other in (words, words[::-1])]
    if shifts.products == 2:
        low_top, low = part(shifts.right, words[0]), part(shifts.left, words[0])
        low = block.compute("add", low, part(shifts.right, words[1]))
        return [low, block.compute("add", part(shifts.left, words[1]), low_top)]
    if shifts.left in _PRODUCTS:  # The products come first, which frees the factor's register.
        lefts = [part(shifts.left, word) for word in words]
        tops = [part(shifts.right, word) for word in words]
    else:
        tops = [part(shifts.right, word) for word in words]
        lefts = [part(shifts.left, word) for word in words]
    return [block.compute("add", left, top) for left, top in zip(lefts, tops[::-1], strict=True)]


def _rotated_words(block: Block, words: Sequence[Value], distance: int) -> list[Value]:
    """Rotates a whole lane, or one that is interleaved. An odd distance makes the odd bits of that its even ones."""
    xlen, distances = block.machine.target.xlen, [distance]
    if len(words) == 2:
        words, distances = words[::-1] if distance % 2 else words, [(distance + 1) // 2, distance // 2]
    pairs = zip(words, distances, strict=True)
    return [block.compute("rori", word, str(xlen - by)) if by % xlen else word for word, by in pairs]


def _plus_twice(block: Block, start: Value, word: Value) -> Value:
    return block.compute("add", block.compute("add", start, word), word)


def temporaries(machine: KeccakTarget, distance: int) -> int:
    """How many registers a rotation needs beside those of its lane."""
    distance %= machine.target.xlen
    if not distance or machine.rotates_words:
        return 0
    shifts = cheapest_shifts(machine, distance)
    if shifts.left == "add":
        return 1
    return len(machine.words) + (1 if shifts.products == 2 else 0)


@functools.lru_cache(maxsize=32)
def drift(machine: KeccakTarget) -> int:
    """How much further than rho a round rotates all lanes, as some distances are cheaper than others.

    Theta and chi treat a rotated state alike, and iota takes rotated constants. After 24 rounds, a multiple of 8 has
    come full circle.
    """

    def cycles(extra: int) -> int:
        distances = [(distance + extra) % machine.target.xlen for distance in rho_distances().values()]
        return sum(_cycles(machine, cheapest_shifts(machine, each), each) for each in distances if each)

    return 0 if machine.rotates_words else min(range(0, machine.target.xlen, 8), key=cycles)


@functools.lru_cache(maxsize=1024)
def cheapest_shifts(machine: KeccakTarget, distance: int) -> Shifts:
    """The way that takes the fewest cycles, or plain shifts in a tie.

    Lanes are secret, so a multiplier whose time depends on an operand is never used.
    """
    target = machine.target
    lefts, rights = ["slli"], ["srli"]
    if distance == 1:
        lefts.append("add")
        rights.append("sltz")
    if target.multiplies and not target.ends_early:
        lefts.append("mul")
        rights.append("mulhu")
    ways = (Shifts(left, right) for left in lefts for right in rights)
    return min(ways, key=lambda shifts: _cycles(machine, shifts, distance))


def _cycles(machine: KeccakTarget, shifts: Shifts, distance: int) -> int:
    """The cycles of a lane's rotation."""
    target = machine.target
    lines = [Line(op, ("part", *_operands(op, "word", distance, target.xlen, "factor"))) for op in shifts]
    lines.append(Line("add", ("word", "left", "right")))
    setup = [Line("li", ("factor", _power_of_two(distance, target.xlen)))] if shifts.products else []
    return len(machine.words) * target.cycles(lines) + target.cycles(setup)


def _power_of_two(exponent: int, xlen: int) -> str:
    """As `li` takes it: a register's top bit has a negative weight."""
    return str(-(1 << exponent) if exponent == xlen - 1 else 1 << exponent)


def _operands(op: str, word: Value, distance: int, xlen: int, factor: Value) -> tuple[str, ...]:
    others = {"slli": (str(distance),), "srli": (str(xlen - distance),), "add": (word,), "sltz": ()}
    return (word, *others.get(op, (factor,)))
