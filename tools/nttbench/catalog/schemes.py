"""Schemes: a ring, an element type, and the contract of each op that a drop-in kernel keeps."""

import functools
import re
from dataclasses import dataclass
from typing import get_args

from nttbench.catalog.manifest import Formula, ManifestSection, inside, parse
from nttbench.catalog.orders import read_order
from nttbench.catalog.toml import read_toml
from nttbench.catalog.whole_schemes import standards
from nttbench.errors import UsageError, unknown_name
from nttbench.files import shipped
from nttbench.ring import formula
from nttbench.ring.contract import GIVES_SLOTS, TAKES_SLOTS, Contract, Element, ElementName, Kind, Limbs
from nttbench.ring.matrix import MATRIX_KINDS, MatrixContract, MatrixShape, read_shape
from nttbench.ring.order import Order, OrderName
from nttbench.ring.primes import residue_ring
from nttbench.ring.ring import Ring, make_ring
from nttbench.sorting import by_scheme

RING_ID = re.compile(r"ring-(?P<n>\d{1,40})-(?P<q>\d{1,40})(?:-(?P<psi>\d{1,40}))?(?:-(?P<layers>\d\d?)layers)?")
RNS_ID = re.compile(r"rns-(?P<n>\d{1,40})-(?P<count>\d{1,40})")
_USUAL_SHAPE = MatrixShape(2, 2)


class RingSection(ManifestSection):
    """The `ring` key of a manifest."""

    n: int
    q: int
    psi: int | None = None
    layers: int | None = None


class Terms(ManifestSection):
    """The keys that state a contract. One that is left out comes from the scheme."""

    input: str | None = None
    output: str | None = None
    input_order: object = None  # `read_order` checks these two, as it takes the ring.
    output_order: object = None
    scale: Formula | None = None
    cyclic: bool | None = None
    matrix_input: str | None = None
    matrix_order: object = None


class SchemeSection(ManifestSection):
    """One table of firmware/schemes.toml."""

    description: str
    ring: RingSection
    shape: str = str(_USUAL_SHAPE)
    element: ElementName
    default: bool = True
    input: str = "[0, q)"
    ntt: Terms = Terms()
    intt: Terms = Terms()
    pointwise: Terms = Terms()
    polymul: Terms = Terms()


@dataclass(frozen=True)
class Scheme:
    """A ring, the type of its coefficients, and the terms of each kind of op.

    `default` says whether its kernels run when none is named. An rns scheme's q is the product of `primes`.
    """

    id: str
    description: str
    ring: Ring
    element: Element
    default: bool
    terms: dict[Kind, Terms]
    primes: tuple[int, ...] = ()
    shape: MatrixShape = _USUAL_SHAPE

    def contract(self, kind: Kind, ring: Ring, element: Element, own: Terms) -> Contract:
        """The scheme's contract for this kind of op, changed by what a kernel declares."""
        terms = self.terms[kind].model_dump() | own.model_dump(exclude_none=True)
        valid = _input_range(terms, "input", ring, element)
        scale = formula.residue(1 if terms["scale"] is None else terms["scale"], ring)
        if scale == 0:
            raise UsageError("the scale is 0 mod q")
        contract = Contract(
            ring=ring,
            kind=kind,
            element=element,
            input=valid,
            output=formula.interval(terms["output"], ring) if terms["output"] else None,
            input_order=_order(terms, "input_order", ring, kind in TAKES_SLOTS),
            output_order=_order(terms, "output_order", ring, kind in GIVES_SLOTS),
            scale=scale,
            cyclic=bool(terms["cyclic"]),
        )
        if kind not in MATRIX_KINDS:
            if own.matrix_input is not None or own.matrix_order is not None:
                raise UsageError("only `dot` and `matvec` have a `matrix_input` and a `matrix_order`")
            return contract
        terms["matrix_input"] = terms["matrix_input"] or terms["input"]
        if kind == "dot" and terms["matrix_order"] is None:
            terms["matrix_order"] = terms["input_order"]
        return MatrixContract(
            **vars(contract),
            shape=self.shape,
            matrix_input=_input_range(terms, "matrix_input", ring, element),
            matrix_order=_order(terms, "matrix_order", ring, has_slots=True),
        ).with_shape(self.shape)


def _input_range(terms: dict[str, object], key: str, ring: Ring, element: Element) -> formula.Interval:
    valid = formula.interval(str(terms[key]), ring)
    if not element.range.covers(valid):
        raise UsageError(f"inputs in {terms[key]} do not fit {element.name}; declare another `{key}`")
    return valid


def _order(terms: dict[str, object], key: str, ring: Ring, has_slots: bool) -> Order:
    usual: OrderName = "bit-reversed" if has_slots else "natural"
    if terms[key] is None:
        return usual
    with inside(key):
        return read_order(terms[key], ring, ring.degree if has_slots else 1, usual)


@functools.cache
def builtin_schemes() -> dict[str, Scheme]:
    path = shipped("firmware", "schemes.toml")
    tables = read_toml(path)
    with inside(path):
        return {name: _scheme(name, parse(SchemeSection, tables[name])) for name in sorted(tables, key=by_scheme)}


def find_scheme(name: str) -> Scheme:
    """A named ring; any ring as `ring-N-Q`, with `-PSI` and `-Klayers` if it has them; or `rns-N-PRIMES`."""
    if match := RNS_ID.fullmatch(name.lower()):
        return _rns_scheme(int(match["n"]), int(match["count"]))
    if match := RING_ID.fullmatch(name.lower()):
        return ring_scheme(RingSection(**{key: int(value) for key, value in match.groupdict().items() if value}))
    if name.lower() in builtin_schemes():
        return builtin_schemes()[name.lower()]
    if whole := standards().get(name.lower()):
        raise UsageError(f"{whole.id} is a whole scheme, and this needs a ring, such as {whole.ring or 'ml-kem'}")
    raise unknown_name("scheme", name, [*builtin_schemes(), *standards(), "ring-N-Q", "rns-N-PRIMES"])


def ring_scheme(ring: RingSection) -> Scheme:
    """The scheme of a user's own ring: unsigned words, inputs in [0, q), no scale."""
    checked = make_ring(**ring.model_dump())
    name = f"ring-{ring.n}-{ring.q}"
    if ring.psi is not None:
        name += f"-{checked.psi}"
    if checked.degree > 1:
        name += f"-{ring.layers}layers"
    element: ElementName = "uint32_t" if ring.q < 1 << 31 else "uint64_t"
    return _scheme(name, SchemeSection(description="a ring of your own", ring=ring, element=element, default=False))


def _rns_scheme(n: int, count: int) -> Scheme:
    ring, primes = residue_ring(n, count)
    element = Limbs("uint64_t", count) if count > 1 else Element("uint64_t")
    terms = dict.fromkeys(get_args(Kind), Terms(input="[0, q)"))
    return Scheme(f"rns-{n}-{count}", "a product of special primes", ring, element, False, terms, primes)


def _scheme(name: str, section: SchemeSection) -> Scheme:
    ring = make_ring(**section.ring.model_dump())
    kinds: tuple[Kind, ...] = ("ntt", "intt", "pointwise", "polymul")
    terms = {kind: getattr(section, kind) for kind in kinds}
    terms = {kind: own.model_copy(update={"input": own.input or section.input}) for kind, own in terms.items()}
    terms["dot"] = terms["pointwise"]
    terms["matvec"] = terms["polymul"].model_copy(update={"matrix_order": section.ntt.output_order})
    shape = read_shape(section.shape)
    return Scheme(name, section.description, ring, Element(section.element), section.default, terms, shape=shape)
