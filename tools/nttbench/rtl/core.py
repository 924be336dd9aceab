"""Finds the RTL of a core, in its folder and in its Python package."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from nttbench.catalog.cores import Core
from nttbench.catalog.file_lists.reader import FileList, read_file_list
from nttbench.catalog.manifest import find_rtl
from nttbench.files import digest, file_digest
from nttbench.rtl.dependencies import design_files
from nttbench.rtl.design import RtlDesign, assignments
from nttbench.rtl.order import in_reading_order
from nttbench.rtl.verilator_flags import read_flags
from nttbench.toolchain.needs import Need, python_package

WRAPPER = "nttbench_core"
RTL_SUFFIXES = (".v", ".sv", ".vh", ".svh")
_DESIGN_FLAGS = ("-D", "-U", "-G", "+define+")


def core_needs(core: Core) -> list[Need]:
    """The Python package that holds the core's RTL, if one does."""
    package = core.spec.package
    return [python_package(package.name, f"holds the RTL of {core.folder.name}")] if package else []


def core_design(core: Core) -> RtlDesign:
    """The core in its wrapper. The SoC takes the wrapper's parameters from CORE_PARAMETERS."""
    spec, listed = core.spec, _listed(core)
    sources = find_rtl(core.folder, spec.sources)
    include = [core.folder / path for path in spec.include]
    if spec.package:
        home = core_needs(core)[0].path()
        sources += find_rtl(home, spec.package.sources)
        include += [home / path for path in spec.package.include]
    searched = {*include, *(path.parent for path in sources)}
    headers_only = tuple(folder for folder in listed.unsearched if folder not in searched)
    if listed.sources:
        already = {path.resolve() for path in listed.sources}
        sources = [*listed.sources, *(path for path in sources if path.resolve() not in already)]
    parameters = listed.parameters | spec.parameters
    defines = {**listed.defines, **spec.defines, "CORE_PARAMETERS": assignments(parameters)}
    if spec.retire_width == 2:
        defines["RETIRES_TWO"] = 1
    flags = tuple(read_flags([*listed.options, *spec.verilator_flags], core.folder))
    design = RtlDesign(WRAPPER, tuple(sources), tuple(include), defines, parameters, (core.folder,), flags)
    return in_reading_order(replace(design, include_first=listed.folders, headers_only=headers_only))


def _listed(core: Core) -> FileList:
    """What the file list of the core's package says, and then its own."""
    package = core.spec.package
    if not package or not package.file_list:
        return core.listed
    return read_file_list(package.file_list, core_needs(core)[0].path()).followed_by(core.listed)


def describe_rtl(core: Core) -> str:
    """A result's `setup.rtl`: the package and its version, and a hash of the core's sources and the wrapper.

    The hash takes in any Verilator flag that changes the design, and the macros and parameters of a file list.
    """
    package = "".join(f"{need.name} {need.version()}, " for need in core_needs(core))
    design, listed = core_design(core), _listed(core)
    flags = [word for flag in design.flags for word in flag.words if word.startswith(_DESIGN_FLAGS)]
    flags += [f"-D{name}={value}" for name, value in listed.defines.items()]
    flags += [f"-G{name}={value}" for name, value in listed.parameters.items()]
    versioned = [need.path() for need in core_needs(core)]
    return f"{package}sources {rtl_digest(design, (*RTL_SUFFIXES, '.h'), flags, versioned)[:12]}"


def rtl_digest(
    design: RtlDesign, suffixes: tuple[str, ...], flags: Iterable[str] = (), versioned: Iterable[Path] = ()
) -> str:
    """A hash of the design's files, and of all with these `suffixes` beside its manifest or in its include folders.

    A module that is found by name in a `versioned` package is left to the package's version.
    Stored results are matched by this hash, so what it takes in, and the order, must stay.
    """
    files = design_files(design)
    beside = [path for home in (*design.folders, *design.include) for path in sorted(home.glob("*"))]
    packaged = {module for home in versioned for module in files.modules if module.is_relative_to(home)}
    found = [path for path in files.compiled if path not in packaged]
    code = [*design.sources, *(path for path in beside if path.suffix in suffixes), *found]
    return digest([*map(file_digest, [*dict.fromkeys(code), *files.data.values()]), *flags])
