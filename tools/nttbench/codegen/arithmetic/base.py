"""What the rest of the generator needs to know about a way to multiply mod q."""

import functools
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from nttbench.codegen.arithmetic.chains import low_product
from nttbench.codegen.assembler.assembly import DataTable, Function, Macro, Word, macro, parse
from nttbench.codegen.assembler.target import CALLER_SAVED, PRESERVED, Target
from nttbench.ring.formula import Interval
from nttbench.ring.ring import Ring

# Where an arithmetic keeps its own registers. a0 to a4 are left for pointers.
_HOMES = ("a7", "a6", "a5", "t6", "t5", "t4", "t3", "t2", "s11", "s10", "s9", "s8")


@dataclass(frozen=True)
class Operation:
    """A macro that is right for operands in `accepts`, and then leaves a result in `gives`.

    It is called with the result, the operands, the constants and, for its remaining parameters, scratch
    registers. No two of them are the same register. A macro of one operand may destroy that operand.
    A `second` operand has a range of its own, if that is given.
    """

    macro: Macro
    accepts: Interval
    gives: Interval
    constants: tuple[Word, ...] = ()
    second: Interval | None = None

    @property
    def ranges(self) -> tuple[Interval, Interval]:
        """What it accepts as the first and as the second operand."""
        return self.accepts, self.second or self.accepts


@dataclass(frozen=True)
class Product:
    """How to multiply two variables. The result is `factor` times the true product, mod q.

    With a `fold`, `multiply` is a plain integer product, and `fold` reduces a sum of those.
    """

    multiply: Operation
    factor: int
    fold: Operation | None = None


class Arithmetic(ABC):
    """A way to multiply and reduce mod q on one target.

    A value takes `limbs` registers. Registers wrap, so a bound matters only where an Operation reads it.
    """

    summary: str
    times: tuple[Operation, ...]  # By a twiddle from a table: a centred form first, an unsigned one last.
    limbs = 1
    add: Macro | str = "add"
    subtract: Macro | str = "sub"
    depths: tuple[int, ...] = (3, 4, 5)  # How many layers are worth merging.
    inlines = False  # Whether code for a known twiddle is much faster than code for any.
    indexes_by_data = False
    word_factor: int | None = None  # If there is one, the second of a twiddle's two words is this times the first.
    shows_factors = False  # Whether the time of `product` depends on the data, so that it must not be used.

    def __init__(self, ring: Ring, target: Target) -> None:
        self.ring, self.q, self.target = ring, ring.q, target
        self.word_bits = target.xlen
        self.registers: dict[str, Word | None] = {"Q": ring.q}  # By name, with the constant that each holds.
        self.subroutines: tuple[Function, ...] = ()

    @abstractmethod
    def words(self, w: int) -> tuple[Word, ...]:
        """The twiddle w, as `times` takes it."""

    @abstractmethod
    def product(self, terms: int) -> Product:
        """How to multiply two variables, where `terms` such products are summed."""

    def times_constant(self, w: int) -> tuple[Operation, ...]:
        """The forms of `times` for a w that is known now."""
        return tuple(replace(operation, constants=self.words(w)) for operation in self.times)

    def last_forms(self, w: int) -> tuple[Operation, ...]:
        """The ways to multiply by a known w where the result is stored next, so that a tight range may pay."""
        return self.times_constant(w)

    @functools.cached_property
    def reducers(self) -> tuple[Operation, ...]:
        """The operations that narrow a value. The first is the cheapest, and accepts the most."""
        return self.times_constant(1)

    @functools.cached_property
    def lift(self) -> Operation:
        """The last step to a fully reduced value."""
        sign = self.sign(r"\r", r"\a")
        code = macro("lift r, a, q", "r = a, plus q if a is negative.", sign + r"; and \r, \r, \q; add \r, \r, \a")
        return Operation(code, Interval(-self.q, self.q - 1), Interval(0, self.q - 1), (self.q,))

    def sign(self, result: str, source: str) -> str:
        """The code that sets `result` to -1 if `source` is negative, and to 0 otherwise. Some cores shift slowly."""
        ways = f"srai {result}, {source}, {self.target.xlen - 1}", f"sltz {result}, {source}; neg {result}, {result}"
        return min(ways, key=lambda code: self.target.cycles(parse(code)))

    def further_turns(self, loop: str, turns: int) -> int:
        """The hidden cycles of a macro that runs this code so many times."""
        return (turns - 1) * self.target.cycles(parse(loop))

    def tables(self) -> tuple[DataTable, ...]:
        """The tables that it needs besides twiddles."""
        return ()

    @property
    def table_bytes(self) -> int:
        return 0

    @property
    def reducible(self) -> Interval:
        """The widest range that can still be reduced. No value may leave it."""
        return self.reducers[0].accepts

    @property
    def twiddle_bytes(self) -> int:
        return len(self.words(1)) * self.word_bits // 8

    @functools.cached_property
    def homes(self) -> dict[str, str]:
        """The register that each name of `registers` stands for."""
        return dict(zip(self.registers, _HOMES, strict=False))

    def free_registers(self, *taken: str) -> list[str]:
        """The registers that a loop body may use, besides the arithmetic's own and those `taken`."""
        own = {*self.homes.values(), *taken, *(["ra"] if self.subroutines else [])}
        return [register for register in (*CALLER_SAVED, *PRESERVED) if register not in own]


class Chainable(Arithmetic):
    """An arithmetic that ends with a low product by q. If it is `chained`, shifts and additions make that product."""

    def __init__(self, ring: Ring, target: Target, chained: bool = False) -> None:
        super().__init__(ring, target)
        self.chained = chained
        if chained:
            self.summary += "; shifts and additions multiply by q"

    def times_q(self, result: str, source: str, register: str = "Q", sign: int = 1) -> str:
        """The code for result = sign q source, where `register` holds sign q. The source must be another register."""
        if self.chained:
            return "; ".join(low_product(result, source, sign * self.q))
        return f"mul {result}, {register}, {source}"
