"""States what is to be proved of a job's image."""

from nttbench.image.block import PAINT
from nttbench.image.elf import Elf, read_elf
from nttbench.prove.claim import Claim, Regions
from nttbench.records import Image, RingJob, Span
from nttbench.riscv.operands import signed


def claim_for(job: RingJob, image: Image) -> Claim:
    """The call as firmware/runtime/driver.S makes it, after the set-up list of start.S.

    The claim holds only the kernel's own bytes. So two images that differ only in their driver give one claim.
    """
    elf, word = read_elf(image.elf), job.isa.xlen // 8
    tables = elf.span("tables"), elf.span("setup_tables")
    own = image.code, *tables, *image.variables
    memory = bytearray(max(span.end for span in own) - elf.base)
    for span in own:
        memory[span.start - elf.base : span.end - elf.base] = elf.read(span)
    setup = elf.read(elf.span("setup_list"))
    return Claim(
        contract=job.op.contract,
        isa=job.isa,
        base=elf.base,
        memory=bytes(memory),
        entry=elf.addresses[image.entry],
        arguments=tuple(_argument(text, image, elf) for text in image.args),
        setup=tuple(int.from_bytes(setup[start : start + word], "little") for start in range(0, len(setup), word)),
        stack=_addresses(image.stack),
        code=_addresses(image.code),
        tables=Regions(tuple(map(_addresses, tables))),
        variables=Regions(tuple(map(_addresses, image.variables))),
        unset=tuple(_addresses(span) for span in image.variables if elf.read(span) == PAINT * len(span)),
        arrays={name: _addresses(array) for name, array in image.arrays.items()},
    )


def _addresses(span: Span) -> range:
    return range(span.start, span.end)


def _argument(text: str | int, image: Image, elf: Elf) -> int:
    if isinstance(text, int):
        return signed(text, 32)
    if not text.startswith("&"):
        return image.arrays[text].start
    symbol, _, offset = text[1:].partition("+")
    return elf.addresses[symbol.strip()] + int(offset or 0)
