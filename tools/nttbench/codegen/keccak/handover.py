"""Leaves a block's outputs in the registers where the next block, or the next turn of a loop, expects them.

Wherever two registers are both free, they can trade all their later uses at no cost. Moves do what trades cannot.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from nttbench.codegen.assembler.assembly import Line
from nttbench.codegen.assembler.encoding import address, registers
from nttbench.riscv.instructions import LOADS, STORES


class _Trade(NamedTuple):
    """From the result of the instruction at `time` on, each of the two registers stands for the other."""

    time: int
    first: str
    second: str


class _Tracks(NamedTuple):
    """For each register the times at which it is free, as bits, and where its last value is wanted. Trades led here."""

    free: dict[str, int]
    wanted: dict[str, str]
    trades: tuple[_Trade, ...] = ()

    @property
    def astray(self) -> list[str]:
        """The registers whose last value is wanted in another."""
        return [register for register, goal in self.wanted.items() if register != goal]

    def traded(self, trade: _Trade) -> "_Tracks":
        time, first, second = trade
        change = (self.free[first] ^ self.free[second]) >> time << time
        free = self.free | {first: self.free[first] ^ change, second: self.free[second] ^ change}
        other = {first: second, second: first}
        wanted = {other.get(register, register): goal for register, goal in self.wanted.items()}
        return _Tracks(free, wanted, (*self.trades, trade))

    def possible_trades(self, first: str, second: str) -> list[_Trade]:
        """The last and the first chance of two registers to trade, if they have any."""
        both = self.free[first] & self.free[second]
        times = {both.bit_length() - 1, (both & -both).bit_length() - 1} if both and first != second else set()
        return [_Trade(time, first, second) for time in sorted(times, reverse=True)]


def handed_over(lines: Sequence[Line], pool: Sequence[str], wanted: Mapping[str, str]) -> list[Line]:
    """Instructions that do the same, but leave the last value of each key of `wanted` in the register that it names."""
    tracks = _settled(_Tracks(_free_times(lines, pool, wanted), dict(wanted)))
    while better := next((each for each in _detours(tracks) if len(each.astray) < len(tracks.astray)), None):
        tracks = better
    return [*_after_trades(lines, pool, tracks.trades), *_moves(tracks.wanted, pool)]


def _free_times(lines: Sequence[Line], pool: Sequence[str], outputs: Mapping[str, str]) -> dict[str, int]:
    """Bit t says that a register holds nothing once instruction t has read its operands."""
    free, alive = dict.fromkeys(pool, 0), set(outputs)
    for time in reversed(range(len(lines))):
        result, sources = registers(lines[time])
        alive -= {result}
        for register in free.keys() - alive:
            free[register] |= 1 << time
        alive.update(sources)
    return free


def _settled(tracks: _Tracks) -> _Tracks:
    """The tracks after each trade that takes a value straight to where it is wanted."""
    while trades := [each for start in tracks.astray for each in tracks.possible_trades(start, tracks.wanted[start])]:
        tracks = tracks.traded(trades[0])
    return tracks


def _detours(tracks: _Tracks) -> Iterator[_Tracks]:
    """Yields what comes of a trade with a third register, and of the straight trades that it opens."""
    for start in tracks.astray:
        for end in (start, tracks.wanted[start]):
            for third in tracks.free:
                for trade in tracks.possible_trades(end, third):
                    yield _settled(tracks.traded(trade))


def _after_trades(lines: Sequence[Line], pool: Sequence[str], trades: Sequence[_Trade]) -> Iterator[Line]:
    stands_for = {register: [register] * len(lines) for register in pool}
    for time, first, second in trades:
        stands_for[first][time:], stands_for[second][time:] = stands_for[second][time:], stands_for[first][time:]
    before: dict[str, str] = {}
    for time, line in enumerate(lines):
        after = {originals[time]: register for register, originals in stands_for.items()}
        operands = [before.get(operand, operand) for operand in line.operands]
        if line.op in LOADS or line.op in STORES:
            offset, base = address(operands[1])
            operands[1] = f"{offset}({before.get(base, base)})"
        if line.op not in STORES:
            operands[0] = after[line.operands[0]]
        yield line._replace(operands=tuple(operands))
        before = after


def _moves(wanted: Mapping[str, str], pool: Sequence[str]) -> Iterator[Line]:
    """Yields the moves that take each value to its goal. One of a cycle steps aside into a free register."""
    pending = {start: goal for start, goal in wanted.items() if start != goal}
    while pending:
        start = next((start for start, goal in pending.items() if goal not in pending), None)
        if start:
            yield Line("mv", (pending.pop(start), start))
            continue
        start = next(iter(pending))
        aside = next(register for register in pool if register not in wanted.values() and register not in pending)
        pending[aside] = pending.pop(start)
        yield Line("mv", (aside, start))
