"""The operations on forms that are not linear: quotients, comparisons, products and choices.

Each gives a form that equals the true result for every input. Equal subexpressions get the same atom, which is what
lets carries, and the high words of a Montgomery product, cancel.
"""

import math
from collections.abc import Hashable
from typing import Generic, TypeVar

from nttbench.prove.claim import Imprecise
from nttbench.prove.symbolic.bounds import nearest_multiple, tighten
from nttbench.prove.symbolic.forms import (
    Atom,
    Form,
    NameAtom,
    ProductAtom,
    QuotientAtom,
    StepAtom,
    Terms,
    add_terms,
    constant,
    form_of,
)

_MOST_TERMS = 160
_MOST_DEPTH = 48
_REMEMBERED = 8192
_T = TypeVar("_T")


class _Recent(Generic[_T]):
    """A table that forgets what has long been unused. To forget costs a cancellation at worst."""

    def __init__(self) -> None:
        self._new: dict[Hashable, _T] = {}
        self._old: dict[Hashable, _T] = {}

    def get(self, key: Hashable) -> _T | None:
        if found := self._new.get(key):
            return found
        return self.put(key, self._old[key]) if key in self._old else None

    def put(self, key: Hashable, value: _T) -> _T:
        if len(self._new) == _REMEMBERED:
            self._new, self._old = {}, self._new
        self._new[key] = value
        return value


class Algebra:
    """Makes atoms, and marks them with `pc`."""

    def __init__(self) -> None:
        self.pc = 0
        self._floors = _Recent[tuple[Form, Form]]()
        self._bases = _Recent[Form]()
        self._atoms = _Recent[Atom]()

    def wrapped(self, form: Form, bits: int, signed: bool) -> Form:
        """The low bits of the form, read as a signed or an unsigned number."""
        low = -(1 << (bits - 1)) if signed else 0
        high = low + (1 << bits) - 1
        if low <= form.low and form.high <= high:
            return form
        return form.plus(self.floor(form.shifted(-low), 1 << bits), -1 << bits).within(low, high)

    def floor(self, form: Form, divisor: int) -> Form:
        """floor(form / divisor), for a positive divisor. Terms that it divides come out of the floor."""
        low, high = form.low // divisor, form.high // divisor
        if low == high:
            return constant(low)
        rest = {atom: coefficient for atom, coefficient in form.terms.items() if coefficient % divisor}
        if not rest:
            return form.divided(divisor)
        if len(rest) == len(form.terms):
            return self._proper_floor(form, divisor).within(low, high)
        whole = {atom: coefficient // divisor for atom, coefficient in form.terms.items() if atom not in rest}
        return (form_of(whole) + self.floor(form_of(rest, form.constant), divisor)).within(low, high)

    def _proper_floor(self, form: Form, divisor: int) -> Form:
        """Brings the quotient into a normal form, and looks for one whose numerator is congruent."""
        if (common := math.gcd(divisor, *form.terms.values())) > 1:
            form, divisor = form.divided(common), divisor // common  # floor(x / ab) = floor(floor(x / a) / b)
        top = form.leading()
        if len(form.terms) > _MOST_TERMS or top.depth > _MOST_DEPTH:
            raise Imprecise("a value has grown too complex, with no reduction mod q that the prover can follow")
        if isinstance(top, QuotientAtom) and abs(form.terms[top]) == 1:
            return self.floor(_unnested(form, top), divisor * top.divisor)
        if 2 * (form.terms[top] % divisor) > divisor:
            return -self._known_floor((-form).shifted(divisor - 1), divisor)  # floor(x / m) = -ceil(-x / m)
        return self._known_floor(form, divisor)

    def _known_floor(self, form: Form, divisor: int) -> Form:
        """If x - y is m times a form, then floor(x / m) = floor(y / m) + (x - y) / m."""
        residues = frozenset([(atom, coefficient % divisor) for atom, coefficient in form.terms.items()])
        key = divisor, form.constant % divisor, residues
        if known := self._floors.get(key):
            return known[1] + (form - known[0]).divided(divisor)
        return self._floors.put(key, (form, self._new_floor(form, divisor)))[1]

    def _new_floor(self, form: Form, divisor: int) -> Form:
        """floor(x / m) = w + floor((x - m w) / m) for any w. It is taken out where that leaves a narrower quotient."""
        spread = _spread(tighten(form), divisor)
        if spread and (terms := nearest_multiple(form, divisor)):
            whole = form_of(terms)
            rest = tighten(form.plus(whole, -divisor))
            if _spread(rest, divisor) < spread:
                return whole + self._quotient(rest, divisor)
        return self._quotient(form, divisor)

    def _quotient(self, form: Form, divisor: int) -> Form:
        low, high = form.low // divisor, form.high // divisor
        if low == high:
            return constant(low)
        if high == low + 1:
            return self.at_least(form, high * divisor).shifted(low)
        if len(form.terms) == 1 and (bit := two_valued(form)):
            return bit.times(high - low).shifted(low)
        return QuotientAtom(form, divisor, self.pc).form()

    def at_least(self, form: Form, threshold: int) -> Form:
        """1 if form >= threshold, and 0 otherwise."""
        if form.low >= threshold or form.high < threshold:
            return constant(int(form.low >= threshold))
        factor, base = form.split()
        key = base.key()
        base = tighten((self._bases.get(key) or self._bases.put(key, base)).within(base.low, base.high))
        gap = threshold - form.constant
        if factor > 0:
            return self._step(base, -(-gap // factor))
        return (-self._step(base, gap // factor + 1)).shifted(1)  # f b >= g is b <= floor(g / f), for f < 0.

    def _step(self, base: Form, threshold: int) -> Form:
        if base.low >= threshold or base.high < threshold:
            return constant(int(base.low >= threshold))
        if base.high == base.low + 1:
            return base.shifted(-base.low)
        key = base, threshold
        return (self._atoms.get(key) or self._atoms.put(key, StepAtom(base, threshold, self.pc))).form()

    def name(self, form: Form) -> Form:
        """The same value as a form of one atom, which keeps only its interval and its residue."""
        if len(form.terms) <= 1:
            return form
        factor, base = form.split()
        inside, outside = divmod(form.constant, factor)
        return self.atom_for(base.shifted(inside)).form().times(factor).shifted(outside)

    def atom_for(self, form: Form) -> Atom:
        """The name that equals the form, even if that has only one term."""
        key = form.key()
        return self._atoms.get(key) or self._atoms.put(key, NameAtom(tighten(form), self.pc))

    def product(self, left: Form, right: Form) -> Form:
        """Multiplies out, so that the product of two atoms is one atom however the code came to it."""
        if not right.terms:
            return left.times(right.constant)
        if not left.terms:
            return right.times(left.constant)
        if len(left.terms) * len(right.terms) > _MOST_TERMS:
            left, right = self.name(left), self.name(right)
        total = left.times(right.constant).plus(right.shifted(-right.constant), left.constant)
        terms, offset = total.terms.copy(), total.constant
        for x, first in left.terms.items():
            for y, second in right.terms.items():
                add_terms(terms, self._monomial(x, y), first * second)
        corners = [x * y for x in (left.low, left.high) for y in (right.low, right.high)]
        return form_of(terms, offset).within(min(corners), max(corners))

    def _monomial(self, x: Atom, y: Atom) -> Terms:
        if x is y and (x.low, x.high) == (0, 1):
            return {x: 1}
        key = frozenset((x, y))
        return {self._atoms.get(key) or self._atoms.put(key, ProductAtom(x, y, self.pc)): 1}

    def gated(self, bit: Form, form: Form) -> Form:
        """bit * form, for a bit that is 0 or 1. Both factors are named, so that the product keeps a tight interval."""
        if not form.terms or not bit.terms:
            return self.product(bit, form)
        return self.product(self.atom_for(bit.within(0, 1)).form(), self.name(tighten(form)))

    def choice(self, bit: Form, if_set: Form, if_clear: Form) -> Form:
        """One of two values, as a bit that is 0 or 1 says."""
        if_set, if_clear = _given(if_set, bit, 1), _given(if_clear, bit, 0)
        difference = if_set - if_clear
        chosen = if_clear + self.gated(bit, difference)
        if not difference.terms:
            return chosen
        # Either value is as good as its own interval, which may be far narrower than that of the sum.
        low, high = min(tighten(if_set).low, tighten(if_clear).low), max(if_set.high, if_clear.high)
        return self.name(chosen.within(low, high))


def two_valued(form: Form) -> Form | None:
    """If the form takes no values but the ends of its interval, the bit that is 1 at the upper end."""
    spacing = math.gcd(*form.terms.values())
    if spacing and tighten(form).high - form.low == spacing:
        return form.shifted(-form.low).divided(spacing)
    return None


def _spread(form: Form, divisor: int) -> int:
    return form.high // divisor - form.low // divisor


def _unnested(form: Form, inner: QuotientAtom) -> Form:
    """An x with form = floor(x / m), where the form holds +-floor(y / m).

    floor(y / m) + z = floor((y + m z) / m), and -floor(y / m) = floor((m - 1 - y) / m).
    """
    divisor, (numerator,) = inner.divisor, inner.operands
    if form.terms[inner] < 0:
        numerator = (-numerator).shifted(divisor - 1)
    others = form_of({atom: factor for atom, factor in form.terms.items() if atom is not inner}, form.constant)
    return numerator.plus(others, divisor).within(form.low * divisor, form.high * divisor + divisor - 1)


def _given(form: Form, bit: Form, value: int) -> Form:
    """A form that equals this one whenever the bit has this value: steps that the bit decides become constants."""
    if len(bit.terms) != 1:
        return form
    ((known, sign),) = bit.terms.items()
    if not isinstance(known, StepAtom) or (sign, bit.constant) not in ((1, 0), (-1, 1)):
        return form
    is_set = sign + bit.constant == value
    terms, offset = {}, form.constant
    for atom, coefficient in form.terms.items():
        if not isinstance(atom, StepAtom) or atom.base is not known.base:
            terms[atom] = coefficient
        elif is_set and atom.threshold <= known.threshold:
            offset += coefficient
        elif is_set or atom.threshold < known.threshold:
            terms[atom] = coefficient
    return form if len(terms) == len(form.terms) else form_of(terms, offset)
