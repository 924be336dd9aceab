"""Finds the built-in kernels, and loads a manifest for each scheme that it serves."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nttbench.catalog.kernels.kernel import MANIFEST, Kernel, Part
from nttbench.catalog.kernels.manifest import KernelSection, OpSection, WholeOpSection, WholeSection
from nttbench.catalog.kernels.ring import RingKernel, RingOp, resolve
from nttbench.catalog.kernels.whole import WholeKernel, resolve_whole
from nttbench.catalog.manifest import inside, overlay, parse
from nttbench.catalog.schemes import Scheme, builtin_schemes, find_scheme, ring_scheme
from nttbench.catalog.toml import Toml, read_toml
from nttbench.catalog.whole_schemes import Standard, standards
from nttbench.errors import UsageError, unknown_name
from nttbench.files import shipped
from nttbench.patterns import as_spelled, matches_name
from nttbench.ring.contract import Limbs
from nttbench.sorting import by_kernel, by_kernel_name
from nttbench.workloads.whole.base import Interface

# A user's implementation may leave the checks of its keys to its caller, and may sign without randomness.
_USERS_INTERFACE = Interface(strict=False)


class KernelSummary(NamedTuple):
    """A kernel as `nttbench list` shows it."""

    id: str
    ops: tuple[str, ...]
    description: str


def builtin_kernels(schemes: Iterable[Scheme]) -> list[RingKernel]:
    """Every built-in kernel of these rings, scheme by scheme, the reference first. None takes limbs."""
    manifests = _manifests("kernels", "*")
    kernels = []
    for scheme in (scheme for scheme in schemes if not isinstance(scheme.element, Limbs)):
        found = [load_kernel(path, table, scheme) for path, table in manifests.items() if serves(table, scheme)]
        kernels += sorted(found, key=lambda kernel: by_kernel_name(kernel.name))
    return kernels


def builtin_whole_kernels(schemes: Iterable[Standard]) -> list[WholeKernel]:
    """Every built-in kernel of these whole schemes, scheme by scheme, the reference first."""
    kernels = []
    for scheme in schemes:
        manifests = _manifests("whole", "**").items()
        found = [_load_whole(path, table, scheme, Interface()) for path, table in manifests if serves(table, scheme)]
        kernels += sorted(found, key=lambda kernel: by_kernel_name(kernel.name))
    return kernels


def builtin_summaries() -> list[KernelSummary]:
    """What the manifests say of every built-in kernel, in the order of tables. It is much quicker than loading them."""
    schemes: list[Scheme | Standard] = [*builtin_schemes().values(), *standards().values()]
    summaries = []
    for scheme in schemes:
        manifests = _manifests("whole", "**") if isinstance(scheme, Standard) else _manifests("kernels", "*")
        for path, table in ((path, _as_for(t, scheme.id)) for path, t in manifests.items() if serves(t, scheme)):
            ops = scheme.functions if isinstance(scheme, Standard) else table["ops"]
            name = table.get("name", path.parent.name)
            summaries.append(KernelSummary(f"{scheme.id}/{name}", tuple(ops), table["description"]))
    return sorted(summaries, key=lambda summary: by_kernel(summary.id))


def load_manifest(path: Path, among: Sequence[Scheme]) -> list[RingKernel] | list[WholeKernel]:
    """The kernels of a user's manifest: one for each scheme that it names, or that its patterns find.

    The patterns of a ring's kernel look `among` these.
    """
    table = read_toml(path)
    with inside(path):
        whole = _whole_schemes(table)
        for pattern, changes in _check_keys(table, bool(whole)).only.items():
            with inside(f"only.{pattern}"):
                _check_keys(overlay(table, changes), bool(whole))
        rings = [] if whole else _rings(table, among)
    if whole:
        return [_load_whole(path, table, scheme, _USERS_INTERFACE) for scheme in whole]
    return [load_kernel(path, table, scheme) for scheme in rings]


def load_kernel(path: Path, table: Toml, scheme: Scheme) -> RingKernel:
    """The kernel of a manifest for one ring."""
    with inside(path):
        return resolve(parse(KernelSection, _as_for(table, scheme.id)), scheme, path.resolve().parent)


def whole_kernel(
    section: WholeSection, scheme: Standard, folder: Path, interface: Interface = _USERS_INTERFACE
) -> WholeKernel:
    """The kernel of a whole scheme, with the parts that it names, and those that our SHAKE would need."""
    supplied = {name: part.supplied for name, part in scheme.parts.items() if part.supplied}
    with inside("parts"):
        parts = tuple(_part(name, kernel, scheme) for name, kernel in (supplied | section.parts).items())
    parts = tuple(replace(part, is_named=part.name in section.parts) for part in parts)
    return resolve_whole(section, scheme, folder, interface, parts)


def serves(table: Toml, scheme: Scheme | Standard) -> bool:
    """Whether a manifest's `scheme` key takes in this scheme."""
    return any(matches_name(scheme.id, pattern) for pattern in _patterns(table))


def find_any_scheme(name: str) -> Scheme | Standard:
    """The ring or the whole scheme of this name."""
    if name.lower() not in builtin_schemes() and name.lower() in standards():
        return standards()[name.lower()]
    return find_scheme(name)


def whole_schemes_named(pattern: str) -> list[Standard]:
    """The whole schemes that a pattern stands for. One that fits a ring, as `ml-*` does, stands for rings alone."""
    if any(matches_name(name, pattern) for name in builtin_schemes()):
        return []
    return [scheme for scheme in standards().values() if matches_name(scheme.id, pattern)]


@functools.cache
def _manifests(home: str, folders: str) -> dict[Path, Toml]:
    return {path: read_toml(path) for path in sorted(shipped("firmware", home).glob(f"{folders}/{MANIFEST}"))}


def _patterns(table: Toml) -> list[str]:
    patterns = table.get("scheme", [])
    return [pattern for pattern in (patterns if isinstance(patterns, list) else [patterns]) if isinstance(pattern, str)]


def _whole_schemes(table: Toml) -> list[Standard]:
    """The whole schemes that a manifest is for. Empty if it is for rings."""
    patterns = {pattern: whole_schemes_named(pattern) for pattern in _patterns(table)}
    others = [pattern for pattern, found in patterns.items() if not found]
    if not others:
        return list({scheme.id: scheme for found in patterns.values() for scheme in found}.values())
    if whole := next((pattern for pattern in patterns if pattern.lower() in standards()), None):
        if "*" not in others[0]:
            find_scheme(others[0])
        raise UsageError(f"scheme: {whole} is a whole scheme and {others[0]} is not; give each a {MANIFEST} of its own")
    return []


def _rings(table: Toml, among: Sequence[Scheme]) -> list[Scheme]:
    section = parse(KernelSection, table)
    if (section.ring is None) == (section.scheme is None):
        raise UsageError('give either `scheme = "ID"` or `ring = { n = N, q = Q }`')
    schemes = [ring_scheme(section.ring)] if section.ring else []
    for pattern in dict.fromkeys(_patterns(table)):
        found = [scheme for scheme in among if matches_name(scheme.id, pattern)]
        schemes += found if found or "*" in pattern else [find_scheme(pattern)]
    return list({scheme.id: scheme for scheme in schemes}.values())


def _check_keys(table: Toml, is_whole: bool) -> KernelSection | WholeSection:
    """Parses a manifest. A key of the other kind of kernel is named as such, and a mistyped scheme comes first."""
    ops = table.get("ops")
    in_ops = [key for op in ops.values() if isinstance(op, dict) for key in op] if isinstance(ops, dict) else []
    if is_whole:
        misplaced = [key for key in table if key in KernelSection.model_fields.keys() - WholeSection.model_fields]
        misplaced += [key for key in in_ops if key in OpSection.model_fields.keys() - WholeOpSection.model_fields]
        if misplaced:
            raise UsageError(f"'{misplaced[0]}' is a key of a ring's kernel; the standard fixes a whole scheme's terms")
        return parse(WholeSection, table)
    for pattern in _patterns(table):
        if not any(wildcard in pattern for wildcard in "*?["):
            find_scheme(pattern)
    if misplaced := [key for key in table if key in WholeSection.model_fields.keys() - KernelSection.model_fields]:
        raise UsageError(f"'{misplaced[0]}' is a key of a whole scheme, such as `scheme = \"ml-kem-768\"`")
    return parse(KernelSection, table)


def _as_for(table: Toml, scheme: str) -> Toml:
    """The manifest after the changes of each `only` table that matches."""
    for pattern, changes in table.get("only", {}).items():
        if "*" not in pattern:
            find_any_scheme(pattern)
        if matches_name(scheme, pattern):
            table = overlay(table, changes)
    return table


def _load_whole(path: Path, table: Toml, scheme: Standard, interface: Interface) -> WholeKernel:
    with inside(path):
        return whole_kernel(parse(WholeSection, _as_for(table, scheme.id)), scheme, path.resolve().parent, interface)


def _part(name: str, kernel_id: str, scheme: Standard) -> Part:
    """The op of this built-in kernel that the scheme calls by this name."""
    if not scheme.parts:
        raise UsageError(f"{scheme.id} has none")
    if name not in scheme.parts:
        raise unknown_name("part", name, scheme.parts)
    kernels = _kernels_of(scheme.parts[name].scheme)
    kernel = kernels.get(as_spelled(kernel_id, kernels))
    if kernel is None:
        raise unknown_name(f"kernel for {name}", kernel_id, kernels)
    op = kernel.ops[scheme.parts[name].op]
    return Part(name, kernel, op.with_shape(scheme.shape) if isinstance(op, RingOp) and scheme.shape else op)


@functools.cache
def _kernels_of(name: str) -> dict[str, Kernel]:
    scheme = find_any_scheme(name)
    kernels = builtin_whole_kernels([scheme]) if isinstance(scheme, Standard) else builtin_kernels([scheme])
    return {kernel.id: kernel for kernel in kernels}
