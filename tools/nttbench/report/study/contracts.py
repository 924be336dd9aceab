"""A kernel that does less than its rival, or something else, must not pass for a faster one."""

from collections.abc import Callable, Iterable, Sequence

from nttbench.report.study.entries import REFERENCE, Entry, grouped
from nttbench.report.study.outputs import has_no_bound
from nttbench.results import Measurement, read_range

_FORM = ("element", "input_order", "matrix_order", "output_order", "scale")
_INPUTS = ("input", "matrix_input")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LEAST_MODULUS_FOR_POWERS = 1000  # Below it, a scale is short, and may be such a power by chance.


def another_transform(ours: Measurement, theirs: Measurement) -> list[str]:
    """Lists the differences that leave no ratio between the two. Fewer layers of one transform have another psi."""
    if ours.ring == theirs.ring and ours.contract == theirs.contract:
        return []
    names = ["wrap", "n", "q"]
    if ours.ring.get("layers") == theirs.ring.get("layers"):
        names.append("psi")
    return _differing(ours, theirs, names)


def another_form(ours: Measurement, theirs: Measurement) -> list[str]:
    """Lists the differences that may have saved work in the same transform. A narrower output saves none."""
    if ours.contract == theirs.contract:
        return []
    terms = _differing(ours, theirs, _FORM)
    if has_wider_output(ours, theirs):
        terms.append(f"output range {ours.contract['output']} against {theirs.contract['output']}")
    return terms


def has_wider_output(ours: Measurement, theirs: Measurement) -> bool:
    """Whether ours declares that it may give an output that theirs may not."""
    bounds, limits = (read_range(m.contract.get("output")) for m in (ours, theirs))
    return bool(limits and (has_no_bound(ours) or (bounds and not _covers(limits, bounds))))


def weaker_contract(ours: Measurement, theirs: Measurement) -> list[str]:
    """All the terms in which ours promises less than theirs, or something else."""
    if ours.ring == theirs.ring and ours.contract == theirs.contract:
        return []
    terms = _differing(ours, theirs, ["layers"]) + another_form(ours, theirs)
    for name in _INPUTS:
        bounds, needed = (read_range(m.contract.get(name)) for m in (ours, theirs))
        if bounds and (not needed or not _covers(bounds, needed)):
            terms += _differing(ours, theirs, [name])
    return terms


def narrow_input(m: Measurement) -> str:
    """An input's range, if it leaves out some of [0, q)."""
    for name in _INPUTS:
        bounds = read_range(m.contract.get(name))
        if bounds and not _covers(bounds, (0, m.ring.get("q", 0) - 1)):
            return str(m.contract[name])
    return ""


def contract_remarks(m: Measurement, baseline: Measurement | None) -> list[str]:
    """Says for one cell how its task differs from its baseline's."""
    remarks = [f"checked on inputs in {taken} alone"] if (taken := narrow_input(m)) else []
    if baseline is None or (m.ring == baseline.ring and m.contract == baseline.contract):
        return remarks
    if terms := another_transform(m, baseline):
        return [*remarks, f"another transform than the baseline's: {', '.join(terms)}"]
    if taken := narrow_input(baseline):
        remarks.append(f"the baseline was checked on inputs in {taken} alone")
    if terms := _differing(m, baseline, ["layers"]) + another_form(m, baseline):
        remarks.append(f"differs from the baseline: {', '.join(terms)}")
    return remarks


def with_rivals(entries: Sequence[Entry], pairs: Sequence[tuple[Entry, Entry]]) -> dict[int, list[Measurement]]:
    """Gives each measurement, by its id, those to hold its contract against.

    They are its baseline in `pairs`, and its scheme's reference or, without one, a kernel of the commonest form.
    """
    found: dict[int, list[Measurement]] = {id(entry.measurement): [] for entry in entries}
    for entry, baseline in pairs:
        found.setdefault(id(entry.measurement), []).append(baseline.measurement)
    everyone = [*entries, *(baseline for _, baseline in pairs)]
    for rivals in grouped(everyone, lambda entry: (entry.row.scheme, entry.row.op)).values():
        usual = [entry for entry in rivals if entry.row.impl == REFERENCE]
        usual = usual or max(grouped(rivals, _form).values(), key=len)[:1]
        on_host = {entry.host: entry for entry in usual}
        for entry in rivals:
            found.setdefault(id(entry.measurement), []).append(on_host.get(entry.host, usual[0]).measurement)
    return found


def caveats(m: Measurement, rivals: Sequence[Measurement]) -> list[str]:
    """Says how a kernel's task differs from its rivals', the output range aside, in words that others can share."""
    said = []
    if taken := narrow_input(m):
        said.append(f"checked and timed on inputs in {taken} alone, not on all of [0, q)")
    for rival in rivals:
        name = rival_name(rival)
        if terms := another_transform(m, rival):
            said.append(f"another transform than {name}, so no ratio joins them: {', '.join(terms)}")
            continue
        if m.ring != rival.ring or m.contract != rival.contract:
            said += [f"{term} in {name}" for term in _differing(m, rival, ["layers", *_FORM], _as_power_of_two)]
        if (theirs := narrow_input(rival)) and theirs != taken:
            said.append(f"{name} was checked on inputs in {theirs} alone")
    return list(dict.fromkeys(said))


def rival_name(rival: Measurement) -> str:
    """A kernel's name within its scheme."""
    return rival.kernel.partition("/")[2] or rival.kernel


def _covers(outer: tuple[int, int], inner: tuple[int, int]) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _form(entry: Entry) -> tuple[object, ...]:
    m = entry.measurement
    return (*sorted(m.ring.items()), *map(m.contract.get, ("wrap", *_FORM)))


def _as_stored(m: Measurement) -> dict[str, str | int]:
    return {**m.ring, **m.contract}


def _as_power_of_two(m: Measurement) -> dict[str, str | int]:
    """The terms, with a scale that is a Montgomery or Plantard factor written as one, which is the same for any q."""
    terms, q = _as_stored(m), m.ring.get("q", 0)
    if q >= _LEAST_MODULUS_FOR_POWERS and q % 2 and terms.get("scale") != 1:
        for exponent in (16, -16, 32, -32, 64, -64):
            power = pow(2, exponent, q)
            if terms.get("scale") in (power, q - power):
                sign = "" if terms["scale"] == power else "-"
                return terms | {"scale": f"{sign}2{str(exponent).translate(_SUPERSCRIPTS)}"}
    return terms


def _differing(
    ours: Measurement,
    theirs: Measurement,
    names: Iterable[str],
    terms: Callable[[Measurement], dict[str, str | int]] = _as_stored,
) -> list[str]:
    """A term that one of the files leaves out is no difference."""
    one, other = terms(ours), terms(theirs)
    return [
        f"{name.replace('_', ' ')} {one[name]} against {other[name]}"
        for name in names
        if name in one and name in other and one[name] != other[name]
    ]
