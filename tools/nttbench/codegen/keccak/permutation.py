"""The whole function, in the layout that the core's timing model finds fastest."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nttbench.codegen.assembler import estimate
from nttbench.codegen.assembler.assembly import DataTable, Function, Line, note
from nttbench.codegen.assembler.encoding import code_bytes
from nttbench.codegen.assembler.target import CALLER_SAVED, PRESERVED
from nttbench.codegen.keccak.block import Block
from nttbench.codegen.keccak.chi import chi_for
from nttbench.codegen.keccak.lanes import LANE_BITS, LANES, ROUNDS, STATE_BYTES, round_constants
from nttbench.codegen.keccak.machine import KeccakTarget
from nttbench.codegen.keccak.placement import Placed, placed
from nttbench.codegen.keccak.plans import Plan, plans_for
from nttbench.codegen.keccak.rotations import drift
from nttbench.codegen.keccak.rounds import Location, Round, RoundState, accumulate, incoming, stored_lane

_BRANCH_REACH = 4096
_SLACKS = (0, 1)
_UNROLLING_GAIN = 0.005  # The share of the cycles that a second copy of the round must save.
_STATE, _OTHER_STATE = Location("a0"), Location("a1")


class LoopLayout(NamedTuple):
    """A plan, the rounds in a turn of the loop, and the registers that are left to the scheduler."""

    plan: Plan
    rounds: int
    slack: int

    @property
    def pointers(self) -> tuple[str, ...]:
        """The registers that point at the two states between which the rounds go, unless that is sp."""
        if self.plan.keeps_all:
            return ()
        return (_STATE.base, _OTHER_STATE.base) if self.rounds == 1 else (_STATE.base,)

    @property
    def pool(self) -> list[str]:
        """The registers for values."""
        return [register for register in (*CALLER_SAVED, *PRESERVED) if register not in self.pointers]


class TunedPermutation(NamedTuple):
    """The function, its layout and its cycles by the model. Its instructions may be compressed only if it says so."""

    function: Function
    layout: LoopLayout
    cycles: int
    compressed: bool

    @property
    def multiplies(self) -> bool:
        return any(line.op in ("mul", "mulhu") for line in self.function.lines)


@functools.lru_cache(maxsize=32)
def fastest_permutation(symbol: str, machine: KeccakTarget) -> TunedPermutation:
    """The best function that the generator finds."""
    rolled = _fastest(symbol, machine, rounds=1)
    cache = machine.target.costs.icache
    if rolled.layout.plan.keeps_all or (cache and 2 * code_bytes(rolled.function.lines) > cache.bytes):
        return rolled
    unrolled = _fastest(symbol, machine, rounds=2)
    return unrolled if unrolled.cycles < (1 - _UNROLLING_GAIN) * rolled.cycles else rolled


def _fastest(symbol: str, machine: KeccakTarget, rounds: int) -> TunedPermutation:
    slacks = _SLACKS if machine.target.overlaps else _SLACKS[:1]
    layouts = [LoopLayout(plan, rounds, slack) for plan in plans_for(machine.target.xlen) for slack in slacks]
    return min((permutation(symbol, machine, layout) for layout in layouts), key=lambda each: each.cycles)


def permutation(symbol: str, machine: KeccakTarget, layout: LoopLayout) -> TunedPermutation:
    """The function in this layout. It is compressed unless that is slower."""
    target, table = machine.target, _table(f"{symbol}_round_constants", machine)
    about = "Applies Keccak-f[1600] to the 25 lanes at a0."
    function = Function(symbol, about, tuple(_Writer(machine, layout, table).lines()), (table,), public=True)
    plain = estimate.cycles([function], target)
    if target.compresses and (short := estimate.cycles([function], target, {})) <= plain:
        return TunedPermutation(function, layout, short, compressed=True)
    return TunedPermutation(function, layout, plain, compressed=False)


def _table(name: str, machine: KeccakTarget) -> DataTable:
    """Iota's constants, in the form that lane (0, 0) has when it meets them."""
    comment, constants, ones = "Iota's constant for each round.", round_constants(), (1 << LANE_BITS) - 1
    if extra := drift(machine):
        comment += " It is rotated as far as the state is by then."
        distances = [extra * number % LANE_BITS for number in range(1, ROUNDS + 1)]
        constants = [(c << by | c >> LANE_BITS - by) & ones for c, by in zip(constants, distances, strict=True)]
    if chi_for(machine).iota_complements:
        comment += " It is complemented, as chi leaves lane [0,0] so."
        constants = [constant ^ ones for constant in constants]
    return DataTable(name, comment, LANE_BITS, tuple(f"{constant:#018x}" for constant in constants), columns=4)


class _Writer:
    """Writes the function. From sp up, its frame has the other state, two pointers, spills, and saved registers."""

    def __init__(self, machine: KeccakTarget, layout: LoopLayout, table: DataTable) -> None:
        self._machine, self._layout, self._plan, self._table = machine, layout, layout.plan, table
        self._complemented = chi_for(machine).complemented
        pointers = 0 if layout.plan.keeps_all else STATE_BYTES
        self._table_end, self._state_pointer = f"{pointers}(sp)", f"{pointers + machine.word_bytes}(sp)"
        self._spills = pointers + 2 * machine.word_bytes

    def lines(self) -> list[Line]:
        machine, layout = self._machine, self._layout
        body = self._body()
        start = self._start(body.inputs)
        code = [*start.lines, *self._loop(body), *self._finish(body.inputs)]
        used = {operand for line in code for operand in line.operands}
        first = self._spills + max(start.stack_bytes, body.stack_bytes)
        saved = [register for register in PRESERVED if register in used]
        places = [(register, f"{first + index * machine.word_bytes}(sp)") for index, register in enumerate(saved)]
        frame = (first + len(saved) * machine.word_bytes + 15) // 16 * 16
        opening = [Line("addi", ("sp", "sp", str(-frame))), *(Line(machine.store, place) for place in places)]
        if layout.plan.keeps_all:
            opening.append(Line(machine.store, (_STATE.base, self._state_pointer)))
        elif layout.rounds == 1:
            opening.append(Line("mv", (_OTHER_STATE.base, "sp"), "each round reads at a0, and writes at a1"))
        closing = [*(Line(machine.load, place) for place in places), Line("addi", ("sp", "sp", str(frame)))]
        return [*opening, *code, Line(""), *closing, Line("ret")]

    def _body(self) -> Placed:
        """A turn of the loop. Its last input points at the round's constant."""
        layout, block = self._layout, Block(self._machine)
        state, constants = incoming(block, self._plan, _STATE), block.input()
        for number, out in enumerate([_OTHER_STATE] if layout.rounds == 1 else [Location("sp"), _STATE]):
            state = Round(block, self._plan, state, out, Location(constants, 8 * number)).write()
        block.outputs = [*state.in_registers(self._plan), block.compute("addi", constants, str(8 * layout.rounds))]
        block.remark("on to the next round's constant")
        return placed(block, layout.pool, layout.slack, self._spills)

    def _start(self, registers: Sequence[str]) -> Placed:
        """Brings the caller's state into the form in which rounds pass it on."""
        machine, plan, block = self._machine, self._plan, Block(self._machine)
        block.lines += [Line(""), *note(self._form())]
        base = Location(block.compute(machine.load, self._state_pointer)) if plan.keeps_all else _STATE
        state = RoundState({}, {})
        for lane in LANES:
            words = stored_lane(block, base, lane)
            if lane in self._complemented:
                words = [block.compute("not", word) for word in words]
                for index, word in enumerate(() if lane in plan.kept else words):
                    block.store(word, base.at(lane.offset + index * machine.word_bytes))
            state.lanes[lane] = words
            if lane.x in plan.summed:
                accumulate(block, state.parities, lane.x, words)
        constants = block.compute("lla", self._table.name)
        block.store(block.compute("addi", constants, str(self._table.size)), self._table_end)
        block.outputs = [*state.in_registers(plan), constants]
        return placed(block, self._layout.pool, 0, self._spills, registers)

    def _form(self) -> str:
        """Says how rounds pass the state on."""
        plan = self._plan
        kept = "all lanes" if plan.keeps_all else f"lanes {' '.join(map(str, plan.kept))}"
        text = f"Between rounds, {kept} stay in registers."
        if plan.summed:
            text += f" So do the parities {' '.join(f'C[{x}]' for x in plan.summed)}, which chi adds up as it goes."
        if self._complemented:
            text += f"\nLanes {' '.join(map(str, sorted(self._complemented)))} are complemented, which spares chi NOTs."
        if extra := drift(self._machine):
            text += f"\nEach round rotates all lanes {extra} bits further than rho, which is cheaper and adds up to 0."
        return text

    def _loop(self, body: Placed) -> list[Line]:
        layout, turns = self._layout, ROUNDS // self._layout.rounds
        end = next(register for register in layout.pool if register not in body.inputs)
        lines = [Line("1:", turns=turns), *body.lines[1:], Line(self._machine.load, (end, self._table_end))]
        if len(layout.pointers) == 2:
            first, second = layout.pointers
            lines += [Line("xor", (first, first, second)), Line("xor", (second, second, first))]
            lines.append(Line("xor", (first, first, second), "the two states trade places"))
        if code_bytes(lines) <= _BRANCH_REACH:
            return [Line(""), *lines, Line("bne", (body.inputs[-1], end, "1b"), turns=turns)]
        leave = Line("beq", (body.inputs[-1], end, "2f"))
        return [Line(""), *lines, leave, Line("j", ("1b",), turns=turns), Line("2:")]

    def _finish(self, registers: Sequence[str]) -> Iterator[Line]:
        """Yields the lines that leave plain lanes in the caller's state."""
        machine, plan = self._machine, self._plan
        yield from (Line(""), *note("The state goes back to the caller, with no lane complemented."))
        offsets = {lane: [lane.offset + word * machine.word_bytes for word in machine.words] for lane in LANES}
        base = Location(registers[-1]) if plan.keeps_all else _STATE
        if plan.keeps_all:
            yield Line(machine.load, (base.base, self._state_pointer))
        kept = [(lane, offset) for lane in plan.kept for offset in offsets[lane]]
        held = list(zip(kept, registers, strict=False))
        yield from (Line("not", (register, register)) for (lane, _), register in held if lane in self._complemented)
        yield from (Line(machine.store, (register, base.at(offset))) for (_, offset), register in held)
        others = [base.at(offset) for lane in sorted(self._complemented - set(plan.kept)) for offset in offsets[lane]]
        loaded = list(zip(self._layout.pool, others, strict=False))
        yield from (Line(machine.load, pair) for pair in loaded)
        yield from (Line("not", (register, register)) for register, _ in loaded)
        yield from (Line(machine.store, pair) for pair in loaded)
