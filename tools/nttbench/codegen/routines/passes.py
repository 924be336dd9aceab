"""One pass over the array: a loop over rows of twiddles, around a loop over the groups that share a row."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic
from nttbench.codegen.assembler.allocate import Allocated, Scope, allocate
from nttbench.codegen.assembler.assembly import DataTable, Line, add_constant, note
from nttbench.codegen.assembler.encoding import code_bytes
from nttbench.codegen.assembler.estimate import loop_misses
from nttbench.codegen.routines import butterflies
from nttbench.codegen.routines.body import Body, Twiddle
from nttbench.codegen.routines.data_cache import Sweep, data_misses
from nttbench.codegen.routines.loops import loop, twiddle_table
from nttbench.codegen.routines.schedule import arrange
from nttbench.ring.contract import Contract
from nttbench.ring.formula import Interval
from nttbench.ring.ring import bit_reverse
from nttbench.timing.ops import TimedOp
from nttbench.timing.pipeline import latency

ARRAY, GROUPS_END, TABLE, TABLE_END = "a0", "a1", "a2", "a3"
_LOOP_BYTES = 32  # At most, for a loop's set-up, step and branch.
_TABLE_REACH = 2047  # Of an offset, and of a step.
_MOST_UNROLLED_BYTES = 4000  # A branch reaches no further.
_LEAST_GAIN_PER_BYTE = 0.001 / 1024  # Unrolling must save a thousandth of the transform's cycles for each KiB.


class PassCode(NamedTuple):
    lines: list[Line]
    stack_words: int


@dataclass(frozen=True)
class Transform:
    """A forward or inverse transform that is to be split into passes.

    `mirrored` means that coefficient j stands at position rev(j), and so the transform is in natural order.
    """

    arithmetic: Arithmetic
    contract: Contract
    mirrored: bool

    @property
    def inverse(self) -> bool:
        return self.contract.kind == "intt"


@dataclass(frozen=True)
class Pass:
    """`depth` layers, of which the one with the largest distance is layer `top` of the forward transform.

    It reads values in `source` and writes them inside `goal`. If it is `inlined`, each row has its own code,
    with the twiddles as constants.
    """

    transform: Transform
    top: int
    depth: int
    inlined: bool
    source: Interval
    goal: Interval

    @property
    def rows(self) -> int:
        return 1 << self.top

    @property
    def groups(self) -> int:
        return self.transform.contract.ring.n >> (self.top + self.depth)

    @property
    def last(self) -> bool:
        return self.top == 0 if self.transform.inverse else self.top + self.depth == self.transform.contract.ring.layers

    @functools.cached_property
    def _sample(self) -> tuple[Body, Allocated]:
        """The body of one row, which stands for all, since rows differ in their constants alone. Raises NoPlan."""
        arithmetic, body = self.transform.arithmetic, self._body(self.rows * 2 // 3, 1)
        free = arithmetic.free_registers(*self._pointers(1))
        return body, allocate(body.steps, free, arithmetic.target, self._repeats(1))

    @functools.cached_property
    def result(self) -> Interval:
        """The range of the values that the pass stores."""
        return bounds.hull(*self._sample[0].stored)

    @functools.cached_property
    def _weights(self) -> dict[Scope, tuple[int, int]]:
        """The cycles and the bytes of the sample's lines, for each scope."""
        cycles = self.transform.arithmetic.target.cycles
        return {scope: (cycles(lines), code_bytes(lines)) for scope, lines in self._sample[1].lines.items()}

    @functools.cached_property
    def miss_cycles(self) -> int:
        """What the pass is expected to lose to the data cache."""
        arithmetic, contract = self.transform.arithmetic, self.transform.contract
        table_bytes = 0 if self.inlined else self.rows * self._row_bytes
        sweep = Sweep(contract.array_bytes, table_bytes, 1 << self.depth, self._strides()[1], contract.element.size)
        return data_misses(arithmetic.target, sweep, contract.ring.slots * arithmetic.twiddle_bytes)

    def cycles(self, unroll: int) -> int:
        """Its cycles if no instruction waits for another, with `unroll` groups in an iteration."""
        target = self.transform.arithmetic.target
        once, row, group = (self._weights[scope][0] for scope in ("loop", "row", "iteration"))
        alu, turns = target.price("alu"), self.rows * self.groups // unroll
        each_turn = alu + target.price("taken") + loop_misses(target, unroll * self._weights["iteration"][1])
        if target.overlaps:  # Nothing fills the waits at the two ends of an iteration.
            each_turn += latency(target.costs, TimedOp("load"))
        each_row = row + (once if self.inlined else 0)
        if unroll < self.groups:
            each_row += 3 * alu + target.price("branch")
        elif self.rows > 1 and not self.inlined:
            each_turn += alu
        work = self.rows * (each_row + self.groups * group) + (0 if self.inlined else once)
        return work + turns * each_turn + self.miss_cycles

    def size(self, unroll: int) -> int:
        """The bytes of its code, roughly."""
        once, row, group = (self._weights[scope][1] for scope in ("loop", "row", "iteration"))
        size = once + self._rows_in(unroll) * row + unroll * group + _LOOP_BYTES
        return size * self.rows if self.inlined else size + _LOOP_BYTES

    @functools.cached_property
    def unrollings(self) -> list[int]:
        """The numbers of groups that are worth taking in one iteration."""
        most = self.groups if self.inlined else self.groups * min(self.rows, _TABLE_REACH // self._row_bytes)
        worth = self.cycles(1) * self.transform.contract.ring.layers / self.depth * _LEAST_GAIN_PER_BYTE
        found = [1]
        while (twice := 2 * found[-1]) <= most and twice * self._weights["iteration"][1] <= _MOST_UNROLLED_BYTES:
            if self.cycles(found[-1]) - self.cycles(twice) < worth * (self.size(twice) - self.size(found[-1])):
                break
            found.append(twice)
        return found

    def code(self, unroll: int, table_name: str) -> PassCode:
        """The lines. ARRAY starts at the first coefficient; all but the last pass restore it."""
        row_stride, _, _ = self._strides()
        lines = [Line(""), *self._description(unroll)]
        bodies = [self._arranged(row, unroll) for row in range(self.rows if self.inlined else 1)]
        if self.inlined:
            for row, allocated in enumerate(bodies):
                if self.rows > 1:
                    lines += note(f"Row {row}.")
                lines += allocated.lines["loop"] + self._row(allocated, unroll)
        else:
            turns, stride = self.rows // self._rows_in(unroll), self._rows_in(unroll) * self._row_bytes
            lines += [Line("lla", (TABLE, table_name)), *bodies[0].lines["loop"]]
            lines += loop("1", self._row(bodies[0], unroll), turns, TABLE, stride, TABLE_END)
        if not self.last and self.rows > self._rows_in(unroll):
            lines += add_constant(ARRAY, ARRAY, -self.rows * row_stride)
        return PassCode(lines, max(allocated.stack_words for allocated in bodies))

    def table(self, name: str) -> DataTable | None:
        """Its twiddles, unless they are in the code."""
        if self.inlined:
            return None
        columns = self._sample[0].columns
        rows = [[self._twiddle(row, node) for node in columns] for row in range(self.rows)]
        return twiddle_table(name, self.transform.arithmetic, columns, rows)

    @property
    def _row_bytes(self) -> int:
        return len(self._sample[0].columns) * self.transform.arithmetic.twiddle_bytes

    def _rows_in(self, unroll: int) -> int:
        """How many rows an iteration of so many groups reaches into."""
        return max(1, unroll // self.groups)

    @functools.cached_property
    def _known_bodies(self) -> dict[tuple[int, int], Allocated]:
        return {}

    def _arranged(self, row: int, unroll: int) -> Allocated:
        """The scheduled body of a row, which several plans may share."""
        if (row, unroll) not in self._known_bodies:
            is_sampled = unroll == 1 and (self.rows == 1 or not self.inlined)
            body = self._sample[0] if is_sampled else self._body(row, unroll)
            self._known_bodies[row, unroll] = arrange(body, self._pointers(unroll), self._repeats(unroll))
        return self._known_bodies[row, unroll]

    def _row(self, allocated: Allocated, unroll: int) -> list[Line]:
        row_stride, _, group_stride = self._strides()
        turns = max(1, self.groups // unroll)
        groups = loop("2", allocated.lines["iteration"], turns, ARRAY, unroll * group_stride, GROUPS_END)
        advanced = self.groups * group_stride if turns > 1 else 0
        if self.rows > self._rows_in(unroll):
            step = self._rows_in(unroll) * row_stride - advanced
        elif self.last:
            step = 0
        else:
            step = -advanced
        return [*allocated.lines["row"], *groups, *add_constant(ARRAY, ARRAY, step)]

    def _strides(self) -> tuple[int, int, int]:
        """The bytes between rows, between the coefficients of a group, and between the groups of a row."""
        size = self.transform.contract.element.size
        if self.transform.mirrored:
            return size, self.rows * size, (self.rows << self.depth) * size
        return (self.groups << self.depth) * size, self.groups * size, size

    def _twiddle(self, row: int, node: int) -> int:
        """The value of a twiddle. The inverse of psi^e is -psi^(slots - e); its butterfly takes y - x for the sign."""
        ring, level = self.transform.contract.ring, node.bit_length() - 1
        block = bit_reverse(row, self.top) if self.transform.mirrored else row
        exponent = bit_reverse(((self.rows + block - 1) << level) + node, ring.layers)
        if not self.transform.inverse:
            return pow(ring.psi, exponent, ring.q)
        return pow(ring.psi, ring.slots - exponent, ring.q) * (self._scale() if node == 1 else 1) % ring.q

    def _scale(self) -> int:
        contract = self.transform.contract
        return contract.scale * pow(contract.ring.slots, -1, contract.ring.q) % contract.ring.q if self.last else 1

    def _body(self, row: int, unroll: int) -> Body:
        body = Body(self.transform.arithmetic, self.transform.contract.element, TABLE)
        row_stride, _, group_stride = self._strides()
        for index in range(unroll):
            rows_on, groups_on = divmod(index, self.groups)
            if unroll > 1:
                body.comment(f"Group {index + 1} of {unroll}.")
            self._group(body, row, rows_on, rows_on * row_stride + groups_on * group_stride)
        return body

    def _group(self, body: Body, row: int, rows_on: int, start: int) -> None:
        """Adds a group that lies `start` bytes after the iteration's first, and `rows_on` rows after its row."""
        transform, stride, size = self.transform, self._strides()[1], 1 << self.depth
        offsets = [start + stride * (bit_reverse(i, self.depth) if transform.mirrored else i) for i in range(size)]
        known = {1} if transform.inverse and self.last and self.depth > 1 else set()  # Scaled: no power of psi.
        group = butterflies.Group(
            size=size,
            load=lambda i: body.load(ARRAY, offsets[i], self.source, f"x{i}"),
            store=lambda i, value: body.store(value, ARRAY, offsets[i], self.goal, f"x{i}", whole=self.last),
            twiddle=lambda node: self._twiddle(row, node) if self.inlined or node in known else Twiddle(node, rows_on),
            goal=self.goal,
        )
        if transform.inverse:
            butterflies.inverse(body, group, self._scale())
        else:
            butterflies.forward(body, group)

    def _repeats(self, unroll: int) -> list[Scope]:
        """The scopes that last for more than one iteration."""
        if self.groups > unroll:
            return ["loop", "row"]
        return ["loop"] if self.rows > self._rows_in(unroll) and not self.inlined else []

    def _pointers(self, unroll: int) -> dict[str, str]:
        roles = {ARRAY: "group"}
        if self.groups > unroll:
            roles[GROUPS_END] = "end of the row's groups"
        if not self.inlined:
            roles[TABLE] = "row of twiddles"
            if self.rows > self._rows_in(unroll):
                roles[TABLE_END] = "end of the twiddles"
        return roles

    def _description(self, unroll: int) -> list[Line]:
        ring = self.transform.contract.ring
        distances = [ring.n >> (layer + 1) for layer in range(self.top, self.top + self.depth)]
        listed = ", ".join(map(str, sorted(distances, reverse=not self.transform.inverse)))
        source, result = (bounds.in_units(interval, ring.q) for interval in (self.source, self.result))
        shape = f"{self.rows} x {self.groups} groups of {1 << self.depth}"
        if unroll > 1:
            shape += f", {unroll} at a time"
        return [
            *note(f"Distance {listed}: {shape}, from {source} to {result}."),
            *note(f"Pointers: {', '.join(f'{name} {role}' for name, role in self._pointers(unroll).items())}."),
        ]
