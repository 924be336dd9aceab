"""Why no instruction retired in a cycle. docs/profiling.md gives the rules.

Every figure is a share of a measured gap between two retirements. The core's costs only say how much of a gap each
cause can account for.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from nttbench.backends.verilator import Observation, Watch
from nttbench.catalog.cores import Core
from nttbench.image import access
from nttbench.records import Image
from nttbench.riscv.instructions import Listing
from nttbench.timing.follow import timed_op
from nttbench.timing.ops import JUMPS, Register, TimedOp, kind_of
from nttbench.timing.pipeline import UNITS, times_of
from nttbench.trace.findings import Cause

_LEAD_IN = 32  # The instructions before a stall among which its cause is looked for.
_ADDRESSES_SEEN = 500_000  # Instructions. A load that runs only after them counts as one of data.
_CAUSES: dict[str, Cause] = {
    **dict.fromkeys(["mul", "mulh", "mulw"], "product"),
    **dict.fromkeys(["load", "constant"], "load"),
    **dict.fromkeys(["shift_left", "shift_right"], "shift"),
    **dict.fromkeys(["branch", *JUMPS], "branch"),
    "div": "quotient",
    "store": "store",
}
_CHARGED_LATER = 2  # A core that reports an instruction as it starts charges its cycles to so many that follow.
_WORDS_AWAITED = 3  # A fetch under way, and both halves of an instruction.


def has_pipeline(core: Core) -> bool:
    """Whether the core runs plain instructions as fast as its memory brings them."""
    return core.costs.alu.cycles <= 1 + core.most_wait_states


def watching_stalls(core: Core, watch: Watch) -> Watch:
    """Adds what `lost_cycles` needs. Where tables lie in flash, addresses show which loads read them."""
    if core.costs.constant:
        watch = replace(watch, chunk=_ADDRESSES_SEEN, excerpt=range(_ADDRESSES_SEEN))
    return replace(watch, lead_in=_LEAD_IN)


def lost_cycles(core: Core, image: Image, listing: Listing, seen: Observation) -> dict[int, Counter[Cause]]:
    """The cycles without a retirement, by cause, for the address of the instruction that retired next."""
    lost: defaultdict[int, Counter[Cause]] = defaultdict(Counter)
    ops = {pc: _op_at(listing, pc) for pc in {pc for pc, _ in seen.steps}}
    tables = access.constants(image)[0]
    for pc in {pc for pc, address, _ in seen.excerpt if address in tables}:
        if (op := ops[pc]) and op.kind == "load":
            ops[pc] = op._replace(kind="constant")
    start = 0
    for times, lead_in, length in seen.stretches:
        stretch = seen.steps[start : start + length]
        start += length
        reader = _StallReader(core)
        for index, ((pc, cycles), following) in enumerate(itertools.zip_longest(stretch, stretch[1:])):
            op = ops[pc]
            if op and op.kind == "branch" and not (following and following[0] == pc + op.size):
                op = op._replace(kind="taken")
            causes = reader.retire(pc, op, cycles)
            for cause in causes if index >= lead_in else ():
                lost[pc][cause] += times * causes[cause]
    return dict(lost)


def _op_at(listing: Listing, pc: int) -> TimedOp | None:
    """The instruction at `pc`. Of one that the model does not know, only a load or a store is told apart."""
    instruction = listing.get(pc)
    if instruction and instruction.decoded:
        return timed_op(instruction.decoded)
    if instruction and (kind := kind_of(instruction.mnemonic)) != "alu":
        return TimedOp(kind, size=instruction.size)
    return None


@dataclass
class _Retired:
    """An instruction that retired in the cycle `time`. It may still hold up others for the cycles that it `owes`."""

    pc: int
    op: TimedOp | None
    time: int
    cycles: int = 1
    latency: int = 0
    interval: int = 0
    owes: int = 0
    is_read: bool = False
    causes: Counter[Cause] = field(default_factory=Counter)

    @property
    def cause(self) -> Cause:
        return _CAUSES.get(self.op.kind, "other") if self.op else "other"


class _StallReader:
    """Follows one stretch, and shares each gap out among the causes that can explain it."""

    def __init__(self, core: Core) -> None:
        self._costs, self._has_caches = core.costs, core.spec.caches
        self._retires_late = core.spec.retire_width > 1  # It waits for each result, and then catches up.
        self._past: list[_Retired] = []
        self._writers: dict[Register, _Retired] = {}
        self._users: dict[str, _Retired] = {}
        self._now = 0
        self._line_missed = self._fetch_missed = False  # This line of code, and the one that is fetched meanwhile.

    def retire(self, pc: int, op: TimedOp | None, cycles: int) -> Counter[Cause]:
        """The causes of the cycles before this instruction in which none retired."""
        this = _Retired(pc, op, self._now + cycles)
        if op:
            this.cycles, this.latency, this.interval = times_of(self._costs, op)
            this.owes = (this.latency if self._retires_late else this.cycles) - self._costs.alu.cycles
        left = cycles - 1
        for cause, most, debtor in self._claims(this):
            if (share := min(left, most)) > 0:
                this.causes[cause] += share
                left -= share
                if debtor:
                    debtor.owes -= share
        if left > 0:
            this.causes[self._behind_caches(this, left) if self._has_caches else self._without_caches(this, left)] += (
                left
            )
        self._remember(this)
        return this.causes

    def _claims(self, this: _Retired) -> Iterator[tuple[Cause, int, _Retired | None]]:
        """Each cause that the costs foresee, with the most cycles that it can take, and who owes them."""
        plain = self._costs.alu.cycles
        yield "fetch", plain - 1, None
        for earlier in self._past[-_CHARGED_LATER:]:
            yield earlier.cause, earlier.owes, earlier
        for cause, until in self._waits(this):
            yield cause, until - self._now - 1 - this.causes.total(), None
        yield this.cause, this.owes, this
        icache, dcache = self._costs.icache, self._costs.dcache
        both_missed = icache and dcache and this.time - self._now > icache.miss + dcache.miss * 3 // 4
        if icache and both_missed and this.cause == "load" and self._line_missed:
            yield "fetch", icache.miss, None  # The load has waited for the bus, behind the next line of code.

    def _waits(self, this: _Retired) -> list[tuple[Cause, int]]:
        """What the instruction needs of earlier ones, each with the first cycle in which it could then retire."""
        if not this.op:
            return []
        overwrite, writer = self._costs.overwrite, self._writers.get(this.op.rd)
        if self._retires_late:  # Each has retired with its result.
            return [("register", writer.time + overwrite + 1)] if writer and overwrite else []
        needed = [*self._sources(this.op), *([writer] if writer and overwrite is not None else [])]
        waits = [(each.cause, each.time + each.latency) for each in needed if each.latency > each.cycles]
        if user := self._users.get(UNITS.get(this.op.kind, this.op.kind)):
            waits.append((user.cause, user.time + user.interval))
        waits.sort(key=lambda wait: -wait[1])
        if writer and overwrite:
            waits.append(("register", writer.time + writer.latency + overwrite))
        return waits

    def _sources(self, op: TimedOp | None) -> list[_Retired]:
        return [self._writers[name] for name in (op.rs1, op.rs2) if name in self._writers] if op else []

    def _without_caches(self, this: _Retired, cycles: int) -> Cause:
        """The cause of cycles that no instruction accounts for: a fetch, if one can take so long."""
        fetch, near = self._costs.fetch, [this, *reversed(self._past[-1:])]
        if fetch and this.op and all(retired.op for retired in near):
            can_wait = fetch.cycles > 1 or self._costs.load.port is not None or this.pc % 4 + this.op.size > 4
            if can_wait and cycles <= _WORDS_AWAITED * fetch.cycles + fetch.latency:
                return "fetch"
        return next((retired.cause for retired in near if retired.cause != "other" or not retired.op), "other")

    def _behind_caches(self, this: _Retired, cycles: int) -> Cause:
        """The cause of cycles that the costs do not foresee: a miss, a wrong prediction, or a unit's late result."""
        icache, dcache = self._costs.icache, self._costs.dcache
        after_branch = bool(self._past) and self._past[-1].cause == "branch"
        suspects = [this.cause, *(writer.cause for writer in self._sources(this.op) if not writer.is_read)]
        may_miss_data = "load" in suspects and bool(dcache and cycles >= dcache.miss // 2)
        may_miss_code = self._enters_line(this) and "fetch" not in this.causes
        if icache and may_miss_code and cycles >= (icache.miss - 1 if after_branch else icache.miss // 2):
            return "load" if may_miss_data and not self._line_missed else "fetch"
        if after_branch and not (may_miss_data and dcache and cycles >= dcache.miss - 1):
            return "branch"
        if may_miss_data:
            return "load"
        at_work = [user.cause for user in self._users.values() if user.time + user.interval >= self._now]
        at_work += [earlier.cause for earlier in self._past[-1:] if earlier.cause in ("product", "quotient")]
        return next((cause for cause in (*suspects, *at_work) if cause not in ("other", "shift")), "other")

    def _enters_line(self, this: _Retired) -> bool:
        """Whether the instruction ends in another line of the instruction cache than the one before it."""
        if not (self._costs.icache and self._past):
            return False
        line = self._costs.icache.line
        before, now = ((each.pc + (each.op.size if each.op else 4) - 1) // line for each in (self._past[-1], this))
        return before != now

    def _remember(self, this: _Retired) -> None:
        if self._enters_line(this):
            self._line_missed, self._fetch_missed = self._fetch_missed or "fetch" in this.causes, False
        elif "fetch" in this.causes:
            self._fetch_missed = True
        for writer in self._sources(this.op):
            writer.is_read = True
        if this.op and this.op.rd is not None:
            self._writers[this.op.rd] = this
        if this.op and this.interval:
            self._users[UNITS.get(this.op.kind, this.op.kind)] = this
        if self._retires_late and this.cause != "branch":
            this.owes = 0
        self._past.append(this)
        self._now = this.time
