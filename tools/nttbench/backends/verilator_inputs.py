"""Gives Verilator copies of a design's files, and checks afterwards that it read no others."""

import re
from pathlib import Path

from nttbench.errors import Refusal
from nttbench.rtl.dependencies import DesignFiles, design_files
from nttbench.rtl.design import RtlDesign
from nttbench.toolchain.process import prerequisites
from nttbench.tree import Tree, tree_name

HOW_TO_NAME = "name it in `sources`, or in one string of the RTL (docs/own-core.md#which-files-are-read)"
_COPIES = "copies"


def verilator_arguments(design: RtlDesign, folder: Path, files: DesignFiles | None = None) -> list[str]:
    """Copies the files into `folder`, and reaches them through links there, as make takes no path with a space."""
    files = files or design_files(design)
    homes = _homes(design, files)
    tree = Tree()
    for path in (*homes, *files.compiled):
        tree.add(path.absolute())
    tree.write(folder / _COPIES)
    for index, home in enumerate(homes):
        (folder / f"rtl{index}").symlink_to(Path(_COPIES, tree_name(home.resolve())))
    return _arguments(design, files)


def design_layout(design: RtlDesign, files: DesignFiles) -> list[str]:
    """The arguments and the files' names as Verilator sees them. They are the same wherever the design lies."""
    homes = _homes(design, files)
    return [*_arguments(design, files), *(f"rtl{homes.index(found.home)}/{found.name}" for found in files.verilog)]


def _homes(design: RtlDesign, files: DesignFiles) -> list[Path]:
    """The folders that get a link: those that are searched, and those of the files that flags name."""
    named = [flag.path.parent for flag in design.flags if flag.path and flag.kind not in ("folder", "list")]
    return list(dict.fromkeys([*files.homes, *named]))


def _arguments(design: RtlDesign, files: DesignFiles) -> list[str]:
    homes = _homes(design, files)
    named = [(flag.words, flag.path) for flag in design.flags if flag.kind not in ("folder", "list")]

    def linked(path: Path) -> str:
        return f"rtl{homes.index(path.parent)}/{path.name}"

    return [
        *(word for words, path in named for word in ([*words, linked(path)] if path else words)),
        *("--top-module", design.top),
        *(f"-G{name}={value}" for name, value in design.parameters.items()),
        *(f"-D{name}={value}" for name, value in design.defines.items()),
        *(f"-Irtl{index}" for index in range(len(files.homes))),
        *map(linked, design.sources),
    ]


def check_verilog_read(top: str, folder: Path, files: DesignFiles) -> list[Path]:
    """Refuses a design that reached past the copies for an unknown file. Returns Verilator's own files."""
    # Verilator's depfile does not escape spaces. This list of the files that it read quotes them.
    listed = (folder / f"V{top}__verFiles.dat").read_text(errors="surrogateescape")
    read = [(folder / path).resolve() for path in re.findall(r'^S .*"(.+)"$', listed, re.MULTILINE)]
    known = {path.resolve() for path in files.compiled}
    others = [path for path in read if folder.resolve() not in path.parents and path not in known]
    for path in others:
        if not path.name.startswith(("verilator_bin", "verilated_std")) and path.is_file():
            raise Refusal("simulator", f"the RTL reads {path}, which nttbench cannot tell from it\n  {HOW_TO_NAME}")
    return others


def headers_read(folder: Path) -> list[Path]:
    """The headers that the C++ compiler took from elsewhere, but for the system's."""
    return [path for depfile in folder.glob("*.d") for path in prerequisites(depfile) if path.is_absolute()]


def with_own_paths(text: str, folder: Path) -> str:
    """A message of Verilator's, with the user's folders in place of our links."""

    def original(link: re.Match[str]) -> str:
        path = folder / link[0]
        return f"/{path.readlink().relative_to(_COPIES)}" if path.is_symlink() else link[0]

    return re.sub(r"(?<![\w/])rtl\d+(?=/)", original, text)
