"""What one --ntt names: a built-in kernel, a kernel of the user's, or an accelerator."""

from dataclasses import dataclass
from pathlib import Path

from nttbench.catalog import accels
from nttbench.catalog.accels import Accel, Unsuited, accel_kernel, builtin_accels, find_accel
from nttbench.catalog.kernels.kernel import MANIFEST
from nttbench.catalog.kernels.loading import builtin_kernels, load_manifest
from nttbench.catalog.kernels.ring import RingKernel
from nttbench.catalog.schemes import Scheme, builtin_schemes
from nttbench.catalog.whole_schemes import standards
from nttbench.errors import UsageError, unknown_name
from nttbench.patterns import as_spelled

_PAGE = "docs/whole-schemes.md"


@dataclass(frozen=True)
class Replacement:
    """The kernel that a --ntt stands for in one ring. With an `accel` it is that one's driver."""

    kernel: RingKernel
    accel: Accel | None = None
    is_users: bool = False

    @property
    def name(self) -> str:
        """What results call it."""
        return self.accel.name if self.accel else self.kernel.id


def find_transform(text: str, scheme: Scheme) -> Replacement:
    """The transform of this name for a whole scheme's ring. Raises Unsuited if it has none to offer there.

    As with --core and --accel, a folder that holds a manifest comes before a built-in name, and that before a file.
    """
    path = Path(text)
    name = text.rpartition(":")[0] if ":" in text and not path.exists() else text
    if name and (Path(name) / accels.MANIFEST).is_file():
        return driver_of(find_accel(text, "--ntt"), scheme)
    if text and (path / MANIFEST).is_file():
        return _users(path / MANIFEST, scheme)
    if kernel := _builtin(text, scheme):
        return Replacement(kernel)
    if as_spelled(name, builtin_accels()) in builtin_accels() or Path(name).name == accels.MANIFEST:
        return driver_of(find_accel(text, "--ntt"), scheme)
    if path.is_file() and path.suffix == ".toml":
        return _users(path, scheme)
    if text and path.exists():
        raise UsageError(
            f"--ntt {text}: it takes a folder with a {MANIFEST} or an {accels.MANIFEST} ({_PAGE})\n"
            "  `nttbench manifest` writes one for a function in your source files:\n"
            f"  nttbench manifest --core CORE --scheme {scheme.id} --source FILE --symbol NAME --out FOLDER"
        )
    if "/" in text and text.lower().partition("/")[0] not in (*builtin_schemes(), *standards()):
        raise UsageError(f"--ntt {text}: no such folder or file, and no such built-in kernel")
    kernels = builtin_kernels([scheme])
    raise unknown_name("transform", text, [*(k.id if "/" in text else k.name for k in kernels), *builtin_accels()])


def driver_of(accel: Accel, scheme: Scheme) -> Replacement:
    """The transform that an accelerator brings. Raises Unsuited."""
    return Replacement(accel_kernel(accel, scheme), accel)


def _builtin(text: str, scheme: Scheme) -> RingKernel | None:
    """The kernel SCHEME/NAME, or the ring's kernel NAME."""
    scheme_name, slash, name = text.lower().rpartition("/")
    owner = builtin_schemes().get(scheme_name) if slash else scheme
    return next((kernel for kernel in builtin_kernels([owner] if owner else []) if kernel.name == name), None)


def _users(manifest: Path, scheme: Scheme) -> Replacement:
    """The manifest's kernel that is nearest to the scheme's ring."""
    kernels = load_manifest(manifest, [scheme])
    rings = [kernel for kernel in kernels if isinstance(kernel, RingKernel)]
    if len(rings) < len(kernels):
        raise UsageError(f"--ntt takes a transform, and {manifest} is of a whole scheme; measure it with --source")
    if not rings:
        raise Unsuited(f"{manifest} has no kernel for {scheme.id}")

    def distance(kernel: RingKernel) -> tuple[bool, bool]:
        return kernel.scheme != scheme.id, (kernel.ring.n, kernel.ring.q) != (scheme.ring.n, scheme.ring.q)

    nearest = min(rings, key=distance)
    if _builtin(nearest.id, scheme):
        raise UsageError(f"{manifest}: a built-in kernel is called {nearest.id} too; give yours another `name`")
    return Replacement(nearest, is_users=True)
