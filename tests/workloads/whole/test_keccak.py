"""The permutation that checks Keccak is hashlib's."""

import hashlib
import struct

import pytest

from nttbench.errors import NttbenchError, Refusal
from nttbench.workloads.whole import keccak
from nttbench.workloads.whole.registry import workload_for

PERMUTE = workload_for("keccak", "permute")


def test_squeezing_with_the_permutation_gives_shake256():
    message = bytes(range(135))
    state, stream = struct.unpack("<25Q", message + b"\x9f" + bytes(64)), b""
    for _ in range(5):
        state = keccak.permuted(state)
        stream += struct.pack("<25Q", *state)[:136]
    assert stream == hashlib.shake_256(message).digest(len(stream))


def test_a_permutation_that_differs_from_hashlib_checks_nothing(monkeypatch):
    monkeypatch.setattr(keccak, "_ROUNDS", 23)
    keccak._confirm_with_hashlib.cache_clear()
    given = PERMUTE.random_input("random-1")
    with pytest.raises(NttbenchError, match="differs from hashlib"):
        PERMUTE.check(given, keccak.permuted(given.values))


def test_a_wrong_bit_outside_every_rate_is_named():
    given = PERMUTE.random_input("random-1")
    *others, last = keccak.permuted(given.values)
    PERMUTE.check(given, (*others, last))
    with pytest.raises(Refusal, match=r"lane 24 of state \(x = 4, y = 4\).*1 of 25 differ"):
        PERMUTE.check(given, (*others, last ^ 1 << 63))
