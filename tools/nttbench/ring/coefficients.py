"""Reads coefficients as people save them."""

import re
from collections.abc import Iterator

from nttbench.errors import UsageError
from nttbench.ring.contract import Coefficients, Contract

_COMMENT = re.compile(r"(?:#|//).*|/\*[\s\S]*?\*/")
# What Python, NumPy and C write around a list: `a =`, `int16_t a[256] =`, `array(`, `np.int64(`, `dtype=int16`.
_WRAPPING = re.compile(r"^[^=\n]*=(?=\s*(?:[\[({]|[\w.]*array\())|\b[\w.]{0,9}(?:array|int\d+)\(|, *dtype=\w+", re.M)
_TOKEN = re.compile(r"[^\s,;\[\](){}\"']+|[,;\[\](){}]")
_INTEGER = re.compile(r"([+-]?(?:0x[0-9a-f]{1,80}|[0-9]{1,80}))[ul]{0,3}", re.IGNORECASE)
# As Python and numpy.savetxt write them. 1.2E+18 may have been rounded, and 1.000 may be a thousand.
_FLOAT = re.compile(r"[+-]?[0-9]{1,40}\.(?:0?|[0-9]{16,40}e[+-]?[0-9]{1,2})")
_SEPARATORS = (",", ";")
_LARGEST_EXACT_FLOAT = 1 << 53


def parse_coefficients(text: str, contract: Contract) -> Coefficients:
    """The whole input of one call: for a product, its two operands one after the other."""
    words, count = list(_words(text)), contract.operands * contract.ring.n
    values = []
    for index, (word, line) in enumerate(words):
        place = f"coefficient {index} (line {line})"
        value = _number(word.replace("\N{MINUS SIGN}", "-"))
        if value is None:
            found = f"{word[:40]!r}, not an exact integer; write it in decimal, or in hexadecimal after 0x"
            raise UsageError(f"{place} is {found if word else 'empty'}")
        if index == count:
            raise UsageError(f"{place} is one too many, as there are {len(words)}: {_wanted(contract)}")
        if value not in contract.input:
            raise UsageError(f"{place} is {word}, outside the kernel's input range {contract.input}")
        values.append(value)
    if len(values) < count:
        raise UsageError(f"coefficient {len(values)} is missing, as there are only {len(values)}: {_wanted(contract)}")
    return tuple(values)


def _number(word: str) -> int | None:
    if match := _INTEGER.fullmatch(word):
        return int(match[1], 16 if "x" in word.lower() else 10)
    if _FLOAT.fullmatch(word) and float(word).is_integer() and abs(float(word)) < _LARGEST_EXACT_FLOAT:
        return int(float(word))
    return None


def _words(text: str) -> Iterator[tuple[str, int]]:
    """Each with its line. Two separators in a row hold an empty word, unless only separators follow on the line."""
    for noise in (_COMMENT, _WRAPPING):
        text = noise.sub(lambda match: " " + "\n" * match[0].count("\n"), text)
    for line, row in enumerate(text.split("\n"), 1):
        separated = False
        for token in _TOKEN.findall(row.rstrip(",; \t\r")):
            if token in _SEPARATORS and separated:
                yield "", line
            elif token not in (*_SEPARATORS, *"[](){}"):
                yield token, line
            separated = token in _SEPARATORS


def _wanted(contract: Contract) -> str:
    operands = "two operands of " * (contract.operands == 2)
    return f"{contract.kind} takes {operands}{contract.ring.n} coefficients"
