"""Runs one call, marks all that is computed from its secrets, and notes where a marked value could show in the time.

A result is marked if any operand is. So no dependence on the call's path is missed, however rare the value that would
show it, but one that cancels, as in x - x, is reported all the same.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from nttbench.catalog.costs import Costs
from nttbench.riscv.decode import decode_at
from nttbench.riscv.hart import Hart, Trap
from nttbench.riscv.operands import A0, Decoded, Kind
from nttbench.riscv.semantics import ACCESSES, Operation, operations
from nttbench.timing.ops import kind_of

Use = Literal["division", "branch", "address", "operand"]

# The marks of a register. Code that was inlined from a public function has no return at which its result could lose
# its mark. So all its results are RELEASED: they may steer a branch, and are secret again once they are stored.
_RELEASED, _SECRET = 1, 3
_WINDOW = 4  # So many bytes in a row that equal those of a public value are taken for a copy of them.


@dataclass(frozen=True)
class PublicCode:
    """The public functions, by name: where each is entered, and the instructions that were inlined from one."""

    entries: Mapping[int, str]
    inlined: Mapping[int, str]


@dataclass
class SecretUse:
    """An instruction that has used a secret, first as number `index` of the call, under the calls at `callers`."""

    use: Use
    pc: int
    index: int
    callers: tuple[int, ...]
    times: int = 0
    delays: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class Followed:
    """What one call did. `left_out` counts the instructions of each public function, with those that it called.

    With `steered`, secrets have changed the way or the time of one of them.
    """

    instructions: int
    uses: tuple[SecretUse, ...]
    left_out: Counter[str]
    steered: bool


class _Frame(NamedTuple):
    site: int
    returns_to: int


class _OpenCall(NamedTuple):
    """The outermost public function that has not returned. It began at instruction `start`, `depth` calls deep."""

    name: str
    depth: int
    start: int


class _Prepared(NamedTuple):
    """An instruction, with the `operation` that is all there is to it, or else the method that `runs` it."""

    operation: Operation | None
    rd: int
    rs1: int
    rs2: int
    immediate: int
    size: int
    runs: Callable[[Decoded], None]
    decoded: Decoded


class Follower:
    """Follows the call that a hart is about to make. `values` are public wherever they are stored."""

    def __init__(self, hart: Hart, code: PublicCode, values: Iterable[bytes], costs: Costs) -> None:
        self._hart, self._code, self._costs = hart, code, costs
        self._windows = {value[at : at + _WINDOW] for value in values for at in range(len(value) - _WINDOW + 1)}
        self._marks, self._marked_bytes = [0] * len(hart.registers), bytearray(len(hart.memory))
        self._frames: list[_Frame] = []
        self._open: _OpenCall | None = None
        self._uses: dict[int, SecretUse] = {}
        self._left_out: Counter[str] = Counter()
        self._index, self._steered = 0, False

    def mark(self, address: int, size: int) -> None:
        """Makes these bytes secret."""
        start = address - self._hart.base
        self._marked_bytes[start : start + size] = b"\1" * size

    def follow(self, until: int, limit: int) -> Followed:
        """Runs until the PC is `until`. Raises Trap as the hart does, and after `limit` instructions."""
        hart, registers, marks = self._hart, self._hart.registers, self._marks
        known: dict[int, _Prepared] = {}
        for index in range(limit + 1):
            if (pc := hart.pc) == until:
                uses = (use for use in self._uses.values() if use.use != "operand" or len(use.delays) > 1)
                return Followed(index, tuple(uses), self._left_out, self._steered)
            step = known.get(pc) or known.setdefault(pc, self._prepared(pc))
            operation, rd, rs1, rs2, immediate, size, runs, decoded = step
            if operation:  # Most instructions go this short way. Either rs2 is x0, or the immediate is 0.
                registers[rd] = operation(registers[rs1], registers[rs2] | immediate)
                marks[rd] = marks[rs1] | marks[rs2]
                hart.pc = pc + size
            else:
                self._index = index
                runs(decoded)
                marks[0] = 0
        raise Trap(hart.pc, f"no end after {limit:,} instructions")

    def _prepared(self, pc: int) -> _Prepared:
        hart = self._hart
        decoded = decode_at(hart.memory, pc - hart.base, hart.xlen)
        if decoded is None:
            raise Trap(pc, "an instruction outside RV32 and RV64 with I, M, C, Zba and Zbb")
        runs, operation = self._method_for(decoded), None
        if pc in self._code.inlined:
            runs = self._inlined
        elif decoded.kind in (Kind.REGISTER, Kind.IMMEDIATE) and decoded.rd and not self._may_vary(decoded):
            operation = operations(hart.xlen)[decoded.mnemonic]
        immediate = decoded.imm % (1 << hart.xlen)
        return _Prepared(operation, decoded.rd, decoded.rs1, decoded.rs2, immediate, decoded.size, runs, decoded)

    def _method_for(self, decoded: Decoded) -> Callable[[Decoded], None]:
        match decoded.kind:
            case Kind.LOAD:
                return self._load
            case Kind.STORE:
                return self._store
            case Kind.BRANCH:
                return self._branch
            case Kind.JAL | Kind.JALR:
                return self._jump
        return self._compute

    def _may_vary(self, decoded: Decoded) -> bool:
        """Whether this is a division, or an instruction whose time the core's costs tie to a register's value."""
        if decoded.kind is not Kind.REGISTER:
            return False
        kind = kind_of(decoded.mnemonic)
        cost = self._costs.of(kind)
        return kind == "div" or bool(cost.early_exit or cost.by_distance)

    def _inlined(self, decoded: Decoded) -> None:
        if not self._open:
            self._left_out[self._code.inlined[self._hart.pc]] += 1
        self._method_for(decoded)(decoded)
        self._marks[decoded.rd] &= _RELEASED

    def _compute(self, decoded: Decoded) -> None:
        mark = self._marks[decoded.rs1] | self._marks[decoded.rs2]
        if mark == _SECRET and self._may_vary(decoded):
            if kind_of(decoded.mnemonic) == "div":
                self._note("division")
            else:
                self._note_operand(decoded)
        self._hart.execute(decoded)
        self._marks[decoded.rd] = mark

    def _note_operand(self, decoded: Decoded) -> None:
        """Notes the cycles that a secret operand adds or saves."""
        hart, cost = self._hart, self._costs.of(kind_of(decoded.mnemonic))
        register = decoded.rs1 if cost.early_exit and cost.early_exit.operand == 1 else decoded.rs2
        if self._marks[register] == _SECRET and (use := self._note("operand")):
            value = hart.registers[register]
            if cost.early_exit:
                use.delays.add(-cost.early_exit.saved(hart.xlen - value.bit_length()))
            else:
                use.delays.add(cost.by_distance[value % hart.xlen % len(cost.by_distance)])

    def _load(self, decoded: Decoded) -> None:
        start, end = self._access(decoded)
        self._marks[decoded.rd] = _SECRET if any(self._marked_bytes[start:end]) else self._marks[decoded.rs1]

    def _store(self, decoded: Decoded) -> None:
        start, end = self._access(decoded)
        is_secret = self._marks[decoded.rs1] | self._marks[decoded.rs2]
        self._marked_bytes[start:end] = (b"\1" if is_secret else b"\0") * (end - start)
        if is_secret and self._windows:
            for first in range(end - _WINDOW, start - _WINDOW, -_WINDOW):
                if bytes(self._hart.memory[first : first + _WINDOW]) in self._windows:
                    self._marked_bytes[first : first + _WINDOW] = bytes(_WINDOW)

    def _access(self, decoded: Decoded) -> tuple[int, int]:
        """Runs a load or a store. Returns the offsets in memory between which it lies."""
        hart = self._hart
        if self._marks[decoded.rs1] == _SECRET:
            self._note("address")
        start = (hart.registers[decoded.rs1] + decoded.imm) % (1 << hart.xlen) - hart.base
        hart.execute(decoded)
        return start, start + ACCESSES[decoded.mnemonic].size

    def _branch(self, decoded: Decoded) -> None:
        mark = self._marks[decoded.rs1] | self._marks[decoded.rs2]
        if mark == _SECRET:
            self._note("branch")
        elif mark == _RELEASED:
            self._steered = True
        self._hart.execute(decoded)

    def _jump(self, decoded: Decoded) -> None:
        """Keeps the list of open calls. A function that is entered by a tail call returns when its caller does."""
        hart, frames, site = self._hart, self._frames, self._hart.pc
        self._branch(decoded)
        self._marks[decoded.rd] = 0
        if decoded.rd:
            frames.append(_Frame(site, site + decoded.size))
        elif frames and frames[-1].returns_to == hart.pc:
            frames.pop()
        if self._open and len(frames) < self._open.depth:
            self._left_out[self._open.name] += self._index - self._open.start
            self._steered = self._steered or bool(self._marks[A0])
            self._open, self._marks[A0] = None, 0
        elif not self._open and (name := self._code.entries.get(hart.pc) or self._called_when_inlined(site, decoded)):
            self._open = _OpenCall(name, len(frames), self._index)

    def _called_when_inlined(self, site: int, decoded: Decoded) -> str | None:
        """The public function to which this call belongs, if the call was inlined from one."""
        return self._code.inlined.get(site) if decoded.rd else None

    def _note(self, use: Use) -> SecretUse | None:
        """Notes the instruction at the PC, unless it belongs to a public function."""
        pc = self._hart.pc
        if self._open or pc in self._code.inlined:
            self._steered = True
            return None
        if pc not in self._uses:
            self._uses[pc] = SecretUse(use, pc, self._index, tuple(frame.site for frame in reversed(self._frames)))
        self._uses[pc].times += 1
        return self._uses[pc]
