"""Follows every path from a kernel's entry, to find the code that it can reach and the stack that it reserves.

Paint shows only the words that a kernel wrote, and most cores give no view of sp. The listing shows what
is reserved, and gives the same figure for every back end.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from nttbench.riscv.instructions import BRANCHES, Listing
from nttbench.riscv.operands import GP, PRESERVED, RA, SP, TP, ZERO, Decoded, Kind

_CALLEE_SAVED = frozenset(PRESERVED) - {GP, TP}
_MAX_NESTING = 200


class KnownValue(NamedTuple):
    """A constant, or an offset from what sp or the return address was when the function was entered."""

    base: Literal["zero", "sp", "link"]
    offset: int


Registers = dict[int, KnownValue]  # Those that are known.
_ZERO = KnownValue("zero", 0)


@dataclass
class Reach:
    """What a call can reach.

    `stack_exact` falls with recursion or a computed sp, and both flags with a computed jump.
    """

    addresses: set[int] = field(default_factory=set)
    stack_bytes: int = 0
    all_code_found: bool = True
    stack_exact: bool = True


@dataclass
class _Function:
    depth: int = 0
    sp_on_return: int = 0  # Not 0 in the helpers of -msave-restore.
    may_return: bool = False  # A compiler puts nothing behind a call of exit, so the next function follows.


def follow(listing: Listing, entry: int) -> Reach:
    """The code that a call of `entry` can reach, and the stack that it reserves."""
    walk = _Walk(listing)
    walk.reach.stack_bytes = walk.function(entry, RA).depth
    return walk.reach


class _Walk:
    def __init__(self, listing: Listing) -> None:
        self.reach = Reach()
        self._listing = listing
        self._joins = {i.target for i in listing.values() if i.mnemonic in BRANCHES or i.mnemonic == "jal"}
        self._done: dict[int, _Function] = {}
        self._open: set[int] = set()

    def function(self, entry: int, link: int) -> _Function:
        if entry in self._open or len(self._open) > _MAX_NESTING:
            self.reach.stack_exact = False
            return _Function(may_return=True)
        if entry not in self._done:
            self._open.add(entry)
            function = _Function()
            seen: dict[int, Registers] = {}
            paths = [(entry, {ZERO: _ZERO, SP: KnownValue("sp", 0), link: KnownValue("link", 0)})]
            while paths:
                paths += self._straight_line(*paths.pop(), seen, function)
            self._open.remove(entry)
            self._done[entry] = function
        return self._done[entry]

    def _straight_line(
        self, start: int, registers: Registers, seen: dict[int, Registers], function: _Function
    ) -> list[tuple[int, Registers]]:
        """Walks up to the next jump or join, and returns where to go on."""
        if start in seen:
            registers = {index: value for index, value in seen[start].items() if registers.get(index) == value}
            if registers == seen[start]:
                return []
        seen[start], registers, address = registers, dict(registers), start
        while instruction := self._listing.get(address):
            self.reach.addresses.add(address)
            pc, decoded, address = address, instruction.decoded, address + instruction.size
            if instruction.mnemonic == "ebreak":
                return []
            if not decoded:
                _assign(registers, instruction.destination, None)
            elif decoded.kind is Kind.BRANCH:
                return [(instruction.target, registers), (address, registers)]
            elif instruction.is_call:
                if not self._call(decoded, pc, registers, function).may_return:
                    return []
            elif decoded.kind in (Kind.JAL, Kind.JALR):
                return self._jump(decoded, pc, registers, function)
            else:
                _assign(registers, decoded.rd, _result(decoded, pc, registers))
            function.depth = max(function.depth, self._depth(registers))
            if address in self._joins:
                return [(address, registers)]
        function.may_return = True  # Nothing is known of what lies outside the listing.
        return []

    def _depth(self, registers: Registers) -> int:
        sp = registers.get(SP, _ZERO)
        self.reach.stack_exact &= sp.base == "sp"
        return -sp.offset if sp.base == "sp" else 0

    def _call(self, call: Decoded, pc: int, registers: Registers, caller: _Function) -> _Function:
        """Follows a call, and returns the function that it calls."""
        target, callee = _destination(call, pc, registers), _Function(may_return=True)
        if target and target.base == "zero":
            callee = self.function(target.offset % (1 << 32), call.rd)
        else:
            self.reach.all_code_found = self.reach.stack_exact = False
        caller.depth = max(caller.depth, self._depth(registers) + callee.depth)
        for index, value in list(registers.items()):
            if index == call.rd or not (index in _CALLEE_SAVED or value.base == "link"):
                _assign(registers, index, None)
        _assign(registers, SP, _sum(registers.get(SP), KnownValue("zero", callee.sp_on_return)))
        return callee

    def _jump(self, jump: Decoded, pc: int, registers: Registers, function: _Function) -> list[tuple[int, Registers]]:
        target = _destination(jump, pc, registers)
        if target and target.base == "zero":
            return [(target.offset % (1 << 32), registers)]
        function.may_return = True
        if (target and target.base == "link") or (jump.rs1, jump.imm) == (RA, 0):
            function.sp_on_return = -self._depth(registers)
        else:
            self.reach.all_code_found = self.reach.stack_exact = False
        return []


def _destination(jump: Decoded, pc: int, registers: Registers) -> KnownValue | None:
    if jump.kind is Kind.JAL:
        return KnownValue("zero", pc + jump.imm)
    return _sum(registers.get(jump.rs1), KnownValue("zero", jump.imm))


def _assign(registers: Registers, index: int, value: KnownValue | None) -> None:
    if index == ZERO:
        return
    if value is None:
        registers.pop(index, None)
    else:
        registers[index] = value


def _result(instruction: Decoded, pc: int, registers: Registers) -> KnownValue | None:
    """The result of an instruction, if it is one of the few with which code computes sp and jump targets."""
    left, right = registers.get(instruction.rs1), registers.get(instruction.rs2)
    match instruction.mnemonic:
        case "lui":
            return KnownValue("zero", instruction.imm)
        case "auipc":
            return KnownValue("zero", pc + instruction.imm)
        case "addi" | "addiw":
            return _sum(left, KnownValue("zero", instruction.imm))
        case "add":
            return _sum(left, right)
        case "sub" if right and right.base == "zero":
            return _sum(left, KnownValue("zero", -right.offset))
    return None


def _sum(left: KnownValue | None, right: KnownValue | None) -> KnownValue | None:
    if left is None or right is None or "zero" not in (left.base, right.base):
        return None
    return KnownValue(right.base if left.base == "zero" else left.base, left.offset + right.offset)
