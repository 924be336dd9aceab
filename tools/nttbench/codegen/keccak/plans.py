"""The ways to lay a round out over the registers.

On RV32 the state takes 50 words, so a round goes row by row from one copy of it to another. Three columns' parities
are added up in registers as chi makes their lanes. The other two columns take theta's term at once, which costs a
second trip through memory for some lanes, but frees the registers of both the parity and the term.

On RV64 the lanes fit the registers, and only theta spills a few.

Every plan gives right code. These are the fastest that a local search over the fields found.
"""

from typing import NamedTuple

from nttbench.codegen.keccak.lanes import LANE_BITS, LANES, SIDE, Lane


class Plan(NamedTuple):
    """The order in which chi takes the `rows` and theta the `columns`, and the lanes that are `kept` in registers.

    The columns that take theta's term `at_once` do so as soon as it is there, and the others only on the way into rho.
    """

    rows: tuple[int, ...]
    columns: tuple[int, ...]
    at_once: tuple[int, ...]
    kept: tuple[Lane, ...]

    @property
    def summed(self) -> list[int]:
        """The columns whose parities chi adds up for the next round."""
        return [x for x in SIDE if x not in self.at_once]

    @property
    def keeps_all(self) -> bool:
        return len(self.kept) == len(LANES)


def _lanes(*places: tuple[int, int]) -> tuple[Lane, ...]:
    return tuple(Lane(x, y) for x, y in places)


_IN_HALVES = (
    Plan(
        rows=(3, 2, 0, 1, 4),
        columns=(1, 2, 4, 3, 0),
        at_once=(1, 4),
        kept=_lanes((1, 0), (0, 1), (1, 1), (4, 1), (0, 4), (1, 4), (3, 4), (4, 4)),
    ),
    Plan(
        rows=(1, 2, 0, 4, 3),
        columns=(3, 2, 0, 1, 4),
        at_once=(0, 3),
        kept=_lanes((3, 0), (0, 3), (1, 3), (3, 3), (4, 3), (0, 4), (2, 4), (3, 4)),
    ),
)
_WHOLE = (
    Plan(rows=tuple(SIDE), columns=(0, 3, 1, 2, 4), at_once=tuple(SIDE), kept=LANES),
    Plan(rows=tuple(SIDE), columns=(0, 3, 1, 4, 2), at_once=tuple(SIDE), kept=LANES),
)


def plans_for(xlen: int) -> tuple[Plan, ...]:
    """The plans for registers of so many bits."""
    return _WHOLE if xlen == LANE_BITS else _IN_HALVES
