"""Says in words how a contract departs from another."""

from nttbench.ring.contract import Contract
from nttbench.ring.order import Order, Permutation, entries_of
from nttbench.wording import first_few

_FEW_PLACES = 4


def differences(declared: Contract, found: Contract) -> list[str]:
    """What sets the contract that a function keeps apart from the declared one of the same kind."""
    ring, said = found.ring, []
    if ring.layers != declared.ring.layers:
        said.append(f"stopping after {ring.layers} layers")
    if ring != declared.ring.with_layers(ring.layers):
        said.append(f"the root psi = {ring.psi}")
    if found.cyclic != declared.cyclic:
        said.append("the weighting by powers of psi")
    if found.input_order != declared.input_order:
        said.append(_reordering("input", declared.input_order, found.input_order, ring.n, found.input_group))
    if found.output_order != declared.output_order:
        said.append(_reordering("output", declared.output_order, found.output_order, ring.n, found.output_group))
    if found.scale != declared.scale:
        said.append(f"a constant factor of {found.scale * pow(declared.scale, -1, ring.q) % ring.q}")
    return said


def has_stray_places(declared: Contract, found: Contract) -> bool:
    """Whether an order with no name is the declared one but for a few places, as a wrong index would make it."""
    sides = (
        (declared.input_order, found.input_order, found.input_group),
        (declared.output_order, found.output_order, found.output_group),
    )
    return any(
        isinstance(new, Permutation) and 0 < len(_moved(old, new, found.ring.n, group)) <= _FEW_PLACES
        for old, new, group in sides
    )


def _reordering(side: str, declared: Order, found: Order, n: int, group: int) -> str:
    if not isinstance(declared, Permutation) and not isinstance(found, Permutation):
        return f"a bit reversal of the {side}"
    moved = _moved(declared, found, n, group)
    if len(moved) == 2:
        return f"a swap of {side}s {moved[0]} and {moved[1]}"
    return f"the order of {len(moved)} {side}s ({first_few([*map(str, moved)])})"


def _moved(declared: Order, found: Order, n: int, group: int) -> list[int]:
    pairs = zip(entries_of(declared, n, group), entries_of(found, n, group), strict=True)
    return [place for place, (old, new) in enumerate(pairs) if old != new]
