"""Which instructions of a loop body must follow which, once each result has a name of its own."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from nttbench.codegen.assembler import encoding
from nttbench.codegen.assembler.assembly import Line
from nttbench.codegen.assembler.target import Constants, Target
from nttbench.riscv.instructions import LOADS, STORES
from nttbench.timing.ops import TimedOp
from nttbench.timing.pipeline import latency

_BYTES = {"b": 1, "h": 2, "w": 4, "d": 8}


@dataclass(eq=False, slots=True)
class Node:
    """An instruction. If it writes a register that may be renamed, it `defines` a value, and stands for that value.

    `sources` has the values that it reads, by the register in which its line names them, and `users` read its own.
    `followers` must come later, for any reason.
    """

    position: int
    line: Line
    op: TimedOp
    count: int
    latency: int
    defines: bool
    sources: dict[str, "Node"]
    users: list["Node"] = field(default_factory=list)
    followers: list["Node"] = field(default_factory=list)
    leaders: int = 0


def dependences(
    lines: Sequence[Line], pool: Collection[str], table: str, target: Target, constants: Constants
) -> list[Node]:
    """The nodes of straight code. A register of the `pool` holds nothing before it or after it.

    Two pointers may be equal, but arrays never overlap in part, so accesses keep their order where their offsets meet.
    Nothing writes to the `table`.
    """
    nodes: list[Node] = []
    values: dict[str, Node] = {}
    order = _Order()
    latencies: dict[tuple[object, ...], int] = {}
    for position, line in enumerate(lines):
        op = target.timed(line, constants)
        written, read = op.rd, [name for name in (op.rs1, op.rs2) if isinstance(name, str)]
        sources = {name: values[name] for name in read if name in pool}
        key = op.kind, op.distance, op.zeros
        if key not in latencies:
            latencies[key] = latency(target.costs, op)
        node = Node(position, line, op, encoding.instructions(line), latencies[key], written in pool, sources)
        first, second = (sources.get(name, name) if isinstance(name, str) else None for name in (op.rs1, op.rs2))
        node.op = TimedOp(op.kind, node if node.defines else written, first, second, 4, op.distance, op.zeros)
        reads: list[object] = [name for name in read if name not in pool]
        writes: list[object] = [written] if written and not node.defines else []
        if line.op in STORES:
            writes += _places(line)
        elif line.op in LOADS and read[0] != table:
            reads += _places(line)
        leaders = {*sources.values(), *order.leaders(node, reads, writes)}
        for leader in leaders:
            leader.followers.append(node)
        for source in sources.values():
            source.users.append(node)
        node.leaders = len(leaders)
        if node.defines:
            values[str(written)] = node
        nodes.append(node)
    return nodes


def _places(line: Line) -> list[tuple[bool, int]]:
    """The bytes that an access may share with another: whether each is on the stack, and its offset in a window."""
    offset, base = encoding.address(line.operands[1])
    return [(base == "sp", offset + byte) for byte in range(0, _BYTES[str(line.op)[1]], 2)]


class _Order:
    """The reads and writes so far of memory, and of the registers that keep their names."""

    def __init__(self) -> None:
        self._writer: dict[object, Node] = {}
        self._readers: dict[object, list[Node]] = {}

    def leaders(self, node: Node, reads: list[object], writes: list[object]) -> list[Node]:
        """Takes in the next node, and returns those that it must follow."""
        earlier = [self._writer[place] for place in (*reads, *writes) if place in self._writer]
        for place in writes:
            earlier += self._readers.pop(place, [])
            self._writer[place] = node
        for place in reads:
            if place not in writes:
                self._readers.setdefault(place, []).append(node)
        return earlier
