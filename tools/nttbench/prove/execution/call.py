"""One call of the kernel, from the memory that earlier calls left to the outputs."""

from collections.abc import Sequence
from typing import NamedTuple

from nttbench.prove.claim import Claim, CpuClock, Stuck, Violation
from nttbench.prove.execution.branches import Paths
from nttbench.prove.execution.execute import Machine, State, unset_registers
from nttbench.prove.execution.memory import Cells, Memory, Unset, as_form
from nttbench.prove.symbolic.algebra import Algebra
from nttbench.prove.symbolic.forms import Form
from nttbench.prove.symbolic.naming import Habit, Naming
from nttbench.riscv.operands import A0, PRESERVED, REGISTER_NAMES, SP


class Legacy(NamedTuple):
    """The memory between calls. The addresses in `stale` hold something that depends on an earlier call's data."""

    image: bytes
    stale: frozenset[int] = frozenset()


class Output(NamedTuple):
    """A coefficient of the output, and the instruction that stored it."""

    form: Form
    pc: int


class Call:
    """Runs once. What it learnt stays readable after a `Stuck`, for the hunt."""

    def __init__(self, claim: Claim, legacy: Legacy, clock: CpuClock, habit: Habit = Habit.EAGER) -> None:
        self._claim, self._legacy = claim, legacy
        self.algebra = Algebra()
        self.naming = Naming(self.algebra, claim.contract.ring.q, habit)
        self._memory = Memory(claim, legacy.image, legacy.stale, self.algebra, self.naming)
        self.machine = Machine(claim, self._memory, self.algebra, self.naming, clock)
        self.paths = Paths(self.machine)
        self._cells: Cells = {}

    def set_up(self, entry: int) -> None:
        """Runs a function that has no arguments. The arrays are not its own, so it cannot see the input."""
        self._run(entry, ())

    def outputs(self, inputs: Sequence[int | Form]) -> list[Output]:
        """Runs the kernel on this input."""
        claim, element = self._claim, self._claim.contract.element
        self._memory.allow(*claim.arrays.values())
        self.algebra.pc = claim.entry
        places = [address for name in ("a", "b") for address in claim.arrays.get(name, range(0))[:: element.size]]
        for address, value in zip(places, inputs, strict=True):
            self._memory.store(self._cells, address, element.size, value, named=True)
        self._run(claim.entry, claim.arguments)
        return [self._output(index, address) for index, address in enumerate(claim.output[:: element.size])]

    def legacy(self) -> Legacy:
        """The memory that this call leaves for the next."""
        image, stale = bytearray(self._legacy.image), set(self._legacy.stale)
        for address, (size, value, *_) in self._cells.items():
            if address in self._claim.variables:
                offset, span = address - self._claim.base, range(address, address + size)
                if isinstance(value, int):
                    image[offset : offset + size] = value.to_bytes(size, "little")
                    stale.difference_update(span)
                else:
                    stale.update(span)
        return Legacy(bytes(image), frozenset(stale))

    def repeats(self) -> bool:
        """Whether the next call finds unchanged every variable that this one read, and so runs just as this one did."""
        before, after, base = self._legacy, self.legacy(), self._claim.base
        return all(
            address not in after.stale and before.image[address - base] == after.image[address - base]
            for address in self._memory.inherited
        )

    def _run(self, entry: int, arguments: Sequence[int]) -> None:
        start = unset_registers()
        start[SP] = self._claim.stack.stop
        start[A0 : A0 + len(arguments)] = [argument % (1 << self._claim.xlen) for argument in arguments]
        try:
            end = self.paths.run(State(entry, start.copy(), self._cells))
        except Stuck as stuck:
            stuck.pc = stuck.pc or self.algebra.pc
            raise
        self._cells = end.cells
        for register in PRESERVED:
            if end.registers[register] != start[register]:
                raise Violation(f"it returns with {REGISTER_NAMES[register]} changed", self.algebra.pc)

    def _output(self, index: int, address: int) -> Output:
        element, cell = self._claim.contract.element, self._cells.get(address)
        self.algebra.pc = pc = cell.pc if cell else self._claim.entry
        value = self._memory.read(self._cells, address, element.size)
        if isinstance(value, Unset):
            raise Violation(f"coefficient {index} of the output is not set on every path", pc)
        form = as_form(value)
        form = self.naming.clean_reading(form, element.bits) or form
        return Output(self.algebra.wrapped(form, element.bits, element.signed), pc)
