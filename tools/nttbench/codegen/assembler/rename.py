"""Gives the values of a scheduled loop body registers."""

from collections.abc import Sequence

from nttbench.codegen.assembler.assembly import Line
from nttbench.codegen.assembler.dependences import Node
from nttbench.codegen.assembler.encoding import COMMUTATIVE, POPULAR, address
from nttbench.riscv.instructions import LOADS, STORES

_SHORT_LIFE = 12  # In instructions. The few popular registers serve most if their values soon make way.


def renamed(order: Sequence[Node], pool: Sequence[str], rotates: bool) -> list[Line]:
    """The lines in this order, on registers of the pool.

    If it `rotates`, each result goes where the last write is longest past. Otherwise it takes the fewest registers,
    and a result replaces an operand where it can, as compressed instructions need.
    """
    times = {node: time for time, node in enumerate(order)}
    ends = {node: max((times[user] for user in node.users), default=times[node]) for node in order if node.defines}
    free, homes, lines = list(pool if rotates else pool[: _most_alive(order, ends)]), dict[Node, str](), []
    written = dict.fromkeys(pool, -len(order))
    for time, node in enumerate(order):
        names = {name: homes[source] for name, source in node.sources.items()}
        dying = [homes[source] for source in node.sources.values() if ends[source] == time]
        free += dying
        operands = [names.get(operand, operand) for operand in node.line.operands]
        if node.line.op in LOADS or node.line.op in STORES:
            offset, base = address(operands[1])
            operands[1] = f"{offset}({names.get(base, base)})"
        if node.defines:
            if rotates:
                home = min(free, key=written.__getitem__)
            else:
                home = _in_place(node.line, operands, dying) or _choose(free, dying, ends[node] - time <= _SHORT_LIFE)
            operands[0] = homes[node] = home
            written[home] = time + node.latency
            if node.users:
                free.remove(operands[0])
        lines.append(node.line._replace(operands=tuple(operands)))
    return lines


def _most_alive(order: Sequence[Node], ends: dict[Node, int]) -> int:
    alive = most = 0
    for time, node in enumerate(order):
        alive -= sum(ends[source] == time for source in node.sources.values())
        if node.defines:
            most = max(most, alive + 1)
        if node.users:
            alive += 1
    return most


def _in_place(line: Line, operands: list[str], dying: list[str]) -> str | None:
    """The register of an operand that is no longer needed, and that a compressed instruction could overwrite."""
    sources = operands[1:] if line.op in COMMUTATIVE else operands[1:2]
    return next((source for source in sources if source in dying), None)


def _choose(free: list[str], dying: list[str], short_lived: bool) -> str:
    """A popular register for a short life and another for a long one. Among those, an operand's or the longest free."""
    return min(free, key=lambda register: ((register in POPULAR) != short_lived, register not in dying))
