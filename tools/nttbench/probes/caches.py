"""The probes of caches, and what their times say. Each walks through a region, and loads or calls what it finds.

A walk in steps of 1 KiB keeps to a few sets, so it overflows a cache as a walk through every line would, but sooner.
"""

import math
from collections.abc import Iterator
from typing import Literal

from nttbench.catalog.costs import CacheCosts
from nttbench.probes.probe import CODE_REGION, ProbeLoop, Times

Side = Literal["icache", "dcache"]
SIDES: tuple[Side, ...] = ("icache", "dcache")

_STRIDE = 1024
_SIZES = [_STRIDE << power for power in range(6)]
_LEAST_MISS = 3  # Cycles. Less is noise, or as good as a hit.
_FULL_SHARE = 0.35  # A walk through 1.5 times a cache misses in half of its steps or more, whatever is replaced.
_COLD_LINES, _COLD_STRIDE = 16, 256
_DENSE_BYTES, _DENSE_STRIDE = 512, 16
# The next step waits for the load, so that misses cannot overlap.
_TOUCH = {"icache": ("jalr ra, 0(t1)",), "dcache": ("lw t2, 0(t1)", "andi t2, t2, 0", "add t0, t0, t2")}


def cache_probes(room: int) -> Iterator[ProbeLoop]:
    """The probes of both caches, within a region of at most `room` bytes. Those of untouched lines come first."""
    sizes = _sizes(room)
    if len(sizes) < 3:
        return
    for number, side in enumerate(SIDES):  # Each has its own lines, as a second level may serve both.
        start = 64 + 128 * number
        yield _walk(f"{side} cold", side, _COLD_STRIDE, _COLD_STRIDE * _COLD_LINES, start, cold=True)
        start = _COLD_STRIDE * _COLD_LINES + _STRIDE * (number + 1) - _DENSE_BYTES
        yield _walk(f"{side} dense", side, _DENSE_STRIDE, _DENSE_BYTES, start, cold=True)
    for side in SIDES:
        yield _walk(f"{side} hits", side, 4, 8)
        yield from (_walk(f"{side} over {size}", side, _STRIDE, size * 3 // 2) for size in sizes)
        yield _walk(f"{side} 2 rivals", side, sizes[-1], 2 * sizes[-1])
        yield _walk(f"{side} 3 rivals", side, sizes[-1] // 2, 3 * sizes[-1] // 2)


def cache_costs(side: Side, times: Times) -> CacheCosts | None:
    """One cache, or None if no walk showed misses. Four ways stands for four or more."""
    if f"{side} hits" not in times:
        return None

    hit = min(times[f"{side} {name}"].each_turn for name in ("hits", f"over {_SIZES[0]}"))

    def lost(name: str) -> float:
        return times[f"{side} {name}"].each_turn - hit

    by_size = {size: lost(f"over {size}") for size in _SIZES if f"{side} over {size}" in times}
    miss = max(by_size.values())
    if miss < _LEAST_MISS:
        return None
    size = next(size for size, cycles in by_size.items() if cycles > _FULL_SHARE * miss)
    ways = next((count - 1 for count in (2, 3) if lost(f"{count} rivals") > _FULL_SHARE * miss), 4)
    cold_miss = max(1, -times[f"{side} cold"].cycles) / (_COLD_LINES - 1)  # The first call has touched one.
    lines = max(1, -times[f"{side} dense"].cycles / cold_miss + 1)
    line = max(_DENSE_STRIDE, 1 << round(math.log2(_DENSE_BYTES / min(lines, _DENSE_BYTES))))
    return CacheCosts(bytes=size, line=line, ways=min(ways, size // line), miss=round(miss))


def _sizes(room: int) -> list[int]:
    return [size for size in _SIZES if size * 3 // 2 <= room]


def _walk(name: str, side: Side, stride: int, span: int, start: int = 0, cold: bool = False) -> ProbeLoop:
    """A step a turn, from `start` on, which begins again after `span` bytes.

    The second call of a `cold` walk meets lines that nothing has touched, and its third the same lines again.
    """
    steps = math.ceil(span / stride)
    setup = (f"lla a2, {CODE_REGION} + {start}", f"li a3, {stride}", f"li a4, {span}", "li t0, 0")
    wrap = ("add t0, t0, a3", "sltu t3, t0, a4", "neg t3, t3", "and t0, t0, t3")
    body = ("add t1, a2, t0", *_TOUCH[side], *wrap)
    region = start + stride * (steps - 1) + 4
    if cold:
        return ProbeLoop(name, setup, body, (1, steps, steps), region)
    turns = max(steps, 12)
    return ProbeLoop(name, setup, body, (3 * turns, turns, 2 * turns), region)
