"""What a measurement says of a transform or a product."""

from dataclasses import asdict

from nttbench.measure.calls import Calls
from nttbench.results import Measurement
from nttbench.ring.contract import Contract
from nttbench.ring.formula import Interval
from nttbench.ring.matrix import MatrixContract


def with_contract(measurement: Measurement, contract: Contract, checked: Calls) -> Measurement:
    """Adds the ring, the contract, and the range of the outputs in the `checked` calls."""
    outputs = [call.output for call in checked.every]
    fields = {
        "ring": asdict(contract.ring),
        "contract": _terms(contract),
        "output_seen": str(Interval(min(map(min, outputs)), max(map(max, outputs)))),
        "butterflies": contract.butterflies,
    }
    return measurement.model_copy(update=fields)


def _terms(contract: Contract) -> dict[str, str | int]:
    """What the output was checked against, since a manifest can declare less than its scheme asks."""
    terms: dict[str, str | int] = {
        "element": str(contract.element),
        "input": str(contract.input),
        "output": str(contract.output or "any"),
        "input_order": str(contract.input_order),
        "output_order": str(contract.output_order),
        "scale": contract.scale,
        "wrap": "cyclic" if contract.cyclic else "negacyclic",
    }
    if isinstance(contract, MatrixContract):
        terms |= {"matrix_input": str(contract.matrix_input), "matrix_order": str(contract.matrix_order)}
    return terms
