"""Finds how a function is called: its arguments and the type of its coefficients."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

from nttbench.adopt.tables import global_tables
from nttbench.backends.backend import Backend
from nttbench.errors import Refusal
from nttbench.image.build import build_image
from nttbench.infer.probe import RawCall
from nttbench.infer.recognise import recognise
from nttbench.measure.runs import raw_call
from nttbench.records import Image, RingJob
from nttbench.ring.contract import Coefficients, Contract, Element, ElementName, Limbs
from nttbench.ring.formula import Interval
from nttbench.ring.inputs import TIMED_INPUT, random_input
from nttbench.ring.oracle import mismatch, wrong_places

Arguments = tuple[str | int, ...]
_MOST_TABLES = 16
_WIDEST = Element("uint64_t")


@dataclass(frozen=True)
class Given:
    """What is settled about an op. With `shared`, an earlier op has settled the element type and the root."""

    args: Arguments | None = None
    input: Interval | None = None
    shared: bool = False


@dataclass(frozen=True)
class Recognised:
    """A job whose function was right on random inputs, its image, and the way to call that."""

    job: RingJob
    image: Image
    call: RawCall


def find_call(job: RingJob, backend: Backend, given: Given) -> Recognised:
    """Tries the usual arguments with the scheme's element type, and then with the others. Raises Refusal."""
    search = _Search(job, backend, given)
    usual, *others = _elements(job.op.contract, given)
    tried = []
    for args in [given.args] if given.args else _usual_arguments(job):
        if search.is_worth_trying(args):
            tried.append(args)
            if found := search.attempt(args, usual):
                return found
    for args in filter(search.is_worth_trying, tried):
        for element in others:
            if found := search.attempt(args, element):
                return found
            if element == _WIDEST and args not in search.returned:  # So it was not for lack of room.
                break
    raise search.refusal()


def with_call(job: RingJob, args: Arguments, contract: Contract) -> RingJob:
    """The job with these arguments and this contract, and with the contract's ring and type as its kernel's."""
    op = replace(job.op, args=args, contract=contract)
    kernel = replace(job.kernel, ring=contract.ring, element=contract.element, ops={op.name: op})
    return replace(job, kernel=kernel, op=op)


@dataclass
class _Search:
    """The attempts so far: the arguments with which a call returned, each wrong output, and each fault."""

    job: RingJob
    backend: Backend
    given: Given
    returned: set[Arguments] = field(default_factory=set)
    misses: list[tuple[int, str]] = field(default_factory=list)
    faults: list[Refusal] = field(default_factory=list)

    def is_worth_trying(self, args: Arguments) -> bool:
        """Unset registers hold junk, so a function that returned needs no more pointers than it got."""
        return all(_pointers(args) <= _pointers(other) for other in self.returned)

    def attempt(self, args: Arguments, element: Element) -> Recognised | None:
        scheme, usual = self.job.kernel.scheme, self.job.op.contract
        valid = self.given.input or (usual.input if element.range.covers(usual.input) else _reduced(usual))
        contract = replace(usual, element=element, input=valid)
        job = with_call(self.job, args, contract)
        try:
            image = build_image(job)
        except Refusal:
            if self.faults or self.misses:  # It was built before, so this call alone does not suit it.
                return None
            raise
        call, values = raw_call(job, image, self.backend), random_input(scheme, contract)
        called = f"called as {job.op.call} on {element}"
        try:
            output = call(values)
            self.returned.add(args)
            found = recognise(scheme, contract, call, keep_root=self.given.shared)
        except Refusal as fault:
            self.faults.append(Refusal(fault.cause, f"{called}: {fault}"))
            return None
        if found:
            return Recognised(with_call(job, args, found), image, call)
        self.misses.append(
            (len(wrong_places(contract, values, output)), f"{called}, {_miss(contract, values, output)}")
        )
        return None

    def refusal(self) -> Refusal:
        """Why there is no manifest: the nearest output, or the first fault if no call returned."""
        op, ring = self.job.op, self.job.op.contract.ring
        advice = "if it takes other arguments, give them with --args; for a narrower input, give --input-range"
        if not self.misses:
            return Refusal(self.faults[0].cause, f"no call of {op.symbol} returned\n  {self.faults[0]}\n  {advice}")
        like = f" with the {ring.layers} layers and the element type of the other ops" if self.given.shared else ""
        _, nearest = min(self.misses, key=lambda miss: miss[0])
        return Refusal(
            "wrong-result",
            f"{op.symbol} is no {op.contract.kind} mod {ring.q}{like}, in any order, at any scale or by any root\n"
            f"  {nearest}\n  {advice}",
        )


def _miss(contract: Contract, values: Coefficients, output: Coefficients) -> str:
    if output == values[: len(output)]:
        return "the array is unchanged"
    if wrong := mismatch(contract, values, output):
        return f"for input {TIMED_INPUT}, {wrong}"
    return f"it is right for input {TIMED_INPUT}, but not for all"


def _usual_arguments(job: RingJob) -> Iterator[Arguments]:
    """The arrays alone, and then with a table of the sources or the size after them. Tables are looked for late."""
    ring = job.op.contract.ring
    arrays: Sequence[Arguments] = [("a",), ("out", "a"), ("a", "out")]
    if job.op.contract.operands == 2:
        arrays = [("out", "a", "b"), ("a", "b"), ("a", "b", "out")]
    yield from arrays
    tables = [f"&{name}" for name in global_tables(job)[:_MOST_TABLES]]
    extras: Sequence[str | int] = [*tables, ring.n, ring.log_n]
    yield from ((*first, extra) for first in arrays[:2] for extra in extras)


def _elements(contract: Contract, given: Given) -> list[Element]:
    """The types that hold the input: the scheme's, then the widest, and then the others, the narrowest first."""
    if given.shared or isinstance(contract.element, Limbs):
        return [contract.element]
    every = dict.fromkeys([contract.element, _WIDEST, *map(Element, get_args(ElementName))])
    return [element for element in every if element.range.covers(given.input or _reduced(contract))]


def _reduced(contract: Contract) -> Interval:
    return Interval(0, contract.ring.q - 1)


def _pointers(args: Arguments) -> int:
    return sum(isinstance(arg, str) for arg in args)
