"""The leak check of a whole scheme as text."""

from collections.abc import Iterator

from nttbench.trace.leak_text import MOST_LEAKS, cycle_range, leak_text, where_it_ran
from nttbench.trace.secrets.check import Dependence, SecretsCheck, origin_of
from nttbench.trace.secrets.follower import Use
from nttbench.wording import first_few, plural

_HEADINGS: dict[Use, str] = {
    "division": "A division has a secret operand",
    "branch": "A branch depends on a secret",
    "address": "A data address depends on a secret",
    "operand": "A secret operand changes an instruction's time, by this core's costs",
}


def secrets_report(check: SecretsCheck) -> str:
    """The verdict, what was checked and what was not, and the first leaks."""
    account = "".join(f"\n  {line}" for line in _account(check))
    if not check.leaks:
        return (
            f"{check.job}: timing leaks: none seen{account}\n"
            "  Other inputs, cores or compiler flags may still leak (docs/timing-leaks.md)."
        )
    findings = list(_findings(check))
    parts = [f"{check.job}: TIMING LEAK{account}", *findings[:MOST_LEAKS]]
    if later := len(findings[MOST_LEAKS:]):
        parts.append(f"The check found {plural(later, 'more place')}.")
    if check.published:
        parts.append("If a function handles only what may be public, name it with --public (docs/timing-leaks.md).")
    return "\n\n".join(parts)


def _account(check: SecretsCheck) -> Iterator[str]:
    yield f"secret:   {'; '.join(check.secrets)}"
    if check.published:
        yield f"public:   {check.published}, though derived from secrets"
    if check.followed:
        total = sum(check.followed.values())
        found = f"{plural(len(check.dependences), 'place')} where they may show in the time"
        verdict = found if check.dependences else "no branch, address or division depends on them"
        yield f"followed: the secrets through {total:,} instructions of {first_few(list(check.followed))}; {verdict}"
        yield f"left out: {_left_out(check, total)}"
    if check.stand_in:
        yield f"stand-in: {check.stand_in} was followed, as the swapped transform has {check.obstacle}"
    elif check.obstacle:
        yield f"NOT followed: the secrets, past {check.obstacle}; so a division shows only if this core's time differs"
    if check.absent:
        yield f"unused:   the image has no function {' or '.join(map(repr, check.absent))}, which --public names"
    if comparison := check.comparison:
        same = "" if comparison.leaks else ", with the same PCs, data addresses and time for each instruction"
        yield (
            f"compared: {plural(len(comparison.cycles), 'input')} that differ only in secrets; "
            f"{cycle_range(comparison)}{same}"
        )
    else:
        yield "compared: no traces, as public values change their course; the core's costs tell which operands matter"


def _left_out(check: SecretsCheck, total: int) -> str:
    if not check.left_out:
        return "nothing"
    count, names = check.left_out.total(), ", ".join(name for name, _ in check.left_out.most_common())
    return f"{plural(count, 'instruction')} ({count / total:.2%}) in public functions: {names}"


def _findings(check: SecretsCheck) -> Iterator[str]:
    """The uses of secrets, divisions first, and then what only the comparison has found."""
    yield from map(_dependence, sorted(check.dependences, key=lambda found: found.use != "division"))
    if comparison := check.comparison:
        known = {(found.use, origin_of(found.place)) for found in check.dependences}
        for leak in comparison.leaks:
            if (leak.kind, origin_of(leak.place)) not in known:
                yield leak_text(leak, next(iter(comparison.cycles)))


def _dependence(found: Dependence) -> str:
    lines = [*where_it_ran(found.place, found.callers), f"{plural(found.times, 'time')} on {found.input}"]
    if found.cycles:
        lines.append(_division_time(found.cycles))
    return "\n  ".join([f"{_HEADINGS[found.use]}, first at instruction {found.index + 1:,} of the call:", *lines])


def _division_time(cycles: dict[str, float]) -> str:
    where = f"cycles on average, on {' and '.join(cycles)}"
    if len(set(cycles.values())) == 1:
        mean = next(iter(cycles.values()))
        return f"this core's time did not differ: {mean:.4g} {where}; but many dividers end early"
    return f"this core's time differed: {' and '.join(f'{mean:.3f}' for mean in cycles.values())} {where}"
