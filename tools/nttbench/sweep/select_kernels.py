"""The kernels that a selection names: built-in software, the user's own, and the drivers of accelerators."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nttbench.catalog.accels import KERNEL_NAME, Accel, Unsuited, accel_kernel
from nttbench.catalog.kernels.kernel import Kernel
from nttbench.catalog.kernels.loading import (
    builtin_kernels,
    builtin_whole_kernels,
    find_any_scheme,
    whole_schemes_named,
)
from nttbench.catalog.schemes import RING_ID, RNS_ID, Scheme, builtin_schemes, find_scheme
from nttbench.catalog.whole_schemes import Standard, standards
from nttbench.errors import UsageError, unknown_name
from nttbench.patterns import matches_name
from nttbench.ring.contract import Limbs
from nttbench.sorting import by_kernel_name, by_name, by_scheme
from nttbench.sweep.select_accels import select_accels, usual_schemes
from nttbench.sweep.select_sources import SWAP_ADVICE, own_kernels
from nttbench.sweep.selection import Selection
from nttbench.sweep.swaps.swap import check_swaps_are_used, swap_each, takes_swaps


class Candidate(NamedTuple):
    """A kernel, and the accelerator that it runs beside, if any."""

    kernel: Kernel
    accel: Accel | None


@dataclass(frozen=True)
class ChosenKernels:
    """The kernels that the options choose.

    `candidates` has all that is to run, scheme by scheme. `skipped` says why others were left out.
    Among the candidates are the user's `own` kernels, the `drivers`: each accelerator's SCHEME/accel, and the `swaps`:
    whole schemes with a transform of --ntt or --accel. `named_schemes` are those that no wildcard or default chose.
    """

    candidates: list[Candidate]
    own: list[Kernel]
    drivers: list[Candidate]
    swaps: list[Candidate]
    skipped: list[str]
    named_schemes: set[str]


class _Matched(NamedTuple):
    """What one pattern names: built-in software, the schemes for which it names SCHEME/accel, and the user's own."""

    software: list[Kernel]
    accelerated: list[Scheme]
    skipped: list[str]
    own: list[Kernel]


def select_kernels(selection: Selection, beside_builtins: bool) -> ChosenKernels:
    """Finds the kernels of --kernel, --source, --accel and --ntt, for the schemes of --scheme and --ring."""
    schemes = [*map(find_any_scheme, selection.scheme), *map(_ring, selection.ring)]
    named_schemes = {scheme.id for scheme in schemes} | {each.partition("/")[0].lower() for each in selection.kernel}
    own = own_kernels(selection, schemes)
    accels = select_accels(selection.accel)
    schemes = schemes or [find_any_scheme(kernel.scheme) for kernel in own]
    if not schemes and not selection.kernel:
        schemes = [*usual_schemes(accels)]

    patterns = selection.kernel or _default_patterns(beside_builtins, bool(own), bool(accels))
    matched = [_match(pattern, schemes, selection.op, bool(accels), own) for pattern in patterns]
    if any(match.own and not match.software for match in matched):  # Otherwise --kernel only chooses their rivals.
        named = [kernel for match in matched for kernel in match.own]
        own = [kernel for kernel in own if kernel in named or (selection.op and _completes(kernel, named))]
    software = [kernel for match in matched for kernel in match.software]
    accelerated = {scheme.id: scheme for match in matched for scheme in match.accelerated}
    check_swaps_are_used(selection.ntt, software, own)
    if accels and not accelerated and not own and not any(map(takes_swaps, software)):
        raise UsageError(
            f"--accel is for the kernel SCHEME/{KERNEL_NAME}, for ML-KEM and ML-DSA, and for --source; none was chosen"
        )

    drivers, unsuited = _drivers(accels, list(accelerated.values()))
    candidates = _candidates(software, own, accels, drivers)
    swapped = swap_each([*software, *own], selection.ntt, accels)
    swaps = [Candidate(*pair) for pair in swapped.kernels]
    if not beside_builtins and (selection.ntt or accels):
        candidates = [each for each in candidates if each.accel or not takes_swaps(each.kernel)]
    for swap in swaps:
        if swap not in candidates:
            candidates.append(swap)
    own += [swap.kernel for swap in swaps if any(swap.kernel.id == kernel.id for kernel in own)]
    skipped = [*(reason for match in matched for reason in match.skipped), *unsuited, *swapped.skipped]
    return ChosenKernels(sorted(candidates, key=_by_candidate), own, drivers, swaps, skipped, named_schemes)


def _completes(kernel: Kernel, named: list[Kernel]) -> bool:
    """Whether this --symbol is for an op that the named kernels of its scheme lack."""
    ops = {op for other in named if other.scheme == kernel.scheme for op in other.ops}
    return not kernel.has_manifest and bool(ops) and ops.isdisjoint(kernel.ops)


def _ring(text: str) -> Scheme:
    match = re.fullmatch(r"(?:n=)?(\d+),(?:q=)?(\d+)(?:,(?:psi=)?(\d+))?", text.replace(" ", ""))
    if not match:
        raise UsageError(f"--ring takes N,Q or N,Q,PSI in decimal, such as 512,12289, not '{text}'")
    return find_scheme("-".join(["ring", *filter(None, match.groups())]))


def _default_patterns(beside_builtins: bool, has_own: bool, has_accel: bool) -> Sequence[str]:
    """What stands for --kernel when it is not given."""
    if beside_builtins:
        return ["*"]
    if has_own:
        return []
    return [f"*/{KERNEL_NAME}" if has_accel else "*"]


def _match(
    pattern: str, schemes: list[Scheme | Standard], ops: Sequence[str], has_accel: bool, own: list[Kernel]
) -> _Matched:
    """Looks up a pattern SCHEME/NAME, among `schemes` if there are any.

    Without a slash it names all of a scheme's kernels, or else a kernel of the user's.
    """
    scheme_pattern, _, name_pattern = pattern.partition("/")
    name_pattern = name_pattern or "*"
    named = [s for s in schemes or _schemes_for(scheme_pattern, ops) if matches_name(s.id, scheme_pattern)]
    rings = [scheme for scheme in named if isinstance(scheme, Scheme)]
    software = [kernel for kernel in _software(named) if matches_name(kernel.name, name_pattern)]
    theirs = [k for k in own if any(k.scheme == scheme.id for scheme in named) and _is_called(k, name_pattern)]
    if not named:
        theirs = [kernel for kernel in own if _is_called(kernel, pattern)]
    if rings and has_accel and matches_name(KERNEL_NAME, name_pattern):
        return _Matched(software, rings, [], theirs)
    if rings and not theirs and name_pattern.lower() == KERNEL_NAME:
        raise UsageError(f"{pattern} needs hardware, as in --accel parametric:pe=8; see `nttbench list accels`")
    too_wide = [scheme for scheme in rings if isinstance(scheme.element, Limbs)]
    if not software and not too_wide and not theirs:
        raise _no_such_kernel(pattern, schemes, own)
    skipped = [f"no built-in software serves {scheme.id}; it needs --accel or --source" for scheme in too_wide]
    return _Matched(software, [], skipped, theirs)


def _no_such_kernel(pattern: str, schemes: list[Scheme | Standard], own: list[Kernel]) -> UsageError:
    """The error for a pattern that names nothing. It may be of a scheme that the other options leave out."""
    every: list[Scheme | Standard] = [*builtin_schemes().values(), *standards().values()]
    other = next((scheme for scheme in every if scheme.id == pattern.lower().partition("/")[0]), None)
    chosen = dict.fromkeys(scheme.id for scheme in schemes)
    if other and chosen and other.id not in chosen:
        message = f"--kernel {pattern} is of the scheme {other.id}, and the other options choose {', '.join(chosen)}"
        if isinstance(other, Standard) and any(kernel.scheme == other.ring for kernel in own):
            message += f"\n  {SWAP_ADVICE}"
        return UsageError(message)
    known = _software(schemes) or _software(every)
    return unknown_name("kernel", pattern, (kernel.id for kernel in (*known, *own)))


def _software(schemes: Sequence[Scheme | Standard]) -> list[Kernel]:
    """The built-in kernels of these schemes."""
    rings = builtin_kernels(scheme for scheme in schemes if isinstance(scheme, Scheme))
    return [*rings, *builtin_whole_kernels(scheme for scheme in schemes if isinstance(scheme, Standard))]


def _is_called(kernel: Kernel, pattern: str) -> bool:
    return kernel.name == pattern or matches_name(kernel.name, pattern)


def _schemes_for(pattern: str, ops: Sequence[str]) -> list[Scheme | Standard]:
    """The schemes that a pattern may name. `*` alone leaves out the rings that run only on request.

    A pattern that fits a ring takes in a whole scheme only if one of its `ops` is asked for.
    """
    if RING_ID.fullmatch(pattern.lower()) or RNS_ID.fullmatch(pattern.lower()):
        return [find_scheme(pattern)]
    rings = [scheme for scheme in builtin_schemes().values() if scheme.default or pattern != "*"]
    whole = whole_schemes_named(pattern)
    if ops and not whole:
        whole = [scheme for scheme in standards().values() if any(op.lower() in scheme.functions for op in ops)]
    return [*rings, *whole]


def _drivers(accels: list[Accel], schemes: list[Scheme]) -> tuple[list[Candidate], list[str]]:
    """SCHEME/accel for each accelerator that can serve the scheme, and the reasons why the others cannot."""
    drivers, reasons = [], []
    for scheme in schemes:
        for accel in accels:
            try:
                drivers.append(Candidate(accel_kernel(accel, scheme), accel))
            except Unsuited as reason:
                reasons.append(str(reason))
    return drivers, reasons


def _candidates(
    software: list[Kernel], own: list[Kernel], accels: list[Accel], drivers: list[Candidate]
) -> list[Candidate]:
    """Lists all. Built-in software runs on the core alone, and a user's beside each accelerator."""
    candidates: list[Candidate] = []
    for kernel in _distinct([*software, *own], taken={driver.kernel.id for driver in drivers}):
        if accels and kernel in own:
            candidates += [Candidate(kernel, accel) for accel in accels]
        else:
            candidates.append(Candidate(kernel, None))
    return [*candidates, *drivers]


def _by_candidate(candidate: Candidate) -> tuple[object, ...]:
    kernel, accel = candidate
    return by_scheme(kernel.scheme), bool(accel), by_kernel_name(kernel.name), by_name(accel.name if accel else "")


def _distinct(kernels: list[Kernel], taken: set[str]) -> list[Kernel]:
    """Each kernel once. Two that differ must not share an id and an op, or their rows would be confused."""
    distinct: list[Kernel] = []
    for kernel in kernels:
        if kernel in distinct:
            continue
        ops_of_namesakes = {op for other in distinct if other.id == kernel.id for op in other.ops}
        if kernel.id in taken or not ops_of_namesakes.isdisjoint(kernel.ops):
            raise UsageError(f"two different kernels are called {kernel.id}; rename yours with --name")
        distinct.append(kernel)
    return distinct
