"""The port through which a core fetches, and the words that wait there for their turn."""

from nttbench.catalog.costs import Fetch


class FetchQueue:
    """The words from that of the next instruction on, each with the cycle in which its fetch begins.

    A word is asked for as soon as the queue has room for it. `span` is the number of bytes from the start of the
    first word to the end of an instruction.
    """

    __slots__ = ("_ahead", "_aligner", "_begins", "_busy", "_delay", "_free", "_held", "_last_start", "_straddle")

    def __init__(self, fetch: Fetch) -> None:
        self._busy, self._delay, self._ahead = fetch.cycles, fetch.cycles + fetch.latency, fetch.ahead
        self._straddle, self._aligner = fetch.straddle, fetch.aligner
        self.restart(0, 0)

    def restart(self, arrival: int, target: int) -> None:
        """Drops all words, for a jump whose target arrives in this cycle."""
        first = self._held = self._last_start = arrival - self._delay
        self._free = first + self._room(target) * self._busy
        self._begins = tuple(range(first, self._free, self._busy))

    def arrival(self, span: int, now: int) -> int:
        """The cycle in which the next instruction is whole, if the one before it ends `now`."""
        last = (span - 1) // 4
        if last < len(self._begins):
            begin = self._begins[last]
        else:
            begin = max(self._free, self._last_start) + (last - len(self._begins)) * self._busy
        return max(begin + self._delay, now + self._straddle) if last else begin + self._delay

    def take(self, span: int, start: int) -> None:
        """Hands over the next instruction, which starts in this cycle and makes room for more."""
        while 4 * len(self._begins) < span:
            self._ask(self._last_start)
        self._begins, self._last_start = self._begins[span // 4 :], start
        room = self._room(span)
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

    def _room(self, address: int) -> int:
        """How many words the queue holds, if its next instruction lies at this address."""
        return self._ahead + 1 if self._aligner and address % 4 else self._ahead

    def _ask(self, cycle: int) -> None:
        begin = max(self._free, cycle)
        self._begins += (begin,)
        self._free = begin + self._busy
