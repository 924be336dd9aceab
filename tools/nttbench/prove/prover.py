"""Proves a claim, or hunts for an input that breaks it."""

import contextlib
import gc
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from nttbench.prove.claim import Claim, CpuClock, Imprecise, NotProved, OutOfTime, Proved, Stuck, Verdict
from nttbench.prove.execution.call import Call, Legacy, Output
from nttbench.prove.hunt import Clues, hunt
from nttbench.prove.specification import Specification
from nttbench.prove.symbolic.bounds import tighten
from nttbench.prove.symbolic.forms import Atom, Goal, InputAtom, QuotientAtom, StepAtom
from nttbench.prove.symbolic.naming import Habit
from nttbench.prove.symbolic.residues import residues, suspects
from nttbench.ring.contract import Contract, Limbs
from nttbench.ring.formula import Interval
from nttbench.ring.oracle import expected_output

LARGEST_N = 4096  # The residues of a transform are a matrix of n^2 entries.
LARGEST_POLYMUL_N = 2048
_LARGEST_MATVEC = 1 << 26  # The outputs times the inputs. It takes in 8x8 for n = 256, and 2x2 for n = 2048.
_LARGEST_SCHOOLBOOK_N = 256
_MOST_CALLS = 3
_SECOND_TRY_SHARE = 0.8  # Of the time that is left. The rest is for the hunt.
_HUNT_SECONDS = 10  # And twice the time that the proof took, which grows with the kernel.


@contextlib.contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """A proof keeps millions of small objects that form no cycles, and searching them takes a third of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_cycle_collection()
def prove(claim: Claim, seconds: float) -> Verdict:
    """The verdict on a claim, within about this much CPU time.

    It tries one habit of naming after another, the fastest first. If none gives a proof, it hunts where they stuck.
    """
    if reason := _beyond_reach(claim.contract):
        return NotProved(claim.entry, reason)
    clock = CpuClock(seconds)
    try:
        legacy = _set_up(claim, clock)
    except Stuck as stuck:
        return NotProved(stuck.pc or claim.entry, f"in the set-up, {stuck.reason}", isinstance(stuck, OutOfTime))
    failures: list[_Failure] = []
    for habit in _habits(claim):
        outcome = _every_call(claim, legacy, clock.part(clock.left * _SECOND_TRY_SHARE) if failures else clock, habit)
        if isinstance(outcome, Proved):
            return outcome
        failures.append(outcome)
        if not isinstance(outcome.stuck, Imprecise):
            break
    # Eager names break up register pairs, so with pairs the first failure says little about the kernel.
    blamed = failures[-1 if claim.has_pairs else 0].stuck
    spent = seconds - clock.left
    found = hunt(claim, legacy, [failure.clues for failure in failures], clock.part(_HUNT_SECONDS + 2 * spent))
    out_of_time = any(isinstance(failure.stuck, OutOfTime) for failure in failures)
    return found or NotProved(blamed.pc or claim.entry, blamed.reason, out_of_time)


@dataclass(frozen=True)
class _Failure:
    stuck: Stuck
    clues: Clues = field(default_factory=Clues)


def _habits(claim: Claim) -> list[Habit]:
    multiplies_pairs = claim.has_pairs and claim.contract.ring.q >> (claim.xlen - 1) and claim.contract.operands > 1
    return list(Habit) if multiplies_pairs else [Habit.EAGER, Habit.LATE]


def _beyond_reach(contract: Contract) -> str | None:
    if isinstance(contract.element, Limbs):
        return "the prover does not handle coefficients of several limbs"
    largest = LARGEST_POLYMUL_N if contract.kind == "polymul" else LARGEST_N
    if contract.ring.n > largest:
        return f"the prover handles {contract.kind} up to n = {largest}"
    if contract.kind == "matvec" and contract.operands * contract.results * contract.ring.n**2 > _LARGEST_MATVEC:
        return "the prover does not handle a matvec of this size"
    return None


def _set_up(claim: Claim, clock: CpuClock) -> Legacy:
    legacy = Legacy(claim.memory, frozenset(address for span in claim.unset for address in span))
    for entry in claim.setup:
        call = Call(claim, legacy, clock)
        call.set_up(entry)
        legacy = call.legacy()
    return legacy


def _every_call(claim: Claim, legacy: Legacy, clock: CpuClock, habit: Habit) -> Proved | _Failure:
    """Proves call after call, until one leaves the variables that it read as it found them. By induction, every later
    call then runs as that one did."""
    proofs: list[Proved] = []
    for _ in range(_MOST_CALLS):
        call, clues = Call(claim, legacy, clock, habit), Clues()
        try:
            proofs.append(_one_call(claim, call, clock, clues))
        except Stuck as stuck:
            if proofs and not isinstance(stuck, OutOfTime):
                reason = f"it keeps state from call to call, and in a later call {stuck.reason}"
                return _Failure(Stuck(reason, stuck.pc))
            return _Failure(stuck, clues)
        if call.repeats():
            output = Interval(min(p.output.low for p in proofs), max(p.output.high for p in proofs))
            return Proved(output, all(proof.oblivious for proof in proofs))
        legacy = call.legacy()
    return _Failure(Stuck(f"it keeps state from call to call, which still changes after {_MOST_CALLS} calls"))


def _one_call(claim: Claim, call: Call, clock: CpuClock, clues: Clues) -> Proved:
    """Raises Stuck if there is no proof, and leaves in `clues` where to hunt."""
    contract = claim.contract
    inputs = [InputAtom(k, valid.low, valid.high).form() for k, valid in enumerate(claim.input_ranges)]
    q = contract.ring.q
    clues.conditions, clues.goals = call.paths.conditions, call.machine.goals
    try:
        outputs = call.outputs(inputs)
    except Imprecise as stuck:
        clues.suspects = suspects(call.naming.unclean or [goal.form for goal in clues.goals], q)
        raise (_blame(clues.suspects[0]) if call.naming.unclean and clues.suspects else stuck) from None
    finally:
        clues.misfits = call.machine.lookups.misfits if call.machine.lookups else {}
    forms = [tighten(output.form) for output in outputs]
    clues.suspects = suspects(forms, q)
    if clues.suspects:
        raise _blame(clues.suspects[0])
    _check_bound(contract, outputs, clues)
    _check_residues(claim, outputs, clock)
    return Proved(Interval(min(form.low for form in forms), max(form.high for form in forms)), call.machine.oblivious)


def _blame(atom: Atom) -> Imprecise:
    if isinstance(atom, StepAtom | QuotientAtom):
        return Imprecise("an overflow, a rounding or a comparison here may change the output mod q", atom.pc)
    return Imprecise("the output depends on this result in a way that the prover cannot follow", atom.pc)


def _check_bound(contract: Contract, outputs: Sequence[Output], clues: Clues) -> None:
    if not (bound := contract.output):
        return
    outside = [(k, form, pc) for k, (form, pc) in enumerate(outputs) if form.low < bound.low or form.high > bound.high]
    outside.sort(key=lambda found: min(found[1].low - bound.low, bound.high - found[1].high))
    for _, form, pc in outside:
        clues.goals += [Goal(form, end, pc) for end in (bound.high + 1, bound.low - 1) if form.low <= end <= form.high]
    if outside:
        index, form, pc = outside[0]
        raise Imprecise(f"coefficient {index} is known only to lie in [{form.low}, {form.high}], not in {bound}", pc)


def _check_residues(claim: Claim, outputs: Sequence[Output], clock: CpuClock) -> None:
    contract = claim.contract
    if all(valid.low == valid.high for valid in contract.input_ranges):  # With one input, every value is a constant.
        expected = expected_output(contract, tuple(valid.low for valid in claim.input_ranges))
        pairs = zip(outputs, expected, strict=True)
        if all(form.low == form.high and form.low % contract.ring.q == value for (form, _), value in pairs):
            return
    try:
        _compare(Specification(contract), outputs, clock)
    except Imprecise:
        if contract.kind != "polymul" or contract.ring.n > _LARGEST_SCHOOLBOOK_N:
            raise
        _compare(Specification(contract, split=False), outputs, clock)


def _compare(specification: Specification, outputs: Sequence[Output], clock: CpuClock) -> None:
    found = residues([output.form for output in outputs], specification.layout, specification.input, clock)
    for index, (residue, output) in enumerate(zip(found, outputs, strict=True)):
        clock.check()
        if residue != specification.output(index):
            raise Imprecise(f"coefficient {index} of the output is not shown to be right mod q", output.pc)
