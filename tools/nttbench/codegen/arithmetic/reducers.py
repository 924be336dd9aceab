"""Ways to narrow any signed word to about [0, q): a - t q, where t is an estimate of a / q.

Each estimate is t = floor(floor(a / 2^s) v / 2^k), with v q = 2^(s + k) + e. If the floors drop d < 2^s and f < 1,
the result is d + q f - floor(a / 2^s) e / 2^k.
"""

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Operation
from nttbench.codegen.arithmetic.chains import low_product
from nttbench.codegen.assembler.assembly import Line, macro
from nttbench.codegen.assembler.target import Target
from nttbench.ring.formula import Interval


def word_reducers(q: int, target: Target) -> tuple[Operation, ...]:
    """Barrett's step with a mulh, behind any estimate without one that costs less and is nearly as good."""
    xlen, bits = target.xlen, q.bit_length()
    by_mulh = _reducer("reduce", q, xlen, 0, xlen)
    rivals = [_reducer("reduce_top", q, xlen, s, 0, chained) for s in (bits - 1, bits) for chained in (False, True)]
    rivals.append(_reducer("reduce_low", q, xlen, xlen // 2, bits - 2))
    good = [rival for rival in rivals if bounds.width(rival.gives) <= bounds.width(by_mulh.gives) + q // 8]
    best = min([by_mulh, *good], key=lambda reducer: target.cycles([Line(reducer.macro)]))
    return tuple(dict.fromkeys([best, by_mulh]))


def _reducer(name: str, q: int, xlen: int, s: int, k: int, chained: bool = False) -> Operation:
    """With s = 0 the estimate is a mulh, and with k = 0 a shift. Otherwise v <= 2^s, so a low product holds it."""
    v = ((1 << (s + k)) + q // 2) // q if k else 1
    e = v * q - (1 << (s + k))
    slack = (abs(e) << (xlen - 1 - s) >> k) + 1
    gives = Interval(-slack, (q if k else 0) + (1 << s) - 1 + slack)
    parameters, constants = ("r, a, v", (v,)) if k else ("r, a", ())
    if chained:
        parameters, steps = "r, a, t", [rf"srai \t, \a, {s}", *low_product(r"\r", r"\t", q)]
    elif s == 0:
        steps = [r"mulh \r, \v, \a", r"mul \r, Q, \r"]
    elif k == 0:
        steps = [rf"srai \r, \a, {s}", r"mul \r, Q, \r"]
    else:
        steps = [rf"srai \r, \a, {s}", r"mul \r, \v, \r", rf"srai \r, \r, {k}", r"mul \r, Q, \r"]
    estimate = f"v is 2^{s + k} / q" if k else f"q is near 2^{s}"
    comment = f"r = a mod q, in {bounds.in_units(gives, q)}, for any signed a; {estimate}."
    code = macro(f"{name} {parameters}", comment, ";".join([*steps, r"sub \r, \a, \r"]))
    return Operation(code, bounds.word(xlen, signed=True), gives, constants)
