"""Writes one round by a plan. A[x,y], C[x], D[x] and B[x,y] are the lanes, parities, theta's terms and chi's inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nttbench.codegen.assembler.assembly import Line, note
from nttbench.codegen.keccak import chi
from nttbench.codegen.keccak.block import Block, Value
from nttbench.codegen.keccak.lanes import LANE_BITS, LANES, ORIGIN, SIDE, Lane, rho_distances
from nttbench.codegen.keccak.plans import Plan
from nttbench.codegen.keccak.rotations import drift, rotated, temporaries

Words = list[Value]


class Location(NamedTuple):
    """Memory at an offset from a register."""

    base: str
    offset: int = 0

    def at(self, offset: int) -> str:
        return f"{self.offset + offset}({self.base})"


@dataclass
class RoundState:
    """The lanes between two rounds, and the parities of the columns that the plan has summed."""

    lanes: dict[Lane, Words]
    parities: dict[int, Words]

    def in_registers(self, plan: Plan) -> Words:
        """The words that pass from round to round in registers."""
        groups = [*(self.lanes[lane] for lane in plan.kept), *(self.parities[x] for x in plan.summed)]
        return [word for words in groups for word in words]


def stored_lane(block: Block, place: Location, lane: Lane) -> Words:
    """The words of a lane of the state that lies at this place."""
    return [block.stored_at(place.at(lane.offset + word * block.machine.word_bytes)) for word in block.machine.words]


def incoming(block: Block, plan: Plan, place: Location) -> RoundState:
    """The state at the start of a block. The lanes that are not kept in registers lie at this place."""
    words = block.machine.words
    kept = {lane: [block.input() for _ in words] for lane in plan.kept}
    parities = {x: [block.input() for _ in words] for x in plan.summed}
    return RoundState({lane: kept.get(lane) or stored_lane(block, place, lane) for lane in LANES}, parities)


def added(block: Block, first: Sequence[Value], second: Sequence[Value]) -> Words:
    """The sum of two lanes."""
    return [block.compute("xor", *pair) for pair in zip(first, second, strict=True)]


def accumulate(block: Block, parities: dict[int, Words], x: int, lane: Words) -> None:
    """Adds a lane to the parity of column x, or starts that with it."""
    parities[x] = added(block, parities[x], lane) if x in parities else lane


class Round:
    """Adds one round to a block. It writes the lanes that are not kept to `out`, and reads its `constant`."""

    def __init__(self, block: Block, plan: Plan, state: RoundState, out: Location, constant: Location) -> None:
        self._block, self._plan, self._state, self._out, self._constant = block, plan, state, out, constant
        self._chi = chi.chi_for(block.machine)
        self._rho = {lane: (each + drift(block.machine)) % LANE_BITS for lane, each in rho_distances().items()}
        self._parities = dict(state.parities)
        self._terms: dict[int, Words] = {}
        self._with_term: dict[Lane, Words] = {}
        self._next = RoundState({lane: [] for lane in LANES}, {})

    def write(self) -> RoundState:
        """Returns the state after the round."""
        block, plan = self._block, self._plan
        self._heading("Theta: D[x] = C[x - 1] ^ (C[x + 1] <<< 1), where C[x] is the parity of column x.")
        for x in plan.columns:
            self._theta(x)
        moved = {}
        if plan.keeps_all:
            self._heading("Rho and pi. Each lane takes the register that the one before it has left.")
            moved = {lane.after_pi: self._moved(lane) for lane in reversed(self._rho)}
        for y in plan.rows:
            self._heading(f"Row {y}.")
            if not plan.keeps_all:
                moved = {lane.after_pi: self._moved(lane) for lane in self._sources(y)}
            for word in block.machine.words:
                for x, value in chi.outputs(block, self._chi.rows[y], [moved[Lane(x, y)][word] for x in SIDE]):
                    self._put(Lane(x, y), word, value)
        return self._next

    def _heading(self, text: str) -> None:
        self._block.lines += [Line(""), *note(text)]

    def _theta(self, x: int) -> None:
        """Makes D[x]. A column that takes it at once also gives its parity then, so that each lane is loaded once."""
        block = self._block
        before, after = self._parity((x - 1) % 5), self._parity((x + 1) % 5)
        self._terms[x] = term = added(block, rotated(block, after, 1), before)
        block.remark(f"D[{x}]")
        if x not in self._plan.at_once:
            return
        if self._plan.keeps_all:  # Summing the column first needs fewer registers, and nothing is to be loaded.
            self._parity(x)
        is_summed = x in self._parities
        for lane in self._column(x):
            words = self._state.lanes[lane]
            if not is_summed:
                accumulate(block, self._parities, x, words)
            self._with_term[lane] = added(block, words, term)
            block.remark(f"A{lane} ^ D[{x}]")

    def _parity(self, x: int) -> Words:
        if x not in self._parities:
            for lane in self._column(x):
                accumulate(self._block, self._parities, x, self._state.lanes[lane])
            self._block.remark(f"C[{x}]")
        return self._parities[x]

    def _column(self, x: int) -> list[Lane]:
        """The lanes of a column: those in registers first, and then those that the round needs last."""
        lanes = [Lane(x, y) for y in SIDE]
        return sorted(lanes, key=lambda lane: (lane not in self._plan.kept, -self._plan.rows.index(lane.after_pi.y)))

    def _sources(self, y: int) -> list[Lane]:
        """The lanes that pi moves into a row. The last finds the fewest registers, so it is one that needs few."""
        lanes = [lane for lane in LANES if lane.after_pi.y == y]
        last = min(lanes, key=lambda lane: (temporaries(self._block.machine, self._rho[lane]), lane in self._plan.kept))
        return sorted(lanes, key=lambda lane: (lane == last, lane not in self._plan.kept))

    def _moved(self, lane: Lane) -> Words:
        """What theta and rho make of a lane."""
        block, length = self._block, len(self._block.lines)
        words = self._with_term.get(lane) or added(block, self._state.lanes[lane], self._terms[lane.x])
        words = rotated(block, words, self._rho[lane])
        if len(block.lines) > length:
            block.remark(f"B{lane.after_pi} = (A{lane} ^ D[{lane.x}]) <<< {self._rho[lane]}")
        return words

    def _put(self, lane: Lane, word: int, value: Value) -> None:
        """Takes a word from chi into the next state."""
        block, offset = self._block, word * self._block.machine.word_bytes
        if lane == ORIGIN:
            constant = block.compute(block.machine.load, self._constant.at(offset), reads_table=True)
            block.remark("iota")
            value = block.compute("xor", value, constant)
        halves = ("even bits", "odd bits") if block.machine.interleaves else ("low", "high")
        block.remark(f"A{lane}" if len(block.machine.words) == 1 else f"A{lane}, {halves[word]}")
        self._next.lanes[lane].append(value)
        if lane not in self._plan.kept:
            block.store(value, self._out.at(lane.offset + offset))
        if lane.x not in self._plan.summed:
            return
        parity = self._next.parities.setdefault(lane.x, [])
        if lane.y == self._plan.rows[0]:
            parity.append(value)
        else:
            parity[word] = block.compute("xor", parity[word], value)
