"""The formulas of manifests, such as `2^16 * psi^rev(k)`, and ranges, such as `(-q, 2q)`."""

import ast
import functools
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from nttbench import limits
from nttbench.errors import UsageError
from nttbench.ring.ring import Ring, bit_reverse

_TOKEN = re.compile(r"\w+|\S")
_COMMENT = re.compile(r"#[^\r\n]*")
_QUOTED_CHARACTERS = 120
_OPERATORS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
}


@dataclass(frozen=True)
class Interval:
    """The integers from `low` to `high`, both included."""

    low: int
    high: int

    def __contains__(self, value: int) -> bool:
        return self.low <= value <= self.high

    def __str__(self) -> str:
        return f"[{self.low}, {self.high}]"

    def covers(self, other: "Interval") -> bool:
        return self.low <= other.low and other.high <= self.high


def integer(formula: str | int, ring: Ring, **more: int) -> int:
    """The value over the integers; `/` rounds down."""
    return _evaluate(formula, _names(ring) | more, None)


def residue(formula: str | int, ring: Ring, **more: int) -> int:
    """The value in [0, q); `/` and negative powers invert mod q. Exponents stay integers."""
    return _evaluate(formula, _names(ring) | more, ring.q) % ring.q


@functools.lru_cache(maxsize=256)  # The ops of a scheme's kernels share a few ranges.
def interval(text: str, ring: Ring) -> Interval:
    """The range that a text such as `[0, 2q)` stands for. A round bracket leaves its end out."""
    match = re.fullmatch(r"\s*([\[(])([^,]+),([^,]+)([\])])\s*", text)
    if not match:
        raise UsageError(f'"{text}" is not a range; write one like "[0, q)" or "(-2q, 2q)"')
    low, high = integer(match[2], ring), integer(match[3], ring)
    if match[1] == "(":
        low += 1
    if match[4] == ")":
        high -= 1
    if low > high:
        raise UsageError(f'the range "{text}" is empty')
    return Interval(low, high)


def bind(formula: str | int, values: Mapping[str, int]) -> str:
    """The formula with numbers in place of these names."""

    def number(name: re.Match[str]) -> str:
        if (value := values.get(name[0])) is None:
            return name[0]
        return f"({value})" if value < 0 else str(value)

    _check_length(str(formula))
    return re.sub(r"\b[A-Za-z_]\w*", number, str(formula))


def one_line(formula: str | int) -> str:
    """A valid formula without its comments and line breaks. What is left cannot end a comment in C or Verilog."""
    return " ".join(_COMMENT.sub("", str(formula)).replace("\\", " ").split())


def _names(ring: Ring) -> dict[str, int]:
    return {"n": ring.n, "q": ring.q, "psi": ring.psi, "logn": ring.log_n, "layers": ring.layers}


def _evaluate(formula: str | int, names: Mapping[str, int], modulus: int | None) -> int:
    try:
        return _value(_parse(str(formula)), names, modulus)
    except (SyntaxError, ValueError, ZeroDivisionError) as error:
        reason = error.msg if isinstance(error, SyntaxError) else error
        raise _cannot_evaluate(str(formula), reason) from None
    except (MemoryError, RecursionError):  # Python's parser reports either.
        raise _cannot_evaluate(str(formula), "it is nested too deeply") from None


def _cannot_evaluate(formula: str, reason: object) -> UsageError:
    shown = formula if len(formula) <= _QUOTED_CHARACTERS else f"{formula[:_QUOTED_CHARACTERS]}..."
    return UsageError(f'cannot evaluate "{" ".join(shown.split())}": {reason}')


def _check_length(formula: str) -> None:
    if len(formula) > limits.FORMULA_CHARACTERS:
        raise _cannot_evaluate(formula, f"it has more than {limits.FORMULA_CHARACTERS:,} characters")
    if len(_TOKEN.findall(_COMMENT.sub("", formula))) > limits.FORMULA_TOKENS:
        raise _cannot_evaluate(formula, f"it has more than {limits.FORMULA_TOKENS} numbers, names and signs")


@functools.lru_cache(maxsize=4096)
def _parse(formula: str) -> ast.expr:
    _check_length(formula)
    explicit = re.sub(r"\b(\d+)\s*([qn])\b", r"\1*\2", formula.strip())
    return ast.parse(explicit.replace("^", "**"), mode="eval").body


def _value(node: ast.expr, names: Mapping[str, int], modulus: int | None) -> int:
    match node:
        case ast.Constant(value=int(number)):
            return _bounded(number, modulus)
        case ast.Name(id=name) if name in names:
            return names[name]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand, names, modulus)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            return _power(_value(left, names, modulus), _value(right, names, None), modulus)
        case ast.BinOp(left=left, op=ast.Div(), right=right) if modulus:
            return _value(left, names, modulus) * pow(_value(right, names, modulus), -1, modulus) % modulus
        case ast.BinOp(left=left, op=ast.Mod(), right=right):
            return _value(left, names, None) % _value(right, names, None)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _bounded(_OPERATORS[type(op)](_value(left, names, modulus), _value(right, names, modulus)), modulus)
        case ast.Call(func=ast.Name(id="rev"), args=[index], keywords=[]):
            return bit_reverse(_value(index, names, None), names["layers"])
        case ast.Call(func=ast.Name(id="max"), args=[left, right], keywords=[]):
            return max(_value(left, names, None), _value(right, names, None))
    raise ValueError(f"'{ast.unparse(node)}' is not an integer, + - * / % ^, rev(), max() or one of {', '.join(names)}")


def _bounded(value: int, modulus: int | None) -> int:
    if modulus:
        return value % modulus
    if value.bit_length() > limits.FORMULA_BITS:
        raise ValueError(f"a value has more than {limits.FORMULA_BITS:,} bits")
    return value


def _power(base: int, exponent: int, modulus: int | None) -> int:
    if modulus:
        return pow(base, exponent, modulus)
    if not 0 <= exponent * base.bit_length() <= limits.FORMULA_BITS:
        raise ValueError(f"the exponent {exponent} is out of range")
    return int(base**exponent)
