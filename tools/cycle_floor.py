"""The floor of a forward transform on a core: an ideal count, which docs/tuned-kernels.md explains."""

import math

from nttbench import Measurement
from nttbench.catalog.cores import builtin_cores
from nttbench.catalog.costs import KINDS, Costs
from nttbench.timing.ops import TimedOp
from nttbench.timing.pipeline import price

_WITHOUT_A_QUICK_MULTIPLIER = ("picorv32-i", "picorv32-im-serial", "serv")
_SUM_AND_DIFFERENCE = ("add", "sub")
_BY_FRACTION = (("mul", "mulh"), ("mul", "srai", "mul", "srai"))
_BY_QUOTIENT = (("mul", "mulh", "mul", "sub"),)
_SHIFT_DISTANCE = 16
_LAYERS_IN_A_PASS = 4


def floor(transform: Measurement) -> int | None:
    """The cycles in which the core issues the butterflies, and a load and a store of each coefficient in each pass.

    There is none for a core that does better without multiplying.
    """
    if transform.core in _WITHOUT_A_QUICK_MULTIPLIER:
        return None
    core = builtin_cores()[transform.core]
    costs = core.spec.costs_by_config.get(str(transform.setup.parameters.get("config")), core.costs)
    ring, xlen = transform.ring, 64 if (transform.setup.isa or "").startswith("rv64") else 32
    products = _BY_FRACTION if 2 * ring["q"].bit_length() + 4 <= xlen else _BY_QUOTIENT
    butterfly = min(_issue_slots(costs, (*product, *_SUM_AND_DIFFERENCE)) for product in products)
    moves = ring["n"] * math.ceil(ring["layers"] / _LAYERS_IN_A_PASS) * _issue_slots(costs, ("lw", "sw"))
    return (butterfly * transform.butterflies + moves) // costs.width


def _issue_slots(costs: Costs, mnemonics: tuple[str, ...]) -> int:
    """What these instructions take if none waits for a result or for a busy unit."""
    never_busy = {kind: costs.of(kind).model_copy(update={"interval": 0}) for kind in KINDS}
    ideal = costs.model_copy(update=never_busy | {"width": 1})
    return sum(price(ideal, TimedOp.of(mnemonic, distance=_SHIFT_DISTANCE)) for mnemonic in mnemonics)
