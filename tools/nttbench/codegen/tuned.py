"""Tuned kernels: what `generator = "compact"` and `generator = "fast"` in a manifest stand for."""

import contextlib
import functools
from collections.abc import Iterator, Mapping
from dataclasses import replace

from nttbench.catalog.kernels.ring import ARRAYS, RingKernel, RingOp
from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic
from nttbench.codegen.arithmetic.choose import candidates
from nttbench.codegen.assembler.assembly import Function
from nttbench.codegen.assembler.target import Target
from nttbench.codegen.bounds import NoPlan
from nttbench.codegen.choice import TunedOp, cheapest, encoded
from nttbench.codegen.destination import Destination
from nttbench.codegen.emit import listing
from nttbench.codegen.matrices.functions import matrix_functions
from nttbench.codegen.routines import reductions
from nttbench.codegen.routines.body import can_load
from nttbench.codegen.routines.functions import functions_for, is_mirrored, needs_reversal
from nttbench.codegen.routines.pointwise import MAX_DEGREE
from nttbench.codegen.routines.reorder import can_reverse
from nttbench.codegen.routines.search import final_ranges, output_range, storable
from nttbench.errors import unknown_name
from nttbench.ring.contract import Contract, Kind
from nttbench.ring.matrix import MatrixContract
from nttbench.ring.order import ORDER_NAMES

GENERATORS = ("compact", "fast")
COMPACT_CODE_BYTES = 4096
FAST_IMAGE_BYTES = 126 * 1024  # A margin under a board's 128 KiB, as the runtime's size is an estimate.
_RUNTIME_BYTES = 4608  # The driver, the stack, the guards and padding.
_GENEROUS_CODE_BYTES = 32768
_SHORT_CODE_PRICE = 0.002  # The share of its cycles that `compact` gives for compressed instructions.
_DOUBT_WITH_CACHES = 0.03  # Such cores also predict branches, which the model does not.


def tuned_source(kernel: RingKernel, ops: Mapping[str, RingOp], destination: Destination) -> str:
    """One assembly file with these ops, by the symbol that each gets. Raises NoPlan."""
    routines = [routine_for(symbol, kernel, op, destination) for symbol, op in ops.items()]
    return listing(kernel.id, str(destination), routines)


def routine_for(symbol: str, kernel: RingKernel, op: RingOp, destination: Destination) -> TunedOp:
    """The fastest code for one op that the generator finds. Raises NoPlan."""
    return _routine(symbol, _generator(kernel), op, destination.target, destination.may_index_by_data)


def suitable_arithmetics(kernel: RingKernel, op: RingOp, destination: Destination) -> Iterator[Arithmetic]:
    """Yields the arithmetics that can keep the op's contract. Raises NoPlan if there is none."""
    return _suitable(_generator(kernel), op, destination.target, destination.may_index_by_data)


def _generator(kernel: RingKernel) -> str:
    if kernel.generator not in GENERATORS:
        raise unknown_name("generator", str(kernel.generator), GENERATORS)
    return kernel.generator


@functools.lru_cache(maxsize=64)
def _routine(symbol: str, generator: str, op: RingOp, target: Target, may_index_by_data: bool) -> TunedOp:
    """`fast` takes the code of `compact` unless it has faster. With caches, the model must be sure of that."""

    has_caches = target.costs.icache or target.costs.dcache
    tolerance = _SHORT_CODE_PRICE if generator == "compact" and not has_caches else 0

    def build(arithmetic: Arithmetic) -> TunedOp:
        return encoded(arithmetic, _functions(symbol, generator, op, arithmetic), tolerance)

    best = cheapest(list(_suitable(generator, op, target, may_index_by_data)), op.contract, build)
    if generator == "fast":
        with contextlib.suppress(NoPlan):
            small = _routine(symbol, "compact", op, target, may_index_by_data)
            small = encoded(small.arithmetic, small.functions, tolerance)
            if small.cycles <= best.cycles * (1 + _DOUBT_WITH_CACHES if has_caches else 1):
                return small
    return best


def _suitable(generator: str, op: RingOp, target: Target, may_index_by_data: bool) -> Iterator[Arithmetic]:
    """Tables other than twiddles get the room that a whole product leaves, so that all ops share them."""
    check_terms(op, target)
    ring = op.contract.ring
    table_room = _image_room(op.contract, "polymul", target.xlen // 8) - COMPACT_CODE_BYTES
    faults = []
    for arithmetic in candidates(ring, target, table_room if generator == "fast" else 0):
        if may_index_by_data or not arithmetic.indexes_by_data:
            faults.append(_faults(arithmetic, op))
            if not faults[-1]:
                yield arithmetic
    if all(faults):
        nearest = min(faults, key=len, default=["multiply"])
        raise NoPlan(f"the generator has no arithmetic for {target} mod {ring.q} that can {' and '.join(nearest)}")


def check_terms(op: RingOp, target: Target) -> None:
    """Raises NoPlan for the terms of a manifest that the generator does not write code for."""
    contract, degree = op.contract, op.contract.ring.degree
    unsupported = {
        "`cyclic`": contract.cyclic,
        "`args`": op.args != (ARRAYS if contract.operands > 1 else ("a",)),
        "`prepare`": op.prepare is not None,
        "a `scale`": contract.kind == "ntt" and contract.scale != 1,
        f"slots of more than {MAX_DEGREE} coefficients": contract.operands > 1 and degree > MAX_DEGREE,
        "this order of coefficients": not _can_keep_orders(contract, target),
    }
    for what, asked in unsupported.items():
        if asked:
            raise NoPlan(f"the generator does not write {op.name} with {what}")


def _can_keep_orders(contract: Contract, target: Target) -> bool:
    orders, complete = {contract.input_order, contract.output_order}, contract.ring.degree == 1
    if not orders.issubset(ORDER_NAMES):
        return False
    if isinstance(contract, MatrixContract):
        orders.add(contract.matrix_order)
        if contract.kind == "matvec":
            back = replace(contract.transform.opposite, output_order=contract.output_order)
            return all(_can_keep_orders(step, target) for step in (contract.transform, back))
    if contract.kind == "polymul":
        return orders == {"natural"}
    if contract.kind in ("pointwise", "dot"):
        return orders == {"bit-reversed"} or (complete and orders == {"natural"})
    if needs_reversal(contract):
        return can_reverse(contract, target)
    return complete or not is_mirrored(contract)


def _functions(symbol: str, generator: str, op: RingOp, arithmetic: Arithmetic) -> list[Function]:
    """The functions of one op. If nothing fits a board, or compact's limit for a product, a wider limit holds."""
    room = COMPACT_CODE_BYTES
    if generator == "fast":
        room = _image_room(op.contract, op.contract.kind, arithmetic.twiddle_bytes) - arithmetic.table_bytes
    try:
        return _written(symbol, arithmetic, _contract(op), room)
    except NoPlan:
        if generator == "compact" and op.contract.operands == 1:
            raise
    wider = _GENEROUS_CODE_BYTES if generator == "fast" else 3 * COMPACT_CODE_BYTES
    return _written(symbol, arithmetic, _contract(op), wider)


def _written(symbol: str, arithmetic: Arithmetic, contract: Contract, room: int) -> list[Function]:
    if isinstance(contract, MatrixContract):
        return matrix_functions(symbol, arithmetic, contract, room)
    return functions_for(symbol, arithmetic, contract, room)


def _image_room(contract: Contract, kind: Kind, twiddle_bytes: int) -> int:
    """What the runtime, the arrays and the twiddles leave of a board."""
    ring = contract.ring
    roots = ring.slots // 2 if ring.degree > 1 else 0
    whole = 2 * ring.slots + roots
    twiddles = {"pointwise": roots, "dot": roots, "polymul": whole, "matvec": whole}.get(kind, ring.slots)
    arrays = 1 if kind in ("ntt", "intt") else max(3, contract.operands + contract.results)
    return FAST_IMAGE_BYTES - _RUNTIME_BYTES - arrays * ring.n * contract.element.size - twiddles * twiddle_bytes


def _contract(op: RingOp) -> Contract:
    """The op's contract, with an output range that the element type can hold."""
    return replace(op.contract, output=bounds.meet(output_range(op.contract), op.contract.element.range))


@functools.lru_cache(maxsize=128)
def _faults(arithmetic: Arithmetic, op: RingOp) -> list[str]:
    """What the op's contract asks that this arithmetic cannot do without overflow."""
    contract, q = _contract(op), arithmetic.q
    source, result = (bounds.exactly(interval, q) for interval in (contract.input, output_range(contract)))
    needs = {
        f"take the input of {op.name} in {source}": can_load(arithmetic, contract.element, contract.input),
        f"keep the values of {op.name} in {contract.element.name}": reductions.reachable(
            arithmetic, storable(arithmetic, contract)
        ),
        f"bring the output of {op.name} into {result}": any(
            reductions.can_output(arithmetic, output) for output in final_ranges(arithmetic, contract)
        ),
    }
    if isinstance(contract, MatrixContract):
        needs[f"take the matrix of {op.name}"] = can_load(arithmetic, contract.element, contract.matrix_input)
    if contract.operands > 1 and (degree := contract.ring.degree) <= MAX_DEGREE:
        factors = arithmetic.product(degree).multiply.ranges
        needs[f"multiply the slots of {op.name}"] = not arithmetic.shows_factors and all(
            reductions.reachable(arithmetic, factor) for factor in factors
        )
    return [need for need, met in needs.items() if not met]
