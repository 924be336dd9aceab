"""Finds the RTL of a core, in its folder and in its Python package."""

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from nttbench.catalog.cores import Core
from nttbench.catalog.manifest import find_rtl
from nttbench.files import digest, file_digest
from nttbench.toolchain.needs import Need, python_package

WRAPPER = "nttbench_core"
RTL_SUFFIXES = (".v", ".sv", ".vh", ".svh")
_DESIGN_FLAGS = ("-D", "-U", "-G", "+define+")


@dataclass(frozen=True)
class Design:
    """What Verilator or Yosys needs to read a piece of hardware. `parameters` are those of `top`."""

    top: str
    sources: tuple[Path, ...]
    include: tuple[Path, ...] = ()
    defines: dict[str, int | str] = field(default_factory=dict)
    parameters: dict[str, int] = field(default_factory=dict)

    def under(self, top: str, sources: Iterable[Path], **parameters: int) -> "Design":
        """The same design inside a new top level."""
        return replace(self, top=top, sources=(*self.sources, *sources), parameters=parameters)


def core_needs(core: Core) -> list[Need]:
    package = core.spec.package
    return [python_package(package.name, f"holds the RTL of {core.folder.name}")] if package else []


def core_design(core: Core) -> Design:
    """The core in its wrapper. The SoC takes the wrapper's parameters from CORE_PARAMETERS."""
    spec = core.spec
    sources = find_rtl(core.folder, spec.sources)
    include = [core.folder / path for path in spec.include]
    if spec.package:
        home = core_needs(core)[0].path()
        sources += find_rtl(home, spec.package.sources)
        include += [home / path for path in spec.package.include]
    # Verilator applies a .vlt file only to the sources after it.
    sources.sort(key=lambda path: path.suffix != ".vlt")
    assignments = ",".join(f".{name}({value})" for name, value in spec.parameters.items())
    defines = {**spec.defines, "CORE_PARAMETERS": assignments}
    return Design(WRAPPER, tuple(sources), tuple(include), defines, dict(spec.parameters))


def describe_rtl(core: Core) -> str:
    """For a result: the package and its version, and a hash of the core's sources and the wrapper.

    The hash takes in any Verilator flag that changes the design.
    """
    package = "".join(f"{need.name} {need.version()}, " for need in core_needs(core))
    flags = [flag for flag in core.spec.verilator_flags if flag.startswith(_DESIGN_FLAGS)]
    sources = rtl_digest(core_design(core), core.folder, (*RTL_SUFFIXES, ".h"), flags)
    return f"{package}sources {sources[:12]}"


def rtl_digest(design: Design, folder: Path, suffixes: tuple[str, ...], flags: Iterable[str] = ()) -> str:
    """Takes in the RTL beside the manifest and in the include folders, which tools find unasked."""
    beside = [path for home in (folder, *design.include) for path in sorted(home.glob("*"))]
    files = dict.fromkeys([*design.sources, *(path for path in beside if path.suffix in suffixes)])
    return digest([*map(file_digest, [*files, *data_files(design, folder).values()]), *flags])


def data_files(design: Design, *folders: Path) -> dict[str, Path]:
    """What the RTL may load with $readmem as it runs, by the name that it gives.

    The name often reaches $readmem through a parameter or a macro, so any string that names a file counts.
    """
    scans = [_strings(source, file_digest(source)) for source in design.sources]
    if not any(loads for loads, _ in scans):
        return {}
    names = {name for _, strings in scans for name in strings}
    names |= {value[1:-1] for value in map(str, design.defines.values()) if value.startswith('"')}
    homes = dict.fromkeys([*folders, *(source.parent for source in design.sources), *design.include])
    found = {name: next((home / name for home in homes if (home / name).is_file()), None) for name in sorted(names)}
    return {name: path for name, path in found.items() if path and path.suffix not in RTL_SUFFIXES}


@functools.cache
def _strings(source: Path, _content: str | None) -> tuple[bool, frozenset[str]]:
    text = source.read_text(errors="replace")
    return "$readmem" in text, frozenset(re.findall(r'"([^"\n\0]{1,200})"', text))
