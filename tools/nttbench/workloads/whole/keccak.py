"""Keccak-f[1600] as a workload. hashlib does not offer the bare permutation, so one from FIPS 202 stands in for it."""

import functools
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nttbench.errors import NttbenchError
from nttbench.ring.contract import Element
from nttbench.workloads.whole.base import Case, Facts, WholeWorkload, random_bytes, wrong_result
from nttbench.workloads.workload import Buffer, Input, Values

_LANE = Element("uint64_t")
_LANES = 25
_ONES = (1 << 64) - 1
_ROUNDS = 24
_SHAKE128_RATE = 168


@dataclass(frozen=True)
class Permute(WholeWorkload):
    """One permutation, in place. Lane (x, y) is element x + 5 y."""

    @property
    def buffers(self) -> tuple[Buffer, ...]:
        return (Buffer("state", _LANE, _LANES, "in-out"),)

    @property
    def cycle_limit(self) -> int:
        return 100_000_000

    def random_input(self, name: str) -> Input:
        return Input(name, _LANE.unpack(random_bytes(f"keccak/{name}", _LANES * _LANE.size)))

    def check(self, given: Input, outputs: Values) -> None:
        _confirm_with_hashlib()
        expected = permuted(given.values)
        if wrong := [index for index in range(_LANES) if outputs[index] != expected[index]]:
            first = wrong[0]
            raise wrong_result(
                given,
                f"lane {first} of state (x = {first % 5}, y = {first // 5}) is {outputs[first]:#018x}, "
                f"expected {expected[first]:#018x}; {len(wrong)} of {_LANES} differ",
            )

    def facts(self, calls: Sequence[tuple[Input, Values]]) -> Facts:
        return Facts()

    def _basic(self) -> Iterator[Input]:
        yield Case("all-zero", (0,) * _LANES, "no bit set")
        yield Case("all-ones", (_ONES,) * _LANES, "every bit set")

    def _further(self) -> Iterator[Input]:
        yield Case("first-bit", (1, *[0] * (_LANES - 1)), "only the lowest bit of the first lane set")
        yield Case("last-bit", (*[0] * (_LANES - 1), 1 << 63), "only the highest bit of the last lane set")
        yield Case("low-halves", (_ONES >> 32,) * _LANES, "the low half of each lane set")
        yield Case("even-bits", (_ONES // 3,) * _LANES, "every other bit set")


def permuted(state: Sequence[int]) -> Values:
    """Keccak-f[1600] of these lanes, by the steps of FIPS 202, section 3.2."""
    lanes, register = list(state), 1
    for _ in range(_ROUNDS):
        columns = [lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20] for x in range(5)]
        lanes = [lane ^ columns[(i - 1) % 5] ^ _rotated(columns[(i + 1) % 5], 1) for i, lane in enumerate(lanes)]
        moved, x, y = lanes[:], 1, 0
        for t in range(_LANES - 1):  # Rho and pi take the same walk over the lanes.
            lane = _rotated(lanes[x + 5 * y], (t + 1) * (t + 2) // 2 % 64)
            x, y = y, (2 * x + 3 * y) % 5
            moved[x + 5 * y] = lane
        rows = [moved[start : start + 5] for start in range(0, _LANES, 5)]
        lanes = [row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]) for row in rows for x in range(5)]
        for j in range(7):  # Iota's bits come from a shift register with feedback x^8 + x^6 + x^5 + x^4 + 1.
            lanes[0] ^= (register & 1) << (2**j - 1)
            register = register << 1 ^ (0x171 if register & 0x80 else 0)
    return tuple(lanes)


def _rotated(lane: int, count: int) -> int:
    return (lane << count | lane >> (64 - count)) & _ONES


@functools.cache
def _confirm_with_hashlib() -> None:
    """Squeezes SHAKE128 of the empty string. A wrong bit outside one block's rate would spoil the next block."""
    padded = (b"\x1f".ljust(_SHAKE128_RATE - 1, b"\0") + b"\x80").ljust(_LANES * _LANE.size, b"\0")
    state, stream = _LANE.unpack(padded), b""
    for _ in range(3):
        state = permuted(state)
        stream += _LANE.pack(state)[:_SHAKE128_RATE]
    if stream != hashlib.shake_128().digest(len(stream)):
        raise NttbenchError("the Keccak that checks results differs from hashlib's SHAKE128")
