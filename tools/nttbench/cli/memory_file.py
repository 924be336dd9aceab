"""Reads coefficients from a file in the format of Verilog's $readmemh."""

import re

from nttbench.cli.input_file import line_of, wanted_count, without_comments
from nttbench.errors import UsageError
from nttbench.ring.contract import Coefficients, Contract

SUFFIXES = (".hex", ".mem", ".memh", ".vmem")

_WORD = re.compile(r"(?P<at>@?)(?:0x)?(?P<digits>[0-9a-f][0-9a-f_]{0,199})", re.IGNORECASE)


def parse_memory(text: str, contract: Contract, bits: int | None = None) -> Coefficients:
    """The whole input of one call. Words are in two's complement of `bits` bits, or else of as many as they have."""
    words = _words_in_order(without_comments(text), contract)
    digits = [word[0].lower().removeprefix("0x").replace("_", "") for word in words]
    width = bits or _signed_width(max(map(len, digits)), contract)
    values = []
    for index, word in enumerate(words):
        value, valid = int(digits[index], 16), contract.range_at(index)
        if width and valid.low < 0 and value >> (width - 1) == 1:
            value -= 1 << width
        if value not in valid or (bits and int(digits[index], 16) >> bits):
            hint = "" if bits or valid.low >= 0 else "; for two's complement, give --input-bits"
            where = f"of {bits} bits in" if bits else "in"
            raise UsageError(
                f"coefficient {index} (line {line_of(word)}) is hexadecimal {word[0]}, or {value}, "
                f"and no number {where} the kernel's input range {valid}{hint}"
            )
        values.append(value)
    return tuple(values)


def _signed_width(digits: int, contract: Contract) -> int | None:
    """The width of such words, if they can hold every input with a sign. Narrower ones are unsigned residues."""
    half = 1 << (4 * digits - 1)
    return 4 * digits if all(-half <= valid.low and valid.high < half for valid in contract.input_ranges) else None


def _words_in_order(text: str, contract: Contract) -> list[re.Match[str]]:
    """The word at each address. Every address of the input must be given just once."""
    count, address = contract.operands * contract.ring.n, 0
    words: dict[int, re.Match[str]] = {}
    for word in re.finditer(r"\S+", text):
        parts = _WORD.fullmatch(word[0])
        if not parts:
            fault = f"{word[0][:40]!r} is no hexadecimal word; if this is no $readmemh file, give --input-format text"
        elif parts["at"]:
            address = int(parts["digits"].replace("_", ""), 16)
            continue
        elif address >= count:
            fault = f"the address @{address:x} is past the end: {wanted_count(contract)}, one a word from @0"
        elif address in words:
            fault = f"the address @{address:x} was given before, in line {line_of(words[address])}"
        else:
            words[address] = word
            address += 1
            continue
        raise UsageError(f"line {line_of(word)}: {fault}")
    if len(words) < count:
        missing = next(index for index in range(count) if index not in words)
        raise UsageError(f"coefficient {missing} (@{missing:x}) is missing: {wanted_count(contract)}")
    return [words[index] for index in range(count)]
