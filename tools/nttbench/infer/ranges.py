"""Which inputs a function takes, and what range its outputs keep."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from nttbench.errors import Refusal
from nttbench.infer.probe import RawCall
from nttbench.ring.contract import Coefficients, Contract
from nttbench.ring.formula import Interval
from nttbench.ring.inputs import TIMED_INPUT, WARM_UP_INPUT, edge_inputs, random_input
from nttbench.ring.oracle import mismatch


@dataclass(frozen=True)
class FoundRange:
    """The least and the greatest output: of every valid input, or only of those that ran if it was `not_proved`."""

    bounds: Interval
    not_proved: str | None = None


@dataclass(frozen=True)
class Finding:
    """A contract that the function kept. `narrowed` says what went wrong in a wider input range, if one was tried."""

    contract: Contract
    output: FoundRange
    narrowed: str | None = None


def seen_output(scheme: str, contract: Contract, call: RawCall) -> Interval:
    """The range of the outputs for every input that a measurement could run. Raises Refusal if one goes wrong."""
    inputs = {name: random_input(scheme, contract, name) for name in (TIMED_INPUT, WARM_UP_INPUT)}
    inputs |= edge_inputs(scheme, contract, "all")
    outputs = [_right_output(contract, call, name, values) for name, values in inputs.items()]
    return Interval(min(map(min, outputs)), max(map(max, outputs)))


def _right_output(contract: Contract, call: RawCall, name: str, values: Coefficients) -> Coefficients:
    """The output for this input. Raises Refusal if it is wrong."""
    output = call(values)
    if wrong := mismatch(contract, values, output):
        raise Refusal("wrong-result", f"for input {name}, {wrong}")
    return output


def in_widest_range(contract: Contract, examine: Callable[[Contract], FoundRange]) -> Finding:
    """Examines the contract, and if that fails, the same for inputs in [0, q).

    No narrower range is tried, as some range would hide any overflow.
    """
    try:
        return Finding(contract, examine(contract))
    except Refusal as refusal:
        reduced = replace(contract, input=Interval(0, contract.ring.q - 1))
        if contract == reduced or not contract.input.covers(reduced.input):
            raise
        return Finding(reduced, examine(reduced), ": ".join(line.strip() for line in refusal.message.split("\n")[:2]))


def safe_bound(contract: Contract, output: FoundRange) -> Interval:
    """The range to declare. Inputs that did not run may give larger outputs, so one that was only seen is widened.

    Outputs that were all reduced are taken to be so always. Others get half as much again, and then the next multiple
    of q by a power of two, on both sides of 0 if any was negative.
    """
    q, seen, element = contract.ring.q, output.bounds, contract.element.range
    if not output.not_proved:
        return seen
    if Interval(0, q - 1).covers(seen):
        return Interval(0, q - 1)
    bound = q
    while 2 * bound <= 3 * max(-seen.low, seen.high):
        bound *= 2
    return Interval(max(1 - bound, element.low) if seen.low < 0 else 0, min(bound - 1, element.high))
