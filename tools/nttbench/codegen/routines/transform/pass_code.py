"""The code of a pass: a loop over rows of twiddles, around a loop over the groups that share a row."""

import functools
from typing import NamedTuple

from nttbench.codegen import bounds
from nttbench.codegen.assembler.allocate import Allocated
from nttbench.codegen.assembler.assembly import DataTable, Line, add_constant, note
from nttbench.codegen.assembler.estimate import warm_cycles
from nttbench.codegen.routines.loops import loop
from nttbench.codegen.routines.schedule import Arranged, Tactic, arrange
from nttbench.codegen.routines.transform.passes import ARRAY, GROUPS_END, TABLE, TABLE_END, Pass

_UNNAMED_TABLE = Line("lla", (TABLE, "twiddles"))


class PassCode(NamedTuple):
    """The lines of a pass, the stack words that they need, and their cycles if every access hits the caches.

    ARRAY starts at the first coefficient; all but the last pass restore it.
    """

    lines: list[Line]
    stack_words: int
    cycles: int
    tactic: Tactic | None

    def with_table(self, table: DataTable | None) -> list[Line]:
        """The lines, pointing at the pass's table."""
        return [Line("lla", (TABLE, table.name)) if table and line is _UNNAMED_TABLE else line for line in self.lines]


@functools.lru_cache(maxsize=32)
def pass_code(each: Pass, unroll: int) -> PassCode:
    """The pass, with `unroll` groups in an iteration."""
    arithmetic, rows_at_once = each.transform.arithmetic, each.rows_in(unroll)
    lines = [Line(""), *_description(each, unroll)]
    first = _arranged(each, 0, unroll, pass_code(each, 1).tactic if unroll > 1 else None)
    bodies = [
        first,
        *(_arranged(each, row, unroll, first.tactic) for row in range(1, each.rows if each.inlined else 1)),
    ]
    if each.inlined:
        for row, allocated in enumerate(bodies):
            if each.rows > 1:
                lines += note(f"Row {row}.")
            lines += allocated.lines["loop"] + _row(each, allocated, unroll)
    else:
        turns, stride = each.rows // rows_at_once, rows_at_once * each.row_bytes
        lines += [_UNNAMED_TABLE, *bodies[0].lines["loop"]]
        lines += loop("1", _row(each, bodies[0], unroll), turns, TABLE, stride, TABLE_END)
    if not each.last and each.rows > rows_at_once:
        lines += add_constant(ARRAY, ARRAY, -each.rows * each.strides()[0])
    cycles = warm_cycles(lines, arithmetic.target, arithmetic.registers)
    return PassCode(lines, max(allocated.stack_words for allocated in bodies), cycles, first.tactic)


def _arranged(each: Pass, row: int, unroll: int, tactic: Tactic | None) -> Arranged:
    is_sampled = unroll == 1 and (each.rows == 1 or not each.inlined)
    body = each.sample if is_sampled else each.body(row, unroll)
    return arrange(body, each.pointers(unroll), each.repeats(unroll), tactic)


def _row(each: Pass, allocated: Allocated, unroll: int) -> list[Line]:
    row_stride, _, group_stride = each.strides()
    turns = max(1, each.groups // unroll)
    groups = loop("2", allocated.lines["iteration"], turns, ARRAY, unroll * group_stride, GROUPS_END)
    advanced = each.groups * group_stride if turns > 1 else 0
    if each.rows > each.rows_in(unroll):
        step = each.rows_in(unroll) * row_stride - advanced
    elif each.last:
        step = 0
    else:
        step = -advanced
    return [*allocated.lines["row"], *groups, *add_constant(ARRAY, ARRAY, step)]


def _description(each: Pass, unroll: int) -> list[Line]:
    ring = each.transform.contract.ring
    distances = [ring.n >> (layer + 1) for layer in range(each.top, each.top + each.depth)]
    listed = ", ".join(map(str, sorted(distances, reverse=not each.transform.inverse)))
    source, result = (bounds.in_units(interval, ring.q) for interval in (each.source, each.result))
    shape = f"{each.rows} x {each.groups} groups of {1 << each.depth}"
    if unroll > 1:
        shape += f", {unroll} at a time"
    return [
        *note(f"Distance {listed}: {shape}, from {source} to {result}."),
        *note(f"Pointers: {', '.join(f'{name} {role}' for name, role in each.pointers(unroll).items())}."),
    ]
