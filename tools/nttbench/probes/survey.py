"""Measures a core's costs: first probes, then those that their times call for, and the table that fits all."""

from dataclasses import dataclass

from nttbench.catalog.cores import Core
from nttbench.catalog.costs import SAME_AS, CostKind, Costs, Fetch
from nttbench.probes.caches import SIDES, cache_costs, cache_probes
from nttbench.probes.fitting import nearest, predicted, with_fetch
from nttbench.probes.loops import BY_DATA, FAR, NEAR, PRODUCTS, Loops
from nttbench.probes.probe import ProbeLoop, Timed, Timer, Times
from nttbench.probes.reading import Reading

_SHIFTS: tuple[CostKind, ...] = ("shift_left", "shift_right")
_ZEROS_STEP = 3  # Shares no factor with the bits that a unit takes in a cycle.


@dataclass(frozen=True)
class Survey:
    """The costs that probes showed. With them, the model gives the probes' cycles within the share `error`."""

    costs: Costs
    probes: int
    error: float


def survey(core: Core, region_bytes: int, timer: Timer) -> Survey:
    """Measures the costs of a core. The probes of its caches may walk through `region_bytes` of memory."""
    loops = Loops(core)
    extra = cache_probes(region_bytes) if core.spec.caches else loops.of_fetching()
    first = [*loops.first(), *extra]
    times = timer(first)
    reading = Reading(loops, times)
    serial = [kind for kind in _SHIFTS if round(reading.each(kind, "far") - reading.each(kind, "stream"))]
    early = _early_operands(loops, reading, times)
    times |= timer(_sweeps(loops, serial, early))

    costs, of_loops = reading.costs(), [times[probe.name] for probe in first if not probe.region]
    for kind, operand in early.items():
        costs = costs.with_kind(kind, early_exit=reading.early_exit(kind, operand, _zeros(loops)))
    if core.spec.caches:
        caches: dict[str, object] = {side: cache_costs(side, times) for side in SIDES}
        costs = costs.model_copy(update={"fetch": _fetch_behind_cache(costs, times), **caches})
        for kind in PRODUCTS:
            costs = _with_write_back(costs, kind, times.get(f"{kind} buried"), times["alu stream"])
    else:
        costs = with_fetch(costs, loops.kinds, [probe for probe in of_loops if not _shifts_far(probe)])
    for kind in serial:
        costs = _with_distances(costs, kind, [times[f"{kind} by {distance}"] for distance in range(loops.xlen)])
    missed = sum(abs(predicted(costs, probe) - probe.each_turn) for probe in of_loops)
    return Survey(_shortest(costs), len(times), missed / sum(probe.each_turn for probe in of_loops))


def _early_operands(loops: Loops, reading: Reading, times: Times) -> dict[CostKind, int]:
    """For each kind that ends early, the operand that saves it most."""
    found = {}
    for kind in BY_DATA:
        if f"{kind} with {loops.other_extreme(kind, 1)} zeros in 1" in times:
            savings = {operand: reading.saving(kind, operand, loops.other_extreme(kind, operand)) for operand in (2, 1)}
            operand = max(savings, key=savings.__getitem__)
            if savings[operand] > 0:
                found[kind] = operand
    return found


def _sweeps(loops: Loops, serial: list[CostKind], early: dict[CostKind, int]) -> list[ProbeLoop]:
    """A probe for each distance of a shift that takes its time, and for each size of an operand that saves time."""
    probes = [loops.by_distance(kind, distance) for kind in serial for distance in range(loops.xlen)]
    return probes + [loops.by_zeros(kind, operand, zeros) for kind, operand in early.items() for zeros in _zeros(loops)]


def _zeros(loops: Loops) -> list[int]:
    return [*range(loops.xlen - 1, 0, -_ZEROS_STEP), 0]


def _shifts_far(probe: Timed) -> bool:
    return any(op.distance == FAR for op in probe.ops)


def _with_distances(costs: Costs, kind: CostKind, probes: list[Timed]) -> Costs:
    """The costs with the cycles of a shift at each distance. Those at NEAR are known."""
    known = costs.of(kind)
    cycles = [nearest(costs, kind, "cycles", [probe])[1].of(kind).cycles for probe in probes]
    cycles[NEAR] = known.cycles
    least = min(cycles)
    latency = known.latency and known.latency + least - known.cycles
    return costs.with_kind(kind, cycles=least, latency=latency, by_distance=tuple(each - least for each in cycles))


def _with_write_back(costs: Costs, kind: CostKind, buried: Timed | None, plain: Timed) -> Costs:
    """The costs with the cycles that a product takes from the plain instructions around it."""
    if not buried:
        return costs
    loop_error = plain.each_turn - predicted(costs, plain)  # A long loop may hide its branch.
    lost = (buried.each_turn - predicted(costs, buried) - loop_error) / sum(op.kind == kind for op in buried.ops)
    return costs.with_kind(kind, write_back=max(0, round(lost)))


def _fetch_behind_cache(costs: Costs, times: Times) -> Fetch | None:
    """A word a cycle, if a jump to an instruction that straddles two words costs more than another."""
    if costs.width > 1 or "empty straddled" not in times:
        return None
    more = times["empty straddled"].each_turn - times["empty aligned"].each_turn
    return Fetch(cycles=1, ahead=2) if round(more) > 0 else None


def _shortest(costs: Costs) -> Costs:
    """The same costs, without the rows that repeat another."""
    return costs.model_copy(update={kind: None for kind, like in SAME_AS.items() if costs.of(kind) == costs.of(like)})
