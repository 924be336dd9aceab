"""Builds the image of a job, or finds it in the build folder."""

import functools
import hashlib
import re
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from nttbench.cache import build_once
from nttbench.errors import Refusal
from nttbench.files import code_digest, digest
from nttbench.image import flow
from nttbench.image.compile import code_flags, compile_job, preprocessed
from nttbench.image.elf import Elf, read_elf
from nttbench.image.instructions import missing_extension
from nttbench.image.link import Layout, link, missing_symbol
from nttbench.image.listing import Listing, disassemble, parse_listing
from nttbench.records import Footprint, Image, Job, Markers, Span
from nttbench.toolchain.compiler import Compiler, find_compiler

_IMAGE = TypeAdapter(Image)
_OUTPUTS = ("image.elf", "image.lst", "image.hex", "image.json")
_ENTRY_ALIGNMENT = 64
_STACK_SLACK = 1024  # For a kernel that writes below sp; the stack is a multiple of this.


def build_image(job: Job) -> Image:
    compiler, spec = find_compiler(job.options.compiler), job.core.spec
    recipe = digest(
        (job.kernel, job.op, code_flags(job, compiler), compiler.stamp, job.isa),
        preprocessed(job, compiler),
        (spec.memory_map, spec.monitor_address, spec.counters, spec.traps, spec.caches, job.core.drain_turns),
        bool(job.core.unit),
        code_digest("image", "codegen", "ring", "toolchain", "records", "isa"),
    )
    name = re.sub(r"[^\w.-]", "_", f"{job.kernel.id}.{job.op.name}.{job.march}{job.options.opt}")[:120]
    folder = build_once(f"images/{name}", recipe, functools.partial(_build, job, compiler), _OUTPUTS)
    image = replace(_IMAGE.validate_json((folder / "image.json").read_bytes()), folder=folder)
    if len(image.ram) > spec.ram_bytes:
        raise Refusal(
            "too-large",
            f"the image takes {len(image.ram):,} bytes, and {job.core.name} has {spec.ram_bytes:,}",
        )
    return image


def _build(job: Job, compiler: Compiler, folder: Path) -> list[Path]:
    """Links twice if the first link shows that the kernel needs another layout."""
    objects = compile_job(job, compiler, folder)

    def linked(layout: Layout) -> tuple[list[Path], Elf, str]:
        inputs = link(job, compiler, objects, layout, folder)
        return inputs, read_elf(folder / "image.elf"), disassemble(compiler, folder / "image.elf")

    inputs, elf, text = linked(Layout())
    if "__nttbench_driver" not in elf.addresses:
        raise Refusal("link", "a flag stripped the symbols, and the PC markers need them")
    if elf.addresses[job.op.symbol] not in _span(elf, "code"):
        raise missing_symbol(job.op.symbol, [folder / name for name in objects.kernel])
    listing = parse_listing(text)
    reach = flow.follow(listing, elf.addresses[job.op.symbol])
    layout = _layout(job, elf, reach)
    if layout != Layout():
        inputs, elf, text = linked(layout)
        listing = parse_listing(text)
        reach = flow.follow(listing, elf.addresses[job.op.symbol])

    image = _describe(job, compiler, elf, listing, reach)
    _check_instructions(job, image, listing, reach)
    (folder / "image.lst").write_text(text)
    (folder / "image.hex").write_text(elf.hex_words())
    (folder / "image.json").write_bytes(_IMAGE.dump_json(image))
    return [*objects.inputs, *inputs]


def _layout(job: Job, elf: Elf, reach: flow.Reach) -> Layout:
    limit = job.kernel.stack_limit
    if reach.stack_bytes > limit:
        raise Refusal(
            "stack-overflow",
            f"stack overflow: the kernel reserves {reach.stack_bytes:,} bytes, and the limit is {limit:,}\n"
            "  if it needs them, raise `stack_limit` in kernel.toml",
        )
    runs_setup = job.kernel.setup or len(_span(elf, "constructors"))
    needed = reach.stack_bytes + _STACK_SLACK // 2 if reach.stack_exact and not runs_setup else limit
    return Layout(needed + -needed % _STACK_SLACK, -elf.addresses[job.op.symbol] % _ENTRY_ALIGNMENT)


def _describe(job: Job, compiler: Compiler, elf: Elf, listing: Listing, reach: flow.Reach) -> Image:
    at = elf.addresses
    record = Span(at["begin_signature"], at["end_signature"])
    size = at["end_signature"] - at["__nttbench_arrays"]
    return Image(
        folder=Path(),
        sha256=hashlib.sha256(elf.memory).hexdigest(),
        flags=tuple(code_flags(job, compiler)),
        markers=_markers(job, elf, listing),
        footprint=_footprint(elf, listing, reach),
        symbols=elf.labels,
        ram=Span(elf.base, elf.base + len(elf.memory)),
        stack=_span(elf, "stack"),
        code=_span(elf, "code"),
        statics=Span(at["__nttbench_bss_start"], at["__nttbench_data_end"]),
        block=Span(at["__nttbench_request"], at["__nttbench_arrays_end"]),
        record=record,
        tohost=at["tohost"],
        arrays={name: Span(at[f"__nttbench_{name}"], at[f"__nttbench_{name}"] + size) for name in job.op.arrays},
    )


def _markers(job: Job, elf: Elf, listing: Listing) -> Markers:
    driver = Span(elf.addresses["__nttbench_driver"], elf.addresses["__nttbench_inspect"])
    entry = elf.addresses[job.op.symbol]
    (call,) = (i for i in listing.values() if i.address in driver and i.mnemonic == "jal" and i.target == entry)
    return Markers(call.address, call.address + call.size, listing[elf.addresses["__nttbench_idle"]].address)


def _footprint(elf: Elf, listing: Listing, reach: flow.Reach) -> Footprint:
    """Code is what the call can reach. Data that lies among the code counts as tables."""
    code = _span(elf, "code")
    instructions = [
        i for i in listing.values() if i.address in code and (not i.is_data or i.address in reach.addresses)
    ]
    counted = [i for i in instructions if i.address in reach.addresses] if reach.all_code_found else instructions
    data_among_code = len(code) - sum(i.size for i in instructions)
    return Footprint(
        code_bytes=sum(i.size for i in counted),
        table_bytes=data_among_code + len(_span(elf, "tables")) + len(_span(elf, "data")),
        static_bytes=len(_span(elf, "bss")),
        stack_bytes=reach.stack_bytes,
        stack_exact=reach.stack_exact,
    )


def _check_instructions(job: Job, image: Image, listing: Listing, reach: flow.Reach) -> None:
    isa = job.isa
    for instruction in listing.values():
        reachable = instruction.address in (reach.addresses if reach.all_code_found else image.code)
        if reachable and (extension := missing_extension(instruction, isa)):
            raise Refusal(
                "foreign-instruction",
                f"`{' '.join(instruction.text.split())}` at {image.locate(instruction.address)} needs the "
                f"{extension.capitalize()} extension, and the core is {job.isa}",
            )


def _span(elf: Elf, name: str) -> Span:
    return Span(elf.addresses[f"__nttbench_{name}_start"], elf.addresses[f"__nttbench_{name}_end"])
