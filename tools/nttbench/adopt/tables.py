"""The tables that a kernel's sources define, any of which a function may take as an argument."""

from nttbench.files import scratch_dir
from nttbench.image.compile import compile_kernel
from nttbench.image.symbols import definitions
from nttbench.records import RingJob
from nttbench.toolchain.compiler import find_compiler

_GLOBAL_DATA = "RDG"  # nm's letters for global constants, and for global variables with first values.


def global_tables(job: RingJob) -> list[str]:
    """The linker's names of all global data that has first values."""
    compiler = find_compiler(job.options.compiler)
    with scratch_dir() as folder:
        objects = compile_kernel(job, compiler, folder)
        defined = [found for owner in objects for found in definitions(compiler, owner, folder / owner.file)]
    return [found.name for found in defined if found.kind in _GLOBAL_DATA]
