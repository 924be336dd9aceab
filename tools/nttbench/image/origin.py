"""What an image was made from, as a result records it: the user's files, and the tools that built the code."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from nttbench.catalog.sources import PREBUILT
from nttbench.files import file_digest, shipped
from nttbench.image.compile import KernelObject
from nttbench.image.layout import InputSection
from nttbench.image.prebuilt import PrebuiltObject, read_objects
from nttbench.records import Job
from nttbench.toolchain.compiler import Compiler


def user_files(job: Job, compiler: Compiler, compiled: list[Path], linked: list[Path], folder: Path) -> dict[str, str]:
    """The SHA-256 of each source, header and library of the user's that the tools read, by its shortest name."""
    library_folders = {Path(flag[2:]) for flag in job.given_flags if flag.startswith("-L")}
    read = [*compiled, *(path for path in linked if path.parent in library_folders)]
    paths = {path.resolve(): Path(os.path.normpath(path)) for path in read if path.is_absolute() and path.is_file()}
    not_theirs = {home.resolve() for home in (folder, shipped("firmware"), shipped("cores"))}
    not_theirs.update(compiler.header_folders(job.march))
    own = {real: path for real, path in paths.items() if not_theirs.isdisjoint(real.parents)}
    names = _shortest_names(own.values())
    return dict(sorted((names[path], str(file_digest(real))) for real, path in own.items()))


def linked_prebuilt(objects: list[KernelObject], sections: Iterable[InputSection]) -> list[PrebuiltObject]:
    """The prebuilt objects, and members of archives, from which these sections came."""
    files = {section.file for section in sections}
    return [
        prebuilt
        for owner in objects
        if owner.source.suffix in PREBUILT
        for prebuilt in read_objects(owner.source)
        if (f"{owner.file}({prebuilt.member})" if prebuilt.member else owner.file) in files
    ]


def has_compiled_code(objects: list[KernelObject], code: Iterable[InputSection]) -> bool:
    """Whether any of the kernel's own code was compiled here. With -flto, such code comes from a temporary file."""
    compiled = {owner.file for owner in objects if owner.source.suffix not in PREBUILT and not owner.is_support}
    return any(section.file in compiled or re.search(r"\.ltrans\d*\.o$", section.file) for section in code)


def _shortest_names(paths: Iterable[Path]) -> dict[Path, str]:
    """Names each file by its last part, and by as many folders as tell it from the others."""
    names, left, length = {}, set(paths), 1
    while left:
        endings: dict[tuple[str, ...], list[Path]] = {}
        for path in left:
            endings.setdefault(path.parts[-length:], []).append(path)
        for ending, (path, *others) in endings.items():
            if not others:
                names[path] = os.fsencode("/".join(ending)).decode(errors="backslashreplace")
        left -= names.keys()
        length += 1
    return names
