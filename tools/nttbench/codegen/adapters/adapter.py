"""What must happen before and after a transform, so that it keeps another contract than its own."""

from dataclasses import dataclass

from nttbench.catalog.kernels.kernel import Argument, Part
from nttbench.catalog.kernels.ring import RingOp
from nttbench.codegen.adapters.reduction import SAFE_RANGE, Reduction
from nttbench.codegen.bounds import meet
from nttbench.ring.contract import Contract
from nttbench.ring.formula import Interval
from nttbench.ring.order import Order, entries_of
from nttbench.ring.ring import Ring


@dataclass(frozen=True)
class Conversion:
    """One pass over the coefficients. Place k gets the one from place `origins[k]`, reduced."""

    origins: tuple[int, ...]
    reduction: Reduction

    @property
    def permutes(self) -> bool:
        return self.origins != tuple(range(len(self.origins)))


@dataclass(frozen=True)
class Adapter:
    """Lets a transform with the contract `given`, which takes these `args`, serve a caller who relies on `wanted`.

    That caller passes one array, for input and output. `why_not_adapted` must have no objection.
    """

    wanted: Contract
    given: Contract
    args: tuple[Argument, ...]

    @property
    def before(self) -> Conversion:
        """The pass from the caller's input to the kernel's."""
        wanted, given = self.wanted, self.given
        factor = self._factor if self._scales_first else 1
        reduction = Reduction(wanted.ring.q, wanted.element, wanted.input, factor, given.input)
        return Conversion(_origins(_input_places(wanted), _input_places(given)), reduction)

    @property
    def after(self) -> Conversion:
        """The pass from the kernel's output to the caller's."""
        wanted, given = self.wanted, self.given
        factor = 1 if self._scales_first else self._factor
        reduction = Reduction(wanted.ring.q, given.element, _output_range(given), factor, _output_range(wanted))
        return Conversion(_origins(_output_places(given), _output_places(wanted)), reduction)

    @property
    def changes_width(self) -> bool:
        return self.given.element.size != self.wanted.element.size

    @property
    def is_in_place(self) -> bool:
        return "out" not in self.args

    @property
    def adaptations(self) -> list[str]:
        """What it adapts, in words. If that is nothing, the transform can be called as it is."""
        wanted, given = self.wanted, self.given
        has_other_root = given.ring.psi != wanted.ring.psi
        differences = {
            f"element type {given.element}": self.changes_width,
            "input range": not given.input.covers(wanted.input),
            "output range": not _output_range(wanted).covers(_output_range(given)),
            "input order": self.before.permutes and given.input_order != wanted.input_order,
            "output order": self.after.permutes and given.output_order != wanted.output_order,
            f"root {given.ring.psi}": has_other_root and (self.before.permutes or self.after.permutes),
            "scale": self._factor != 1,
            "out of place": not self.is_in_place,
            "arguments": self.args not in (("a",), ("out", "a")),
        }
        return [words for words, differs in differences.items() if differs]

    @property
    def _factor(self) -> int:
        q = self.wanted.ring.q
        return self.wanted.scale * pow(self.given.scale, -1, q) % q

    @property
    def _scales_first(self) -> bool:
        """Whether the factor joins the input's reduction. The transform is linear, so either side will do."""
        output_fits = _output_range(self.wanted).covers(_output_range(self.given))
        return output_fits and not self.given.input.covers(self.wanted.input)


def adapter_for(part: Part) -> Adapter | None:
    """The adapter of a part that was swapped in, if it needs one."""
    if part.wanted is None or not isinstance(part.op, RingOp):
        return None
    adapter = Adapter(part.wanted, part.op.contract, part.op.args)
    return adapter if adapter.adaptations else None


def why_not_adapted(wanted: Contract, given: Contract) -> str | None:
    """Why no adapter can let a transform with the contract `given` keep `wanted`, as a sentence without its subject."""
    ours, theirs = wanted.ring, given.ring
    if given.kind != wanted.kind:
        return f"is of the kind {given.kind}"
    if (theirs.n, theirs.q) != (ours.n, ours.q):
        return f"has n = {theirs.n} and q = {theirs.q}, and the scheme has n = {ours.n} and q = {ours.q}"
    if theirs.layers != ours.layers:
        return f"has {theirs.layers} layers, and the scheme's products need {ours.layers}"
    if given.cyclic:
        return "is cyclic, and the scheme computes mod X^n + 1"
    usable = meet(given.input, SAFE_RANGE)
    if usable.high - usable.low + 1 < ours.q:
        return f"takes inputs in {given.input}, which does not hold every residue mod {ours.q} within 31 bits"
    return None


def _output_range(contract: Contract) -> Interval:
    """The declared range of the output, or else all that its type holds."""
    return meet(contract.output or contract.element.range, contract.element.range)


def _input_places(contract: Contract) -> list[tuple[int, int]]:
    return _places(contract.ring, contract.input_order, holds_slots=contract.kind == "intt")


def _output_places(contract: Contract) -> list[tuple[int, int]]:
    return _places(contract.ring, contract.output_order, holds_slots=contract.kind == "ntt")


def _places(ring: Ring, order: Order, holds_slots: bool) -> list[tuple[int, int]]:
    """What each place of an array holds, in terms that no choice of psi changes.

    That is the root of its slot, or 0 outside a transform, and the power of X.
    """
    if not holds_slots:
        return [(0, entry) for entry in entries_of(order, ring.n, 1)]
    slots_and_powers = (divmod(entry, ring.degree) for entry in entries_of(order, ring.n, ring.degree))
    return [(pow(ring.psi, 2 * slot + 1, ring.q), power) for slot, power in slots_and_powers]


def _origins(source: list[tuple[int, int]], target: list[tuple[int, int]]) -> tuple[int, ...]:
    place_of = {content: place for place, content in enumerate(source)}
    return tuple(place_of[content] for content in target)
