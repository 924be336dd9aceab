"""Compiles and links a job in one folder, and describes the result as an Image."""

import hashlib
import struct
from dataclasses import dataclass, replace
from pathlib import Path

from nttbench.codegen.generate import indexes_tables_by_data
from nttbench.errors import Refusal
from nttbench.image.block import PAINT, timed_call
from nttbench.image.compile import KernelObject, code_flags, compile_kernel, compile_runtime, files_read
from nttbench.image.elf import Elf, read_elf, with_bytes
from nttbench.image.footprint import footprint
from nttbench.image.implementation.caller import compile_with_caller
from nttbench.image.layout import CallSections, Layout, LinkMap, read_map
from nttbench.image.link import link
from nttbench.image.objdump import disassemble, name_the_isa, parse_listing
from nttbench.image.origin import has_compiled_code, linked_prebuilt, user_files
from nttbench.image.parts.build import with_linked_parts, with_parts
from nttbench.image.parts.shares import with_shares
from nttbench.image.prebuilt import check_extensions, producer
from nttbench.image.reach import Reach, follow
from nttbench.image.support.library import supplied
from nttbench.image.support.memory import memory_routines
from nttbench.image.symbols import missing_symbol, with_linker_names
from nttbench.records import Footprint, Image, Job, Markers, Origin, Span, is_whole_job
from nttbench.riscv.instructions import Listing, missing_extension
from nttbench.toolchain.compiler import Compiler

_LINE = 64
_PAGE = 4096
_STACK_SLACK = 1024  # For a kernel that writes below sp; the stack is a multiple of this.


@dataclass(frozen=True)
class _Linked:
    """What one link gave. `inputs` are the scripts and libraries that went into it."""

    inputs: list[Path]
    elf: Elf
    map: LinkMap
    text: str
    listing: Listing
    reach: Reach


def construct(job: Job, compiler: Compiler, has_spares: bool, folder: Path) -> tuple[Image, list[Path]]:
    """Compiles and links, and links again if the kernel needs another layout. Also gives the files that were read."""
    if is_whole_job(job) and job.op.caller:
        job, objects = compile_with_caller(job, job.op.caller, compiler, folder)
    else:
        objects = compile_kernel(job, compiler, folder)
        job = with_linker_names(job, compiler, objects, folder)
    objects, parts = with_parts(job, compiler, objects, folder)
    compile_runtime(job, compiler, has_spares, folder)
    # With a cache, the size of the code must not decide which sets the data falls into.
    plain = Layout(data_alignment=_PAGE if job.core.spec.caches else _LINE)
    linked = _link(job, compiler, objects, plain, folder)
    if routines := memory_routines(job, compiler, linked.map, folder):
        objects += routines
        linked = _link(job, compiler, objects, plain, folder)
    layout = _layout(job, plain, linked)
    if layout != plain:
        linked = _link(job, compiler, objects, layout, folder)
    if linked.map.has_setup and layout.call:
        setup_code = linked.map.within(linked.elf.span("code"))[len(layout.call.code) :]
        setup_variables = linked.map.within(linked.elf.span("setup_data"))
        layout = replace(layout, setup_code=setup_code, setup_variables=setup_variables)
        linked = _link(job, compiler, objects, layout, folder)

    variables = tuple(section.span for section in linked.map.within(_statics(linked.elf)))
    sizes = footprint(linked.elf, linked.listing, linked.reach, _own_variables(objects, linked))
    elf = _guard_variables(linked, folder / "image.elf") if variables else linked.elf
    image = _describe(job, _origin(job, compiler, objects, linked, folder), elf, linked.listing, sizes, variables)
    image = with_shares(with_linked_parts(image, parts, linked.map), job, objects, linked.map)
    _check_instructions(job, image, linked.listing, linked.reach)
    (folder / "image.lst").write_text(linked.text, encoding="utf-8")
    (folder / "image.hex").write_text(elf.hex_words())
    return image, [*files_read(job, folder), *linked.inputs]


def _link(job: Job, compiler: Compiler, objects: list[KernelObject], layout: Layout, folder: Path) -> _Linked:
    inputs, path = link(job, compiler, objects, layout, folder), folder / "image.elf"
    elf, link_map = read_elf(path), read_map(folder)
    if "__nttbench_driver" not in elf.addresses:
        raise Refusal("link", "a flag stripped the symbols, and the PC markers need them")
    code, entry = elf.span("code"), _entry(job, elf)
    for symbol in job.op.symbols:
        if elf.addresses[symbol] not in code:
            raise missing_symbol(symbol, compiler, objects, folder)
    for prebuilt in linked_prebuilt(objects, link_map.within(code)):
        check_extensions(job, prebuilt)
    if unmapped := [s.span.start for s in link_map.within(code) if s.span.start not in elf.mapped]:
        text_start = code.start - layout.code_shift
        name_the_isa(compiler, path, [start - text_start for start in unmapped], job.march.plus(*job.isa.extensions))
    text = disassemble(compiler, path)
    listing = parse_listing(text, job.isa.xlen)
    return _Linked(inputs, elf, link_map, text, listing, follow(listing, entry))


def _entry(job: Job, elf: Elf) -> int:
    return elf.addresses[timed_call(job.op)[0]]


def _layout(job: Job, plain: Layout, linked: _Linked) -> Layout:
    elf, reach, limit = linked.elf, linked.reach, job.kernel.stack_limit
    if reach.stack_bytes > limit:
        raise Refusal(
            "stack-overflow",
            f"stack overflow: the kernel reserves {reach.stack_bytes:,} bytes, and the limit is {limit:,}\n"
            "  if it needs them, raise --stack-limit, or `stack_limit` in kernel.toml",
        )
    stack = reach.stack_bytes + _STACK_SLACK // 2 if reach.stack_exact else limit
    stack += -stack % _STACK_SLACK
    if linked.map.has_setup and stack < limit:
        stack = limit + (stack - limit) % _PAGE  # Whole pages more, so the call's stack keeps its place in a cache.
    call = CallSections(*(linked.map.within(elf.span(name)) for name in ("code", "tables", "data")))
    return replace(
        plain,
        stack_bytes=stack,
        code_shift=-_entry(job, elf) % _LINE,
        call=call if call.variables or linked.map.has_setup else None,
    )


def _own_variables(objects: list[KernelObject], linked: _Linked) -> list[Span]:
    """The variables that count as the kernel's. The heap counts by its peak, and not by its room."""
    support = {owner.file for owner in objects if owner.is_support}
    return [section.span for section in linked.map.within(_statics(linked.elf)) if section.file not in support]


def _guard_variables(linked: _Linked, path: Path) -> Elf:
    """Lists the gaps between variables for the firmware's scan, and paints the variables that have no first value."""
    data = _statics(linked.elf)
    sections = linked.map.within(data)
    bounds = [data.start, *(bound for s in sections for bound in (s.span.start, s.span.end)), data.end]
    gaps = linked.elf.span("gaps")
    path.write_bytes(with_bytes(path, gaps.start, struct.pack(f"<{len(gaps) // 4}I", *bounds)))
    for section in sections:
        if section.name.startswith(".noinit"):
            path.write_bytes(with_bytes(path, section.span.start, PAINT * len(section.span)))
    return read_elf(path)


def _origin(job: Job, compiler: Compiler, objects: list[KernelObject], linked: _Linked, folder: Path) -> Origin:
    code = linked.map.within(linked.elf.span("code"))
    prebuilt = tuple(dict.fromkeys(map(producer, linked_prebuilt(objects, code))))
    sources = user_files(job, compiler, files_read(job, folder), linked.inputs, folder)
    origin = Origin(sources, prebuilt, supplied=supplied(objects, code))
    if prebuilt and not has_compiled_code(objects, code):
        return origin
    return replace(origin, compiler=compiler.version, flags=tuple(code_flags(job, compiler)))


def _describe(
    job: Job, origin: Origin, elf: Elf, listing: Listing, sizes: Footprint, variables: tuple[Span, ...]
) -> Image:
    at, buffers = elf.addresses, job.workload.buffers
    entry, args = timed_call(job.op)

    def arrays(prefix: str) -> dict[str, Span]:
        return {each.name: Span(at[prefix + each.name], at[prefix + each.name] + each.size) for each in buffers}

    return Image(
        folder=Path(),
        sha256=hashlib.sha256(elf.memory).hexdigest(),
        isa=job.isa,
        origin=origin,
        symbol=job.op.symbol,
        entry=entry,
        args=args,
        data_indexed_tables=indexes_tables_by_data(job),
        has_setup=len(elf.span("setup_list")) > 0,
        markers=_markers(job, elf, listing),
        footprint=sizes,
        symbols=elf.labels,
        ram=Span(elf.base, elf.base + len(elf.memory)),
        stack=elf.span("stack"),
        code=elf.span("code"),
        statics=_statics(elf),
        variables=variables,
        block=Span(at["__nttbench_request"], at["__nttbench_arrays_end"]),
        record=Span(at["begin_signature"], at["end_signature"]),
        reply=at["__nttbench_reply"],
        tohost=at["tohost"],
        arrays=arrays("__nttbench_"),
        spares=arrays("__nttbench_spare_") if at["__nttbench_spare_end"] > at["__nttbench_spare"] else {},
        inputs=tuple(buffer.name for buffer in buffers if buffer.is_input),
        outputs=tuple(buffer.name for buffer in buffers if buffer.is_output),
    )


def _statics(elf: Elf) -> Span:
    """All variables, with the gaps around them."""
    return Span(elf.span("data").start, elf.span("setup_data").end)


def _markers(job: Job, elf: Elf, listing: Listing) -> Markers:
    driver = Span(elf.addresses["__nttbench_driver"], elf.addresses["__nttbench_last_look"])
    entry = _entry(job, elf)
    (call,) = (i for i in listing.values() if i.address in driver and i.mnemonic == "jal" and i.target == entry)
    return Markers(call.address, call.address + call.size, listing[elf.addresses["__nttbench_idle"]].address)


def _check_instructions(job: Job, image: Image, listing: Listing, reach: Reach) -> None:
    isa = job.isa
    for instruction in listing.values():
        reachable = instruction.address in (reach.addresses if reach.all_code_found else image.code)
        if reachable and (extension := missing_extension(instruction, isa)):
            raise Refusal(
                "foreign-instruction",
                f"`{' '.join(instruction.text.split())}` at {image.locate(instruction.address)} needs the "
                f"{extension.capitalize()} extension, and the core is {job.isa}",
            )
