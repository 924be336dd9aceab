"""Writes the whole function: its frame, the loop of rounds, and the way of the state into it and out of it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nttbench.codegen.assembler.assembly import DataTable, Function, Line, note
from nttbench.codegen.assembler.encoding import code_bytes
from nttbench.codegen.assembler.target import CALLER_SAVED, PRESERVED
from nttbench.codegen.keccak.block import Block
from nttbench.codegen.keccak.chi import chi_for
from nttbench.codegen.keccak.interleaving import conversion, interleaved
from nttbench.codegen.keccak.lanes import LANE_BITS, LANES, ROUNDS, STATE_BYTES, Lane, round_constants
from nttbench.codegen.keccak.machine import KeccakTarget
from nttbench.codegen.keccak.placement import Placed, placed
from nttbench.codegen.keccak.plans import Plan
from nttbench.codegen.keccak.rotations import drift
from nttbench.codegen.keccak.rounds import Location, Round, RoundState, accumulate, incoming, stored_lane

_BRANCH_REACH = 4096
_LOADS_AHEAD = 2  # Of the word that is stored, when words pass through registers.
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


def written(symbol: str, machine: KeccakTarget, layout: LoopLayout) -> Function:
    """The function in this layout, with its table."""
    table = _table(f"{symbol}_round_constants", machine)
    lines = tuple(_Writer(machine, layout, table).lines())
    return Function(symbol, "Applies Keccak-f[1600] to the 25 lanes at a0.", lines, (table,), public=True)


def _table(name: str, machine: KeccakTarget) -> DataTable:
    """Iota's constants, in the form that lane (0, 0) has when it meets them."""
    comment, constants, ones = "Iota's constant for each round.", round_constants(), (1 << LANE_BITS) - 1
    if extra := drift(machine):
        comment += " It is rotated as far as the state is by then."
        distances = [extra * number % LANE_BITS for number in range(1, ROUNDS + 1)]
        constants = [(c << by | c >> LANE_BITS - by) & ones for c, by in zip(constants, distances, strict=True)]
    if machine.interleaves:
        comment += " It has its even bits in the low word, and its odd bits in the high word."
        constants = [interleaved(constant) for constant in constants]
    if chi_for(machine).iota_complements:
        comment += " It is complemented, as chi leaves lane [0,0] so."
        constants = [constant ^ ones for constant in constants]
    return DataTable(name, comment, LANE_BITS, tuple(f"{constant:#018x}" for constant in constants), columns=4)


class _Writer:
    """Writes the function. From sp up, its frame has up to two states, two pointers, spills and saved registers.

    Rounds go back and forth between the caller's state and one in the frame. In a direct-mapped data cache those
    might evict each other in every round, so there both are in the frame.
    """

    def __init__(self, machine: KeccakTarget, layout: LoopLayout, table: DataTable) -> None:
        self._machine, self._layout, self._plan, self._table = machine, layout, layout.plan, table
        self._complemented = chi_for(machine).complemented
        cache = machine.target.costs.dcache
        self._copies = layout.plan.keeps_all or bool(cache and cache.ways == 1)
        pointers = 0 if layout.plan.keeps_all else (2 if self._copies else 1) * STATE_BYTES
        self._table_end, self._callers_state = f"{pointers}(sp)", f"{pointers + machine.word_bytes}(sp)"
        self._spills = pointers + 2 * machine.word_bytes

    def lines(self) -> list[Line]:
        machine, body = self._machine, self._body()
        start = self._start(body.inputs)
        code = [*self._pointers(), *start.lines, *self._loop(body), *self._finish(body.inputs)]
        if machine.interleaves:
            code = [*conversion(_STATE.base, back=False), *code, *conversion(self._home(body.inputs).base, back=True)]
        used = {operand for line in code for operand in line.operands}
        first = self._spills + max(start.stack_bytes, body.stack_bytes)
        saved = [register for register in PRESERVED if register in used]
        places = [(register, f"{first + index * machine.word_bytes}(sp)") for index, register in enumerate(saved)]
        frame = (first + len(saved) * machine.word_bytes + 15) // 16 * 16
        opening = [Line("addi", ("sp", "sp", str(-frame))), *(Line(machine.store, place) for place in places)]
        closing = [*(Line(machine.load, place) for place in places), Line("addi", ("sp", "sp", str(frame)))]
        return [*opening, *code, Line(""), *closing, Line("ret")]

    def _pointers(self) -> Iterator[Line]:
        if self._copies:
            yield Line(self._machine.store, (_STATE.base, self._callers_state))
        if self._copies and self._layout.pointers:
            yield Line("addi", (_STATE.base, "sp", str(STATE_BYTES)), "a copy, which shares no cache line with sp")
        if _OTHER_STATE.base in self._layout.pointers:
            yield Line("mv", (_OTHER_STATE.base, "sp"), "each round reads at a0, and writes at a1")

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
        home = Location(block.compute(machine.load, self._callers_state)) if self._copies else _STATE
        state = RoundState({}, {})
        for lane in LANES:
            words = stored_lane(block, home, lane)
            if lane in self._complemented:
                words = [block.compute("not", word) for word in words]
            if self._is_moved(lane):
                for word, (_, offset) in zip(words, self._words([lane]), strict=True):
                    block.store(word, _STATE.at(offset))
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
        home = self._home(registers)
        if self._copies:
            yield Line(machine.load, (home.base, self._callers_state))

        def store(register: str, lane: Lane, offset: int) -> Iterator[Line]:
            if lane in self._complemented:
                yield Line("not", (register, register))
            yield Line(machine.store, (register, home.at(offset)))

        for register, word in zip(registers, self._words(plan.kept), strict=False):
            yield from store(register, *word)
        words, spare = self._words([lane for lane in LANES if self._is_moved(lane)]), registers[: _LOADS_AHEAD + 1]
        for index in range(len(words) + _LOADS_AHEAD):
            if index < len(words):
                yield Line(machine.load, (spare[index % len(spare)], _STATE.at(words[index][1])))
            if (behind := index - _LOADS_AHEAD) >= 0:
                yield from store(spare[behind % len(spare)], *words[behind])

    def _home(self, registers: Sequence[str]) -> Location:
        """The caller's state after the loop. The last of the loop's registers is then free to point at it."""
        return Location(registers[-1]) if self._copies else _STATE

    def _is_moved(self, lane: Lane) -> bool:
        """Whether rounds have the lane in memory, but not where or as the caller has it."""
        return lane not in self._plan.kept and (self._copies or lane in self._complemented)

    def _words(self, lanes: Sequence[Lane]) -> list[tuple[Lane, int]]:
        """Each word of the lanes, with its offset in a state."""
        return [(lane, lane.offset + word * self._machine.word_bytes) for lane in lanes for word in self._machine.words]
