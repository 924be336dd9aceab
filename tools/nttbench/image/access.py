"""What a kernel may read and write, and the same rule as entries of RISC-V's physical memory protection (PMP).

A call may write its arrays, its stack and its variables, and set-up code only the last two. Neither may read an
input that is not its own. All else may be read, as a kernel that loads ahead reads past the end of an array.
"""

import struct

from nttbench.records import Image, Span

PMP_ENTRIES = 16
_ARRAY_REGIONS = 4  # A region takes two entries, and four others are taken.
_TOP_OF_RANGE = 0x08  # An entry covers the addresses from the bound of the one before it up to its own.
_NONE, _READ, _WRITE = _TOP_OF_RANGE, _TOP_OF_RANGE | 1, _TOP_OF_RANGE | 3


def writable(image: Image, *, in_call: bool) -> list[Span]:
    """The spans that a call, or else set-up code, may write."""
    own = [image.stack, *image.variables]
    return [*image.arrays.values(), *own] if in_call else own


def hidden(image: Image, *, in_call: bool) -> list[Span]:
    """The spans that a call, or else set-up code, may not even read."""
    spares = [_all_spares(image)]
    return spares if in_call else [*spares, *image.arrays.values()]


def constants(image: Image) -> list[Span]:
    """The spans of the code and of all tables, which a chip would keep in its flash."""
    return [Span(image.stack.end, image.statics.start), Span(image.statics.end, image.block.start)]


def pmp_entries(image: Image, readings: Span) -> bytes:
    """The permissions in set-up, those in a call, and the bounds. The driver writes `readings` during a call.

    There are too few entries to tell variables apart, so the gaps between them are left to their paint.
    """
    statics = Span(image.statics.start, image.statics.end + -image.statics.end % 4)
    spares = _in_whole_registers(image, _all_spares(image))
    regions = [(image.stack, _WRITE, _WRITE), (statics, _WRITE, _WRITE), (spares, _NONE, _NONE)]
    regions += [(readings, _READ, _WRITE), *((array, _NONE, _WRITE) for array in _array_regions(image))]
    entries = []
    for span, setup_may, call_may in regions:
        entries += [(span.start, _READ, _READ), (span.end, setup_may, call_may)]
    while len(entries) < PMP_ENTRIES:
        entries.append((image.ram.end, _READ, _READ))
    bounds, in_setup, in_call = zip(*entries, strict=True)
    return bytes(in_setup) + bytes(in_call) + struct.pack(f"<{PMP_ENTRIES}I", *(bound // 4 for bound in bounds))


def _array_regions(image: Image) -> list[Span]:
    """A region for each array. If there are too many they share one, and their guards are left to the paint."""
    arrays = [_in_whole_registers(image, array) for array in image.arrays.values()]
    return arrays if len(arrays) <= _ARRAY_REGIONS else [Span(arrays[0].start, arrays[-1].end)]


def _in_whole_registers(image: Image, span: Span) -> Span:
    """The span with its padding. An access that straddles an entry's bound traps, even if the driver makes it."""
    return Span(span.start, span.end + -span.end % (image.isa.xlen // 8))


def _all_spares(image: Image) -> Span:
    spares = image.spares.values()
    return Span(min((span.start for span in spares), default=0), max((span.end for span in spares), default=0))
