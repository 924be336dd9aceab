"""Puts nttbench's randombytes in the place of any that an implementation brings along."""

import re
from dataclasses import replace
from pathlib import Path

from nttbench.catalog.sources import CXX, C
from nttbench.image.compile import KernelObject, compile_command, objcopy, uses_lto
from nttbench.image.support.compile import SUPPORT, compile_support
from nttbench.image.support.names import Names
from nttbench.records import Job, WholeJob
from nttbench.toolchain.compiler import Compiler
from nttbench.toolchain.process import run

RANDOMBYTES = SUPPORT / "randombytes.c"
_NAMES = frozenset({"randombytes", "PQCLEAN_randombytes"})
_GENERATOR_FILE = re.compile(r"random_?bytes|(^|[-_])rng($|[-_])", re.IGNORECASE)


def without_unfit_generators(job: WholeJob, compiler: Compiler, folder: Path) -> WholeJob:
    """Leaves out a file such as randombytes.c or rng.c if it does not compile, as when it needs an operating system.

    With -flto it is left out in any case, since GCC then inlines even a weak function.
    """

    def is_unfit(source: Path) -> bool:
        if source.suffix not in (*C, *CXX) or not _GENERATOR_FILE.search(source.stem):
            return False
        if b"randombytes" not in source.read_bytes():
            return False
        command = compile_command(job, compiler, source, folder)
        return uses_lto(job) or run([*command, "-c", source, "-o", "trial.o"], cwd=folder).returncode != 0

    kernel = replace(job.kernel, sources=tuple(source for source in job.kernel.sources if not is_unfit(source)))
    op = replace(job.op, sources=tuple(source for source in job.op.sources if not is_unfit(source)))
    return replace(job, kernel=kernel, op=op)


def supply_randombytes(job: Job, compiler: Compiler, names: Names, folder: Path) -> list[KernelObject]:
    """Our randombytes, if the objects know the name. Their own is made weak, unless replaceable.h has seen to that."""
    if _NAMES.isdisjoint({*names.used, *names.defined}):
        return []
    for owner in {owner for name in _NAMES for owner in names.strong.get(name, ())}:
        objcopy(compiler, owner, [f"--weaken-symbol={name}" for name in sorted(_NAMES)], folder)
    return [compile_support(job, compiler, RANDOMBYTES, folder)]
