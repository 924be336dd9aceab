"""Builds the body of a loop, and tracks the range of every value in it.

Each operation checks its operands against the range that it accepts, and reduces them only if they could
leave it. So code that could overflow is never built.
"""

from dataclasses import dataclass

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic, Operation
from nttbench.codegen.arithmetic.pairs import split
from nttbench.codegen.assembler.allocate import Address, Operand, Step, Variable
from nttbench.codegen.assembler.assembly import Line, Word, add_constant, fits_immediate, load_constant
from nttbench.codegen.bounds import NoPlan
from nttbench.codegen.routines import reductions
from nttbench.ring.contract import Element
from nttbench.ring.formula import Interval


@dataclass(frozen=True)
class Bounded:
    """A value in registers, with the range that it lies in."""

    limbs: tuple[Variable, ...]
    bound: Interval


@dataclass(frozen=True)
class Twiddle:
    """A column of the loop's table. An iteration that takes several rows uses all of one before the next."""

    key: int
    row: int = 0


def fits_registers(arithmetic: Arithmetic, bound: Interval) -> bool:
    """Whether a value of this range fits. Registers wrap, so it may lie a multiple of q off the signed range."""
    return bool(bounds.shifts(bound, bounds.word(arithmetic.limbs * arithmetic.target.xlen, True), arithmetic.q))


def _folded(bound: Interval, q: int) -> tuple[int, Interval]:
    """The multiple of q that makes every negative value positive, and the range once those have got it."""
    amount = -(bound.low // q) * q
    return amount, Interval(0, max(bound.high, amount - 1))


def can_load(arithmetic: Arithmetic, element: Element, bound: Interval) -> bool:
    """Whether Body.load can make a reducible value of an element in this range."""
    if arithmetic.limbs > 1:
        return bool(bounds.shifts(bound, arithmetic.reducible, arithmetic.q))
    xlen = arithmetic.target.xlen
    if element.bits > xlen and fits_registers(arithmetic, _folded(bound, arithmetic.q)[1]):
        return True
    return fits_registers(arithmetic, bound)


class Body:
    """The steps of one iteration, on variables that have no registers yet.

    `table` is the register that points at the current row of twiddles, and `columns` are that row's keys.
    If the body `derives` the second word of each twiddle, the table holds only the first.
    """

    def __init__(self, arithmetic: Arithmetic, element: Element, table: str, derives: bool = False) -> None:
        self.arithmetic, self.steps = arithmetic, list[Step]()
        self.columns: list[int] = []
        self.twiddle_bytes = arithmetic.word_bits // 8 if derives else arithmetic.twiddle_bytes
        self.stored: list[Interval] = []
        self._element, self.table, self._target, self._q = element, table, arithmetic.target, arithmetic.q
        self._own = {value: name for name, value in arithmetic.registers.items() if value is not None}
        self._known: dict[Word, Variable] = {}
        self.period = 0
        self._windows: dict[tuple[str, int], Variable] = {}
        self._twiddles: dict[Twiddle, tuple[Variable, ...]] = {}
        self._meanings: dict[Word, str] = {}
        self._biases = [arithmetic.q]

    def comment(self, text: str) -> None:
        self.steps.append(Step("", (), text))

    def start_repetition(self, comment: str) -> None:
        """Starts one of several like parts. The first ends the `period`, and shows which constants can stay."""
        if self.steps and not self.period:
            self.period = len(self.steps)
        self._windows.clear()
        self.comment(comment)

    def tag(self, text: str) -> None:
        """Names the last step's result, where scheduling will take it away from any comment above it."""
        if self._target.overlaps:
            self.steps[-1] = self.steps[-1]._replace(comment=text)

    def load(self, pointer: str, offset: int, bound: Interval, name: str) -> Bounded:
        """Loads an element. One that is wider than a value has its high word read only if the bound needs it."""
        value, bits = self._fresh(bound), min(self._element.bits, self._target.xlen)
        for index, limb in enumerate(value.limbs):
            if index * bits < self._element.bits:
                address = self._address(pointer, offset + index * bits // 8)
                mnemonic = self._target.load(bits, signed=bound.low < 0)
                self.steps.append(Step(mnemonic, (limb, address), name if index == 0 else ""))
            else:
                self._extend(limb, value.limbs[0], bound)
        if self._element.bits > len(value.limbs) * bits and not fits_registers(self.arithmetic, bound):
            sign, (amount, folded) = Variable(), _folded(bound, self._q)
            self.steps.append(Step(self._target.load(bits), (sign, self._address(pointer, offset + bits // 8))))
            self.steps.append(Step("and", (sign, sign, self._constant(amount)), "the high word is 0 or -1"))
            self.steps.append(Step("add", (*value.limbs, *value.limbs, sign)))
            value = Bounded(value.limbs, folded)
        while not bounds.shifts(value.bound, self.arithmetic.reducible, self._q):
            value = self._halve(value)
        return value

    def store(self, value: Bounded, pointer: str, offset: int, goal: Interval, name: str, whole: bool) -> None:
        """Brings the value into `goal` and stores it. A wider element gets its high word only if `whole`."""
        if whole and not goal.covers(value.bound) and (step := reductions.last_step(self.arithmetic, goal)):
            value = self.apply(step, value)
        value, bits = self.settle(value, goal), min(self._element.bits, self._target.xlen)
        self.stored.append(value.bound)
        words: list[Operand] = list(value.limbs[: self._element.bits // bits])
        if whole and len(words) * bits < self._element.bits:
            words.append("zero" if value.bound.low >= 0 else self._extend(Variable(), value.limbs[0], value.bound))
        for index, word in enumerate(words):
            address = self._address(pointer, offset + index * bits // 8)
            self.steps.append(Step(self._target.store(bits), (word, address), name if index == 0 else ""))

    def add(self, x: Bounded, y: Bounded) -> Bounded:
        """Adds y to x, in the registers of x."""
        self.steps.append(Step(self.arithmetic.add, (*x.limbs, *x.limbs, *y.limbs)))
        return Bounded(x.limbs, bounds.plus(x.bound, y.bound))

    def subtract(self, x: Bounded, y: Bounded, into: Bounded | None = None) -> Bounded:
        limbs = (into or self._fresh(x.bound)).limbs
        self.steps.append(Step(self.arithmetic.subtract, (*limbs, *x.limbs, *y.limbs)))
        return Bounded(limbs, bounds.minus(x.bound, y.bound))

    def copy(self, value: Bounded) -> Bounded:
        copy = self._fresh(value.bound)
        self.steps += [Step("mv", pair) for pair in zip(copy.limbs, value.limbs, strict=True)]
        return copy

    def times(self, value: Bounded, w: int | Twiddle, form: int = 0, into: Bounded | None = None) -> Bounded:
        """Multiplies the value by w, and destroys it. `form` picks one of the arithmetic's `times`."""
        if isinstance(w, int):
            operation = self.arithmetic.times_constant(w)[form]
            self._meanings |= dict.fromkeys(operation.constants, f"for w = {w}")
            return self.apply(operation, value, into=into)
        return self.apply(self.arithmetic.times[form], value, into=into, twiddle=self._twiddle(w))

    def times_last(self, value: Bounded, w: int | Twiddle, goal: Interval, into: Bounded | None = None) -> Bounded:
        """Multiplies the value by w, in the form that is the cheapest way from its range into the goal."""
        arithmetic = self.arithmetic

        def cycles(operation: Operation) -> float:
            before = reductions.cycles(arithmetic, value.bound, operation.accepts)
            after = reductions.cycles(arithmetic, operation.gives, goal)
            return before + self._target.cycles([Line(operation.macro)]) + after

        if isinstance(w, Twiddle):
            return self.apply(min(arithmetic.times, key=cycles), value, into=into, twiddle=self._twiddle(w))
        operation = min(arithmetic.last_forms(w), key=cycles)
        self._meanings |= dict.fromkeys(set(operation.constants) - {self._q}, f"for w = {w}")
        return self.apply(operation, value, into=into)

    def apply(
        self, operation: Operation, *values: Bounded, into: Bounded | None = None, twiddle: tuple[Variable, ...] = ()
    ) -> Bounded:
        """Calls the operation, after bringing each operand into the range that it accepts."""
        settled = [self.settle(value, goal) for value, goal in zip(values, operation.ranges, strict=False)]
        operands = [limb for value in settled for limb in value.limbs]
        result = Bounded((into or self._fresh(operation.gives)).limbs, operation.gives)
        given = (*result.limbs, *operands, *twiddle, *map(self._constant, operation.constants))
        scratch = (Variable() for _ in operation.macro.parameters[len(given) :])
        self.steps.append(Step(operation.macro, (*given, *scratch)))
        return result

    def settle(self, value: Bounded, goal: Interval) -> Bounded:
        """A congruent value inside the goal. Unless it is the same one, the old one is gone."""
        if goal.covers(value.bound):
            return value
        route = reductions.route(self.arithmetic, value.bound, goal)
        if route is None:
            found, wanted = (bounds.in_units(interval, self._q) for interval in (value.bound, goal))
            raise NoPlan(f"a value in {found} cannot be brought into {wanted} without overflow")
        for operation in route:
            value = self.apply(operation, value)
        return self._shift(value, goal)

    def make_room(self, x: Bounded, y: Bounded, difference: Interval) -> tuple[Bounded, Bounded]:
        """Reduces x or y, the wider first, until x + y is reducible and y - x can be shifted into `difference`."""
        pair, q = [x, y], self._q
        for index in sorted((0, 1), key=lambda index: -bounds.width(pair[index].bound)):
            total, gap = bounds.plus(pair[0].bound, pair[1].bound), bounds.minus(pair[1].bound, pair[0].bound)
            if bounds.shifts(total, self.arithmetic.reducible, q) and bounds.shifts(gap, difference, q):
                break
            pair[index] = self.settle(pair[index], self.arithmetic.reducers[0].gives)
        return pair[0], pair[1]

    def _halve(self, value: Bounded) -> Bounded:
        """Narrows an input that is too wide for any reducer: centres it, and lifts its negative half."""
        about_zero = bounds.symmetric((bounds.width(value.bound) + self._q) // 2)
        value = self._shift(value, bounds.meet(about_zero, bounds.word(self._target.xlen, signed=True)))
        amount, gives = _folded(value.bound, self._q)
        return self.apply(Operation(self.arithmetic.lift.macro, value.bound, gives, (amount,)), value)

    def _shift(self, value: Bounded, goal: Interval) -> Bounded:
        """Adds a multiple of q: one that is at hand, or else the middle one, which will most often serve again."""
        amounts = bounds.shifts(value.bound, goal, self._q)
        if 0 in amounts:
            return value
        at_hand = (amount for bias in self._biases for amount in (bias, -bias) if amount in amounts)
        amount = next(at_hand, None) or self._middle(amounts)
        if abs(amount) not in self._biases:
            self._biases.append(abs(amount))
        comment = f"{'+' if amount > 0 else '-'} {self._in_q(abs(amount))}"
        if self.arithmetic.limbs == 1 and fits_immediate(amount):
            self.steps.append(Step("addi", (*value.limbs, *value.limbs, str(amount)), comment))
        else:
            words = split(abs(amount)) if self.arithmetic.limbs == 2 else (abs(amount),)
            op = self.arithmetic.add if amount > 0 else self.arithmetic.subtract
            self.steps.append(Step(op, (*value.limbs, *value.limbs, *map(self._constant, words)), comment))
        return Bounded(value.limbs, bounds.plus(value.bound, Interval(amount, amount)))

    def _middle(self, amounts: range) -> int:
        """The middle one of the 64 amounts nearest to zero, so that the constant stays cheap to make."""
        nearest = amounts[:64] if amounts.start > 0 else amounts[-64:]
        return nearest[len(nearest) // 2]

    def _in_q(self, multiple: int) -> str:
        return "q" if multiple == self._q else f"{multiple // self._q}q"

    def _fresh(self, bound: Interval) -> Bounded:
        return Bounded(tuple(Variable() for _ in range(self.arithmetic.limbs)), bound)

    def _extend(self, high: Variable, low: Variable, bound: Interval) -> Variable:
        signed = [Step("sltz", (high, low)), Step("neg", (high, high))]
        self.steps += signed if bound.low < 0 else [Step("li", (high, "0"))]
        return high

    def _constant(self, value: Word) -> Operand:
        meaning = self._meanings.get(value, "")
        if isinstance(value, int):
            meaning = meaning or (self._in_q(value) if value > 0 and value % self._q == 0 else "")
            value = bounds.centred(value, 1 << self._target.xlen)
        variable = Variable(lambda register: [load_constant(register, value, meaning)], "loop")
        return self._own.get(value) or self._known.setdefault(value, variable)

    def _twiddle(self, w: Twiddle) -> tuple[Variable, ...]:
        if w.key not in self.columns:
            self.columns.append(w.key)
        size, bits = self.twiddle_bytes, self.arithmetic.word_bits
        start = (w.row * len(self.columns) + self.columns.index(w.key)) * size

        def word(offset: int) -> Variable:
            place, name = f"{offset}({self.table})", f"w{w.key}" if offset == start else ""
            load = self._target.load(bits)
            return Variable(lambda register: [Line(load, (register, place), name, reads_table=True)], "row")

        if w not in self._twiddles:
            words = tuple(map(word, range(start, start + size, bits // 8)))
            if size < self.arithmetic.twiddle_bytes and (factor := self.arithmetic.word_factor):
                self._meanings[factor] = "1/q"
                words += (Variable(),)
                self.steps.append(Step("mul", (words[1], self._constant(factor), words[0]), f"w{w.key} / q"))
            self._twiddles[w] = words
        return self._twiddles[w]

    def _address(self, pointer: str, offset: int) -> Address:
        """The address of pointer + offset. An offset has 12 bits, so each further 4 KiB gets its own pointer."""
        window = (offset + 2048) & -4096
        if window == 0:
            return Address(pointer, offset)
        variable = Variable(lambda register: add_constant(register, pointer, window, register))
        return Address(self._windows.setdefault((pointer, window), variable), offset - window)
