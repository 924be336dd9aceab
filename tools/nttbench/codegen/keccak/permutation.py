"""Takes the way to write the permutation that the core's timing model finds fastest."""

import functools
from typing import NamedTuple

from nttbench.codegen.assembler import estimate
from nttbench.codegen.assembler.assembly import Function
from nttbench.codegen.assembler.encoding import code_bytes
from nttbench.codegen.keccak.function import LoopLayout, written
from nttbench.codegen.keccak.machine import KeccakTarget
from nttbench.codegen.keccak.plans import plans_for

_SLACKS = (0, 1)
_UNROLLING_GAIN = 0.005  # The share of the cycles that a second copy of the round must save.


class TunedPermutation(NamedTuple):
    """The function, its layout and its cycles by the model. Its instructions may be compressed only if it says so."""

    function: Function
    layout: LoopLayout
    cycles: int
    compressed: bool

    @property
    def multiplies(self) -> bool:
        return any(line.op in ("mul", "mulhu") for line in self.function.lines)


@functools.lru_cache(maxsize=32)
def fastest_permutation(symbol: str, machine: KeccakTarget) -> TunedPermutation:
    """The best function that the generator finds. Without `rori`, interleaving never pays for its conversion."""
    forms = [machine]
    if machine.has_bit_instructions and len(machine.words) == 2:
        forms.append(machine._replace(interleaves=True))
    return min((_rolled_or_not(symbol, form) for form in forms), key=lambda each: each.cycles)


def _rolled_or_not(symbol: str, machine: KeccakTarget) -> TunedPermutation:
    rolled = _fastest(symbol, machine, rounds=1)
    cache = machine.target.costs.icache
    if rolled.layout.plan.keeps_all or (cache and 2 * code_bytes(rolled.function.lines) > cache.bytes):
        return rolled
    unrolled = _fastest(symbol, machine, rounds=2)
    return unrolled if unrolled.cycles < (1 - _UNROLLING_GAIN) * rolled.cycles else rolled


def _fastest(symbol: str, machine: KeccakTarget, rounds: int) -> TunedPermutation:
    slacks = _SLACKS if machine.target.overlaps else _SLACKS[:1]
    layouts = [LoopLayout(plan, rounds, slack) for plan in plans_for(machine.target.xlen) for slack in slacks]
    return min((permutation(symbol, machine, layout) for layout in layouts), key=lambda each: each.cycles)


def permutation(symbol: str, machine: KeccakTarget, layout: LoopLayout) -> TunedPermutation:
    """The function in this layout. It is compressed unless that is slower."""
    target, function = machine.target, written(symbol, machine, layout)
    plain = estimate.cycles([function], target)
    if target.compresses and (short := estimate.cycles([function], target, {})) <= plain:
        return TunedPermutation(function, layout, short, compressed=True)
    return TunedPermutation(function, layout, plain, compressed=False)
