"""Compiles a job's sources, its generated code and the runtime into objects."""

import codecs
import json
from dataclasses import dataclass, replace
from pathlib import Path

from nttbench.codegen.sources import generated_sources
from nttbench.codegen.tables import HEADER, table_sources
from nttbench.errors import Refusal
from nttbench.files import digest, scratch_dir, shipped
from nttbench.image.block import job_header
from nttbench.records import Job
from nttbench.toolchain import needs
from nttbench.toolchain.compiler import Compiler
from nttbench.toolchain.process import excerpt, prerequisites, run

_RUNTIME = ("start", "driver", "block")


@dataclass(frozen=True)
class Objects:
    """File names in the build's folder, and all the files that they depend on."""

    runtime: list[str]
    kernel: list[str]
    inputs: list[Path]


def code_flags(job: Job, compiler: Compiler) -> list[str]:
    """The flags that decide the kernel's code. Results record them."""
    return [
        *compiler.target_flags(job.march),
        job.options.opt,
        *("-ffreestanding", "-ffunction-sections", "-fdata-sections"),
        *(f"-D{define}" for define in job.kernel.defines),
        *job.kernel.flags,
        *job.options.cflags,
    ]


def compile_job(job: Job, compiler: Compiler, folder: Path) -> Objects:
    generated = generated_sources(job.kernel, job.op, job.march)
    for name, text in {**generated, "nttbench-job.h": job_header(job)}.items():
        (folder / name).write_text(text)

    runtime = [f"nttbench-{name}.o" for name in _RUNTIME]
    for name, output in zip(_RUNTIME, runtime, strict=True):
        flags = [*compiler.gcc_flags(job.march.standard), "-I."]
        _compile([compiler.gcc, *flags], shipped("firmware", "runtime", f"{name}.S"), output, folder)

    sources = [*job.kernel.sources, *(Path(name) for name in generated if not name.endswith(".h"))]
    search = [*dict.fromkeys(source.parent for source in job.kernel.sources), *job.kernel.include]
    search += [Path(flag[2:]) for flag in code_flags(job, compiler) if flag.startswith("-I")]
    objects = [f"kernel-{index}.o" for index in range(len(sources))]
    for source, output in zip(sources, objects, strict=True):
        command = _command(job, compiler, source, output, folder)
        _compile(command, _as_assembler_reads(source, output, folder), output, folder)

    read = [path for depfile in sorted(folder.glob("*.d")) for path in prerequisites(depfile)]
    return Objects(runtime, objects, [*job.kernel.sources, *read, *_shadows(read, search)])


def preprocessed(job: Job, compiler: Compiler) -> str:
    """A digest of a user's sources as the preprocessor now finds them. A depfile lists only the headers that
    were there, and a new one may hide one of these or answer a __has_include."""
    if not job.options.cflags and all(shipped("firmware") in source.parents for source in job.kernel.sources):
        return ""
    with scratch_dir() as folder:
        (folder / HEADER).write_text(table_sources(replace(job.kernel, tables=()))[HEADER])
        sources = (source for source in job.kernel.sources if source.suffix != ".s")
        commands = ([*_command(job, compiler, source, "unused", folder), "-E", "-P", source] for source in sources)
        return digest([run(command, cwd=folder).stdout for command in commands])


def _command(job: Job, compiler: Compiler, source: Path, output: str, folder: Path) -> list[str | Path]:
    """GCC assembles in any case: only its assembler lists the files that .include and .incbin read."""
    target = compiler.target_flags(job.march)
    flags = code_flags(job, compiler)[len(target) :]
    flags += ["-g", f"-ffile-prefix-map={folder}=.", f"-fmacro-prefix-map={source.parent}=."]
    flags += [f"-fdebug-prefix-map={folder}=."]  # GCC 12 hands only this one on to its assembler.
    flags += ["-I.", *(f"-I{path}" for path in job.kernel.include)]
    if compiler.is_clang and source.suffix == ".c":
        return [compiler.cc, *target, *compiler.libc_header_flags(), *flags, "-gdwarf-4"]
    assembler = ["-Xassembler", f"-I{source.parent}", f"-Wa,--MD,{output}.as.d"]
    return [compiler.gcc, *compiler.gcc_flags(job.march), *compiler.libc_flags(), *flags, "-pipe", *assembler]


def _as_assembler_reads(source: Path, output: str, folder: Path) -> Path:
    """A .s file meets no preprocessor that would drop its byte order mark, so a copy is assembled."""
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
    if "No such file" in done.stderr or "file not found" in done.stderr:
        hint = "\n  give the folder of a header with --include, or with `include` in kernel.toml"
        if not needs.LIBC.find():
            hint += f"\n  standard headers need a C library (Debian: {needs.LIBC.apt})"
    elif "unrecognized opcode" in done.stderr:
        hint = "\n  an extension's instructions need a core that has it, and --march or `isa` in kernel.toml"
    raise Refusal("compile", f"does not compile{excerpt(done.stderr)}{hint}")


def _shadows(headers: list[Path], search: list[Path]) -> list[Path]:
    """Files that do not exist yet, but would be found ahead of one that the assembler read if they did."""
    names = {Path(*header.parts[-depth:]) for header in headers if header.suffix != ".S" for depth in (1, 2)}
    return [folder / name for folder in search for name in names if not name.is_absolute()]
