"""Resolves the keys that the manifest of every kernel has."""

import re
from collections.abc import Mapping
from pathlib import Path

from nttbench.catalog.flags import anchored_flags
from nttbench.catalog.kernels.kernel import Kernel, Op
from nttbench.catalog.kernels.manifest import LINKER_NAME, CodeSection
from nttbench.catalog.manifest import check_name
from nttbench.catalog.sources import ASSEMBLY, CXX, PREBUILT, SUFFIXES, C, folder_sources, named_sources
from nttbench.errors import UsageError
from nttbench.riscv.isa import Isa


def resolve_code(section: CodeSection, scheme: str, folder: Path, ops: Mapping[str, Op], usual_stack: int) -> Kernel:
    """The kernel with these ops. Relative paths start at `folder`, which also gives the default name."""
    name = section.name or folder.name
    check_name(name)
    if section.generator and not all(re.fullmatch(LINKER_NAME, op.symbol) for op in ops.values()):
        raise UsageError("a generated function's `symbol` must be a plain name")
    include = tuple(folder / path for path in section.include)
    for path in include:
        if not path.is_dir():
            raise UsageError(f"no include folder {path}")
    return Kernel(
        scheme=scheme,
        name=name,
        description=section.description,
        ops=ops,
        sources=_sources(section, folder),
        generator=section.generator,
        include=include,
        defines=tuple(f"{macro}={value}" for macro, value in section.defines.items()),
        flags=anchored_flags(section.flags, folder),
        isa=Isa.parse(section.isa) if section.isa else None,
        setup=section.setup,
        stack_limit=usual_stack if section.stack_limit is None else section.stack_limit,
        edges=section.edges,
        data_indexed_tables=section.data_indexed_tables,
    )


def check_argument(written: object, value: int) -> None:
    """Refuses an integer argument that no register of RV32 holds."""
    if not -(1 << 31) <= value < 1 << 32:
        raise UsageError(f"the argument {written} does not fit 32 bits; pass it through a C wrapper")


def sources_in(folder: Path) -> tuple[Path, ...]:
    """The sources of a folder. C++ and objects beside C may be tests, or left from a build."""
    for suffixes in ((*C, *ASSEMBLY), CXX, PREBUILT):
        if sources := folder_sources(folder, suffixes):
            return sources
    raise _no_sources(folder)


def _sources(section: CodeSection, folder: Path) -> tuple[Path, ...]:
    """The files of `sources`, or else the folder's. Beside a generator, there need be none."""
    if section.sources is None:
        return folder_sources(folder, (*C, *ASSEMBLY)) if section.generator else sources_in(folder)
    if not section.sources and not section.generator:
        raise _no_sources(folder)
    return named_sources(folder, section.sources)


def _no_sources(folder: Path) -> UsageError:
    return UsageError(f"no {', '.join(SUFFIXES)} file in {folder}")
