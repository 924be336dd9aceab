"""A memcpy, memmove and memset that move words, in place of the C library's, which may move bytes."""

import re
from pathlib import Path

from nttbench.files import shipped
from nttbench.image.compile import KernelObject
from nttbench.image.layout import LinkMap
from nttbench.image.support.compile import compile_support
from nttbench.records import Job
from nttbench.toolchain.compiler import Compiler

# The members that define them in picolibc and newlib, such as memcpy-asm.S.o and libc_a-memset.o.
_LIBRARY_MEMBER = re.compile(r"(.*)/libc\.a\((?:\w+[_-])?(memcpy|memmove|memset)(?:-\w+)?\.[\w.]+\)")


def memory_routines(job: Job, compiler: Compiler, link_map: LinkMap, folder: Path) -> list[KernelObject]:
    """Our object for each routine that a link took from the toolchain's C library."""
    flags = (*job.kernel.flags, *job.options.cflags)
    own_libraries = {Path(flag[2:]) for flag in flags if flag.startswith("-L")}
    members = filter(None, (_LIBRARY_MEMBER.fullmatch(section.file) for section in link_map.sections))
    names = sorted({member[2] for member in members if Path(member[1]) not in own_libraries})
    return [compile_support(job, compiler, shipped("firmware", "memory", f"{name}.S"), folder) for name in names]
