"""The accelerators that a selection names, and the rings that they are built for."""

from collections.abc import Sequence
from dataclasses import replace

from nttbench.catalog.accels import Accel, FittedAccel, Unsuited, find_accel, fit, with_headers
from nttbench.catalog.cores import Core
from nttbench.catalog.kernels.kernel import Kernel
from nttbench.catalog.kernels.ring import RingKernel
from nttbench.catalog.schemes import Scheme, builtin_schemes, find_scheme
from nttbench.catalog.system import System
from nttbench.catalog.whole_schemes import standards
from nttbench.errors import UsageError


def select_accels(texts: Sequence[str]) -> list[Accel]:
    """Finds each accelerator once. Two that differ must not share a name."""
    accels: dict[str, Accel] = {}
    for accel in map(find_accel, texts):
        if accels.setdefault(accel.name, accel) != accel:
            raise UsageError(f"two different accelerators are called {accel.name}; give one another `name`")
    return list(accels.values())


def usual_schemes(accels: list[Accel]) -> list[Scheme]:
    """The schemes that the designs name, with the default ones for a design that names none. Empty if none does."""
    if not any(accel.spec.schemes for accel in accels):
        return []
    default = [scheme.id for scheme in builtin_schemes().values() if scheme.default]
    return [*map(find_scheme, dict.fromkeys(name for accel in accels for name in accel.spec.schemes or default))]


def attach(core: Core, accel: Accel, kernel: Kernel) -> tuple[Kernel, System]:
    """Builds the design for the kernel's ring, and joins it to the kernel and the core. Raises Unsuited."""
    if swapped := next((part.kernel for part in kernel.parts if part.wanted), None):
        driver, system = attach(core, accel, swapped)
        parts = tuple(replace(part, kernel=driver) if part.wanted else part for part in kernel.parts)
        return replace(kernel, parts=parts), system
    if isinstance(kernel, RingKernel):
        scheme = replace(find_scheme(kernel.scheme), ring=kernel.ring, element=kernel.element)
    elif ring := standards()[kernel.scheme].ring:
        scheme = find_scheme(ring)
    else:
        raise Unsuited(f"{accel.name} cannot serve {kernel.scheme}: an accelerator is built for a ring")
    return with_headers(kernel, accel), System(core, fit(accel, scheme))


def fitted_accels(texts: Sequence[str], schemes: Sequence[str]) -> list[FittedAccel]:
    """Builds each accelerator for each scheme. In synthesis, no kernel says which ring the hardware is for."""
    if bool(texts) != bool(schemes):
        raise UsageError("--accel and --scheme go together: an accelerator is built for one ring")
    return [fit(accel, find_scheme(scheme)) for scheme in dict.fromkeys(schemes) for accel in select_accels(texts)]
