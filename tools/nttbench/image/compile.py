"""Compiles a job's sources, its generated code and the runtime into objects."""

import codecs
import json
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from nttbench.catalog.sources import ASSEMBLY, CXX, PREBUILT
from nttbench.codegen.generate import generated_sources
from nttbench.errors import Refusal
from nttbench.files import shipped
from nttbench.image.block import job_header
from nttbench.image.prebuilt import check_abi, read_objects
from nttbench.records import Job, WholeJob, is_whole_job
from nttbench.toolchain import needs
from nttbench.toolchain.compiler import Compiler
from nttbench.toolchain.process import excerpt, output_of, prerequisites, run

RUNTIME = "nttbench-runtime.o"
# Each of these features would need a C++ runtime library.
_CXX_FLAGS = ("-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics")


@dataclass(frozen=True)
class KernelObject:
    """An object or archive in the build's folder, and the source that it was compiled or copied from.

    `is_support` marks what nttbench adds to the kernel, as a library would.
    """

    file: str
    source: Path
    is_support: bool = False


def code_flags(job: Job, compiler: Compiler) -> list[str]:
    """The flags that decide the kernel's code. Results record them."""
    has_cxx = any(source.suffix in CXX for source in job.sources)
    return [
        *compiler.target_flags(job.march),
        job.options.opt,
        *("-ffreestanding", "-ffunction-sections", "-fdata-sections"),
        *(_CXX_FLAGS if has_cxx else ()),
        *(f"-D{define}" for define in job.kernel.defines),
        *job.kernel.flags,
        *job.options.cflags,
    ]


def uses_lto(job: Job) -> bool:
    """Whether the user asked for link-time optimisation."""
    return any(flag.startswith("-flto") for flag in (*job.kernel.flags, *job.options.cflags))


def compile_kernel(job: Job, compiler: Compiler, folder: Path) -> list[KernelObject]:
    """Compiles the kernel's sources and its generated ones into objects in `folder`, and copies prebuilt ones there."""
    sources = [*job.sources, *write_generated(generated_sources(job), folder)]
    return [compile_source(job, compiler, source, f"kernel-{index}", folder) for index, source in enumerate(sources)]


def write_generated(files: Mapping[str, str], folder: Path, home: Path = Path()) -> list[Path]:
    """Writes these texts into `home` within the folder. Returns those that are to be compiled, as seen from there."""
    (folder / home).mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / home / name).write_text(text)
    return [home / name for name in files if not name.endswith(".h")]


def compile_source(job: Job, compiler: Compiler, source: Path, stem: str, folder: Path) -> KernelObject:
    """Compiles one source with the job's flags into the object `stem`, or copies a prebuilt one."""
    output = f"{stem}{'.a' if source.suffix == '.a' else '.o'}"
    if source.suffix in PREBUILT:
        for prebuilt in read_objects(source):
            check_abi(job, prebuilt)
        shutil.copyfile(source, folder / output)
    else:
        command = compile_command(job, compiler, source, folder)
        if command[0] == compiler.gcc:
            command.append(f"-Wa,--MD,{output}.as.d")
        _compile(command, _as_assembler_reads(source, output, folder), output, folder)
    return KernelObject(output, source)


def compile_runtime(job: Job, compiler: Compiler, has_spares: bool, folder: Path) -> None:
    """Assembles the driver of this job's call into RUNTIME."""
    (folder / "nttbench-job.h").write_text(job_header(job, has_spares))
    flags = [*compiler.gcc_flags(job.march.standard), "-I."]
    _compile([compiler.gcc, *flags], shipped("firmware", "runtime", "runtime.S"), RUNTIME, folder)


def objcopy(compiler: Compiler, owner: KernelObject, options: list[str], folder: Path) -> None:
    """Changes the symbols of an object in `folder`."""
    output_of([compiler.objcopy, *options, owner.file], folder)


def files_read(job: Job, folder: Path) -> list[Path]:
    """The sources, and all that the compiler and the assembler say that they read."""
    sources = [source for each in job.with_its_parts for source in each.sources]
    return [*sources, *(path for depfile in sorted(folder.glob("*.d")) for path in prerequisites(depfile))]


def compile_command(job: Job, compiler: Compiler, source: Path, folder: Path) -> list[str | Path]:
    """The compiler and its flags for one source.

    GCC assembles in any case: its assembler lists what .include and .incbin read, which a cluster must be sent.
    """
    target = compiler.target_flags(job.march)
    flags = [flag for flag in code_flags(job, compiler)[len(target) :] if _suits_language(flag, source)]
    flags += ["-g", f"-ffile-prefix-map={folder.resolve()}=.", f"-fmacro-prefix-map={source.parent}=."]
    flags += [f"-fdebug-prefix-map={folder.resolve()}=."]  # GCC 12 hands only this one on to its assembler.
    flags += ["-I.", *(f"-I{path}" for path in job.kernel.include)]
    if is_whole_job(job) and job.op.caller:
        flags += _support_flags(job, source)
    if source.suffix in CXX:
        flags += ["-idirafter", str(shipped("firmware", "cxx"))]
    if compiler.is_clang and source.suffix not in ASSEMBLY:
        return [compiler.cc, *target, *compiler.libc_header_flags(), *flags, "-gdwarf-4"]
    if uses_lto(job):
        flags.append("-ffat-lto-objects")  # Gives the object a symbol table.
    assembler = ["-pipe", "-Xassembler", f"-I{source.parent}"]
    return [compiler.gcc, *compiler.gcc_flags(job.march), *compiler.libc_flags(), *flags, *assembler]


def source_folders(job: Job) -> list[Path]:
    return list(dict.fromkeys(source.parent for source in job.sources))


def _support_flags(job: WholeJob, source: Path) -> list[str]:
    """The flags that offer our headers to an implementation, and let its randombytes give way.

    The folders of its sources come first, so that it meets the header of the very SHAKE that it is linked with.
    """
    support = shipped("firmware", "whole", "support")
    flags = [word for folder in (*source_folders(job), support / "include") for word in ("-idirafter", str(folder))]
    if not job.op.interface.strict and source.suffix not in ASSEMBLY:
        flags += ["-include", str(support / "replaceable.h")]
    return flags


def _suits_language(flag: str, source: Path) -> bool:
    """Whether the flag is for this source's language. A kernel has one list of flags for its C and its C++."""
    if flag.startswith("-std="):
        return ("++" in flag) == (source.suffix in CXX)
    return source.suffix in CXX or flag not in _CXX_FLAGS


def _as_assembler_reads(source: Path, output: str, folder: Path) -> Path:
    """The file to assemble.

    A .s file meets no preprocessor that would drop its byte order mark, so a copy is assembled.
    """
    if source.suffix != ".s":
        return source
    copy = Path(output).with_suffix(".s")
    origin = f"# 1 {json.dumps(str(source), ensure_ascii=False)}\n".encode()
    (folder / copy).write_bytes(origin + source.read_bytes().removeprefix(codecs.BOM_UTF8))
    return copy


def _compile(command: list[str | Path], source: Path, output: str, folder: Path) -> None:
    done = run([*command, "-MD", "-MF", f"{output}.d", "-c", source, "-o", output], cwd=folder)
    if done.returncode == 0:
        return
    hint = ""
    if "cc1plus" in done.stderr and "cannot execute" in done.stderr:
        hint = "\n  this GCC was built without C++; try --compiler clang"
    elif source.suffix in CXX and re.search(r"error: '?\w+(: No such file|' file not found)", done.stderr):
        hint = (
            "\n  without a C++ library, only <cstdint>, <cstddef>, <cstring> and C's headers are there"
            "\n  give a GCC that has one with --compiler, or the folder of its headers with --include"
        )
    elif "No such file" in done.stderr or "file not found" in done.stderr:
        hint = "\n  give the folder of a header with --include, or with `include` in kernel.toml"
        if not needs.LIBC.find():
            hint += f"\n  standard headers need a C library (Debian: {needs.LIBC.apt})"
    elif "unrecognized opcode" in done.stderr:
        hint = "\n  an extension's instructions need a core that has it, and --march or `isa` in kernel.toml"
    raise Refusal("compile", f"does not compile{excerpt(done.stderr)}{hint}")
