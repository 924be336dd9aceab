"""Compiles the parts of a kernel as they would be compiled alone, and points the kernel's calls at them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from nttbench.catalog.kernels.kernel import TRANSFORMS, Argument, Part
from nttbench.codegen.adapters.adapter import adapter_for
from nttbench.codegen.adapters.source import adapter_source
from nttbench.image.compile import KernelObject, compile_source, write_generated
from nttbench.image.layout import LinkMap
from nttbench.image.parts.generated import generated_code
from nttbench.image.parts.names import as_machine_code, rename, set_apart
from nttbench.image.support.names import global_names
from nttbench.image.symbols import each_with_linker_names
from nttbench.records import Image, Job, LinkedPart
from nttbench.toolchain.compiler import Compiler


@dataclass(frozen=True)
class CompiledPart:
    """The objects of one part, or of two transforms that share theirs.

    `entries` has the linker's name for each function that the kernel calls.
    """

    name: str
    objects: list[KernelObject]
    entries: dict[str, str]
    data_indexed_tables: bool


def with_parts(
    job: Job, compiler: Compiler, objects: list[KernelObject], folder: Path
) -> tuple[list[KernelObject], list[CompiledPart]]:
    """Compiles each part that the objects call. Returns all the objects to link, and these parts."""
    called = global_names(compiler, objects, folder).lacking if job.kernel.parts else set()
    parts = [part for part in job.kernel.parts if part.name in called]
    if not parts:
        return objects, []
    compiled = [_compile(job, group, compiler, folder) for group in _groups(parts)]
    objects = as_machine_code(job, compiler, objects, folder)
    for owner in objects:
        rename({name: entry for part in compiled for name, entry in part.entries.items()}, compiler, owner, folder)
    return [*objects, *(owner for part in compiled for owner in part.objects)], compiled


def with_linked_parts(image: Image, parts: list[CompiledPart], link_map: LinkMap) -> Image:
    """The image, with where the link put each part. One that the op never calls has no code, and is left out."""
    linked, indexes_by_data = [], image.data_indexed_tables
    for part in parts:
        files = {owner.file for owner in part.objects}
        if code := tuple(each.span for each in link_map.within(image.code) if each.file.partition("(")[0] in files):
            linked.append(LinkedPart(part.name, code))
            indexes_by_data = indexes_by_data or part.data_indexed_tables
    return replace(image, parts=tuple(linked), data_indexed_tables=indexes_by_data)


def _groups(parts: list[Part]) -> list[list[Part]]:
    """Each part alone, but for two transforms from the same sources: they may share variables, or set-up code."""
    groups: list[list[Part]] = []
    for part in parts:
        if twins := [group for group in groups if _share_sources(group[0], part)]:
            twins[0].append(part)
        else:
            groups.append([part])
    return groups


def _share_sources(one: Part, other: Part) -> bool:
    are_transforms = one.name in TRANSFORMS and other.name in TRANSFORMS
    is_same_code = one.kernel == other.kernel and one.op.sources == other.op.sources
    return are_transforms and is_same_code and not one.kernel.generator


def _compile(whole: Job, parts: list[Part], compiler: Compiler, folder: Path) -> CompiledPart:
    name = parts[0].name
    home = Path(f"part-{name}")  # Holds its nttbench.h and all else that is generated for it.
    generated = generated_code(whole.of_part(parts[0]))
    kernel = replace(parts[0].kernel, flags=(*parts[0].kernel.flags, f"-I{home}"))
    jobs = [whole.of_part(replace(part, kernel=kernel)) for part in parts]
    sources = [*jobs[0].sources, *write_generated(generated.files, folder, home)]
    objects = [compile_source(jobs[0], compiler, each, f"{home}-{k}", folder) for k, each in enumerate(sources)]
    jobs = each_with_linker_names(jobs, compiler, objects, folder)
    objects = as_machine_code(jobs[0], compiler, objects, folder)
    names = set_apart(name, compiler, objects, folder)

    glue, entries = {}, {}
    for part, job in zip(parts, jobs, strict=True):
        entries[part.name] = symbol = names.get(job.op.symbol, job.op.symbol)
        if adapter := adapter_for(part):
            entries[part.name] = f"adapted_{part.name}"
            adapter = replace(adapter, args=tuple(_renamed(arg, names) for arg in job.op.args))
            glue[f"adapted-{part.name}.c"] = adapter_source(adapter, entries[part.name], symbol)
    if setup := jobs[0].kernel.setup:
        glue["setup.S"] = _setup_entry(names.get(setup, setup))
    plain = replace(whole, options=replace(whole.options, cflags=(*whole.options.cflags, "-fno-lto")))
    for k, source in enumerate(write_generated(glue, folder, home), len(sources)):
        objects.append(compile_source(plain, compiler, source, f"{home}-{k}", folder))
    return CompiledPart(name, objects, entries, generated.data_indexed_tables)


def _renamed(arg: Argument, names: Mapping[str, str]) -> Argument:
    if isinstance(arg, int) or not arg.startswith("&"):
        return arg
    symbol, plus, offset = arg[1:].partition("+")
    return f"&{names.get(symbol, symbol)}{plus}{offset}"


def _setup_entry(symbol: str) -> str:
    """Assembly that adds a function to those that the runtime calls before the first call."""
    return f'    .section .nttbench.setup, "a"\n    .balign __riscv_xlen / 8\n    .dc.a "{symbol}"\n'
