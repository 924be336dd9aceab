"""Searches for an input that brings a value deep inside the kernel to a target.

The value is a function of a few *levers*: inputs, and reduced values that earlier steps gave. The steps before a lever
are linear mod q, so a linear system says how to change the input to move one lever and hold the others.
Nothing here needs to be right: whatever it finds is run and checked.
"""

import random
from collections.abc import Callable, Iterator

from flint import nmod_mat

from nttbench.prove.claim import CpuClock
from nttbench.prove.symbolic.forms import Atom, Form, Goal, InputAtom, NameAtom, cone, evaluate
from nttbench.prove.symbolic.residues import slopes
from nttbench.ring.contract import Coefficients, Contract

Values = dict[Atom, int]
_ROUNDS = 8
_RANDOM_TRIES = 24
_MOST_OVERSHOOT = 8
_MOST_REDUCED_LEVERS = 64


class Steering:
    """Climbs towards one goal. With `reach` 2 and more, the levers lie that many reductions before the goal."""

    def __init__(self, contract: Contract, goal: Goal, reach: int, rng: random.Random, clock: CpuClock) -> None:
        self._contract, self._q, self._goal, self._rng, self._clock = contract, contract.ring.q, goal, rng, clock
        atoms = cone([goal.form])
        self._inputs = [atom for atom in atoms if isinstance(atom, InputAtom)]
        self._derived = [atom for atom in atoms if not isinstance(atom, InputAtom)]
        self._levers, self.between = _levers(goal.form, self._q, reach)

    def values(self, point: Coefficients) -> Values:
        """The value of every atom that the goal depends on."""
        self._clock.check()
        return evaluate(self._derived, {atom: point[atom.index] for atom in self._inputs})

    def climb(self, point: Coefficients) -> Coefficients:
        """An input that comes at least as near to the target as this one."""
        values = self.values(point)
        directions = self._directions(values)
        for _ in range(_ROUNDS):
            before = self._distance(values)
            for lever, direction in directions.items():
                for wish in self._wishes(lever, values):
                    trial = self._moved(point, lever, direction, values[lever], wish)
                    if self._distance(found := self.values(trial)) < self._distance(values):
                        point, values = trial, found
                        break
            if self._distance(values) in (0, before):
                break
        return point

    def _distance(self, values: Values) -> int:
        form, target, _, side = self._goal
        error = int(form.value(values)) - target
        return abs(error) + form.high - form.low if error * side < 0 else abs(error)

    def _wishes(self, lever: Atom, values: Values) -> Iterator[int]:
        """The best value for a lever, and then more modest ones: its interval may hold values that it never takes."""
        if not self._distance(values):
            return
        moved, local = {lever}, values.copy()
        for atom in self.between:
            if any(not moved.isdisjoint(operand.terms) for operand in atom.operands):
                moved.add(atom)
        affected = [atom for atom in self.between if atom in moved]

        def given(value: int) -> Values:
            local[lever] = value
            return evaluate(affected, local)

        def distance(value: int) -> int:
            return self._distance(given(value))

        start = best = values[lever]
        strides = [unit << k for unit in (self._q, 1) for k in range(((lever.high - lever.low) // unit).bit_length())]
        tries = [lever.low, lever.high, *(self._rng.randint(lever.low, lever.high) for _ in range(_RANDOM_TRIES))]
        best = min([best, *self._congruent(lever, given), *tries], key=distance)
        for stride in sorted(strides, reverse=True):
            near = [value for value in (best, best + stride, best - stride) if lever.low <= value <= lever.high]
            best = min(near, key=distance)
        for eighths in (64, 56, 44, 32, 16, 8, 2):
            wish = start + (best - start) * eighths // 64
            if wish != start and distance(wish) < distance(start):
                yield wish

    def _congruent(self, lever: Atom, given: Callable[[int], Values]) -> Iterator[int]:
        """Values of a lever at which a goal that is linear mod q is congruent to its target, or to one just beyond.

        A reduction jumps about as its operand grows, so no climb leads to the few operands at which it overshoots.
        """
        q, (form, target, _, side) = self._q, self._goal
        first, second = (int(form.value(given(value))) for value in (lever.low, lever.low + 1))
        if not (slope := (second - first) % q):
            return
        for beyond in range(_MOST_OVERSHOOT if side else 1):
            least = lever.low + (target + side * beyond - first) * pow(slope, -1, q) % q
            if least <= lever.high:
                yield from (least, lever.high - (lever.high - least) % q)

    def _directions(self, values: Values) -> dict[Atom, dict[int, int]]:
        """For each lever that can be moved alone, the change of the input mod q that adds 1 to it."""
        q, n = self._q, self._contract.ring.n
        if all(isinstance(lever, InputAtom) for lever in self._levers):
            return {lever: {} for lever in self._levers}
        rows = []
        for lever in self._levers:
            row = {
                a.index: s
                for a, s in slopes({lever.form(): 1}, q, values.__getitem__).items()
                if isinstance(a, InputAtom)
            }
            # A product is linear in one operand while the other stands still.
            rows.append({index: slope for index, slope in row.items() if index < n} or row)
        columns = sorted({index for row in rows for index in row})
        self._rng.shuffle(columns)
        free = _pivots(nmod_mat(len(columns), len(rows), [row.get(c, 0) for c in columns for row in rows], q))
        chosen = [rows[k] for k in free]
        wide = nmod_mat(len(chosen), len(columns), [row.get(c, 0) for row in chosen for c in columns], q)
        columns = [columns[k] for k in _pivots(wide)]
        if not columns:
            return {}
        inverse = nmod_mat([[row.get(c, 0) for c in columns] for row in chosen], q).inv()
        return {
            self._levers[k]: {index: int(inverse[place, position]) for place, index in enumerate(columns)}
            for position, k in enumerate(free)
        }

    def _moved(self, point: Coefficients, lever: Atom, direction: dict[int, int], now: int, wish: int) -> Coefficients:
        q, moved = self._q, list(point)
        for index, slope in direction.items():
            if change := slope * (wish - now) % q:
                value = point[index] + change
                valid = self._contract.range_at(index)
                moved[index] = value if value in valid else max(value - q, valid.low)
        if isinstance(lever, InputAtom):
            moved[lever.index] = wish
        return tuple(moved)


def _levers(form: Form, q: int, reach: int) -> tuple[list[Atom], list[Atom]]:
    """The levers of a form, inputs first, and the atoms between them and the form, oldest first."""
    passed: set[Atom] = set()
    for _ in range(reach):
        atoms = cone([form], lambda atom: () if _is_reduced(atom, q) and atom not in passed else atom.operands)
        reduced = [atom for atom in atoms if _is_reduced(atom, q) and atom not in passed]
        passed.update(reduced)
    inputs: list[Atom] = [atom for atom in atoms if isinstance(atom, InputAtom)]
    between = [atom for atom in atoms if atom.operands and atom not in reduced]
    return inputs + reduced[-_MOST_REDUCED_LEVERS:], between


def _is_reduced(atom: Atom, q: int) -> bool:
    """Whether the atom is the result of a reduction, so that its residue all but decides its value."""
    is_sum = isinstance(atom, NameAtom) and not any(term.opaque for term in atom.operands[0].terms)
    return isinstance(atom, NameAtom) and not is_sum and q // 2 <= atom.high - atom.low <= 4 * q


def _pivots(matrix: nmod_mat) -> list[int]:
    """The first columns that are linearly independent."""
    echelon, rank = matrix.rref()
    return [next(column for column in range(matrix.ncols()) if int(echelon[row, column])) for row in range(rank)]
