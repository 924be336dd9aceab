"""Rows of a matrix times a vector, all in the transform domain, slot by slot.

In a slot mod X^degree - root, the products that wrap are summed and reduced first, and then meet the root just once.
"""

import contextlib
import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic
from nttbench.codegen.assembler import estimate
from nttbench.codegen.assembler.allocate import Step, Variable, allocate
from nttbench.codegen.assembler.assembly import DataTable, Function, Line, add_constant, note
from nttbench.codegen.assembler.encoding import code_bytes
from nttbench.codegen.bounds import NoPlan
from nttbench.codegen.matrices.sums import Summation, summations
from nttbench.codegen.routines import reductions
from nttbench.codegen.routines.body import Body, Bounded
from nttbench.codegen.routines.loops import framed, loop
from nttbench.codegen.routines.products import Term
from nttbench.codegen.routines.schedule import arrange
from nttbench.codegen.routines.search import final_ranges
from nttbench.ring.formula import Interval
from nttbench.ring.matrix import MatrixContract
from nttbench.ring.ring import bit_reverse

_POINTERS = _OUT, _A, _B, _END, _ROOTS = "a0", "a1", "a2", "a3", "a4"
_REACH = 2048  # Of an offset, in either direction.
_FACTOR_REGISTERS = 16  # For the factors of one sum. A longer row is summed in parts.
_LOOP_BYTES = 1024  # Unrolling further gains less than a percent.
_ROOTS_COMMENT = "The root of each slot, over the factor that a reduction brings."


@dataclass(frozen=True)
class RowPlan:
    """How to keep the contract of a `dot` of one or more rows.

    With `karatsuba`, a slot of two coefficients takes three products for each column, not four.
    """

    arithmetic: Arithmetic
    contract: MatrixContract
    summation: Summation
    karatsuba: bool

    @functools.cached_property
    def one_slot(self) -> Sequence[Line]:
        """The code for one slot, in no particular order. Raises NoPlan."""
        free = self.arithmetic.free_registers(*_POINTERS)
        return allocate(_body(self, 1).steps, free, self.arithmetic.target, ["loop"]).lines["iteration"]

    @functools.cached_property
    def cycles(self) -> int:
        """About the fewest cycles that a call could take. A short first factor lets a multiplier end early."""
        arithmetic, first = self.arithmetic, self.summation.ranges[0]
        known = arithmetic.registers | {r"\a": first.high if first.low >= 0 else None}
        return self.contract.ring.slots * estimate.throughput(self.one_slot, arithmetic.target, known)


@functools.lru_cache(maxsize=128)
def row_plans(arithmetic: Arithmetic, contract: MatrixContract, any_scale: bool = False) -> list[RowPlan]:
    """The safe plans, the fastest first. With `any_scale`, each has the scale that costs it least in its contract."""
    plans = []
    for summation, karatsuba in _ways(arithmetic, contract):
        terms = replace(contract, scale=summation.factor) if any_scale else contract
        with contextlib.suppress(NoPlan):
            if (plan := RowPlan(arithmetic, terms, summation, karatsuba)).one_slot:
                plans.append(plan)
    return sorted(plans, key=lambda plan: plan.cycles)


def row_function(name: str, plans: Sequence[RowPlan], code_room: int) -> tuple[Function, Interval, RowPlan]:
    """The function of the first plan that fits, without a comment; the range of its outputs; and that plan."""
    for plan in plans:
        most = min(code_room // 2, _LOOP_BYTES) // code_bytes(plan.one_slot)
        slots = min(plan.contract.ring.slots, 1 << max(most.bit_length() - 1, 0))
        if code_bytes(plan.one_slot) <= code_room:
            function, result = _function(name, plan, slots)
            if code_bytes(function.lines) <= code_room:
                return function, result, plan
    raise NoPlan("the generator has no safe plan for the inner product that fits its limit on code")


def _ways(arithmetic: Arithmetic, contract: MatrixContract) -> Iterator[tuple[Summation, bool]]:
    """The vector gives the first factors: making those steady takes work, which all rows then share."""
    body, degree, columns = Body(arithmetic, contract.element, _ROOTS), contract.ring.degree, contract.shape.columns
    vector, matrix = (body.load(_A, 0, valid, "").bound for valid in (contract.input, contract.matrix_input))
    for summation in summations(arithmetic, vector, matrix, degree * columns, contract.scale):
        yield summation, False
    if degree == 2:
        sums = (bounds.hull(each, bounds.plus(each, each)) for each in (vector, matrix))
        for summation in summations(arithmetic, next(sums), next(sums), (3 * columns + 1) // 2, contract.scale):
            yield summation, True


def _function(name: str, plan: RowPlan, slots: int) -> tuple[Function, Interval]:
    ring, size = plan.contract.ring, plan.contract.element.size
    body = _body(plan, slots)
    allocated = arrange(body, _POINTERS, ["loop"])
    stride = slots * ring.degree * size
    lines = note(f"{_OUT} moves through c, {_A} through a and {_B} through b, until {_OUT} reaches {_END}.")
    for pointer, lead in _leads(plan.contract).items():
        lines += add_constant(pointer, pointer, lead)
    lines += allocated.lines["loop"]
    steps = add_constant(_A, _A, stride) + add_constant(_B, _B, stride)
    tables = []
    if ring.degree > 1:
        tables.append(DataTable(f"{name}_roots", _ROOTS_COMMENT, plan.contract.element.bits, _roots(plan)))
        lines.append(Line("lla", (_ROOTS, tables[0].name)))
        steps += add_constant(_ROOTS, _ROOTS, slots * size)
    lines += loop("1", allocated.lines["iteration"] + steps, ring.slots // slots, _OUT, stride, _END)
    function = Function(name, "", framed(lines, plan.arithmetic, allocated.stack_words), tuple(tables))
    return function, bounds.hull(*body.stored)


def _root_range(plan: RowPlan) -> Interval:
    """Where the table's entries lie: about zero if the summation takes that, and otherwise from zero up."""
    q = plan.contract.ring.q
    centred = bounds.symmetric(q // 2)
    return centred if plan.summation.ranges[1].covers(centred) else Interval(0, q - 1)


def _roots(plan: RowPlan) -> tuple[int, ...]:
    ring, low = plan.contract.ring, _root_range(plan).low
    over_factor = pow(plan.summation.factor, -1, ring.q)
    roots = (pow(ring.psi, 2 * bit_reverse(slot, ring.layers) + 1, ring.q) for slot in range(ring.slots))
    return tuple(low + (root * over_factor - low) % ring.q for root in roots)


def _leads(contract: MatrixContract) -> dict[str, int]:
    """How far each pointer runs ahead of its array, so that negative offsets serve too."""
    rows, columns = contract.shape
    polynomials = {_OUT: rows, _A: rows * columns, _B: columns}
    return {pointer: _REACH if count * contract.array_bytes > _REACH else 0 for pointer, count in polynomials.items()}


def _body(plan: RowPlan, slots: int) -> Body:
    """The body of a loop that takes so many slots of every row."""
    body = Body(plan.arithmetic, plan.contract.element, _ROOTS)
    for index in range(slots):
        slot = _Slot(plan, body, index)
        for row in range(plan.contract.shape.rows):
            slot.multiply(row)
    return body


class _Slot:
    """Writes the steps for one slot. It loads the vector and the root when they are first needed, and keeps them."""

    def __init__(self, plan: RowPlan, body: Body, slot: int) -> None:
        contract, arithmetic = plan.contract, plan.arithmetic
        self._plan, self._body, self._slot = plan, body, slot
        self._contract, self._summation, self._degree = contract, plan.summation, contract.ring.degree
        self._goal = next(r for r in final_ranges(arithmetic, contract) if reductions.can_output(arithmetic, r))
        self._leads = _leads(contract)
        self._vector, self._root = functools.cache(self._load_vector), functools.cache(self._load_root)

    def multiply(self, row: int) -> None:
        """Multiplies this row by the vector, and stores the result."""
        body, summation, degree, q = self._body, self._summation, self._degree, self._contract.ring.q
        powers = self._powers(row)
        scale = self._contract.scale * pow(summation.factor, -1, q) % q
        for power, total in enumerate(powers[:degree]):
            if power + degree < len(powers):
                wrapped = body.settle(summation.finish(body, powers[power + degree]), summation.ranges[0])
                total = summation.add(body, total, summation.sum(body, [Term(wrapped, self._root())]))
            total = summation.finish(body, total)
            if scale != 1:
                total = body.times_last(total, scale, self._goal)
            name = f"c[{row}][{self._slot * degree + power}]"
            body.store(total, _OUT, self._offset(_OUT, row, power), self._goal, name, whole=True)

    def _powers(self, row: int) -> list[Bounded]:
        """The unfinished sum for each power of X, up to X^(2 degree - 2)."""
        body, summation, columns = self._body, self._summation, range(self._contract.shape.columns)
        most = max(1, _FACTOR_REGISTERS // (2 * self._degree * body.arithmetic.limbs))
        parts = -(-len(columns) // most)
        totals = self._part(row, columns[::parts])
        for start in range(1, parts):
            more = self._part(row, columns[start::parts])
            totals = [summation.add(body, total, part) for total, part in zip(totals, more, strict=True)]
        if self._plan.karatsuba:
            low, middle, high = totals
            middle, low = summation.take(body, middle, low)
            middle, high = summation.take(body, middle, high)
            return [low, middle, high]
        return totals

    def _part(self, row: int, columns: range) -> list[Bounded]:
        """The sums over some columns. With Karatsuba's method, the middle one still has the other two in it."""
        places = range(self._degree)
        terms: list[list[Term]] = [[] for _ in range(2 * self._degree - 1)]
        for column in columns:
            b, a = self._vector(column), self._load_entry(row, column)
            if self._plan.karatsuba:
                for power, place in enumerate((0, 2, 1)):
                    terms[power].append(Term(b[place], a[place]))
            else:
                for u, v in itertools.product(places, places):
                    terms[u + v].append(Term(b[u], a[v]))
        return [self._summation.sum(self._body, each) for each in terms]

    def _load_vector(self, column: int) -> list[Bounded]:
        return self._factors(_B, column, f"b[{column}]", self._contract.input, self._summation.ranges[0])

    def _load_entry(self, row: int, column: int) -> list[Bounded]:
        entry, name = row * self._contract.shape.columns + column, f"a[{row}][{column}]"
        return self._factors(_A, entry, name, self._contract.matrix_input, self._summation.ranges[1])

    def _factors(self, pointer: str, polynomial: int, name: str, valid: Interval, goal: Interval) -> list[Bounded]:
        """Loads a slot's coefficients into the goal. For Karatsuba's method, their sum follows them."""
        body, first = self._body, self._slot * self._degree
        values = [
            body.load(pointer, self._offset(pointer, polynomial, place), valid, f"{name}[{first + place}]")
            for place in range(self._degree)
        ]
        if self._plan.karatsuba:
            x, y = body.make_room(values[0], values[1], body.arithmetic.reducible)
            both = Bounded(tuple(Variable() for _ in x.limbs), bounds.plus(x.bound, y.bound))
            body.steps.append(Step(body.arithmetic.add, (*both.limbs, *x.limbs, *y.limbs)))
            values = [x, y, both]
        return [body.settle(value, goal) for value in values]

    def _load_root(self) -> Bounded:
        root = self._body.load(_ROOTS, self._slot * self._contract.element.size, _root_range(self._plan), "root")
        return self._body.settle(root, self._summation.ranges[1])

    def _offset(self, pointer: str, polynomial: int, place: int) -> int:
        index = polynomial * self._contract.ring.n + self._slot * self._degree + place
        return index * self._contract.element.size - self._leads[pointer]
