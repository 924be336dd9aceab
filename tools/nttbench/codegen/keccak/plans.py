"""The ways to lay a round out over the registers."""

from typing import NamedTuple

from nttbench.codegen.keccak.lanes import LANES, Lane


class Plan(NamedTuple):
    """The order of a round's work, and what it hands to the next round in registers."""

    rows: tuple[int, ...]
    columns: tuple[int, ...]
    kept: frozenset[Lane]
    summed_from: tuple[int, ...]
    at_once: frozenset[int]

    @property
    def keeps_all(self) -> bool:
        return len(self.kept) == len(LANES)


def plans_for(xlen: int) -> list[Plan]:
    if xlen == 64:
        return [Plan((0, 1, 2, 3, 4), (0, 1, 2, 3, 4), frozenset(LANES), (5,) * 5, frozenset(range(5)))]
    kept = frozenset(Lane(*lane) for lane in [(0, 1), (0, 4), (1, 1), (3, 1), (3, 3), (3, 4), (4, 4)])
    return [Plan((0, 2, 3, 4, 1), (3, 0, 2, 1, 4), kept, (3, 0, 0, 5, 0), frozenset([0, 3]))]
