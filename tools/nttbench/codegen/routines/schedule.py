"""Turns the steps of a loop body into lines: on real registers, and in the order that suits the core."""

from collections.abc import Collection, Sequence

from nttbench.codegen.assembler.allocate import Allocated, Scope, allocate
from nttbench.codegen.assembler.assembly import Line, Macro, expand
from nttbench.codegen.assembler.dependences import dependences
from nttbench.codegen.assembler.encoding import is_straight
from nttbench.codegen.assembler.estimate import warm_cycles
from nttbench.codegen.assembler.rename import renamed
from nttbench.codegen.assembler.scheduler import best_order
from nttbench.codegen.routines.body import Body

_SLACKS = (0, 1, 2, 4)
_FEW_STALLS = 0.01  # As a share of the cycles. A spare register costs about as much.


def arrange(body: Body, pointers: Collection[str], repeats: Sequence[Scope]) -> Allocated:
    """Allocates the registers other than `pointers`, and schedules the iteration if the target gains from that.

    `repeats` names the scopes that last for more than one iteration. A register can keep a value or hide a latency,
    so values give up registers for as long as that saves cycles. A body with a loop or a call keeps its order.
    """
    arithmetic, target = body.arithmetic, body.arithmetic.target
    free = arithmetic.free_registers(*pointers)
    if not target.overlaps or not all(is_straight(step.op) for step in body.steps if isinstance(step.op, Macro)):
        return allocate(body.steps, free, target, repeats, period=body.period)
    best, fewest, tried = Allocated(), None, list[Line]()
    for slack in _SLACKS:
        allocated = allocate(body.steps, free, target, repeats, slack, body.period)
        if allocated.lines["iteration"] == tried and allocated.pool == best.pool:
            continue
        tried = allocated.lines["iteration"]
        code = [line for line in expand(allocated.lines["iteration"]) if line.op]
        nodes = dependences(code, set(allocated.pool), body.table, target, arithmetic.registers)
        order, cycles, stalls = best_order(nodes, len(allocated.pool), target)
        lines = renamed(order, allocated.pool, target.waits_to_overwrite)
        if target.waits_to_overwrite:  # The scheduler saw no registers, and so none of those waits.
            waits = warm_cycles(lines, target, arithmetic.registers) - cycles
            cycles, stalls = cycles + waits, stalls + waits
        if fewest is not None and cycles >= fewest:
            break
        allocated.lines["iteration"] = lines
        best, fewest = allocated, cycles
        if stalls <= _FEW_STALLS * cycles:
            break
    return best
