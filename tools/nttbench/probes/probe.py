"""A probe, and what it gives."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from nttbench.timing.ops import TimedOp

CODE_REGION = "region"  # The label of a run of `ret` instructions, which the probes of caches load or call.


class ProbeLoop(NamedTuple):
    """A loop that is called three times, for so many `turns`. The first call only warms the core.

    `setup` runs before the loop, and a1 points at 128 bytes of scratch. Probes may use a2 to a7 and t0 to t5.
    `region` is how many bytes it needs at CODE_REGION.
    """

    name: str
    setup: tuple[str, ...]
    body: tuple[str, ...]
    turns: tuple[int, int, int]
    region: int = 0


class Timed(NamedTuple):
    """What a probe gave: the `cycles` that its third call took beyond its second, for `turns` more turns.

    `ops` are those of one turn, which starts at `address`.
    """

    cycles: int
    turns: int
    ops: tuple[TimedOp, ...]
    address: int

    @property
    def each_turn(self) -> float:
        return self.cycles / self.turns


Times = dict[str, Timed]
Timer = Callable[[Sequence[ProbeLoop]], Times]
