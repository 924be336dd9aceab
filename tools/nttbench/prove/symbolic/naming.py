"""When a value gets a name.

A name keeps forms short, and forgets how its value is correlated with others. Any choice here is sound; a poor one
only costs the proof. A form is *clean* if q divides the coefficient of each opaque atom, so that its residue is known.
"""

import enum
import math

from nttbench.prove.claim import Imprecise
from nttbench.prove.symbolic.algebra import Algebra
from nttbench.prove.symbolic.bounds import tighten
from nttbench.prove.symbolic.forms import Form, cone, form_of

_WIDEST_REDUCED = 32  # In multiples of q.
_MOST_UNCLEAN_TERMS = 24
_MOST_UNCLEAN_VALUES = 256


class Habit(enum.Enum):
    """When names are given.

    EAGER names the result of each reduction at once. LATE waits for a store or the end of a loop's turn, which keeps
    the halves of a register pair, and the steps of a bit-serial product, related. FACTORS is LATE, but also names both
    words that meet in a product, so that each partial product of two pairs is one atom with a tight interval.
    """

    EAGER = enum.auto()
    LATE = enum.auto()
    FACTORS = enum.auto()


class Naming:
    """Gives names by a habit. `unclean` has the values in memory that have no known residue."""

    def __init__(self, algebra: Algebra, q: int, habit: Habit) -> None:
        self._algebra, self._q = algebra, q
        self.eager, self.names_factors = habit is Habit.EAGER, habit is Habit.FACTORS
        self.unclean: list[Form] = []

    def is_clean(self, form: Form) -> bool:
        q = self._q
        return not any(atom.opaque and coefficient % q for atom, coefficient in form.terms.items())

    def reduced(self, form: Form) -> Form:
        """The form, with a name for the part of it that is a finished reduction mod q, if there is one."""
        q, has_quotient, has_residue = self._q, False, False
        for atom, coefficient in form.terms.items():
            if coefficient % q == 0:
                has_quotient |= atom.opaque
            elif atom.opaque:
                return form
            else:
                has_residue = True
        if not (has_quotient and has_residue):
            return form
        quotients = form_of({atom: coefficient for atom, coefficient in form.terms.items() if atom.opaque})
        related = set(cone([quotients], lambda atom: atom.operands if atom.opaque else ()))
        core = form_of({atom: factor for atom, factor in form.terms.items() if atom in related}, form.constant)
        if math.gcd(*core.terms.values()) > 1:
            return form  # A shift is still to come, as in a Montgomery reduction.
        plain_width = core.high - core.low
        if tighten(core).high - core.low >= min(plain_width, _WIDEST_REDUCED * q):
            return form
        others = form_of({atom: factor for atom, factor in form.terms.items() if atom not in related})
        return (others + self._algebra.name(core)).within(form.low, form.high)

    def factor(self, form: Form) -> Form:
        """The same value with no opaque atom in sight. The residue of its name still has them, and they must cancel."""
        return self._algebra.atom_for(form).form() if any(atom.opaque for atom in form.terms) else form

    def clean_reading(self, form: Form, bits: int) -> Form | None:
        """A name for a clean form that is congruent to this one mod 2^bits, and takes no more than 2^bits values.

        Compilers mix signed and unsigned instructions where only the low bits matter, so both readings are tried.
        """
        radix = 1 << bits
        low_part = {atom: coefficient for atom, coefficient in form.terms.items() if coefficient % radix}
        if len(low_part) < len(form.terms):
            form = form_of(low_part, form.constant)
        for signed in (None, True, False):
            reading = form if signed is None else self._algebra.wrapped(form, bits, signed)
            if self.is_clean(reading) and tighten(reading).high - reading.low < radix:
                turns = (reading.low + reading.high + radix // 2) // (2 * radix)  # A product needs its factors near 0.
                return self._algebra.name(self.reduced(reading.shifted(-turns * radix)))
        return None

    def stored(self, form: Form, bits: int) -> Form:
        """What to keep of a value in `bits` bits of memory. An unclean one may yet cancel, and is kept while short."""
        if found := self.clean_reading(form, bits):
            return found
        if len(form.terms) <= _MOST_UNCLEAN_TERMS:
            return form
        self._note_unclean(form)
        return self._algebra.name(form)

    def pair(self, form: Form) -> Form | None:
        """What to keep of a value that has been stored as two words, or None to keep the words."""
        found = self.clean_reading(form, 64)
        if not found:
            self._note_unclean(self._algebra.wrapped(form, 64, signed=True))
        return found

    def _note_unclean(self, form: Form) -> None:
        self.unclean.append(form)
        if len(self.unclean) > _MOST_UNCLEAN_VALUES:
            raise Imprecise("values in memory are no longer linear in the input mod q")
