"""What a pass over an array loses to the data cache, once the array and the twiddles no longer fit it."""

from typing import NamedTuple

from nttbench.codegen.assembler.target import Target

_CALLER_BYTES = 512  # Besides another array, what the caller's data and the stack are taken to need of the cache.


class Accesses(NamedTuple):
    """A pass, which loads groups of elements that lie `stride` bytes apart and cover `span` bytes.

    It reads a table once, but `reread_bytes` of it for each group.
    """

    array_bytes: int
    element_bytes: int
    stride: int
    span: int
    table_bytes: int
    reread_bytes: int


def overflow(target: Target, array_bytes: int, twiddle_bytes: int) -> float:
    """The share of a transform's twiddles that is gone from the cache when it is next called."""
    cache = target.costs.dcache
    if not cache:
        return 0
    needed = 2 * array_bytes + twiddle_bytes + _CALLER_BYTES
    return max(0, min(1, 2 * (needed - cache.bytes) / needed))


def data_misses(target: Target, accesses: Accesses, twiddle_bytes: int) -> int:
    """The cycles that the pass is expected to lose, if the twiddles of all passes take `twiddle_bytes`."""
    cache, lost = target.costs.dcache, overflow(target, accesses.array_bytes, twiddle_bytes)
    if not cache or not lost:
        return 0
    lines = lost * accesses.table_bytes / cache.line
    if accesses.span > cache.bytes and accesses.stride >= cache.line and accesses.span // accesses.stride > cache.ways:
        lines += accesses.array_bytes / accesses.element_bytes  # The lines of one group drive each other out.
    elif accesses.array_bytes > cache.bytes:
        lines += accesses.array_bytes / cache.line
    if cache.ways == 1:  # A line of the array and one of the table may evict each other, in each group that uses it.
        lines += 2 * accesses.reread_bytes / accesses.element_bytes * max(1, accesses.array_bytes / cache.bytes)
    return round(lines * cache.miss)
