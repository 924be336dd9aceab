"""Reads coefficients as people save them."""

import itertools
import re
from collections.abc import Iterator

from nttbench import limits
from nttbench.errors import UsageError
from nttbench.ring.contract import Coefficients, Contract
from nttbench.ring.matrix import MatrixContract

_COMMENT = re.compile(r"(?:(?:#|//).*+\s*+)++|/\*[\s\S]*?(?:\*/|(?P<unclosed>\Z))")
# What Python, NumPy and C write around a list: `a =`, `int16_t a[256] =`, `array(`, `np.int64(`, `dtype=int16`.
_WRAPPING = re.compile(r"^[^=\n]*+=(?=\s*+(?:[\[({]|[\w.]*array\())|\b[\w.]{0,9}(?:array|int\d+)\(|, *dtype=\w+", re.M)
# Two separators in a row hold an empty word.
_WORD = re.compile(r"(?P<word>[^\s,;\[\](){}\"']+)|[,;](?=(?:[^\S\n]|[\"'])*+[,;])")
_INTEGER = re.compile(r"([+-]?(?:0x[0-9a-f]{1,80}|[0-9]{1,80}))[ul]{0,3}", re.IGNORECASE)
# As Python and numpy.savetxt write them. 1.2E+18 may have been rounded, and 1.000 may be a thousand.
_FLOAT = re.compile(r"[+-]?[0-9]{1,40}\.(?:0?|[0-9]{16,40}e[+-]?[0-9]{1,2})")
_BARE_HEX = re.compile(r"@?[0-9a-f_]+", re.IGNORECASE)
_LIKE_A_NUMBER = re.compile(r"[+-]?\d")
_MOST_TITLE_LINES = 50
_LARGEST_EXACT_FLOAT = 1 << 53
_MOST_COUNTED = 200_000


def largest_file(contract: Contract) -> int:
    """The most bytes that the input of one call may take."""
    return limits.COEFFICIENT_FILE_BYTES + limits.BYTES_PER_COEFFICIENT * contract.operands * contract.ring.n


def parse_coefficients(text: str, contract: Contract) -> Coefficients:
    """The whole input of one call: for a product, its two operands one after the other."""
    text, count = _numbers_only(text), contract.operands * contract.ring.n
    start = _end_of_title(text, contract)
    words = _WORD.finditer(text, start)
    values: list[int] = []
    for match in words:
        word = match["word"] or ""
        value = _number(word.replace("\N{MINUS SIGN}", "-"))
        if value is None:
            found = f"{word[:40]!r}, not an exact integer; write it in decimal, or in hexadecimal after 0x"
            if _BARE_HEX.fullmatch(word):
                found += ", or give --input-format hex"
            fault = found if word else "empty"
        elif word.isdigit() and text[match.start() - 1 : match.end() + 1] == f"({word})":
            fault = f"({word}), which in a spreadsheet means -{word}; write it without the brackets"
        elif len(values) == count:
            fault = f"one too many, as there are {_total(count + 1, words)}: {wanted_count(contract)}"
        elif value not in (valid := contract.range_at(len(values))):
            fault = f"{word}, outside the kernel's input range {valid}"
        else:
            values.append(value)
            continue
        raise UsageError(f"coefficient {len(values)} (line {line_of(match)}) is {fault}")
    if len(values) < count:
        found = f"there are only {len(values)}"
        if start:
            found += f" below {text[:start].split()[-1][:40]!r}, which was taken for a header"
        raise UsageError(f"coefficient {len(values)} is missing, as {found}: {wanted_count(contract)}")
    return tuple(values)


def without_comments(text: str) -> str:
    """The same lines without the comments of Python, C and Verilog."""
    return _COMMENT.sub(_blank, text)


def _end_of_title(text: str, contract: Contract) -> int:
    """Where the numbers start, below any title and header rows.

    A row with a number in it may be a row of data with a slip, so it is passed over only if a whole input follows.
    A row with half a polynomial's numbers is data in any case.
    """
    end, end_of_words, position, has_number = 0, 0, 0, False
    for row in text.split("\n", _MOST_TITLE_LINES)[:-1]:
        position += len(row) + 1
        words = [match["word"].replace("\N{MINUS SIGN}", "-") for match in _WORD.finditer(row) if match["word"]]
        if not words:
            continue
        numbers = sum(_number(word) is not None for word in words)
        if numbers >= min(len(words), contract.ring.n // 2):
            break
        end = position
        has_number = has_number or any(map(_LIKE_A_NUMBER.match, words))
        if not has_number:
            end_of_words = end
    if not end:
        return 0
    count = contract.operands * contract.ring.n
    below = list(itertools.islice(_WORD.finditer(text, end), count + 1))
    if not below or (has_number and len(below) != count):
        return end_of_words
    rows = sum(1 for row in text[end:].split("\n") if row.strip())
    if rows == contract.ring.n and len(below) > rows:
        raise UsageError(
            f"line {line_of(below[0])} starts a table of {rows} rows and several columns, which is read row by row; "
            "keep only the coefficients, in one column, with a product's second operand below its first"
        )
    return end


def _number(word: str) -> int | None:
    if match := _INTEGER.fullmatch(word):
        return int(match[1], 16 if "x" in word.lower() else 10)
    if _FLOAT.fullmatch(word) and float(word).is_integer() and abs(float(word)) < _LARGEST_EXACT_FLOAT:
        return int(float(word))
    return None


def _numbers_only(text: str) -> str:
    """The same lines without comments, wrapping, and the separators at their ends."""
    text = _WRAPPING.sub(_blank, without_comments(text))
    return "\n".join([row.rstrip(",; \t\r") for row in text.split("\n")])


def _blank(noise: re.Match[str]) -> str:
    if noise.lastgroup == "unclosed":
        raise UsageError(f"the comment that /* opens in line {line_of(noise)} is never closed")
    return " " + "\n" * noise[0].count("\n")


def line_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def _total(seen: int, rest: Iterator[re.Match[str]]) -> str:
    more = sum(1 for _ in itertools.islice(rest, _MOST_COUNTED))
    return str(seen + more) if more < _MOST_COUNTED else f"at least {seen + more}"


def wanted_count(contract: Contract) -> str:
    if isinstance(contract, MatrixContract):
        return (
            f"{contract.kind} takes a {contract.shape} matrix, row by row, and then a vector: "
            f"{contract.operands} polynomials of {contract.ring.n} coefficients"
        )
    operands = "two operands of " if contract.operands == 2 else ""
    return f"{contract.kind} takes {operands}{contract.ring.n} coefficients"
