"""Looks for an input that goes wrong, at the places where a proof stuck."""

import contextlib
import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from nttbench.prove.claim import Claim, CpuClock, Stuck, Violation, Witness
from nttbench.prove.execution.call import Call, Legacy
from nttbench.prove.steering import Steering
from nttbench.prove.symbolic.forms import Atom, Form, Goal, QuotientAtom, StepAtom, cone
from nttbench.ring.contract import Coefficients
from nttbench.ring.oracle import expected_output

_MOST_LEADS = 24
_MOST_INNER_GOALS = 2
_MOST_UPSTREAM_STEPS = 8

Lead = list[Goal]  # To be reached one after the other.


@dataclass
class Clues:
    """What a failed proof leaves: atoms that did not cancel, bounds that may not hold, the bits of branches on the
    data, and table indices at which a pattern broke."""

    suspects: list[Atom] = field(default_factory=list)
    goals: list[Goal] = field(default_factory=list)
    conditions: list[Form] = field(default_factory=list)
    misfits: dict[Atom, list[Goal]] = field(default_factory=dict)


def hunt(claim: Claim, legacy: Legacy, clues: Sequence[Clues], clock: CpuClock) -> Witness | None:
    """An input on which the first call goes wrong, if one is found before the leads or the time run out."""
    with contextlib.suppress(Stuck):  # The time is up, or not even a concrete run can be made.
        return _Hunt(claim, legacy, clock).search(clues)
    return None


class _Hunt:
    def __init__(self, claim: Claim, legacy: Legacy, clock: CpuClock) -> None:
        self._claim, self._contract, self._legacy, self._clock = claim, claim.contract, legacy, clock
        self._rng = random.Random(0)
        self._tried: set[Coefficients] = set()
        self._ranges = claim.input_ranges
        self._typical = self._random_input()

    def search(self, clues: Sequence[Clues]) -> Witness | None:
        first = next((atom.pc for clue in clues for atom in clue.suspects), None)
        if found := self._failure(self._typical, first):
            return found
        leads = [lead for clue in clues for lead in itertools.islice(self._leads(clue), _MOST_LEADS)]
        tries = self._direct(leads), self._extremes(first), self._upstream(clues), self._indirect(leads)
        for point, pc in itertools.chain(*tries):
            if found := self._failure(point, pc):
                return found
        return None

    def _direct(self, leads: Sequence[Lead]) -> Iterator[tuple[Coefficients, int | None]]:
        """Each lead starts where the last one ended, so that conditions on several values can come to hold at once."""
        point = self._typical
        for lead in leads:
            for goal in lead:
                point = self._steering(goal).climb(point)
            yield point, lead[-1].pc

    def _extremes(self, pc: int | None) -> Iterator[tuple[Coefficients, int | None]]:
        ends = [(valid.low, valid.high) for valid in self._ranges]
        for sides in ((0,), (1,), (0, 1), (0, 1)):
            yield tuple(pair[self._rng.choice(sides)] for pair in ends), pc

    def _upstream(self, clues: Sequence[Clues]) -> Iterator[tuple[Coefficients, int | None]]:
        """A value that leaves its range may stay right mod q for a few steps, so those before a suspect are tried."""
        for suspect in (clue.suspects[0] for clue in clues if clue.suspects):
            steps = [atom for atom in cone(suspect.operands) if isinstance(atom, StepAtom)]
            for goal in map(self._other_side, steps[-_MOST_UPSTREAM_STEPS:]):
                yield self._steering(goal, reach=2).climb(self._typical), goal.pc

    def _indirect(self, leads: Sequence[Lead]) -> Iterator[tuple[Coefficients, int | None]]:
        """A reduction errs most on its largest operands, so those are set first, and the goal is sought from there."""
        for *_, goal in leads:
            steering = self._steering(goal, reach=2)
            quotients = [atom for atom in steering.between if isinstance(atom, QuotientAtom)]
            for (operand,) in [atom.operands for atom in quotients[-_MOST_INNER_GOALS:]]:
                for end in (operand.high, operand.low):
                    point = self._steering(Goal(operand, end, goal.pc)).climb(self._random_input())
                    yield steering.climb(point), goal.pc
            yield steering.climb(self._random_input()), goal.pc

    def _leads(self, clues: Clues) -> Iterator[Lead]:
        """Takes from each instruction in turn, since one in a loop leaves many clues that are all alike."""
        steps = cone(clues.conditions[-_MOST_LEADS:], lambda _: ())
        groups: dict[int, list[Atom | Goal]] = {}
        every: list[Atom | Goal] = [*clues.suspects, *clues.goals, *steps]
        for clue in every:
            groups.setdefault(clue.pc, []).append(clue)
        for clue in _in_turn(_likeliest_first(group) for group in groups.values()):
            yield from [[clue]] if isinstance(clue, Goal) else self._leads_of(clue, clues)

    def _leads_of(self, atom: Atom, clues: Clues) -> Iterator[Lead]:
        if atom in clues.misfits:
            yield clues.misfits[atom]
        elif isinstance(atom, StepAtom):
            yield [self._other_side(atom)]
        else:
            for operand in (operand for operand in atom.operands if operand.terms):
                yield from ([Goal(operand, end, atom.pc)] for end in (operand.high, operand.low))

    def _other_side(self, step: StepAtom) -> Goal:
        """The goal of giving a step the value that a typical input does not."""
        goal = Goal(step.base, step.threshold, step.pc, side=1)
        is_set = step.base.value(self._steering(goal).values(self._typical)) >= step.threshold
        return goal._replace(target=step.threshold - 1, side=-1) if is_set else goal

    def _steering(self, goal: Goal, reach: int = 1) -> Steering:
        return Steering(self._contract, goal, reach, self._rng, self._clock)

    def _random_input(self) -> Coefficients:
        return tuple(self._rng.randint(valid.low, valid.high) for valid in self._ranges)

    def _failure(self, point: Coefficients, pc: int | None) -> Witness | None:
        """Runs the kernel on an input. A wrong output is blamed on `pc`, or else on the instruction that stored it."""
        if point in self._tried:
            return None
        self._tried.add(point)
        try:
            outputs = Call(self._claim, self._legacy, self._clock).outputs(point)
        except Violation as violation:
            return Witness(point, violation.pc or self._claim.entry, violation.reason)
        q, bound = self._contract.ring.q, self._contract.output
        for index, (output, expected) in enumerate(zip(outputs, expected_output(self._contract, point), strict=True)):
            value = output.form.constant
            if value % q != expected:
                return Witness(point, pc or output.pc, f"coefficient {index} is {value}, not {expected} mod {q}")
            if bound and value not in bound:
                return Witness(point, output.pc, f"coefficient {index} is {value}, outside {bound}")
        return None


def _likeliest_first(group: list[Atom | Goal]) -> Iterator[Atom | Goal]:
    """By turns the oldest, the step whose rarer side takes the largest share of its base's interval, and any."""

    def share(clue: Atom | Goal) -> float:
        if not isinstance(clue, StepAtom):
            return 0
        base = clue.base
        return min(base.high + 1 - clue.threshold, clue.threshold - base.low) / (base.high + 1 - base.low)

    orders = group, sorted(group, key=share, reverse=True), random.Random(0).sample(group, len(group))
    return iter(dict.fromkeys(_in_turn(map(iter, orders))))


def _in_turn(groups: Iterable[Iterator[Atom | Goal]]) -> Iterator[Atom | Goal]:
    return (clue for turn in itertools.zip_longest(*groups) for clue in turn if clue is not None)
