"""What code is written and tuned for: an instruction set, and what its instructions cost on one core."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from nttbench.catalog.costs import KINDS, CostKind, Costs
from nttbench.codegen.assembler import encoding
from nttbench.codegen.assembler.assembly import Line, Macro, Word
from nttbench.riscv.isa import Isa
from nttbench.timing import pipeline
from nttbench.timing.ops import TimedOp, kind_of

# In the order of use. gp and tp stay as they are, so interrupt handlers may rely on them.
CALLER_SAVED = (*(f"t{k}" for k in range(7)), *(f"a{k}" for k in range(8)))
PRESERVED = (*(f"s{k}" for k in range(12)), "ra")
MULTIPLICATIONS: tuple[CostKind, ...] = ("mul", "mulh", "mulw")

Constants = Mapping[str, Word | None]  # What named registers hold, where that is known.

_SIZES = {16: "h", 32: "w", 64: "d"}
_SHIFTS = frozenset(f"{name}{word}" for name in ("slli", "srli", "srai") for word in ("", "w"))
_DEPEND_ON_OPERANDS = _SHIFTS | {"li"}


@dataclass(frozen=True, eq=False)
class Target:
    """The parts of an instruction set that the generator uses, with a core's costs. `of` makes one of each.

    If the multiplier `ends_early`, its time may show the size of an operand. Macros give it the public one first.
    """

    xlen: int
    multiplies: bool
    compresses: bool
    costs: Costs
    ends_early: bool

    @staticmethod
    def of(isa: Isa, costs: Costs, may_end_early: bool = False) -> "Target":
        """The target for a core with these costs. One that stands for others `may_end_early` whatever they say."""
        return _only_target(isa.xlen, isa.has("m"), isa.has("zca"), costs, may_end_early or has_early_exit(costs))

    def __str__(self) -> str:
        return f"RV{self.xlen}IM" if self.multiplies else f"RV{self.xlen}I"

    @functools.cached_property
    def overlaps(self) -> bool:
        """Whether the order of instructions changes their cost."""
        return pipeline.overlaps(self.costs)

    @functools.cached_property
    def queues_products(self) -> bool:
        """Whether the multiplier works beside the pipeline, and takes a product less often than every cycle."""
        return any(cost.interval > cost.cycles for cost in map(self.costs.of, MULTIPLICATIONS))

    @functools.cached_property
    def aligns_loops(self) -> bool:
        """Whether compressed code starts each loop on a word, as a jump into the middle of one costs a second fetch."""
        return self.costs.fetch is not None

    @functools.cached_property
    def waits_to_overwrite(self) -> bool:
        """Whether an instruction is slower if one just before it wrote the same register."""
        apart, same = ([TimedOp("alu", rd=name) for name in names] for names in ("abcd", "aaaa"))
        return pipeline.loop_cycles(self.costs, same) > pipeline.loop_cycles(self.costs, apart)

    @functools.cached_property
    def whole_word_costs(self) -> Costs:
        """The costs for code that is not compressed. They are quicker to apply without a fetch that never waits."""
        costs, fetch = self.costs, self.costs.fetch
        shares_port = any(costs.of(kind).port is not None for kind in KINDS)
        if fetch and fetch.cycles + fetch.latency == 1 and costs.width == 1 and not shares_port:
            return costs.model_copy(update={"fetch": None})
        return costs

    def load(self, bits: int, signed: bool = True) -> str:
        """The mnemonic that loads so many bits."""
        return f"l{_SIZES[bits]}{'' if signed or bits == self.xlen else 'u'}"

    def store(self, bits: int) -> str:
        """The mnemonic that stores so many bits."""
        return f"s{_SIZES[bits]}"

    def cycles(self, lines: Iterable[Line]) -> int:
        """The cycles of one run through the lines, if none waits for another's result. Each branch is taken."""
        return sum(self._cycles(line) for line in lines)

    def price(self, kind: CostKind, distance: int = 0) -> int:
        """The cycles of one instruction of this kind, among others that it does not wait for."""
        return _price(self, kind, distance)

    def timed(self, line: Line, constants: Constants) -> TimedOp:
        """An instruction, for the timing model. Each branch is taken."""
        op = _timed(str(line.op), line.operands)
        if line.reads_table:
            return op._replace(kind="constant")
        if op.kind in MULTIPLICATIONS and isinstance(value := constants.get(line.operands[1]), int) and value >= 0:
            zeros = self.xlen - value.bit_length()
            return op._replace(zeros=(zeros, zeros))
        return op

    def _cycles(self, line: Line) -> int:
        if isinstance(line.op, Macro):
            return _macro_cycles(self, line.op)
        if line.op in _DEPEND_ON_OPERANDS:
            return encoding.instructions(line) * _price(self, kind_of(line.op), _distance(line))
        if line.reads_table:
            return _price(self, "constant", 0)
        return _plain_cycles(self, line.op)


def has_early_exit(costs: Costs) -> bool:
    """Whether a multiplication's time depends on an operand."""
    return any(costs.of(kind).early_exit for kind in MULTIPLICATIONS)


_only_target = functools.cache(Target)


def _distance(line: Line) -> int:
    return int(line.operands[2]) if line.op in _SHIFTS else 0


@functools.lru_cache(maxsize=1 << 14)
def _timed(op: str, operands: tuple[str, ...]) -> TimedOp:
    line = Line(op, operands)
    written, read = encoding.registers(line)
    first, second = (*read, None, None)[:2]
    return TimedOp(kind_of(op, taken=True), written, first, second, distance=_distance(line))


@functools.lru_cache(maxsize=4096)
def _plain_cycles(target: Target, op: str) -> int:
    count = 1 if op == "call" else encoding.instructions(Line(op))  # The linker shortens a call.
    return count * _price(target, kind_of(op, taken=True), 0)


@functools.lru_cache(maxsize=4096)
def _price(target: Target, kind: CostKind, distance: int) -> int:
    return pipeline.price(target.costs, TimedOp(kind, distance=distance))


@functools.lru_cache(maxsize=4096)
def _macro_cycles(target: Target, macro: Macro) -> int:
    return target.cycles(macro.body) + macro.hidden_cycles
