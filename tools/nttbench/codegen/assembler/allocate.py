"""Gives the variables of a loop body registers.

Constants stay in registers across iterations while there is room. When there is none, the variable
whose next use is furthest away gives up its register: a constant is made again, any other goes to the stack.
"""

import itertools
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from nttbench.codegen.assembler.assembly import Line, Macro
from nttbench.codegen.assembler.target import Target

Scope = Literal["iteration", "row", "loop"]  # How long a value holds: a row is one set of twiddles.
_MOST_SPARE = 8  # Of the registers that nothing else needs. A scheduler gains nothing by more.


@dataclass(eq=False)
class Variable:
    """A virtual register. For a constant, `make` gives the lines that put it into a real one."""

    make: Callable[[str], list[Line]] | None = None
    scope: Scope = "iteration"


class Address(NamedTuple):
    base: Variable | str
    offset: int


Operand = Variable | Address | str


class Step(NamedTuple):
    """A line whose operands may still be variables."""

    op: Macro | str
    operands: tuple[Operand, ...]
    comment: str = ""

    @property
    def variables(self) -> list[Variable]:
        found = []
        for operand in self.operands:
            base = operand.base if type(operand) is Address else operand
            if type(base) is Variable and base not in found:
                found.append(base)
        return found


@dataclass
class Allocated:
    """The lines to run once for each scope, and the stack words that they need.

    The registers of the `pool` hold nothing between iterations, and t0 is one of them. So many as are `spare` stay
    free even when the most values are alive.
    """

    lines: dict[Scope, list[Line]] = field(default_factory=lambda: {"loop": [], "row": [], "iteration": []})
    stack_words: int = 0
    pool: list[str] = field(default_factory=list)
    spare: int = 0


def allocate(
    steps: Sequence[Step],
    registers: list[str],
    target: Target,
    repeats: Sequence[Scope],
    slack: int = 0,
    period: int = 0,
) -> Allocated:
    """Turns steps into lines on these registers. `repeats` names the scopes that last for more than one iteration.

    The lines leave `slack` registers of the pool spare, so that a scheduler can move instructions. If the steps repeat
    a pattern, its first `period` steps decide which constants stay.
    """
    variables = [step.variables for step in steps]
    uses: dict[Variable, deque[int]] = {}
    for index, needed in enumerate(variables):
        for variable in needed:
            uses.setdefault(variable, deque()).append(index)
    pattern = uses
    if period:
        pattern = {v: deque(i for i in indices if i < period) for v, indices in uses.items() if indices[0] < period}
    pinned, peak = _pin(pattern, period or len(steps), len(registers) - slack, repeats)
    if period and len(pinned) < sum(variable.make is not None for variable in pattern):
        peak = len(registers)  # What is not pinned can still pass from one repetition to the next.
    working = min(peak + (_MOST_SPARE if target.overlaps else 0), len(registers) - len(pinned))

    result = Allocated(pool=registers[:working], spare=max(slack, working - peak))
    homes = dict(zip(pinned, registers[working:], strict=False))
    for variable, register in homes.items():
        assert variable.make
        result.lines[variable.scope] += variable.make(register)
    file = _RegisterFile(registers[: min(working, len(registers) - len(pinned) - slack)], uses, target, result)
    names, iteration = dict(homes), result.lines["iteration"]
    for step, needed in zip(steps, variables, strict=True):
        loose = [variable for variable in needed if variable not in homes]
        names.update(file.fetch(loose))
        operands = [names[each] if type(each) is Variable else _spell(each, names) for each in step.operands]
        iteration.append(Line(step.op, tuple(operands), step.comment))
        file.release(loose)
    return result


def _pin(
    uses: dict[Variable, deque[int]], length: int, room: int, repeats: Sequence[Scope]
) -> tuple[list[Variable], int]:
    """The constants that can stay without forcing anything out, and the most other variables alive at once."""
    changes = [0] * (length + 1)
    for indices in uses.values():
        changes[indices[0]] += 1
        changes[indices[-1] + 1] -= 1
    alive = list(itertools.accumulate(changes))
    pinned: list[Variable] = []
    for variable in sorted((v for v in uses if v.scope in repeats), key=lambda v: -len(uses[v])):
        first, end = uses[variable][0], uses[variable][-1] + 1
        if max(alive[:first] + alive[end:]) + len(pinned) < room and max(alive) + len(pinned) <= room:
            alive[first:end] = [count - 1 for count in alive[first:end]]
            pinned.append(variable)
    return [variable for variable in uses if variable in pinned], max(alive)


def _spell(operand: Operand, names: dict[Variable, str]) -> str:
    if isinstance(operand, Address):
        return f"{operand.offset}({_spell(operand.base, names)})"
    return operand if isinstance(operand, str) else names[operand]


class _RegisterFile:
    def __init__(self, registers: list[str], uses: dict[Variable, deque[int]], target: Target, out: Allocated) -> None:
        self._free, self._uses, self._target, self._out = deque(registers), uses, target, out
        self._lines = out.lines["iteration"]
        self._held: dict[Variable, str] = {}
        self._slots: dict[Variable, int] = {}

    def fetch(self, variables: list[Variable]) -> dict[Variable, str]:
        """Gives each of the variables a register, and returns those that are new."""
        new = {}
        for variable in variables:
            if variable not in self._held:
                register = self._free.popleft() if self._free else self._evict(keep=variables)
                self._held[variable] = new[variable] = register
                if variable.make:
                    self._lines += variable.make(register)
                elif variable in self._slots:
                    self._stack_access(self._target.load, register, self._slots.pop(variable))
        return new

    def release(self, variables: list[Variable]) -> None:
        """Frees the registers of the variables that have had their last use."""
        for variable in variables:
            self._uses[variable].popleft()
            if not self._uses[variable]:
                self._free.appendleft(self._held.pop(variable))  # Reusing it at once reads best.

    def _evict(self, keep: list[Variable]) -> str:
        victim = max((v for v in self._held if v not in keep), key=lambda variable: self._uses[variable][0])
        register = self._held.pop(victim)
        if not victim.make:
            taken = set(self._slots.values())
            self._slots[victim] = slot = next(slot for slot in itertools.count() if slot not in taken)
            self._out.stack_words = max(self._out.stack_words, slot + 1)
            self._stack_access(self._target.store, register, slot)
        return register

    def _stack_access(self, mnemonic: Callable[[int], str], register: str, slot: int) -> None:
        xlen = self._target.xlen
        self._lines.append(Line(mnemonic(xlen), (register, f"{slot * xlen // 8}(sp)")))
