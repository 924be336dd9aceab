"""What an implementation of a whole scheme expects of its surroundings: randombytes, SHAKE, a heap and exit."""

from collections.abc import Iterable
from pathlib import Path

from nttbench.image.compile import KernelObject, objcopy
from nttbench.image.layout import InputSection
from nttbench.image.support.compile import SUPPORT, compile_support
from nttbench.image.support.names import global_names
from nttbench.image.support.randombytes import RANDOMBYTES, supply_randombytes
from nttbench.image.support.shake import SHAKE, supply_shake
from nttbench.records import Job
from nttbench.results import SUPPLIED_SHAKE
from nttbench.toolchain.compiler import Compiler

HEAP, _EXIT = SUPPORT / "heap.c", SUPPORT / "exit.c"
HEAP_SIZE_MACRO = "NTTBENCH_HEAP_BYTES"
_HEAP_NAMES = frozenset({"malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign", "free"})
_EXIT_NAMES = frozenset({"exit", "abort", "__assert_func"})
_LABELS = {RANDOMBYTES: "randombytes", SHAKE: SUPPLIED_SHAKE, HEAP: "heap", _EXIT: "exit"}


def lacking_support(job: Job, compiler: Compiler, objects: list[KernelObject], folder: Path) -> list[KernelObject]:
    """Compiles what the objects use and do not define. Code with an allocator of its own gets no part of ours."""
    names = global_names(compiler, objects, folder)
    shake, shake_needs_heap = supply_shake(job, compiler, names.lacking, folder)
    support = [*supply_randombytes(job, compiler, names, folder), *shake]
    if (shake_needs_heap or names.used & _HEAP_NAMES) and not names.defined & _HEAP_NAMES:
        given = (*(f"-D{define}" for define in job.kernel.defines), *job.kernel.flags, *job.options.cflags)
        size = [flag for flag in given if flag.startswith(f"-D{HEAP_SIZE_MACRO}=")]
        support.append(compile_support(job, compiler, HEAP, folder, size[-1:]))
    if names.lacking & _EXIT_NAMES:
        support.append(compile_support(job, compiler, _EXIT, folder))
        if own := sorted(names.defined & _EXIT_NAMES):
            objcopy(compiler, support[-1], [f"--localize-symbol={name}" for name in own], folder)
    return support


def supplied(objects: list[KernelObject], code: Iterable[InputSection]) -> tuple[str, ...]:
    """What results call each piece of support that has some of this code. A memory routine goes by its own name."""
    files = {section.file for section in code}
    sources = [owner.source for owner in objects if owner.is_support and owner.file in files]
    labels = [_LABELS[source] for source in sources if source in _LABELS]
    return (*labels, *(source.stem for source in sources if source.suffix == ".S"))
