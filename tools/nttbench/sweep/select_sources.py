"""The user's own kernels, from --source and the options that go with it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nttbench.catalog.kernels.kernel import MANIFEST, Kernel
from nttbench.catalog.kernels.loading import load_manifest, whole_schemes_named
from nttbench.catalog.kernels.loose import loose_implementation
from nttbench.catalog.kernels.manifest import SYMBOL, KernelSection
from nttbench.catalog.kernels.ring import resolve
from nttbench.catalog.kernels.whole import WholeKernel
from nttbench.catalog.manifest import parse
from nttbench.catalog.schemes import Scheme, builtin_schemes
from nttbench.catalog.sources import expand, is_pattern, sources_among
from nttbench.catalog.whole_schemes import Standard
from nttbench.errors import UsageError
from nttbench.sweep.selection import DEFAULT_OPS, Selection

SWAP_ADVICE = "to run a transform of yours in a whole scheme, give its folder as --ntt; `nttbench manifest` writes one"
_SCHEME_ADVICE = "a whole implementation needs only its scheme, as in --scheme ml-kem-768 (docs/whole-schemes.md)"


def own_kernels(selection: Selection, schemes: Sequence[Scheme | Standard]) -> list[Kernel]:
    """Loads the kernels of --source: those of each manifest, and one for each --symbol in the loose files."""
    paths = [path for given in selection.source for path in _expanded(given)]
    manifests = [path for path in paths if _stands_for_manifest(path, schemes)]
    files = [path for path in paths if path not in manifests]
    kernels = [kernel for path in manifests for kernel in _from_manifest(path, schemes)]
    if files:
        kernels += _from_loose_files(selection, files, schemes)
    elif selection.symbol:
        advice = f"\n  {SWAP_ADVICE}" if selection.ntt else ""
        raise UsageError(f"--symbol goes with --source FILE; a kernel.toml names its own symbols{advice}")
    if (selection.name or selection.include or selection.define) and not kernels:
        raise UsageError("--name, --include and --define go with --source; --cflags reaches every kernel")
    if selection.stack_limit is not None and not kernels:
        raise UsageError("--stack-limit goes with --source")
    for path in selection.include:
        if not path.is_dir():
            raise UsageError(f"no include folder {path}")
    return [
        replace(
            kernel,
            name=selection.name or kernel.name,
            include=(*kernel.include, *(path.absolute() for path in selection.include)),
            defines=(*kernel.defines, *selection.define),
            stack_limit=kernel.stack_limit if selection.stack_limit is None else selection.stack_limit,
        )
        for kernel in kernels
    ]


def _stands_for_manifest(path: Path, schemes: Sequence[Scheme | Standard]) -> bool:
    """Whether the path is a manifest, or a folder that must have one. That of a whole scheme can do without."""
    if not path.is_dir():
        return path.suffix == ".toml"
    return (path / MANIFEST).exists() or not schemes or any(isinstance(scheme, Scheme) for scheme in schemes)


def _expanded(given: Path) -> list[Path]:
    """The source files that a pattern matches or, if there are none, the manifests and their folders."""
    if not is_pattern(Path(), str(given)):
        return [given]
    found = expand(Path(), str(given))
    manifests = [path for path in found if path.name == MANIFEST or (path / MANIFEST).is_file()]
    if paths := sources_among(found, str(given)) or manifests:
        return paths
    raise UsageError(f"no source file and no {MANIFEST} matches {given}")


def _from_manifest(path: Path, schemes: Sequence[Scheme | Standard]) -> list[Kernel]:
    if path.is_dir() and not (path / MANIFEST).exists():
        raise UsageError(
            f"no {MANIFEST} in {path}; write one, or name the source files (docs/kernels.md)\n  {_SCHEME_ADVICE}"
        )
    rings = [scheme for scheme in schemes or builtin_schemes().values() if isinstance(scheme, Scheme)]
    kernels: list[Kernel] = [*load_manifest(path / MANIFEST if path.is_dir() else path, rings)]
    asked = [kernel for kernel in kernels if not schemes or any(kernel.scheme == scheme.id for scheme in schemes)]
    if not asked:
        message = f"{path} has no kernel for the scheme that was asked for"
        if not rings and not any(isinstance(kernel, WholeKernel) for kernel in kernels):
            message += f"\n  {SWAP_ADVICE}"
        raise UsageError(message)
    return asked


def _from_loose_files(selection: Selection, files: list[Path], schemes: Sequence[Scheme | Standard]) -> list[Kernel]:
    rings = [scheme for scheme in schemes if isinstance(scheme, Scheme)]
    if not schemes or (rings and not selection.symbol):
        if missing := [path for path in files if not path.suffix and not path.exists()]:
            raise UsageError(f"no folder {missing[0]}")
        raise UsageError(
            "--source FILE needs --symbol NAME, and --scheme ID or --ring N,Q (docs/kernels.md)\n"
            f"  {SWAP_ADVICE if selection.symbol and _names_whole_scheme(selection) else _SCHEME_ADVICE}"
        )
    for symbol in selection.symbol:
        if not re.fullmatch(SYMBOL, symbol):
            raise UsageError(f"--symbol takes only the name of a function, not '{symbol}'")
    sources = [str(path) for path in files]
    kernels: list[Kernel] = []
    for scheme in schemes:
        if isinstance(scheme, Scheme):
            kernels += _ring_kernels(selection, sources, scheme)
        else:
            kernels.append(_whole_kernel(selection, files, scheme))
    return [replace(kernel, has_manifest=False) for kernel in kernels]


def _names_whole_scheme(selection: Selection) -> bool:
    return any(whole_schemes_named(pattern.partition("/")[0]) for pattern in selection.kernel)


def _ring_kernels(selection: Selection, sources: list[str], scheme: Scheme) -> list[Kernel]:
    """One kernel for each --symbol, which names it."""
    tables = [
        {"name": symbol, "sources": sources, "ops": {op: {"symbol": symbol}}}
        for op, symbol in _symbols(selection, DEFAULT_OPS)
    ]
    return [resolve(parse(KernelSection, table), scheme, Path.cwd()) for table in tables]


def _whole_kernel(selection: Selection, paths: list[Path], scheme: Standard) -> Kernel:
    """One kernel with the op of each --symbol or, without any, with all ops by their usual names."""
    if not selection.op and 0 < len(selection.symbol) < len(scheme.functions):
        raise UsageError(f"give --op for each --symbol: {scheme.id} has {', '.join(scheme.functions)}\n  {SWAP_ADVICE}")
    pairs = _symbols(selection, [*scheme.functions]) if selection.symbol else []
    if len(dict(pairs)) < len(pairs):
        raise UsageError(f"an implementation of {scheme.id} has one function for each op; give each --op once")
    return loose_implementation(paths, dict(pairs), scheme)


def _symbols(selection: Selection, usual_ops: Sequence[str]) -> list[tuple[str, str]]:
    """Each op with its --symbol."""
    ops = selection.op or usual_ops[: len(selection.symbol)]
    if len(ops) != len(selection.symbol):
        raise UsageError("give one --symbol for each --op, in the same order")
    return list(zip(ops, selection.symbol, strict=True))
