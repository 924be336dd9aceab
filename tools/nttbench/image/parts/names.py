"""Keeps the global names of a part apart from all others, and lets equal tables be one.

Each name gets a suffix for the link, which is then cut off again, so that listings and profiles have the plain names.
"""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from nttbench.catalog.sources import CXX, C
from nttbench.image.compile import KernelObject, code_flags, objcopy, uses_lto
from nttbench.image.elf import constant_tables, section_content
from nttbench.image.symbols import definitions
from nttbench.records import Job
from nttbench.toolchain.compiler import Compiler
from nttbench.toolchain.process import output_of

_MARK = ".nttbench_"
_SUFFIX = re.escape(_MARK) + "[a-z0-9_]+"
_GROUP = "n"  # nm's letter for the name of a group of C++ sections, of which a linker keeps only one.
_HASH_DIGITS = 16


def set_apart(part: str, compiler: Compiler, objects: list[KernelObject], folder: Path) -> dict[str, str]:
    """Renames the globals that these objects define, and returns the new name for each.

    A table is named after its bytes and made weak, so the linker keeps one copy for all parts.
    """
    defined = [each for owner in objects for each in definitions(compiler, owner, folder / owner.file)]
    counts = Counter(each.name for each in defined if each.is_global or each.kind == _GROUP)
    rivals = {name for name, count in counts.items() if count > 1}  # The linker must still choose among them.
    tables = {owner: _tables(owner, rivals, folder) for owner in objects}
    names = {name: f"{name}{_MARK}{part}" for name in counts}
    for each in defined:
        if each.is_global and each.name in tables[each.owner]:
            names[each.name] = tables[each.owner][each.name]
    for owner in objects:
        shared = tables[owner].values()
        rename(names | tables[owner], compiler, owner, folder, *(f"--globalize-symbol={name}" for name in shared))
        if shared:
            objcopy(compiler, owner, [f"--weaken-symbol={name}" for name in shared], folder)
    return names


def rename(names: Mapping[str, str], compiler: Compiler, owner: KernelObject, folder: Path, *options: str) -> None:
    """Renames these symbols in an object or an archive, whether it defines them or refers to them."""
    listed = folder / "renamed.txt"
    listed.write_text("".join(f"{old} {new}\n" for old, new in names.items() if old != new), encoding="utf-8")
    objcopy(compiler, owner, [f"--redefine-syms={listed.name}", *options], folder)


def restore_names(elf: Path) -> None:
    """Cuts the suffixes off the symbols of a linked image."""
    content = elf.read_bytes()
    strings = section_content(content, ".strtab")
    plain = re.sub(_SUFFIX.encode(), lambda suffix: bytes(len(suffix[0])), strings)
    elf.write_bytes(content.replace(strings, plain))


def without_suffixes(text: str) -> str:
    """A linker's message with the plain names."""
    return re.sub(_SUFFIX, "", text)


def as_machine_code(job: Job, compiler: Compiler, objects: list[KernelObject], folder: Path) -> list[KernelObject]:
    """The objects after any link-time optimisation among them. No name can be changed before that."""
    compiled = [owner for owner in objects if owner.source.suffix in (*C, *CXX) and not owner.is_support]
    if not uses_lto(job) or compiler.is_clang or not compiled:
        return objects
    flags = [flag for flag in code_flags(job, compiler) if not flag.startswith(("-l", "-Wl,"))]
    files = [owner.file for owner in compiled]
    output_of(
        [compiler.gcc, *flags, "-g", "-r", "-nostdlib", "-flinker-output=nolto-rel", *files, "-o", "lto.o"], folder
    )
    (folder / "lto.o").replace(folder / files[0])
    return [owner for owner in objects if owner not in compiled[1:]]


def _tables(owner: KernelObject, left_out: set[str], folder: Path) -> dict[str, str]:
    """The new name of each table of an object."""
    found = {} if owner.file.endswith(".a") else constant_tables(folder / owner.file)
    return {name: f"{name}{_MARK}{key[:_HASH_DIGITS]}" for name, key in found.items() if name not in left_out}
