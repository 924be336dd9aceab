"""The functions that keep one op's contract, within a limit on their code."""

from dataclasses import replace

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic
from nttbench.codegen.assembler.assembly import Function, Line, parse
from nttbench.codegen.assembler.encoding import code_bytes
from nttbench.codegen.assembler.estimate import throughput
from nttbench.codegen.bounds import NoPlan
from nttbench.codegen.routines import reductions
from nttbench.codegen.routines.loops import framed
from nttbench.codegen.routines.pointwise import pointwise
from nttbench.codegen.routines.reorder import bit_reversal
from nttbench.codegen.routines.search import fastest_plan, output_range, sketch, storable
from nttbench.codegen.routines.transform.passes import Transform
from nttbench.codegen.routines.transform.weights import weights
from nttbench.ring.contract import Contract
from nttbench.ring.formula import Interval

_ROOMY = 8192  # Bytes of code from which it pays to unroll further.
_ALIASING = {
    "pointwise": "\nOverlap: any of c, a and b may be the same array, but none may overlap another in part.",
    "polymul": "\nOverlap: a and b must not overlap, as if declared restrict; to square, pass a copy. "
    "c may be the same array as a or b, and must otherwise overlap neither.",
}


def functions_for(name: str, arithmetic: Arithmetic, contract: Contract, code_room: int) -> list[Function]:
    """The public function, and then those that only it calls."""
    code_room -= sum(code_bytes(subroutine.lines) for subroutine in arithmetic.subroutines)
    if contract.kind == "polymul":
        first, *rest = _polymul(name, arithmetic, contract, code_room)
    else:
        build = _pointwise if contract.kind == "pointwise" else transform_function
        first, rest = build(name, arithmetic, contract, code_room)[0], []
    return [replace(first, comment=describe(contract), public=True), *rest]


def rough_cycles(arithmetic: Arithmetic, contract: Contract) -> int | None:
    """A quick guess at the cycles of an op with transforms, if there is one, by which arithmetics are shortlisted."""
    if contract.kind in ("ntt", "intt"):
        return sketch(Transform(arithmetic, contract, is_mirrored(contract)))
    if not contract.butterflies:
        return None
    forward = _forward_step(arithmetic, contract)
    products = arithmetic.times[0].gives
    inverse = replace(forward, kind="intt", input=products, output=contract.output, input_order="bit-reversed")
    there, back = (sketch(Transform(arithmetic, step, mirrored=False)) for step in (forward, inverse))
    product = arithmetic.product(contract.ring.degree)
    each = [Line(product.multiply.macro)] * contract.ring.degree + ([Line(product.fold.macro)] if product.fold else [])
    slots = contract.ring.n * throughput(each, arithmetic.target, arithmetic.registers)
    return 2 * there + slots + back if there and back else None


def describe(contract: Contract) -> str:
    """The contract in words, for the comment above a function."""
    q = contract.ring.q
    action = {
        "ntt": "Replaces a with its transform",
        "intt": "Replaces a with its inverse transform",
        "pointwise": "Sets c to the product of the transforms a and b",
        "polymul": f"Sets c to a b mod X^{contract.ring.n} + 1, and overwrites a and b",
    }[contract.kind]
    source, result = (bounds.exactly(interval, q) for interval in (contract.input, output_range(contract)))
    scale = f", times {contract.scale} mod q" if contract.scale != 1 else ""
    return (
        f"{action}{scale}.\nInput:  {source}, in {contract.input_order} order.\n"
        f"Output: {result}, in {contract.output_order} order.{_ALIASING.get(contract.kind, '')}"
    )


def needs_reversal(contract: Contract) -> bool:
    """Whether a transform must undo the bit reversal that its butterflies make."""
    return contract.kind in ("ntt", "intt") and contract.input_order == contract.output_order


def is_mirrored(contract: Contract) -> bool:
    """Whether the butterflies see the coefficients in bit-reversed order. Any reversal comes before them."""
    return contract.output_order == ("natural" if contract.kind == "ntt" else "bit-reversed")


def transform_function(
    name: str, arithmetic: Arithmetic, contract: Contract, code_room: int
) -> tuple[Function, Interval]:
    reversal = []
    if needs_reversal(contract):
        reversal = bit_reversal(contract, arithmetic.target, 3 if code_room >= _ROOMY else 2)
    plan = fastest_plan(
        Transform(arithmetic, contract, is_mirrored(contract)), reversal, code_room, code_room >= _ROOMY
    )
    lines, tables = list(reversal), []
    for index, (each, code) in enumerate(plan, 1):
        table = each.table(f"{name}_twiddles_{index}")
        lines += code.with_table(table)
        tables += [table] if table else []
    whole = framed(lines, arithmetic, max(code.stack_words for _, code in plan))
    misses = sum(weights(each).miss_cycles for each, _ in plan)
    return Function(name, "", whole, tuple(tables), miss_cycles=misses), plan[-1][0].result


def _pointwise(name: str, arithmetic: Arithmetic, contract: Contract, code_room: int) -> tuple[Function, Interval]:
    for unroll in (16, 8, 4, 2, 1):
        function, result = pointwise(name, arithmetic, contract, unroll)
        if code_bytes(function.lines) <= (code_room if unroll == 1 else code_room // 8):
            return function, result
    raise NoPlan("the pointwise product does not fit the generator's limit on code")


def _polymul(name: str, arithmetic: Arithmetic, contract: Contract, code_room: int) -> list[Function]:
    """Builds a whole product from two transforms, the pointwise product and the inverse.

    Each step hands on values as lazily as the next can take them, and the inverse undoes the product's factor.
    """
    q, product, held = arithmetic.q, arithmetic.product(contract.ring.degree), storable(arithmetic, contract)
    slots = replace(contract, input_order="bit-reversed", output_order="bit-reversed", scale=1)
    forward = _forward_step(arithmetic, contract)
    middle = replace(slots, kind="pointwise", input=output_range(forward), output=held, scale=product.factor)
    scale = contract.scale * pow(product.factor, -1, q) % q

    caller = _caller(name, arithmetic)
    code_room -= code_bytes(caller.lines)
    multiply, products = _pointwise(f"{name}_pointwise", arithmetic, middle, code_room)
    code_room -= code_bytes(multiply.lines)
    transform, _ = transform_function(f"{name}_ntt", arithmetic, forward, code_room // 2)
    code_room -= code_bytes(transform.lines)
    inverse = replace(contract, kind="intt", input=products, input_order="bit-reversed", scale=scale)
    transform_back, _ = transform_function(f"{name}_intt", arithmetic, inverse, code_room)
    steps = ((transform, forward), (multiply, middle), (transform_back, inverse))
    return [caller, *(replace(function, comment=describe(terms)) for function, terms in steps)]


def _forward_step(arithmetic: Arithmetic, contract: Contract) -> Contract:
    """The contract of a transform whose output goes into the product of slots."""
    held = storable(arithmetic, contract)
    ready = bounds.meet(held, arithmetic.product(contract.ring.degree).multiply.ranges[1])
    handed = ready if reductions.reachable(arithmetic, ready) else held  # Then the product reduces its own operands.
    return replace(contract, kind="ntt", input_order="natural", output_order="bit-reversed", output=handed, scale=1)


def _caller(name: str, arithmetic: Arithmetic) -> Function:
    target = arithmetic.target
    load, store = target.load(target.xlen), target.store(target.xlen)
    code = f"""
        addi sp, sp, -32; {store} a0, 0(sp); {store} a1, 8(sp); {store} a2, 16(sp); {store} ra, 24(sp)
        mv a0, a1; call {name}_ntt
        {load} a0, 16(sp); call {name}_ntt
        {load} a0, 0(sp); {load} a1, 8(sp); {load} a2, 16(sp); call {name}_pointwise
        {load} a0, 0(sp); call {name}_intt
        {load} ra, 24(sp); addi sp, sp, 32; ret"""
    return Function(name, "", parse(code))
