"""Adds the loads and stores that let a block's values share so many registers."""

import itertools
from typing import NamedTuple

from nttbench.codegen.assembler.assembly import Line
from nttbench.codegen.assembler.encoding import registers
from nttbench.codegen.keccak.block import Block, Value


class Spilled(NamedTuple):
    """The lines, in which each load defines its value anew, and the bytes of stack that they use."""

    lines: list[Line]
    stack_bytes: int


def spilled(block: Block, room: int, stack_offset: int) -> Spilled:
    """The block with at most `room` values in registers at once. Others wait on the stack, from this offset up."""
    file = _Spiller(block, room, stack_offset)
    for line, (result, sources) in zip(block.lines, file.accesses, strict=True):
        file.load(sources)
        file.release(sources)
        if result:
            file.define(result)
        file.lines.append(line)
        if line.op == block.machine.store:
            file.addresses[sources[0]] = line.operands[1]
    file.load(block.outputs)
    return Spilled(file.lines, file.most_slots * block.machine.word_bytes)


def _accesses(line: Line, values: set[Value]) -> tuple[Value | None, list[Value]]:
    """The value that a line defines, and those that it reads."""
    if not line.op:
        return None, []
    result, sources = registers(line)
    return result, [source for source in dict.fromkeys(sources) if source in values]


class _Spiller:
    """The values in registers. When it is full, the one whose next use is furthest away makes room."""

    def __init__(self, block: Block, room: int, stack_offset: int) -> None:
        self._machine, self._room, self._stack_offset = block.machine, room, stack_offset
        self.accesses = [_accesses(line, block.values) for line in block.lines]
        self.lines: list[Line] = []
        self.most_slots = 0
        self._uses: dict[Value, list[int]] = {}  # With the next use last.
        for time, sources in reversed(list(enumerate([*(each[1] for each in self.accesses), block.outputs]))):
            for source in sources:
                self._uses.setdefault(source, []).append(time)
        self.addresses = dict(block.memory)
        self._held = list(block.inputs)
        self._slots: dict[Value, int] = {}

    def load(self, values: list[Value]) -> None:
        for value in values:
            if value not in self._held:
                self.define(value)
                self.lines.append(Line(self._machine.load, (value, self.addresses[value])))

    def define(self, value: Value) -> None:
        while len(self._held) >= self._room:
            movable = [held for held in self._held if held in self._uses]  # A pointer that only loads use must stay.
            self._evict(max(movable, key=lambda held: self._uses[held][-1]))
        self._held.append(value)

    def release(self, values: list[Value]) -> None:
        """Notes a use of each value, and frees the register and the stack slot after the last."""
        for value in values:
            self._uses[value].pop()
            if not self._uses[value]:
                self._held.remove(value)
                self._slots.pop(value, None)

    def _evict(self, value: Value) -> None:
        self._held.remove(value)
        if value not in self.addresses:
            slot = next(slot for slot in itertools.count() if slot not in self._slots.values())
            self._slots[value], self.most_slots = slot, max(self.most_slots, slot + 1)
            self.addresses[value] = f"{self._stack_offset + slot * self._machine.word_bytes}(sp)"
            self.lines.append(Line(self._machine.store, (value, self.addresses[value])))
