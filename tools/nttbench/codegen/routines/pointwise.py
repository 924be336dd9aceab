"""The product of two transforms, slot by slot: c = a b mod X^degree - root."""

import contextlib
import functools

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic, Product
from nttbench.codegen.arithmetic.folds import products
from nttbench.codegen.assembler.assembly import Function, Line, add_constant, note
from nttbench.codegen.bounds import NoPlan
from nttbench.codegen.routines import reductions
from nttbench.codegen.routines.body import Body, Twiddle
from nttbench.codegen.routines.loops import framed, loop, twiddle_table
from nttbench.codegen.routines.products import Term, sum_of_products
from nttbench.codegen.routines.schedule import arrange
from nttbench.codegen.routines.search import final_ranges
from nttbench.ring.contract import Contract
from nttbench.ring.formula import Interval
from nttbench.ring.ring import bit_reverse

MAX_DEGREE = 4
_OUT, _A, _B, _END, _TABLE = "a0", "a1", "a2", "a3", "a4"


def pointwise(name: str, arithmetic: Arithmetic, contract: Contract, unroll: int) -> tuple[Function, Interval]:
    """The function, without a comment, and the range of its outputs. An iteration takes about `unroll` coefficients.

    Slots 2k and 2k + 1 have opposite roots, and share a twiddle.
    """
    ring, size = contract.ring, contract.element.size
    slots = min(ring.slots, max(unroll // ring.degree, min(2, ring.degree)))
    body = _body(arithmetic, contract, _cheapest_product(arithmetic, contract), slots)
    allocated = arrange(body, (_OUT, _A, _B, _END, _TABLE), ["loop"])

    stride, count = slots * ring.degree * size, ring.slots // slots
    lines = note(f"{_OUT} points into c, {_A} into a and {_B} into b; {_END} at the end of c.")
    lines += allocated.lines["loop"]
    steps = add_constant(_A, _A, stride) + add_constant(_B, _B, stride)
    tables = []
    if body.columns:
        roots = [pow(ring.psi, bit_reverse(node, ring.layers), ring.q) for node in range(ring.slots // 2, ring.slots)]
        rows = [roots[start : start + slots // 2] for start in range(0, len(roots), slots // 2)]
        tables.append(twiddle_table(f"{name}_roots", arithmetic, body.columns, rows))
        lines.append(Line("lla", (_TABLE, tables[0].name)))
        steps += add_constant(_TABLE, _TABLE, tables[0].size // count)
    lines += loop("1", allocated.lines["iteration"] + steps, count, _OUT, stride, _END)
    function = Function(name, "", framed(lines, arithmetic, allocated.stack_words), tuple(tables))
    return function, bounds.hull(*body.stored)


@functools.lru_cache(maxsize=64)
def _cheapest_product(arithmetic: Arithmetic, contract: Contract) -> Product:
    """The way to multiply with which a pair of slots costs least. The arithmetic's own serves if no other does."""
    degree = contract.ring.degree
    loaded = Body(arithmetic, contract.element, _TABLE).load(_A, 0, contract.input, "").bound
    second = bounds.hull(loaded, arithmetic.times[0].gives) if degree > 1 else loaded
    ways = list(products(arithmetic, loaded, second, (1, degree - 1), contract.scale))
    cycles = {}
    for product in ways:
        with contextlib.suppress(NoPlan):
            steps = _body(arithmetic, contract, product, min(2, degree)).steps
            cycles[product] = arithmetic.target.cycles(Line(step.op, ("r", "0", "0")) for step in steps)
    return min(cycles, key=cycles.__getitem__, default=ways[0])


def _body(arithmetic: Arithmetic, contract: Contract, product: Product, slots: int) -> Body:
    goal = next(r for r in final_ranges(arithmetic, contract) if reductions.can_output(arithmetic, r))
    body = Body(arithmetic, contract.element, _TABLE)
    for slot in range(slots):
        _slot(body, contract, product, slot, goal)
    return body


def _slot(body: Body, contract: Contract, product: Product, slot: int, goal: Interval) -> None:
    ring, size = contract.ring, contract.element.size
    (first, second), indices = product.multiply.ranges, range(slot * ring.degree, (slot + 1) * ring.degree)
    a, b = (
        [body.settle(body.load(pointer, i * size, contract.input, f"{array}[{i}]"), accepts) for i in indices]
        for array, pointer, accepts in (("a", _A, first), ("b", _B, second))
    )
    wrapped = [body.settle(body.times(body.copy(value), Twiddle(slot // 2)), second) for value in b[1:]]
    scale = contract.scale * pow(product.factor, -1, ring.q) % ring.q
    for k, index in enumerate(indices):
        terms = [Term(a[i], b[k - i]) for i in range(k + 1)]
        terms += [Term(a[i], wrapped[k - i], negative=slot % 2 == 1) for i in range(k + 1, ring.degree)]
        total = sum_of_products(body, product, terms)
        if scale != 1:
            total = body.times_last(total, scale, goal)
        body.store(total, _OUT, index * size, goal, f"c[{index}]", whole=True)
