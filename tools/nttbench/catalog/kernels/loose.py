"""A user's implementation of a whole scheme that comes as files and folders, with no manifest."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from nttbench.catalog.kernels.common import sources_in
from nttbench.catalog.kernels.loading import builtin_whole_kernels, whole_kernel
from nttbench.catalog.kernels.manifest import WholeSection
from nttbench.catalog.kernels.whole import WholeKernel
from nttbench.catalog.manifest import parse
from nttbench.catalog.sources import SUFFIXES, folder_sources
from nttbench.catalog.whole_schemes import Standard
from nttbench.errors import UsageError


def loose_implementation(paths: Sequence[Path], symbols: Mapping[str, str], scheme: Standard) -> WholeKernel:
    """One kernel from all these paths, with the ops that `symbols` name or else with all."""
    if missing := [path for path in paths if not path.suffix and not path.exists()]:
        raise UsageError(f"no folder {missing[0]}")
    sources = [source for path in paths for source in (_sources_in(path) if path.is_dir() else [path])]
    table = {
        "name": _name(paths[0], symbols, scheme),
        "sources": [str(source) for source in sources],
        "ops": {op: {"symbol": symbol} for op, symbol in symbols.items()},
    }
    return whole_kernel(parse(WholeSection, table), scheme, Path.cwd())


def _sources_in(folder: Path) -> tuple[Path, ...]:
    """The folder's own sources. The root of a library has none, but tests and other targets below it."""
    if not folder_sources(folder, SUFFIXES) and any(path.is_dir() for path in folder.iterdir()):
        raise UsageError(
            f"no source file in {folder} itself, and its subfolders are not searched\n"
            "  give the one that holds the implementation, such as mlkem-native/mlkem (docs/whole-schemes.md)"
        )
    return sources_in(folder)


def _name(first: Path, symbols: Mapping[str, str], scheme: Standard) -> str:
    """The name of a single function, or else of the first folder. As `ref` is taken, kyber/ref becomes kyber-ref."""
    if len(symbols) == 1:
        return next(iter(symbols.values()))
    folder = (first if first.is_dir() else first.parent).resolve()
    if folder.name in {kernel.name for kernel in builtin_whole_kernels([scheme])}:
        return f"{folder.parent.name}-{folder.name}"
    return folder.name or "own"
