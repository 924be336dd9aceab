"""Links the objects with our script, and says what to do when that fails."""

import re
from pathlib import Path

from nttbench.catalog.sources import ASSEMBLY
from nttbench.errors import Refusal
from nttbench.files import shipped
from nttbench.image.compile import RUNTIME, KernelObject, code_flags, uses_lto
from nttbench.image.elf import unloaded_sections
from nttbench.image.layout import MAP, Layout, write_layout
from nttbench.image.parts.names import restore_names, without_suffixes
from nttbench.image.symbols import missing_symbol
from nttbench.records import Job, is_whole_job
from nttbench.toolchain import needs
from nttbench.toolchain.compiler import Compiler
from nttbench.toolchain.process import excerpt, run

# What the C library asks of an operating system.
_SYSTEM = {"stdin", "stdout", "stderr", "_exit", "getpid", "kill", "__heap_start", "_sbrk", "_write", "_close"}
# The names around the inputs that HTIF simulators need to be global.
_HTIF_SYMBOLS = ("tohost", "fromhost", "begin_signature", "end_signature")
_LINKER_FLAGS = ("-l", "-L", "-Wl,", "-mno-relax")


def link(job: Job, compiler: Compiler, objects: list[KernelObject], layout: Layout, folder: Path) -> list[Path]:
    """Writes image.elf and its map, and returns the scripts and libraries that went into it."""
    _check_sections(objects, folder)
    write_layout(layout, folder)
    scripts = [shipped("linker", f"{job.core.spec.memory_map}.ld"), shipped("linker", "image.ld")]
    command: list[str | Path] = [
        compiler.gcc,
        *_link_flags(job, compiler),
        *compiler.libc_flags(),
        *("-nostdlib", "-static", "-Wl,--gc-sections", "-Wl,--nmagic", "-Wl,--trace", f"-Wl,-Map={MAP}"),
        *(f"-Wl,--trace-symbol={name}" for name in _HTIF_SYMBOLS),
        *(word for script in scripts for word in ("-T", script)),
        RUNTIME,
        *(owner.file for owner in objects if owner.file.endswith(".o")),
        *compiler.libraries(owner.file for owner in objects if owner.file.endswith(".a")),
        *("-o", "image.elf"),
    ]
    done = run(command, cwd=folder)
    if reserved := re.search(rf"reference to `?(__nttbench_\w+|{'|'.join(_HTIF_SYMBOLS)})\b", done.stderr):
        raise Refusal(
            "link",
            f"the kernel refers to {reserved[1]}, which belongs to nttbench's driver\n"
            "  a call finds its input through its arguments alone, and set-up code gets none",
        )
    if done.returncode:
        errors = re.sub(r"^.*nttbench-runtime.o: definition of .*\n", "", done.stderr, flags=re.MULTILINE)
        for symbol in job.op.symbols:
            if f"undefined reference to `{symbol}'" in errors:
                raise missing_symbol(symbol, compiler, objects, folder)
        for owner in objects:
            errors = errors.replace(owner.file, owner.source.name)
        raise _explain(job, compiler, without_suffixes(errors))
    if job.kernel.parts:
        restore_names(folder / "image.elf")
    return [*scripts, *(Path(line) for line in done.stdout.splitlines() if Path(line).is_file())]


def _check_sections(objects: list[KernelObject], folder: Path) -> None:
    """Refuses a section that would not be loaded.

    The assembler gives a section of an unknown name no flags, and the linker then leaves it at address 0.
    """
    for owner in objects:
        if owner.source.suffix in ASSEMBLY and (sections := unloaded_sections(folder / owner.file)):
            raise Refusal(
                "link",
                f"the section {sections[0]} in {owner.source.name} would not be loaded\n"
                f'  write `.section {sections[0]}, "a"` for constants, "aw" for variables or "ax" for code',
            )


def _link_flags(job: Job, compiler: Compiler) -> list[str]:
    """The flags of the link.

    Libraries are chosen by the standard extensions alone. With -flto the code is generated here.
    """
    flags = code_flags(job, compiler)
    of_parts = [flag for part in job.kernel.parts for flag in part.kernel.flags if flag.startswith(_LINKER_FLAGS)]
    if uses_lto(job):
        if compiler.is_clang:
            raise Refusal("link", "-flto needs GCC, as Clang's objects are linked by GCC's linker")
        return [*flags, *of_parts]
    own = [flag for flag in flags if flag.startswith(_LINKER_FLAGS)]
    return [*compiler.gcc_flags(job.march.standard), *own, *of_parts]


def _explain(job: Job, compiler: Compiler, errors: str) -> Refusal:
    undefined = list(dict.fromkeys(re.findall(r"undefined reference to `(.+)'", errors)))
    if re.search(r"wrong format|is incompatible|skipping incompatible|cannot find -l(gcc|c)\b|can't link", errors):
        return Refusal(
            "toolchain",
            f"{compiler.gcc.name} has no libraries for {job.march.standard}/{job.march.abi}\n"
            f"  install a multilib toolchain (Debian: {needs.GCC.apt} {needs.LIBC.apt})",
        )
    if "R_RISCV_HI20" in errors and job.march.xlen == 64:
        return Refusal(
            "code-model",
            f"lui cannot reach the RAM at 2^31 on RV64{excerpt(errors, 3)}\n"
            "  compile with -mcmodel=medany; in assembly write `lla` in place of %hi and %lo",
        )
    if re.search(r"region `ram' overflowed|not within region `ram'", errors):
        return Refusal("too-large", "the image is larger than the largest RAM, 64 MiB")
    if _SYSTEM.intersection(undefined) and is_whole_job(job) and job.op.caller:
        return Refusal("link", f"the code prints, or otherwise needs a system: {', '.join(undefined)}\n  take that out")
    if _SYSTEM.intersection(undefined):
        return Refusal(
            "link",
            f"the kernel uses assert, printf, malloc or exit, which need a system: {', '.join(undefined)}\n"
            "  take them out; -D NDEBUG takes out assert",
        )
    if any(name.startswith(("operator new", "operator delete", "__cxa_", "__gxx_", "std::")) for name in undefined):
        return Refusal(
            "link",
            f"the kernel needs a C++ runtime library, and an image has none: {', '.join(undefined)}\n"
            "  do without new, delete, virtual destructors and exceptions, or define these in a source",
        )
    if twice := sorted(set(re.findall(r"multiple definition of `(.+?)'", errors))):
        return Refusal(
            "link",
            f"defined twice: {', '.join(twice)}\n"
            "  besides your sources, nttbench defines tohost, fromhost and the [tables] of kernel.toml",
        )
    if undefined:
        return Refusal("link", f"undefined: {', '.join(undefined)}\n  give every source file that the kernel needs")
    return Refusal("link", f"does not link{excerpt(errors)}")
