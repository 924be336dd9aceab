"""Straight code on named values, before they have registers."""

import itertools

from nttbench.codegen.assembler.assembly import Line
from nttbench.codegen.keccak.machine import KeccakTarget

Value = str  # The name of a word. It stands in a line where a register will.


class Block:
    """Lines that define each value once. Those that are in `memory` at the start are read without a load.

    The `inputs` are in registers before the lines, and the `outputs` must be after them.
    """

    def __init__(self, machine: KeccakTarget) -> None:
        self.machine = machine
        self.lines: list[Line] = []
        self.inputs: list[Value] = []
        self.outputs: list[Value] = []
        self.memory: dict[Value, str] = {}
        self.values: set[Value] = set()
        self._numbers = itertools.count()

    def input(self) -> Value:
        """A value that is in a register at the start."""
        self.inputs.append(self._fresh())
        return self.inputs[-1]

    def stored_at(self, address: str) -> Value:
        """A value that is in memory at the start."""
        value = self._fresh()
        self.memory[value] = address
        return value

    def compute(self, op: str, *operands: str, reads_table: bool = False) -> Value:
        """Adds an instruction, and returns its result."""
        value = self._fresh()
        self.lines.append(Line(op, (value, *operands), reads_table=reads_table))
        return value

    def store(self, value: Value, address: str) -> None:
        """Stores a value at an address that keeps it for as long as it is needed."""
        self.lines.append(Line(self.machine.store, (value, address)))

    def remark(self, comment: str) -> None:
        """Says what the last instruction completes."""
        self.lines[-1] = self.lines[-1]._replace(comment=comment)

    def _fresh(self) -> Value:
        value = f"v{next(self._numbers)}"
        self.values.add(value)
        return value
