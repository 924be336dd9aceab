"""Compiles nttbench's own firmware for a job's image."""

from collections.abc import Iterable
from pathlib import Path

from nttbench.errors import Refusal
from nttbench.files import shipped
from nttbench.image.compile import KernelObject
from nttbench.records import Job
from nttbench.toolchain.compiler import Compiler
from nttbench.toolchain.process import excerpt, run

SUPPORT = shipped("firmware", "whole", "support")
# GCC 12's first scheduling pass spills more than it saves.
_FLAGS = ("-O2", "-fno-schedule-insns", "-ffreestanding", "-ffunction-sections", "-fdata-sections", "-g")


def compile_support(
    job: Job, compiler: Compiler, source: Path, folder: Path, flags: Iterable[str] = ()
) -> KernelObject:
    """Compiles the source into an object in `folder`.

    Like a library's, its code depends on the instruction set alone, and not on the flags or macros of the kernel.
    """
    output = f"support-{source.stem}.o"
    command: list[str | Path] = [compiler.gcc, *compiler.gcc_flags(job.march.standard), *compiler.libc_flags(), *_FLAGS]
    command += [f"-ffile-prefix-map={folder.resolve()}=.", f"-fdebug-prefix-map={folder.resolve()}=.", *flags]
    done = run([*command, "-MD", "-MF", f"{output}.d", "-c", source, "-o", output], cwd=folder)
    if done.returncode:
        raise Refusal("compile", f"nttbench's {source.name} does not compile for this kernel{excerpt(done.stderr)}")
    return KernelObject(output, source, is_support=True)
