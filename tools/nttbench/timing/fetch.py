"""The port through which a core fetches, and the words that wait there for their turn."""

from nttbench.catalog.costs import Fetch


class FetchQueue:
    """The words from that of the next instruction on, each with the cycle in which its fetch begins.

    A word is asked for as soon as the queue has room for it. `span` is the number of bytes from the start of the
    first word to the end of an instruction.
    """

    def __init__(self, fetch: Fetch) -> None:
        self._busy, self._delay, self._ahead = fetch.cycles, fetch.cycles + fetch.latency, fetch.ahead
        self._straddle, self._aligner, self._instructions = fetch.straddle, fetch.aligner, fetch.instructions
        self.restart(0, 0)

    def restart(self, arrival: int, target: int) -> None:
        """Drops all words, for a jump whose target arrives in this cycle."""
        first = self._held = arrival - self._delay
        self._starts = (first,) * (self._instructions or 1)  # Of the last instructions.
        self._last_arrival = arrival
        self._free = first + self._room(target) * self._busy
        self._begins = tuple(range(first, self._free, self._busy))

    def arrival(self, span: int, now: int) -> int:
        """The cycle in which the next instruction is whole, if the one before it ends `now`."""
        arrival = self._begin_of_last(span) + self._delay
        return max(arrival, now + self._straddle) if span > 4 else arrival

    def take(self, span: int, start: int) -> None:
        """Hands over the next instruction, which starts in this cycle and makes room for more."""
        last, begin = (span - 1) // 4, self._begin_of_last(span)
        if self._begins[last : last + 1] != (begin,):  # The word comes later than planned, and so do those behind it.
            later, self._begins, self._free = self._begins[last + 1 :], (begin,) * (last + 1), begin + self._busy
            for cycle in later:
                self._ask(cycle)
        self._begins, self._starts = self._begins[span // 4 :], (*self._starts[1:], start)
        self._last_arrival, room = begin + self._delay, self._room(span)
        while len(self._begins) < room:
            self._ask(start)

    def claim(self, cycle: int) -> int:
        """Takes the port for one word, ahead of the fetches that have not begun. Returns how long that waited."""
        begun = tuple(begin for begin in self._begins if begin < cycle)
        granted = max(cycle, self._held, begun[-1] + self._busy if begun else cycle)
        waiting, self._begins = self._begins[len(begun) :], begun
        self._free = self._held = granted + self._busy
        for begin in waiting:
            self._ask(begin)
        return granted - cycle

    def _begin_of_last(self, span: int) -> int:
        """When the fetch of the next instruction's last word begins."""
        last = (span - 1) // 4
        if last >= len(self._begins):
            return max(self._free, self._starts[-1]) + (last - len(self._begins)) * self._busy
        begin = self._begins[last]
        return max(begin, self._starts[0]) if self._instructions and self._last_arrival <= begin else begin

    def _room(self, address: int) -> int:
        """How many words the queue holds, if its next instruction lies at this address."""
        return self._ahead + 1 if self._aligner and address % 4 else self._ahead

    def _ask(self, cycle: int) -> None:
        begin = max(self._free, cycle)
        self._begins += (begin,)
        self._free = begin + self._busy
