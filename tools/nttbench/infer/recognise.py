"""Finds the kind, layers, wrap, root, orders and scale of a function. Start reading here."""

from collections.abc import Iterator
from dataclasses import replace

from nttbench.infer.probe import Probe, RawCall, support
from nttbench.infer.products import pointwise_input_order, polymul_input_order
from nttbench.infer.roots import intricacy, with_plainest_root
from nttbench.infer.transforms import transform_output_order
from nttbench.ring.contract import Contract, Kind
from nttbench.ring.oracle import wrong_places
from nttbench.ring.order import ORDER_NAMES


def recognise(scheme: str, declared: Contract, call: RawCall, keep_root: bool = False) -> Contract | None:
    """The contract nearest to the declared one that explains every output for several random inputs, if there is one.

    Random inputs miss an overflow, so ranges.py must check what this finds.
    """
    probe = Probe(scheme, declared, call)
    for shape in _shapes(probe, declared):
        found = []
        for contract in _fits(probe, shape):
            if not intricacy(contract):
                return contract
            found.append(contract if keep_root else with_plainest_root(contract))
        if found:
            plainest = min(found, key=intricacy)
            return None if _hides_a_fault(probe, declared, plainest) else plainest
    return None


def _hides_a_fault(probe: Probe, declared: Contract, found: Contract) -> bool:
    """Whether another scale was found although most outputs are right as declared.

    A product with one wrong sign is also a right one in mirrored order, at the scale -1.
    """
    samples = zip(probe.inputs, probe.outputs, strict=True)
    wrong = {place for values, output in samples for place in wrong_places(declared, values, output)}
    return found.scale != declared.scale and 2 * len(wrong) < probe.n


def _shapes(probe: Probe, declared: Contract) -> Iterator[Contract]:
    """The kinds and wraps that are possible, the declared ones first. How far a single 1 spreads gives the layers."""
    ring = declared.ring
    kinds: tuple[Kind, ...]
    if declared.operands == 1:
        kinds, slots = (declared.kind, declared.opposite.kind), len(support(probe(probe.impulse(0))))
    else:
        degree = len(support(probe(probe.impulse(0), probe.ones)))
        kinds, slots = (("polymul",), ring.slots) if degree == ring.n else (("pointwise",), ring.n // max(degree, 1))
    if slots.bit_count() == 1 and 2 <= slots <= ring.slots:
        ring = ring.with_layers(slots.bit_length() - 1)
        for kind in kinds:
            for cyclic in (declared.cyclic, not declared.cyclic):
                yield replace(declared, kind=kind, ring=ring, cyclic=cyclic)


def _fits(probe: Probe, shape: Contract) -> Iterator[Contract]:
    """Contracts of this shape that explain the samples. Only if neither order is known does that take more calls."""
    found = False
    for contract in filter(None, _with_one_order_known(probe, shape)):
        found = True
        yield contract
    if not found and (solved := _with_no_order_known(probe, shape)):
        yield solved


def _with_one_order_known(probe: Probe, shape: Contract) -> Iterator[Contract | None]:
    for order in dict.fromkeys((shape.input_order, *ORDER_NAMES)):
        yield probe.fit_output(replace(shape, input_order=order))
    if shape.operands == 1:
        for order in dict.fromkeys((shape.output_order, *ORDER_NAMES)):
            yield probe.fit_input(replace(shape, output_order=order))


def _with_no_order_known(probe: Probe, shape: Contract) -> Contract | None:
    if shape.operands == 1:
        order = transform_output_order(probe, shape)
        return probe.fit_input(replace(shape, output_order=order)) if order else None
    order = (pointwise_input_order if shape.kind == "pointwise" else polymul_input_order)(probe, shape)
    return probe.fit_output(replace(shape, input_order=order)) if order else None
