"""Takes the cheapest way to write one op: its arithmetic, and whether its instructions are compressed."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nttbench.codegen.arithmetic.base import Arithmetic
from nttbench.codegen.assembler import estimate
from nttbench.codegen.assembler.assembly import Function, Line
from nttbench.codegen.bounds import NoPlan
from nttbench.codegen.matrices.functions import dot_cycles, transform_cycles
from nttbench.codegen.routines.functions import rough_cycles
from nttbench.ring.contract import Contract
from nttbench.ring.matrix import MatrixContract


@dataclass(frozen=True)
class TunedOp:
    """The functions of one op, the public one first, and the cycles that the model gives a call.

    The assembler may use compressed instructions only if the routine is `compressed`.
    """

    arithmetic: Arithmetic
    functions: tuple[Function, ...]
    cycles: int
    compressed: bool


def cheapest(arithmetics: Sequence[Arithmetic], contract: Contract, build: Callable[[Arithmetic], TunedOp]) -> TunedOp:
    """The fastest routine that `build` makes. Raises the first NoPlan if there is none.

    A search takes time. So an arithmetic is left out if its products alone would take longer than the best routine,
    or if a sketch of its transforms is slower than that of the best.
    """
    floors = {arithmetic: _floor(arithmetic, contract) for arithmetic in arithmetics}
    sketched = functools.cache(lambda arithmetic: _sketch(arithmetic, contract))
    best, refusals = None, []
    for arithmetic in _most_promising_first(floors, sketched):
        if best and floors[arithmetic] >= best.cycles:
            continue
        if best and (theirs := sketched(best.arithmetic)) and (sketched(arithmetic) or 0) >= _doubt(contract) * theirs:
            continue
        try:
            routine = build(arithmetic)
        except NoPlan as refusal:
            refusals.append(refusal)
            continue
        if not best or routine.cycles < best.cycles:
            best = routine
    if not best:
        raise refusals[0]
    return best


def _most_promising_first(
    floors: dict[Arithmetic, int], sketched: Callable[[Arithmetic], int | None]
) -> list[Arithmetic]:
    """The arithmetics by their floors, but with the one of the fastest sketch in front."""
    ranked = sorted(floors, key=floors.__getitem__)
    first = ranked[0]
    for other in ranked[1:]:
        if (cycles := sketched(first)) and floors[other] < cycles and (sketched(other) or cycles) < cycles:
            first = other
    return [first, *(other for other in ranked if other is not first)]


def _sketch(arithmetic: Arithmetic, contract: Contract) -> int | None:
    if isinstance(contract, MatrixContract):
        return transform_cycles(arithmetic, contract)
    return rough_cycles(arithmetic, contract)


def _doubt(contract: Contract) -> float:
    """How much slower than the best a sketch may be, and still turn out faster. That of a product is rougher."""
    return 1.01 if contract.operands == 1 else 1.02


def encoded(arithmetic: Arithmetic, functions: Sequence[Function], tolerance: float) -> TunedOp:
    """The routine of these functions. It is compressed unless that costs more than this share of its cycles."""
    target = arithmetic.target
    plain = TunedOp(arithmetic, tuple(functions), estimate.cycles(functions, target), compressed=False)
    if not target.compresses:
        return plain
    cycles = estimate.cycles(functions, target, arithmetic.homes)
    if cycles > (1 + tolerance) * plain.cycles:
        return plain
    return TunedOp(arithmetic, plain.functions, cycles, compressed=True)


def _floor(arithmetic: Arithmetic, contract: Contract) -> int:
    """About the fewest cycles that the op could take: a butterfly, or a product, and one access to memory for each."""
    if isinstance(contract, MatrixContract) and contract.kind == "dot":
        return dot_cycles(arithmetic, contract)
    ring, target = contract.ring, arithmetic.target
    operation = arithmetic.times[0]
    if arithmetic.inlines and contract.butterflies:
        operation = arithmetic.times_constant(ring.psi)[0]
    if not contract.butterflies:
        operation = arithmetic.product(1).multiply
    steps = (operation.macro, arithmetic.add, arithmetic.subtract) if contract.butterflies else (operation.macro,)
    lines = [Line(op, ("r", "a", "b") if isinstance(op, str) else op.parameters) for op in steps]
    lines += [Line(target.load(target.xlen), ("r", "0(a)"))] * (arithmetic.limbs if contract.butterflies else 3)
    return (contract.butterflies or ring.n) * estimate.throughput(lines, target, arithmetic.registers)
