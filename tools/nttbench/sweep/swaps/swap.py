"""Puts the transforms of --ntt and --accel into whole schemes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nttbench import limits
from nttbench.catalog.accels import Accel, Unsuited
from nttbench.catalog.kernels.kernel import TRANSFORMS, Kernel, Part
from nttbench.catalog.kernels.ring import RingOp
from nttbench.catalog.kernels.whole import Swap, WholeKernel
from nttbench.catalog.schemes import Scheme, find_scheme
from nttbench.catalog.whole_schemes import standards
from nttbench.codegen.adapters.adapter import why_not_adapted
from nttbench.errors import UsageError
from nttbench.sweep.swaps.lookup import Replacement, driver_of, find_transform


@dataclass(frozen=True)
class Swapped:
    """Whole kernels with another transform, each with the accelerator that it needs. `skipped` says why not more."""

    kernels: list[tuple[WholeKernel, Accel | None]]
    skipped: list[str]


def takes_swaps(kernel: Kernel) -> bool:
    """Whether it is a whole scheme whose transform is linked in."""
    return isinstance(kernel, WholeKernel) and kernel.ntt is not None


def swap_each(kernels: Sequence[Kernel], texts: Sequence[str], accels: Sequence[Accel]) -> Swapped:
    """Each kernel that takes swaps, with each transform of --ntt and each driver of --accel.

    A transform of the user's runs beside each of these accelerators, as a kernel of --source does.
    """
    swapped, skipped = [], []
    for kernel in kernels:
        if not (isinstance(kernel, WholeKernel) and takes_swaps(kernel)):
            continue
        transforms, reasons = _transforms(find_scheme(str(standards()[kernel.scheme].ring)), texts, accels)
        skipped += reasons
        for transform in transforms:
            beside = accels if transform.is_users and accels else [transform.accel]
            try:
                swapped += [(with_transform(kernel, transform), accel) for accel in beside]
            except Unsuited as reason:
                skipped.append(str(reason))
    return Swapped(swapped, skipped)


def check_swaps_are_used(texts: Sequence[str], builtin: Sequence[Kernel], own: Sequence[Kernel]) -> None:
    """Refuses a --ntt that no kernel would heed, or that would pass over the user's own implementation."""
    if not texts:
        return
    if closed := next((k for k in own if isinstance(k, WholeKernel) and not takes_swaps(k)), None):
        raise UsageError(
            f"--ntt cannot reach into {closed.id}, which brings its own transform\n"
            "  for mlkem-native and mldsa-native, `nttbench export KERNEL --for LIBRARY` writes a back end"
        )
    if not any(map(takes_swaps, (*builtin, *own))):
        raise UsageError(
            "--ntt swaps the transform of ML-KEM or ML-DSA; name one, as in --kernel ml-kem-768/ref\n"
            "  to measure a transform alone, give it as --kernel, --source or --accel"
        )


def with_transform(kernel: WholeKernel, transform: Replacement) -> WholeKernel:
    """The kernel with those of its two transforms replaced that `transform` has. Raises Unsuited."""
    cannot = f"{transform.name} cannot be the transform of {kernel.scheme}"
    offered = {name: op for name, op in transform.kernel.ops.items() if name in TRANSFORMS}
    parts = []
    for part in kernel.parts:
        if part.name in offered and isinstance(part.op, RingOp):
            if reason := why_not_adapted(part.op.contract, offered[part.name].contract):
                raise Unsuited(f"{cannot}: its {part.name} {reason}")
            if part.kernel != transform.kernel:
                part = Part(part.name, transform.kernel, offered[part.name], wanted=part.op.contract)
        parts.append(part)
    if not offered:
        raise Unsuited(f"{cannot}: it has no ntt and no intt, only {', '.join(transform.kernel.ops)}")
    if tuple(parts) == kernel.parts:
        return kernel
    room = transform.kernel.stack_limit if transform.is_users else 0
    return replace(
        kernel,
        parts=tuple(parts),
        stack_limit=min(kernel.stack_limit + room, limits.STACK_BYTES),
        swap=Swap(transform.name, str(kernel.ntt), transform.is_users),
    )


def _transforms(scheme: Scheme, texts: Sequence[str], accels: Sequence[Accel]) -> tuple[list[Replacement], list[str]]:
    """Each transform for this ring once, and why the others cannot serve it."""
    found: dict[str, Replacement] = {}
    reasons = []
    asked: list[str | Accel] = [*texts, *accels]
    for given in asked:
        try:
            transform = find_transform(given, scheme) if isinstance(given, str) else driver_of(given, scheme)
        except Unsuited as reason:
            reasons.append(str(reason))
            continue
        if found.setdefault(transform.name, transform) != transform:
            raise UsageError(f"two different transforms are called {transform.name}; give one another `name`")
    return list(found.values()), reasons
