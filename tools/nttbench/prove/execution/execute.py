"""Runs one call of a function, on integers and forms alike."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from nttbench.prove.claim import Claim, CpuClock, Imprecise, Violation
from nttbench.prove.execution.fetch import instruction_at
from nttbench.prove.execution.memory import BLANK, UNSET, Cells, Memory, Packed, Unset, Value, narrower_cells
from nttbench.prove.execution.routines import Routine, routine_at
from nttbench.prove.symbolic.algebra import Algebra
from nttbench.prove.symbolic.bounds import tighten
from nttbench.prove.symbolic.forms import Form, Goal, constant
from nttbench.prove.symbolic.naming import Naming
from nttbench.prove.symbolic.words import Words
from nttbench.riscv.operands import RA, REGISTER_NAMES, Decoded, Kind, signed
from nttbench.riscv.semantics import ACCESSES, Operation, conditions, loaded, operations

if TYPE_CHECKING:
    from nttbench.prove.symbolic.lookups import Lookups

RETURNED = -1  # The PC after the return to the caller.
RETURN_ADDRESS = Unset("the return address")
_RETURN = Decoded("jalr", Kind.JALR, rs1=RA)
_MOVES = frozenset(["add", "addi", "or", "ori", "xor", "xori"])
_UNSIGNED_PRODUCTS = frozenset(["mul", "mulhu"])


@dataclass
class State:
    """An integer in a register is unsigned. Once `shared`, the cells are copied before each store."""

    pc: int
    registers: list[Value]
    cells: Cells
    shared: bool = False

    def copy(self) -> "State":
        self.shared = True
        return State(self.pc, self.registers.copy(), self.cells, shared=True)


class Fork(NamedTuple):
    """A branch that depends on the data: it goes to `target` if the bit is 1, and else to `following`.

    A test for equality has the `difference` of its operands, and the value of the bit at which they are `equal`.
    """

    bit: Form
    target: int
    following: int
    difference: Form | None = None
    equal: bool = False


class Machine:
    """Runs straight through, up to the next branch that depends on the data.

    `oblivious` falls with the first such branch or address. `goals` has what the hunt should try if the run stops.
    """

    def __init__(self, claim: Claim, memory: Memory, algebra: Algebra, naming: Naming, clock: CpuClock) -> None:
        self.claim, self.memory, self.algebra, self.naming, self.clock = claim, memory, algebra, naming, clock
        self.words = Words(algebra, claim.xlen)
        self.oblivious = True
        self.goals: list[Goal] = []
        self.lookups: Lookups | None = None
        self._mask = (1 << claim.xlen) - 1
        self._conditions = conditions(claim.xlen)
        self._fetched: dict[int, tuple[Decoded, Operation | None]] = {}
        self._routines: dict[int, Routine] = {}
        self._packed: dict[int, Packed] = {}  # The last that each register was loaded with.

    def run(self, state: State, steps: int) -> Fork | None:
        """Runs at most this many instructions. It stops at the return, and before a fork, which it gives back."""
        registers, mask, fetched, algebra, pc = state.registers, self._mask, self._fetched, self.algebra, state.pc
        try:
            for _ in range(steps):
                if pc == RETURNED:
                    break
                algebra.pc = pc
                instruction, operation = fetched.get(pc) or self._fetch(pc)
                first, following = registers[instruction.rs1], pc + instruction.size
                if operation:
                    second = registers[instruction.rs2] if instruction.kind is Kind.REGISTER else instruction.imm & mask
                    if type(first) is int and type(second) is int:
                        registers[instruction.rd] = operation(first, second)
                    else:
                        registers[instruction.rd] = self.compute(instruction.mnemonic, first, second)
                elif instruction.kind is Kind.BRANCH:
                    taken = self._taken(instruction, first, registers[instruction.rs2])
                    if isinstance(taken, Form):
                        return self._fork(taken, instruction, registers, pc)
                    if taken:
                        following = (pc + instruction.imm) & mask
                        if following < pc and not self.naming.eager:
                            registers[:] = [self.naming.reduced(v) if isinstance(v, Form) else v for v in registers]
                else:
                    following = self._transfer(state, instruction, pc)
                registers[0], pc = 0, following
        finally:
            state.pc = pc
        return None

    def _fetch(self, pc: int) -> tuple[Decoded, Operation | None]:
        claim = self.claim
        instruction = instruction_at(claim, pc)
        if routine := routine_at(claim, pc):
            self._routines[pc], instruction = routine, _RETURN
        self._fetched[pc] = instruction, operations(claim.xlen).get(instruction.mnemonic)
        return self._fetched[pc]

    def compute(self, mnemonic: str, first: Value, second: Value) -> Value:
        """The result of an operation, by its rule for forms."""
        if mnemonic in _MOVES and (first == 0 or second == 0):
            return second if first == 0 else first
        a, b = self.form(first), self.form(second)
        if self.naming.names_factors and mnemonic in _UNSIGNED_PRODUCTS and a.terms and b.terms:
            a, b = (self.naming.factor(self.words.unsigned(form)) for form in (a, b))
        result = self.words.rules[mnemonic](a, b)
        if self.lookups and mnemonic == "and":
            result = self.lookups.recognised(result)
        return self.value(result)

    def form(self, value: Value) -> Form:
        """A register as a form. An integer is read as signed, which keeps coefficients small."""
        if isinstance(value, Form):
            return value
        if isinstance(value, Unset):
            raise Violation(f"it uses {value.description}")
        return constant(signed(value, self.claim.xlen))

    def value(self, form: Form) -> Value:
        """What a register keeps of a result."""
        if form.low == form.high:
            return form.low & self._mask
        return self.naming.reduced(form) if self.naming.eager and len(form.terms) > 1 else form

    def _taken(self, instruction: Decoded, first: Value, second: Value) -> bool | Form:
        if type(first) is int and type(second) is int:
            return self._conditions[instruction.mnemonic](first, second)
        bit = tighten(self.words.taken(instruction.mnemonic, self.form(first), self.form(second)))
        return bool(bit.low) if bit.low == bit.high else bit

    def _fork(self, bit: Form, branch: Decoded, registers: list[Value], pc: int) -> Fork:
        self.oblivious = False
        fork = Fork(bit, (pc + branch.imm) & self._mask, pc + branch.size)
        if branch.mnemonic not in ("beq", "bne"):
            return fork
        difference = self.form(registers[branch.rs1]) - self.form(registers[branch.rs2])
        return fork._replace(difference=difference, equal=branch.mnemonic == "beq")

    def _transfer(self, state: State, instruction: Decoded, pc: int) -> int:
        """Runs an instruction that is neither an operation nor a branch, and returns the next PC."""
        registers, kind, imm = state.registers, instruction.kind, instruction.imm
        base, following = registers[instruction.rs1], pc + instruction.size
        if kind is Kind.LOAD:
            registers[instruction.rd] = self._load(state, instruction, base)
        elif kind is Kind.STORE:
            if state.shared:
                state.cells = state.cells.copy()
            address, size = self._fixed(base, imm, "the address of a store"), ACCESSES[instruction.mnemonic].size
            value = registers[instruction.rs2]
            if isinstance(value, Unset) and (address not in self.claim.stack and address not in self.claim.variables):
                raise Violation(f"it stores {value.description} in an array")
            packed = self._packed.get(instruction.rs2)
            if packed and packed.value is value and packed.size == size:
                self.memory.store_packed(state.cells, address, packed)
            else:
                self.memory.store(state.cells, address, size, value)
            if self.claim.has_pairs and not state.shared:
                self.memory.name_pair(state.cells, address)
        elif kind is Kind.LUI or kind is Kind.AUIPC:
            registers[instruction.rd] = (imm if kind is Kind.LUI else pc + imm) & self._mask
        elif kind is Kind.JAL:
            registers[instruction.rd] = following
            return (pc + imm) & self._mask
        elif kind is Kind.JALR:
            if pc in self._routines:
                self._summarise(state, self._routines[pc])
            registers[instruction.rd] = following
            return RETURNED if base is RETURN_ADDRESS and not imm else self._fixed(base, imm, "a jump's target") & ~1
        return following

    def _summarise(self, state: State, routine: Routine) -> None:
        registers = state.registers
        if any(self.form(registers[index]).terms for index in routine.tested):
            self.oblivious = False
        for step in routine.effect:
            if step.kind is Kind.STORE:
                self._transfer(state, step, self.algebra.pc)
            else:
                registers[step.rd] = self.compute(step.mnemonic, registers[step.rs1], registers[step.rs2])
        for index in routine.destroyed:
            registers[index] = UNSET

    def _fixed(self, base: Value, offset: int, what: str) -> int:
        if isinstance(base, int):
            return (base + offset) & self._mask
        address = tighten(self.words.unsigned(self.form(base).shifted(offset)))
        if address.low != address.high:
            self.goals += [Goal(address, end, self.algebra.pc) for end in (address.high, address.low)]
            raise Imprecise(f"{what} depends on the data")
        return address.low

    def _load(self, state: State, instruction: Decoded, base: Value) -> Value:
        size, extends = ACCESSES[instruction.mnemonic]
        if isinstance(base, int):
            address = (base + instruction.imm) & self._mask
        else:
            form = tighten(self.words.unsigned(self.form(base).shifted(instruction.imm)))
            if form.low != form.high:
                return self.value(self._look_up(state, form, size, extends))
            address = form.low
        value = self.memory.load(state.cells, address, size)
        if isinstance(value, int):
            return loaded(instruction.mnemonic, value, self.claim.xlen)
        if value is BLANK:
            raise Violation(f"it reads {address:#x}, which this call has not set")
        if isinstance(value, Unset):
            return value
        value = self.value(value if 8 * size == self.claim.xlen else self.algebra.wrapped(value, 8 * size, extends))
        if isinstance(value, Form) and (cells := narrower_cells(state.cells, address, size)):
            self._packed[instruction.rd] = Packed(value, size, cells)
        return value

    def _look_up(self, state: State, address: Form, size: int, extends: bool) -> Form:
        """The address takes only every `stride`-th value of its interval, and each of those must be in a table."""
        from nttbench.prove.symbolic.lookups import Lookups  # NumPy takes a while to load, and few kernels need it.

        self.oblivious = False
        self.lookups = self.lookups or Lookups(self.algebra, self.claim.contract.ring.q, self.memory.image, self.clock)

        def is_in_table() -> bool:
            return self.memory.is_table(state.cells, range(address.low, address.high + size))

        if not is_in_table():
            self.lookups.narrow(address)
        stride, base = abs(address.split()[0]), self.claim.base
        if size > 4 or stride % size or address.low % size or not is_in_table():
            self.goals += [Goal(address, end, self.algebra.pc) for end in (address.high, address.low)]
            raise Imprecise("the address of a load depends on the data, and may lie outside the constant tables")
        places = range(address.low - base, address.high - base + 1, stride)
        return self.lookups.load(places, address.shifted(-address.low).divided(stride), size, extends)


def unset_registers() -> list[Value]:
    return [0, RETURN_ADDRESS, *(Unset(f"{name}, which nothing has set") for name in REGISTER_NAMES[2:])]
