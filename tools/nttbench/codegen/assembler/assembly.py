"""Lines of assembly, and the macros that they call."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from nttbench.riscv.instructions import LOADS

Word = int | str  # A number, or an address such as `antilogs + 8`.

_PARAMETER = re.compile(r"\\(\w+)")


@dataclass(frozen=True, eq=False)
class Macro:
    """An assembler macro. `hidden_cycles` is what a loop or a call in the body adds to the cost of its lines."""

    name: str
    parameters: tuple[str, ...]
    comment: str
    body: tuple["Line", ...]
    hidden_cycles: int = 0


class Line(NamedTuple):
    """An instruction, a macro call, a directive, a label or, with no `op`, a comment.

    `origin` is the macro that an instruction was expanded from. A loop's label and its last jump have its `turns`.
    A load that `reads_table` may wait for a slower memory. All loads of a macro do.
    """

    op: Macro | str
    operands: tuple[str, ...] = ()
    comment: str = ""
    origin: Macro | None = None
    turns: int = 0
    reads_table: bool = False


def parse(text: str) -> tuple[Line, ...]:
    """Splits assembly into lines. Statements end at a line break or a semicolon, and `//` starts a comment."""
    lines = []
    for row in text.strip().splitlines():
        code, _, comment = row.partition("//")
        for statement in code.split(";"):
            op, _, operands = statement.strip().partition(" ")
            lines.append(Line(op, tuple(o.strip() for o in operands.split(",") if o.strip()), comment.strip()))
            comment = ""
    return tuple(lines)


def macro(signature: str, comment: str, body: str, hidden_cycles: int = 0) -> Macro:
    """Makes a macro from text. The signature is its name and parameters, as in `lift r, a, q`."""
    (head,) = parse(signature)
    lines = tuple(line._replace(reads_table=True) if line.op in LOADS else line for line in parse(body))
    return Macro(str(head.op), head.operands, comment, lines, hidden_cycles)


def wrapped(text: str) -> list[str]:
    """The text in rows that fit a comment."""
    return [row for paragraph in text.splitlines() for row in textwrap.wrap(paragraph, 110)]


def note(text: str) -> list[Line]:
    """A comment on lines of its own."""
    return [Line("", (), row) for row in wrapped(text)]


def expand(lines: Iterable[Line]) -> Iterator[Line]:
    """Replaces each macro call by its body, whose last line names the macro."""
    for line in lines:
        if isinstance(line.op, str):
            yield line
            continue
        arguments = dict(zip(line.op.parameters, line.operands, strict=True))
        ending = ": ".join(filter(None, (line.op.name, line.comment)))
        for count, inner in enumerate(line.op.body, 1):
            operands = tuple(_substitute(operand, arguments) for operand in inner.operands)
            yield Line(inner.op, operands, ending if count == len(line.op.body) else "", line.op, 0, inner.reads_table)


def _substitute(operand: str, arguments: dict[str, str]) -> str:
    if operand.startswith("\\") and operand[1:] in arguments:
        return arguments[operand[1:]]
    return _PARAMETER.sub(lambda match: arguments[match[1]], operand)


def add_constant(result: str, source: str, amount: int, scratch: str = "t0") -> list[Line]:
    """The lines for result = source + amount. An amount that fits no immediate goes through `scratch`."""
    if amount == 0 and result == source:
        return []
    if fits_immediate(amount):
        return [Line("addi", (result, source, str(amount)))]
    return [Line("li", (scratch, str(amount))), Line("add", (result, source, scratch))]


def load_constant(result: str, value: Word, comment: str = "") -> Line:
    return Line("li" if isinstance(value, int) else "lla", (result, str(value)), comment)


def fits_immediate(value: int) -> bool:
    return -2048 <= value < 2048


def render(lines: Iterable[Line]) -> str:
    """The lines as the text of an assembly file."""
    return "".join(f"{_render(line).rstrip()}\n" for line in lines)


def _render(line: Line) -> str:
    name = line.op if isinstance(line.op, str) else line.op.name
    if not name:
        return f"    // {line.comment}" if line.comment else ""
    code = name if name.endswith(":") else f"    {name:<7} {', '.join(line.operands)}"
    return f"{code:<43} // {line.comment}" if line.comment else code


@dataclass(frozen=True)
class DataTable:
    """Read-only data, with `columns` entries of `bits` bits on a line."""

    name: str
    comment: str
    bits: int
    entries: tuple[Word, ...]
    columns: int = 8

    @property
    def size(self) -> int:
        return len(self.entries) * self.bits // 8


@dataclass(frozen=True)
class Function:
    """A whole function, with its twiddle tables. Only a `public` one is seen outside its file.

    `miss_cycles` is what a call is expected to lose to the data cache.
    """

    name: str
    comment: str
    lines: tuple[Line, ...]
    tables: tuple[DataTable, ...] = ()
    public: bool = False
    miss_cycles: int = 0
