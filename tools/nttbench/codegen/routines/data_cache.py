"""What a pass over an array loses to the data cache, once the array and the twiddles no longer fit it."""

from typing import NamedTuple

from nttbench.codegen.assembler.target import Target


class Sweep(NamedTuple):
    """A pass, which loads groups of `group_size` elements that lie `stride` bytes apart, and reads a table once."""

    array_bytes: int
    table_bytes: int
    group_size: int
    stride: int
    element_bytes: int


def data_misses(target: Target, sweep: Sweep, all_twiddle_bytes: int) -> int:
    """The cycles that the pass is expected to lose."""
    cache = target.costs.dcache
    if not cache or sweep.array_bytes + all_twiddle_bytes <= cache.bytes:
        return 0
    lost = min(1, 2 * (sweep.array_bytes + all_twiddle_bytes - cache.bytes) / (sweep.array_bytes + all_twiddle_bytes))
    lines = lost * sweep.table_bytes / cache.line
    if sweep.group_size * sweep.stride > cache.bytes and sweep.stride >= cache.line:
        lines += sweep.array_bytes / sweep.element_bytes  # The lines of one group drive each other out.
    elif sweep.array_bytes > cache.bytes:
        lines += sweep.array_bytes / cache.line
    return round(lines * cache.miss)
