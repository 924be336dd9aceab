"""The product of two transforms, slot by slot: c = a b mod X^degree - root."""

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic, Product
from nttbench.codegen.assembler.assembly import Function, Line, add_constant, note
from nttbench.codegen.routines import reductions
from nttbench.codegen.routines.body import Body, Bounded, Twiddle
from nttbench.codegen.routines.loops import framed, loop, twiddle_table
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
    goal = next(r for r in final_ranges(arithmetic, contract) if reductions.can_output(arithmetic, r))
    body = Body(arithmetic, contract.element, _TABLE)
    for slot in range(slots):
        _slot(body, contract, slot, goal)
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


def _slot(body: Body, contract: Contract, slot: int, goal: Interval) -> None:
    ring, size = contract.ring, contract.element.size
    product = body.arithmetic.product(ring.degree)
    accepts, indices = product.multiply.accepts, range(slot * ring.degree, (slot + 1) * ring.degree)
    a, b = (
        [body.settle(body.load(pointer, i * size, contract.input, f"{array}[{i}]"), accepts) for i in indices]
        for array, pointer in (("a", _A), ("b", _B))
    )
    wrapped = [body.settle(body.times(body.copy(value), Twiddle(slot // 2)), accepts) for value in b[1:]]
    scale = contract.scale * pow(product.factor, -1, ring.q) % ring.q
    for k, index in enumerate(indices):
        terms = [(a[i], b[k - i], False) for i in range(k + 1)]
        terms += [(a[i], wrapped[k - i], slot % 2 == 1) for i in range(k + 1, ring.degree)]
        total = _sum_of_products(body, product, terms)
        if scale != 1:
            total = body.times_last(total, scale, goal)
        body.store(total, _OUT, index * size, goal, f"c[{index}]", whole=True)


def _sum_of_products(body: Body, product: Product, terms: list[tuple[Bounded, Bounded, bool]]) -> Bounded:
    """Sums the terms. Each is two factors, and whether their product is subtracted; the first is added."""
    total = body.apply(product.multiply, *terms[0][:2])
    for x, y, negative in terms[1:]:
        term = body.apply(product.multiply, x, y)
        if not product.fold:
            total, term = body.make_room(total, term, body.arithmetic.reducible)
        total = body.subtract(total, term, into=total) if negative else body.add(total, term)
    return body.apply(product.fold, total) if product.fold else total
