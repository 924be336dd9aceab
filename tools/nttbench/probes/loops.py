"""The probes of instructions. Each repeats a short pattern, so that its time shows one cost.

A stream of independent instructions shows how soon another of the kind may start, and a chain of dependent ones the
latency. With plain instructions in between, a stream shows whether those have to wait too.
"""

import itertools
import random
from collections.abc import Iterable, Iterator

from nttbench.catalog.cores import Core
from nttbench.catalog.costs import CostKind
from nttbench.probes.probe import ProbeLoop

SPACERS = 4  # The plain instructions after each one in a spaced stream.
PLAIN_COPIES = 24  # A multiple of every likely issue width.
NEAR, FAR = 1, 31  # The distances by which two shifts tell whether distance matters.
BY_DATA: tuple[CostKind, ...] = ("mul", "mulh", "mulw", "div")
PRODUCTS: tuple[CostKind, ...] = ("mul", "mulh", "mulw")

# Each reads a2 and a3. An access has a word of its own in each copy, as a write buffer merges stores to one.
_PATTERNS: dict[CostKind, str] = {
    "alu": "xor {rd}, a2, a3",
    "compare": "sltu {rd}, a2, a3",
    "shift_left": "slli {rd}, a2, {distance}",
    "shift_right": "srai {rd}, a2, {distance}",
    "mul": "mul {rd}, a2, a3",
    "mulh": "mulhu {rd}, a2, a3",
    "mulw": "mulw {rd}, a2, a3",
    "div": "remu {rd}, a2, a3",
    "load": "lh {rd}, {offset}(a2)",
    "constant": "lh {rd}, {offset}(a2)",
    "store": "sh a3, {offset}(a2)",
    "branch": "beq a2, a3, 9f",
    "taken": "bne a2, a3, 2f; nop; nop; 2:",
    "jal": "j 2f; nop; nop; 2:",
    "jalr": "jal ra, just_return",
}
_RESULTS = ("t0", "t1", "t2", "t3")
_SPARE = ("t4", "t5", "a4", "a5")  # Written in turn, as some cores wait before they overwrite a result.
_WIDE = 0xD6B5_9A73_C5A9_36E5  # No byte of it is zero or all ones.
_COVER = 16  # Plain instructions that outlast a product.
_MIXES, _MIX_LENGTH = 12, 14


class Loops:
    """Writes the probes for one core."""

    def __init__(self, core: Core) -> None:
        isa = core.isa
        self.xlen, self._compresses = isa.xlen, isa.has("c")
        self._noisy = core.spec.caches  # It most likely predicts branches too. Longer probes outweigh its misses.
        lacking: set[CostKind] = set() if isa.has("m") else {*BY_DATA}
        if isa.xlen == 32:
            lacking.add("mulw")
        if not core.spec.fetch_wait_states:
            lacking.add("constant")
        self.kinds = [kind for kind in _PATTERNS if kind not in lacking]

    def copies(self, kind: CostKind) -> int:
        """How often a loop repeats the pattern of this kind."""
        if kind == "alu":
            return PLAIN_COPIES
        return 8 if self._noisy and kind != "div" else 4

    def first(self) -> Iterator[ProbeLoop]:
        """The probes that every core runs."""
        yield ProbeLoop("empty", (), (), (7, 8, 72) if self._noisy else self._turns("alu"))
        for kind in self.kinds:
            yield self._repeated(f"{kind} stream", kind)
            if kind not in ("alu", "branch", "taken", "jal", "jalr"):
                yield self._repeated(f"{kind} spaced", kind, after=_plain(SPACERS))
            if "{rd}" in _PATTERNS[kind]:
                yield self.chain(f"{kind} chain", kind)
            if kind.startswith("shift"):
                yield self._repeated(f"{kind} far", kind, distance=FAR)
            if kind in PRODUCTS and self._noisy:
                yield self._repeated(f"{kind} buried", kind, after=_plain(_COVER))
            if kind in BY_DATA and not (self._noisy and kind == "div"):
                yield from (self.by_zeros(kind, operand, self.other_extreme(kind, operand)) for operand in (1, 2))
        overwritten = ["lh t0, 0(a2)", "xor t0, a6, a7", "lh t1, 16(a2)", "xor t1, a6, a7"]
        yield self._loop("load overwritten", "load", [], overwritten * (self.copies("load") // 2))
        if self._compresses:
            yield self._loop("empty straddled", "alu", ["c.nop"], ["nop", "nop"])._replace(turns=(8, 8, 40))
            yield self._loop("empty aligned", "alu", [], ["nop", "nop"])._replace(turns=(8, 8, 40))

    def of_fetching(self) -> Iterator[ProbeLoop]:
        """The probes that show how fetches overlap with instructions, and how they stand in each other's way."""
        fillers = {"plain": _plain, "compressed": _compressed} if self._compresses else {"plain": _plain}
        for (name, filler), kind in itertools.product(fillers.items(), self.kinds):
            for count in (1, 2, 7) if kind in ("div", "shift_left", "load") else (1, 2):
                yield self._repeated(f"{kind} with {count} {name}", kind, after=filler(count), copies=2)
        for count in range(1, 4):
            yield self._loop(f"taken after {count}", "alu", [], _plain(count))
        if self._compresses:
            yield self._loop("alu compressed", "alu", [], _compressed(8))
            yield self._loop("alu straddled", "alu", [], ["c.nop", *_plain(4), "c.nop"])
        yield from map(self._mix, range(_MIXES))

    def by_distance(self, kind: CostKind, distance: int) -> ProbeLoop:
        """Shifts by one distance. Compressed ones wait less for their fetch, which would hide their own time."""
        name = f"{kind} by {distance}"
        if self._compresses and distance:
            mnemonic = "c.slli" if kind == "shift_left" else "c.srai"
            return self._loop(name, kind, [], [f"{mnemonic} {rd}, {distance}" for rd in ("a4", "a5")])
        return self._repeated(name, kind, distance=distance, copies=2)

    def by_zeros(self, kind: CostKind, operand: int, zeros: int) -> ProbeLoop:
        """A chain whose operand has so many leading zeros."""
        return self.chain(f"{kind} with {zeros} zeros in {operand}", kind, f"li a{1 + operand}, {self._value(zeros)}")

    def usual_zeros(self, kind: CostKind, operand: int) -> int:
        """The leading zeros with which a unit is slowest: none, but for a divisor."""
        return self.xlen - 1 if (kind, operand) == ("div", 2) else 0

    def other_extreme(self, kind: CostKind, operand: int) -> int:
        """The leading zeros with which a unit that ends early is quickest."""
        return 0 if self.usual_zeros(kind, operand) else self.xlen

    def chain(self, name: str, kind: CostKind, *setup: str) -> ProbeLoop:
        """Each instruction waits for the one before it, through an `xor` that brings its first operand back."""
        one = _PATTERNS[kind].format(rd="t0", distance=NEAR, offset=0)
        copies = min(8, self.copies(kind))
        return self._loop(name, kind, [*setup, one, "xor t5, t0, a2"], [one, "xor a2, t0, t5"] * copies)

    def _repeated(
        self, name: str, kind: CostKind, after: Iterable[str] = (), distance: int = NEAR, copies: int | None = None
    ) -> ProbeLoop:
        body = []
        for copy in range(copies or self.copies(kind)):
            body += [_PATTERNS[kind].format(rd=_RESULTS[copy % 4], distance=distance, offset=16 * copy), *after]
        return self._loop(name, kind, [], body)

    def _mix(self, number: int) -> ProbeLoop:
        """A loop as a compiler might write it. Every other one has compressed instructions, if the core has."""
        rng = random.Random(number)
        forms = ["add {}, {}, {}"] * 4 + ["lh {}, 8(a1)", "lh {}, 0(a5)", "sh {}, 16(a1)", "srai {}, {}, 1"]
        if "mul" in self.kinds:
            forms += ["mul {}, a2, {}", "mul {}, a2, {}", "mulh {}, a2, {}"]
        if self._compresses and number % 2:
            forms += ["c.add {}, {}"] * 8
        body = [rng.choice(forms).format(*rng.choices(_RESULTS, k=3)) for _ in range(_MIX_LENGTH)]
        if sum(line.startswith("c.") for line in body) % 2:
            body.append("c.nop")
        return self._loop(
            f"mix {number}", "alu", ["lla a5, constants" if "constant" in self.kinds else "mv a5, a1"], body
        )

    def _loop(self, name: str, kind: CostKind, setup: list[str], body: list[str]) -> ProbeLoop:
        first = f"li a2, {self._value(0)}"
        if kind in ("load", "store"):
            first = "mv a2, a1"
        elif kind == "constant":
            first = "lla a2, constants"
        second = f"li a3, {self._value(self.usual_zeros(kind, 2)) ^ 2 if kind != 'div' else 1}"
        return ProbeLoop(name, (first, second, *setup), tuple(body), self._turns(kind))

    def _turns(self, kind: CostKind) -> tuple[int, int, int]:
        if kind == "div":
            return 1, 2, 4
        return (3, 4, 20) if self._noisy else (1, 3, 7)  # No predictor has learnt the end of the second call.

    def _value(self, zeros: int) -> int:
        return _WIDE >> 64 - self.xlen + zeros


def _plain(count: int) -> list[str]:
    return [f"xor {_SPARE[index % 4]}, a6, a7" for index in range(count)]


def _compressed(count: int) -> list[str]:
    return [f"c.mv {_SPARE[index % 4]}, a7" for index in range(count)]
