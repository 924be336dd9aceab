"""C that multiplies a coefficient by a constant mod q and brings it into a range, with no branch and no division."""

from dataclasses import dataclass

from nttbench.codegen.bounds import centred, meet
from nttbench.ring.contract import Element
from nttbench.ring.formula import Interval

SAFE_RANGE = Interval(-(1 << 30), (1 << 30) - 1)  # The difference of two such values fits an int32_t.
_MOST_FOLDS = 2  # A third would cost more than a product.
_WORD = 1 << 32

SIGN_MASK = """\
/* Returns -1 if x is negative, and else 0. The empty assembly keeps a compiler from making a branch of it. */
static inline int32_t sign_mask(int32_t x) {
    int32_t mask = x >> 31;
    __asm__("" : "+r"(mask));
    return mask;
}
"""


@dataclass(frozen=True)
class Reduction:
    """Takes an `element` in `source` to `factor` times it mod q, in `target`.

    The target must hold q values within SAFE_RANGE, and q must be below 2^28.
    """

    q: int
    element: Element
    source: Interval
    factor: int
    target: Interval

    @property
    def changes_values(self) -> bool:
        return self.factor != 1 or not self.target.covers(self.source)

    def function(self, name: str) -> str:
        """Its definition in C, which may call SIGN_MASK."""
        target = meet(self.target, SAFE_RANGE)
        lines, reached = ["int32_t x = value;"], self.source
        folds = sum(_fold_counts(reached, target, _best_shift(reached, target, self.q), self.q))
        if self.factor != 1 or not SAFE_RANGE.covers(reached) or folds > _MOST_FOLDS:
            is_small = (_magnitude(reached) + 1) * self.q < _WORD
            lines, reached = self._product_by_fraction() if is_small else self._montgomery_product()
        if shift := _best_shift(reached, target, self.q):
            multiple = "Q" if abs(shift) == self.q else f"{abs(shift) // self.q} * Q"
            lines.append(f"x += {multiple};" if shift > 0 else f"x -= {multiple};")
        body = "".join(f"    {line}\n" for line in (*lines, *_folds(reached, target, self.q), "return x;"))
        result = "the value" if self.factor == 1 else f"{self.factor} times the value"
        return (
            f"/* Returns {result} mod q in {target}, for a value in {self.source}. */\n"
            f"static inline int32_t {name}({self.element.name} value) {{\n{body}}}\n"
        )

    def _product_by_fraction(self) -> tuple[list[str], Interval]:
        """Two multiplications, which give the residue itself."""
        ratio = (self.factor * _WORD + self.q // 2) // self.q
        bias = (_magnitude(self.source) + 1) // 2
        return [
            f"/* The fractional part of {self.factor} value / q, in units of 2^-32. With the bias, its error is",
            " * from 0 to below 1/q, so the integer part of q times it is the residue. */",
            f"uint32_t fraction = (uint32_t)value * {ratio}u + {bias}u;",
            "int32_t x = (uint64_t)fraction * Q >> 32;",
        ], Interval(0, self.q - 1)

    def _montgomery_product(self) -> tuple[list[str], Interval]:
        """Three multiplications, or four for a value of more than 32 bits."""
        low, high = (centred(self.factor * _WORD**power, self.q) for power in (1, 2))
        words = [Element("int32_t"), Element("uint32_t")]
        if word := next((word for word in words if word.range.covers(self.source)), None):
            product, most = f"(int64_t)({word})value * {low}", _magnitude(self.source) * abs(low)
        else:
            product = f"(int64_t)(uint32_t)value * {low} + (int64_t)(value >> 32) * {high}"
            most = _WORD * abs(low) + (_magnitude(self.source) // _WORD + 1) * abs(high)
        bound = (most + self.q * _WORD // 2) // _WORD
        return [
            f"/* A Montgomery product, whose constant has the factor 2^32. |x| is at most {bound}. */",
            f"int64_t product = {product};",
            f"int32_t multiple = (uint32_t)product * {pow(self.q, -1, _WORD)}u;",
            "int32_t x = (int32_t)(product >> 32) - (int32_t)((int64_t)multiple * Q >> 32);",
        ], Interval(-bound, bound)


def _folds(source: Interval, target: Interval, q: int) -> list[str]:
    """The conditional additions and subtractions of q that follow the best shift."""
    raises, lowers = _fold_counts(source, target, _best_shift(source, target, q), q)
    raising = f"x += sign_mask(x - ({target.low})) & Q;" if target.low else "x += sign_mask(x) & Q;"
    return [*(raising for _ in range(raises)), *(f"x -= sign_mask({target.high} - x) & Q;" for _ in range(lowers))]


def _best_shift(source: Interval, target: Interval, q: int) -> int:
    """The multiple of q after which the fewest folds are needed. No shift wins a tie."""
    shifts = (0, -((source.low - target.low) // q) * q, (target.high - source.high) // q * q)
    return min(shifts, key=lambda shift: sum(_fold_counts(source, target, shift, q)))


def _fold_counts(source: Interval, target: Interval, shift: int, q: int) -> tuple[int, int]:
    """How often q must be added to the lowest value, and taken from the highest."""
    below, above = target.low - (source.low + shift), source.high + shift - target.high
    return max(0, -(-below // q)), max(0, -(-above // q))


def _magnitude(interval: Interval) -> int:
    return max(-interval.low, interval.high)
