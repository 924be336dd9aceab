"""The functions that keep the contract of `dot` or `matvec`, within a limit on their code."""

from dataclasses import replace

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic
from nttbench.codegen.assembler.assembly import Function, Line, add_constant, parse
from nttbench.codegen.assembler.encoding import code_bytes
from nttbench.codegen.matrices.rows import RowPlan, row_function, row_plans
from nttbench.codegen.routines import reductions
from nttbench.codegen.routines.functions import describe, rough_cycles, transform_function
from nttbench.codegen.routines.search import output_range, storable
from nttbench.ring.contract import Contract
from nttbench.ring.formula import Interval
from nttbench.ring.matrix import MatrixContract
from nttbench.wording import plural


def matrix_functions(name: str, arithmetic: Arithmetic, contract: MatrixContract, code_room: int) -> list[Function]:
    """The public function, and then those that only it calls."""
    code_room -= sum(code_bytes(subroutine.lines) for subroutine in arithmetic.subroutines)
    if contract.kind == "dot":
        first, rest = row_function(name, row_plans(arithmetic, contract), code_room)[0], []
    else:
        first, *rest = _matvec(name, arithmetic, contract, code_room)
    return [replace(first, comment=describe_matrix(contract), public=True), *rest]


def describe_matrix(contract: MatrixContract) -> str:
    """The contract in words, for the comment above a function."""
    q, (rows, columns) = contract.ring.q, contract.shape
    ranges = contract.matrix_input, contract.input, output_range(contract)
    matrix, vector, result = (bounds.exactly(interval, q) for interval in ranges)
    scale = f", times {contract.scale} mod q" if contract.scale != 1 else ""
    if contract.kind == "matvec":
        action = f"Sets c to the {contract.shape} matrix a times the vector b{scale}, and overwrites b. "
        action += "Only a holds transforms."
    elif rows > 1:
        action = f"Sets c to the {contract.shape} matrix a times the vector b{scale}. All hold transforms."
    else:
        action = f"Sets c to the sum of a[k] b[k] over {plural(columns, 'pair')} of transforms{scale}."
    return (
        f"{action}\nInput:  a in {matrix}, in {contract.matrix_order} order; "
        f"b in {vector}, in {contract.input_order} order.\n"
        f"Output: {result}, in {contract.output_order} order.\n"
        "Layout: one polynomial after the other, and a matrix row by row.\n"
        "Overlap: c, a and b must not overlap, as if declared restrict."
    )


def dot_cycles(arithmetic: Arithmetic, contract: MatrixContract) -> int:
    """About the fewest cycles that `dot` could take, or 0 if it has no safe plan."""
    return min((plan.cycles for plan in row_plans(arithmetic, contract)), default=0)


def transform_cycles(arithmetic: Arithmetic, contract: MatrixContract) -> int | None:
    """A quick guess at the cycles of the transforms of `matvec`, if there is one."""
    if contract.kind == "dot":
        return None
    inverse = _inverse(contract, _handed_back(arithmetic, contract), contract.scale)
    there, back = (rough_cycles(arithmetic, step) for step in (_forward(arithmetic, contract), inverse))
    return contract.shape.columns * there + contract.shape.rows * back if there and back else None


def _matvec(name: str, arithmetic: Arithmetic, contract: MatrixContract, code_room: int) -> list[Function]:
    """Each step hands on values as lazily as the next can take them, and the inverse undoes the products' factor."""
    q, forward = arithmetic.q, _forward(arithmetic, contract)
    code_room -= code_bytes(_caller(name, arithmetic, contract, 1).lines)
    transform, slots = transform_function(f"{name}_ntt", arithmetic, forward, 2 * code_room // 5)
    code_room -= code_bytes(transform.lines)
    multiply, products, plan = row_function(f"{name}_dot", _middle_plans(arithmetic, contract, slots), code_room // 2)
    code_room -= code_bytes(multiply.lines)
    inverse = _inverse(contract, products, contract.scale * pow(plan.contract.scale, -1, q) % q)
    transform_back, _ = transform_function(f"{name}_intt", arithmetic, inverse, code_room)
    return [
        _caller(name, arithmetic, contract, plan.contract.shape.rows),
        replace(transform, comment=describe(replace(forward, output=slots))),
        replace(multiply, comment=describe_matrix(replace(plan.contract, output=products))),
        replace(transform_back, comment=describe(inverse)),
    ]


def _forward(arithmetic: Arithmetic, contract: MatrixContract) -> Contract:
    """The output may be as wide as lazy layers make it. It stays near zero, or its products would be large."""
    growth = 2 * (contract.ring.layers + 1) * arithmetic.q
    return replace(contract.transform, output=_held(arithmetic, contract, bounds.width(contract.input) + growth))


def _inverse(contract: MatrixContract, products: Interval, scale: int) -> Contract:
    opposite = contract.transform.opposite
    return replace(opposite, input=products, output=contract.output, output_order=contract.output_order, scale=scale)


def _handed_back(arithmetic: Arithmetic, contract: MatrixContract) -> Interval:
    """Where the products must lie. The inverse transform doubles its sums, so it gains from small ones."""
    return _held(arithmetic, contract, 2 * arithmetic.q)


def _held(arithmetic: Arithmetic, contract: MatrixContract, size: int) -> Interval:
    """What an array can hold between two steps: only values up to this size, if the arithmetic can reach that."""
    held = storable(arithmetic, contract)
    small = bounds.meet(held, bounds.symmetric(size))
    return small if reductions.reachable(arithmetic, small) else held


def _middle_plans(arithmetic: Arithmetic, contract: MatrixContract, slots: Interval) -> list[RowPlan]:
    """The plans for the products, the fastest first.

    A call for all rows loads the vector only once. But if the data cache does not hold them all, they evict each other.
    """
    order, cache = contract.matrix_order, arithmetic.target.costs.dcache
    handed = _handed_back(arithmetic, contract)
    every_row = replace(contract, kind="dot", input=slots, output=handed, input_order=order, output_order=order)
    choices = [every_row.with_shape(contract.shape)]
    if not cache or (contract.operands + contract.results) * contract.array_bytes <= cache.bytes:
        choices.append(every_row)
    plans = [plan for terms in dict.fromkeys(choices) for plan in row_plans(arithmetic, terms, any_scale=True)]
    return sorted(plans, key=lambda plan: _cycles(plan, contract))


def _cycles(plan: RowPlan, contract: MatrixContract) -> int:
    return plan.cycles * contract.shape.rows // plan.contract.shape.rows


def _caller(name: str, arithmetic: Arithmetic, contract: MatrixContract, rows_at_once: int) -> Function:
    """Makes all calls of one function in a row, so that only one need fit an instruction cache."""
    target, (rows, columns) = arithmetic.target, contract.shape
    load, store = target.load(target.xlen), target.store(target.xlen)
    places = {"c": "0(sp)", "a": "8(sp)", "b": "16(sp)"}

    def call(function: str, **polynomials: int) -> list[Line]:
        lines = []
        for register, (array, index) in zip(("a0", "a1", "a2"), polynomials.items(), strict=False):
            lines.append(Line(load, (register, places[array]), f"polynomial {index} of {array}"))
            lines += add_constant(register, register, index * contract.array_bytes)
        return [*lines, Line("call", (f"{name}_{function}",))]

    calls = [call("ntt", b=column) for column in range(columns)]
    calls += [call("dot", c=row, a=row * columns, b=0) for row in range(0, rows, rows_at_once)]
    calls += [call("intt", c=row) for row in range(rows)]
    start = parse(f"addi sp, sp, -32; {store} a0, 0(sp); {store} a1, 8(sp); {store} a2, 16(sp); {store} ra, 24(sp)")
    end = parse(f"{load} ra, 24(sp); addi sp, sp, 32; ret")
    return Function(name, "", (*start, *(line for lines in calls for line in lines), *end))
