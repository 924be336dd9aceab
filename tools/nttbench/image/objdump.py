"""objdump's listing of an image, as instructions."""

import re
from pathlib import Path

from nttbench.riscv.decode import decode
from nttbench.riscv.instructions import Instruction, Listing
from nttbench.riscv.isa import Isa
from nttbench.toolchain.compiler import Compiler
from nttbench.toolchain.process import output_of

_LINE = re.compile(r"^ *([0-9a-f]+):\t([0-9a-f]+) *\t(\S+)\t?([^#<\n]*)(.*)", re.MULTILINE)
_SOURCE = re.compile(r"^(\S.*):(\d+)(?: \(discriminator \d+\))?$")
_INLINED_BY = re.compile(r"^inlined by .* \((\S+)\)$")


def disassemble(compiler: Compiler, elf: Path, *flags: str) -> str:
    """What objdump prints of the code."""
    command: list[str | Path] = [
        compiler.objdump,
        "--disassemble",
        "--disassemble-zeroes",
        "-Mno-aliases",
        *flags,
        elf.name,
    ]
    return output_of(command, elf.parent)


def name_the_isa(compiler: Compiler, elf: Path, offsets: list[int], isa: Isa) -> None:
    """Adds mapping symbols that tell objdump which instructions start at these offsets into .text.

    Clang writes none. objdump would carry on as in the section before: without compressed instructions, or as data.
    """
    symbols = [f"--add-symbol=$x{isa}=.text:{offset},local" for offset in offsets]
    output_of([compiler.objcopy, *symbols, elf.name], elf.parent)


def parse_listing(text: str, xlen: int) -> Listing:
    """The instructions in what objdump printed, by their addresses."""
    instructions = (_instruction(xlen, *match) for match in _LINE.findall(text))
    return {instruction.address: instruction for instruction in instructions}


def source_lines(compiler: Compiler, elf: Path) -> dict[int, tuple[Path, int]]:
    """The file and line of each instruction that has one."""
    lines, current = {}, None
    for row in disassemble(compiler, elf, "--line-numbers").splitlines():
        if match := _LINE.match(row):
            if current:
                lines[int(match[1], 16)] = current
        elif match := _SOURCE.match(row):
            current = (elf.parent / match[1], int(match[2]))
        elif row.endswith("():"):
            current = None
    return lines


def inlined_functions(compiler: Compiler, elf: Path) -> dict[int, list[str]]:
    """The functions that each inlined instruction came from, the innermost first, without the one that it lies in."""
    found: dict[int, list[str]] = {}
    innermost = ""
    outer: list[str] = []
    for row in disassemble(compiler, elf, "--line-numbers", "--inlines").splitlines():
        if match := _LINE.match(row):
            if outer:
                found[int(match[1], 16)] = [innermost, *outer[:-1]]
            outer = []
        elif match := _INLINED_BY.match(row):
            outer.append(match[1])
        elif row.endswith("():"):
            innermost = row.removesuffix("():")
    return found


def _instruction(xlen: int, address: str, encoding: str, mnemonic: str, operands: str, remark: str) -> Instruction:
    text, word = f"{mnemonic:7} {operands}{remark}".rstrip(), int(encoding, 16)
    decoded = None if mnemonic.startswith(".") else decode(word, xlen)
    if mnemonic.startswith("c."):
        mnemonic = decoded.mnemonic if decoded else mnemonic[2:].removesuffix("sp")
    return Instruction(int(address, 16), len(encoding) // 2, word, mnemonic, text, decoded)
