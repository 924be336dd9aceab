"""Barrett products without a multiplier or tables: a w - round(a v / 2^k) q, where v = round(2^k w / q).

Each of the three products is a chain of shifts and additions. The quotient runs from the low digit of v
up and shifts right as it goes; nested floors lose nothing, so it is exact. For |a| < 2^(k - 2) it is
within 5/8 of a w / q, and no partial sum is larger than 2|a|.
"""

import functools

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic, Operation, Product
from nttbench.codegen.arithmetic.chains import high_product, low_product
from nttbench.codegen.assembler.assembly import Function, Word, macro, parse
from nttbench.codegen.assembler.target import Target
from nttbench.ring.formula import Interval
from nttbench.ring.ring import Ring, bit_reverse

_PRODUCT_BIT = r"""
    9:
    andi \mask, \rest, 1; neg \mask, \mask; and \mask, \mask, \a; add \r, \r, \mask
    andi \mask, \r, 1; neg \mask, \mask; and \mask, \mask, \q; add \r, \r, \mask
    srli \r, \r, 1; srli \rest, \rest, 1; addi \count, \count, -1; bnez \count, 9b"""


class ShiftAdd(Arithmetic):
    """Gives a known twiddle its own chain. Any other goes to a subroutine, which branches on the twiddle's bits."""

    summary = "Barrett products by shifts and additions"
    depths = (1, 2, 3)
    inlines = True

    def __init__(self, ring: Ring, target: Target) -> None:
        super().__init__(ring, target)
        self._largest = (1 << (target.xlen - 2)) - 1
        self._narrow = self._largest // self.q >= 4 * self.q  # Then a w fits a register, and v is not needed.
        self._limit = min(8 * self.q, self._largest // self.q if self._narrow else self._largest)
        self._precision = self._limit.bit_length() + 2
        self._gives = bounds.symmetric(5 * self.q // 8)
        self._chains: dict[int, Operation] = {}
        self.registers = dict.fromkeys(["X", "W", "SUM"])
        parameters, moves = "r, a, w", r"mv X, \a; mv W, \w"
        if not self._narrow:
            self.registers["V"] = None
            parameters, moves = f"{parameters}, v", rf"{moves}; mv V, \v"
        self.subroutines = (self._subroutine(),)
        code = macro(
            f"mulmod {parameters}",
            f"r = a w mod q, with |r| <= 5q/8, for |a| <= {self._limit}.",
            rf"{moves}; call multiply_bits; mv \r, SUM",
            self._subroutine_cycles(),
        )
        self.times = (Operation(code, bounds.symmetric(self._limit), self._gives),)

    @staticmethod
    def suits(q: int, xlen: int) -> bool:
        """Whether the sum of two products is small enough to be an operand."""
        return 5 * q < 1 << xlen

    def words(self, w: int) -> tuple[Word, ...]:
        """The twiddle, and v if it is needed, each with the bit that comes first at the top."""
        xlen = self.target.xlen
        words = [w << (xlen - self.q.bit_length()), bit_reverse(self._ratio(w, self._precision), xlen)]
        return tuple(bounds.centred(word, 1 << xlen) for word in words[: 1 if self._narrow else 2])

    def times_constant(self, w: int) -> tuple[Operation, ...]:
        if w not in self._chains:
            self._chains[w] = self._chain(f"times_{w}", w, self._limit)
        return (self._chains[w],)

    @functools.cached_property
    def reducers(self) -> tuple[Operation, ...]:
        return (self._chain("reduce", 1, min(16 * self.q, self._largest)),)

    def product(self, terms: int) -> Product:
        """Montgomery's product, a bit at a time. The sum stays below 2q, and below 4q before it is halved."""
        bits = self.q.bit_length()
        code = macro(
            "montmul r, a, b, q, rest, count, mask",
            f"r = a b / 2^{bits} mod q, in [0, 2q), for a and b in [0, q).",
            rf"li \r, 0; mv \rest, \b; li \count, {bits} {_PRODUCT_BIT}",
            self.further_turns(_PRODUCT_BIT, bits),
        )
        operation = Operation(code, Interval(0, self.q - 1), Interval(0, 2 * self.q - 1), (self.q,))
        return Product(operation, pow(2, -bits, self.q))

    def _ratio(self, w: int, precision: int) -> int:
        return ((w << precision) + self.q // 2) // self.q

    def _chain(self, name: str, w: int, limit: int) -> Operation:
        size, precision = min(w, self.q - w), limit.bit_length() + 2
        quotient = high_product(r"\s", r"\a", self._ratio(size, precision), precision)
        whole, multiple = (r"\a", r"\r") if size == 1 else (r"\r", r"\a")
        steps = [*quotient, *low_product(r"\r", r"\a", size), *low_product(multiple, r"\s", self.q)]
        steps.append(rf"sub \r, {whole}, {multiple}" if size == w else rf"sub \r, {multiple}, {whole}")
        product = "a" if w == 1 else f"{w} a"
        comment = f"r = {product} mod q, with |r| <= 5q/8, for |a| <= {limit}. Destroys a."
        return Operation(macro(f"{name} r, a, s", comment, ";".join(steps)), bounds.symmetric(limit), self._gives)

    def _subroutine_cycles(self) -> int:
        """What a call takes if half of the twiddle's bits are set. Each of those costs an addition, but no jump."""
        price, bits = self.target.price, self.q.bit_length() + (0 if self._narrow else self._precision)
        loops = 1 if self._narrow else 2
        two_bits = 5 * price("alu") + price("taken") + price("branch")
        return self.target.cycles(self.subroutines[0].lines) + (bits - loops) * two_bits // 2

    def _subroutine(self) -> Function:
        whole = f"""li SUM, 0  // SUM = X w
                    .rept {self.q.bit_length()}
                    add SUM, SUM, SUM; bgez W, 1f; add SUM, SUM, X; 1:; add W, W, W; .endr"""
        if self._narrow:
            precision = (self._limit * self.q).bit_length() + 2
            quotient = ";".join(high_product("W", "SUM", self._ratio(1, precision), precision))
        else:
            quotient = f""".rept {self._precision}  // W, now 0, becomes twice the quotient
                           srai W, W, 1; bgez V, 1f; add W, W, X; 1:; add V, V, V; .endr
                           addi W, W, 1; srai W, W, 1"""
        rest = ";".join([*low_product("X", "W", self.q), "sub SUM, SUM, X", "ret"])
        comment = "SUM = X w mod q. The branches follow the bits of the twiddle, never those of X."
        return Function("multiply_bits", comment, parse(f"{whole}\n{quotient}\n{rest}"))
