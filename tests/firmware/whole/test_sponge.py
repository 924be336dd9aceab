"""The sponge gives what hashlib gives, however its bytes are placed and split."""

import ctypes
import hashlib
import random
from ctypes import c_size_t

import pytest

from host_schemes import SPONGE, library, placed

SHA3, SHAKE = 0x06, 0x1F
SPONGE_WORDS = 27


@pytest.fixture(scope="module")
def sponge(tmp_path_factory):
    return library(tmp_path_factory.mktemp("sponge"), SPONGE)


def absorbed(sponge, rate, pieces, offset=0):
    state = (ctypes.c_uint64 * SPONGE_WORDS)(*[-1] * SPONGE_WORDS)
    sponge.sponge_start(state, c_size_t(rate))
    for piece in pieces:
        sponge.sponge_absorb(state, placed(piece, offset), c_size_t(len(piece)))
    return state


@pytest.mark.parametrize(("name", "rate"), [("sha3_256", 136), ("sha3_512", 72)])
def test_a_digest_is_right_for_every_length_and_leaves_no_state(sponge, name, rate):
    for length in range(2 * rate + 2):
        message = random.Random(length).randbytes(length)
        expected = hashlib.new(name, message).digest()
        state, out = absorbed(sponge, rate, [message]), placed(len(expected))
        sponge.sponge_digest(state, SHA3, out, c_size_t(len(out)))
        assert bytes(out) == expected
        assert not any(state[:25])


@pytest.mark.parametrize(("name", "rate"), [("shake_128", 168), ("shake_256", 136)])
def test_shake_does_not_depend_on_pieces_or_addresses(sponge, name, rate):
    rng = random.Random(rate)
    lengths = [0, 1, 3, 4, 8, 20, rate - 1, rate, rate + 1, 2 * rate]
    for _ in range(300):
        pieces = [rng.randbytes(length) for length in rng.choices(lengths, k=3)]
        state = absorbed(sponge, rate, pieces, rng.randrange(4))
        sponge.sponge_finish(state, SHAKE)
        outs = [placed(length, rng.randrange(4)) for length in rng.choices(lengths, k=3)]
        for out in outs:
            sponge.sponge_squeeze(state, out, c_size_t(len(out)))
        stream = b"".join(outs)
        assert stream == hashlib.new(name, b"".join(pieces)).digest(len(stream))
