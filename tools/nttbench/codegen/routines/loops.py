"""What all generated functions are made of: counted loops, rows of twiddles, and a stack frame."""

import math
from collections.abc import Sequence

from nttbench.codegen.arithmetic.base import Arithmetic
from nttbench.codegen.assembler.assembly import DataTable, Line, Macro, add_constant, load_constant
from nttbench.codegen.assembler.encoding import code_bytes
from nttbench.codegen.assembler.target import PRESERVED

_BRANCH_REACH = 4096


def loop(label: str, body: list[Line], count: int, pointer: str, stride: int, end: str) -> list[Line]:
    """Runs the body `count` times, stepping the pointer. For a count of 1 the pointer stays."""
    if count == 1:
        return body
    lines = [Line(f"{label}:", turns=count), *body, *add_constant(pointer, pointer, stride)]
    if code_bytes(lines) <= _BRANCH_REACH:
        lines.append(Line("bne", (pointer, end, f"{label}b"), turns=count))
    else:
        lines += [Line("beq", (pointer, end, "3f")), Line("j", (f"{label}b",), turns=count), Line("3:")]
    return [*add_constant(end, pointer, count * stride), *lines]


def twiddle_table(
    name: str, arithmetic: Arithmetic, keys: Sequence[int], rows: Sequence[Sequence[int]], derives: bool = False
) -> DataTable:
    """The rows of twiddles. If the code `derives` their second words, the table holds only the first."""
    entries = tuple(word for row in rows for w in row for word in arithmetic.words(w)[: 1 if derives else None])
    form = "as the first word that mulmod takes" if derives else "in the form that mulmod takes"
    comment = f"Each row holds {', '.join(f'w{key}' for key in keys)}, {form}."
    return DataTable(name, comment, arithmetic.word_bits, entries, len(entries) // len(rows))


def framed(lines: list[Line], arithmetic: Arithmetic, stack_words: int) -> tuple[Line, ...]:
    """A whole function: saves what the lines overwrite, and loads the arithmetic's constants."""
    target, size = arithmetic.target, arithmetic.target.xlen // 8
    used = {operand for line in lines for operand in line.operands} | set(arithmetic.homes.values())
    macros = {line.op for line in lines if isinstance(line.op, Macro)}
    if any(line.op == "call" for macro in macros for line in macro.body):
        used.add("ra")
    saved = [register for register in PRESERVED if register in used]
    places = [(register, f"{(stack_words + index) * size}(sp)") for index, register in enumerate(saved)]
    frame = math.ceil((stack_words + len(saved)) * size / 16) * 16
    return (
        *add_constant("sp", "sp", -frame),
        *(Line(target.store(target.xlen), place) for place in places),
        *(load_constant(name, value) for name, value in arithmetic.registers.items() if value is not None),
        *lines,
        Line(""),
        *(Line(target.load(target.xlen), place) for place in places),
        *add_constant("sp", "sp", frame),
        Line("ret"),
    )
