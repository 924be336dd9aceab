"""Turns the steps of a loop body into lines: on real registers, and in the order that suits the core."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nttbench.codegen.assembler.allocate import Allocated, Scope, allocate
from nttbench.codegen.assembler.assembly import Macro, expand
from nttbench.codegen.assembler.dependences import dependences
from nttbench.codegen.assembler.encoding import is_straight
from nttbench.codegen.assembler.estimate import warm_cycles
from nttbench.codegen.assembler.rename import renamed
from nttbench.codegen.assembler.scheduler import Ranking, best_order
from nttbench.codegen.routines.body import Body

_SLACKS = (1, 3)
_FEW_STALLS = 0.01  # As a share of the cycles. A spare register costs about as much.


class Tactic(NamedTuple):
    """How many registers a body leaves spare for the scheduler, and how that ranks its instructions."""

    slack: int
    ranking: Ranking | None


@dataclass
class Arranged(Allocated):
    """Allocated lines, with the iteration in the order that the `tactic` gave. Without one it is as written."""

    tactic: Tactic | None = None


def arrange(body: Body, pointers: Collection[str], repeats: Sequence[Scope], tactic: Tactic | None = None) -> Arranged:
    """Allocates the registers other than `pointers`, and schedules the iteration if the target gains from that.

    `repeats` names the scopes that last for more than one iteration. A register can keep a value or hide a latency,
    so values give up registers for as long as that saves cycles. The `tactic` of a like body spares that search.
    A body with a loop or a call keeps its order.
    """
    target, free = body.arithmetic.target, body.arithmetic.free_registers(*pointers)
    if not target.overlaps or not all(is_straight(step.op) for step in body.steps if isinstance(step.op, Macro)):
        return Arranged(**vars(allocate(body.steps, free, target, repeats, period=body.period)))
    best, fewest, stalls = _scheduled(body, free, repeats, tactic or Tactic(0, None))
    for slack in () if tactic else _SLACKS:
        if stalls <= _FEW_STALLS * fewest:
            break
        if slack <= best.spare:
            continue
        assert best.tactic
        arranged, cycles, stalls = _scheduled(body, free, repeats, best.tactic._replace(slack=slack))
        if cycles >= fewest:
            break
        best, fewest = arranged, cycles
    return best


def _scheduled(body: Body, free: list[str], repeats: Sequence[Scope], tactic: Tactic) -> tuple[Arranged, int, int]:
    """The body by this tactic, the cycles of its iteration, and how many of them no instruction fills."""
    target, constants = body.arithmetic.target, body.arithmetic.registers
    allocated = allocate(body.steps, free, target, repeats, tactic.slack, body.period)
    code = [line for line in expand(allocated.lines["iteration"]) if line.op]
    nodes = dependences(code, set(allocated.pool), body.table, target, constants)
    order = best_order(nodes, len(allocated.pool), target, tactic.ranking)
    lines = renamed(order.nodes, allocated.pool, target.waits_to_overwrite)
    # The scheduler sees no registers, and so no wait to overwrite one.
    cycles = warm_cycles(lines, target, constants) if target.waits_to_overwrite else order.cycles
    allocated.lines["iteration"] = lines
    arranged = Arranged(**vars(allocated), tactic=Tactic(tactic.slack, order.ranking))
    return arranged, cycles, order.stalls + cycles - order.cycles
