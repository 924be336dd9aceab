"""ML-KEM's C, built for the host, against kyber-py."""

import hashlib
import random

import pytest
from kyber_py import ml_kem

from host_schemes import placed, scheme_library, set_coins

Q = 3329
CASES = 4
SLOW = pytest.mark.slow


class Kem:
    """One parameter set. Each call gives None if it fails, and places its arguments at `offset`."""

    def __init__(self, folder, level):
        self.oracle = getattr(ml_kem, f"ML_KEM_{level}")
        self.c = scheme_library(folder, "ml-kem", level, self.oracle.k)
        self.ek, self.dk = self.oracle._keygen_internal(bytes(32), bytes(range(32)))
        self.shared, self.ciphertext = self.oracle._encaps_internal(self.ek, bytes(32))

    def _call(self, function, sizes, inputs, offset):
        outputs = [placed(size, offset) for size in sizes]
        if function(*outputs, *(placed(data, offset) for data in inputs)) == 0:
            return tuple(map(bytes, outputs))
        assert not any(map(any, outputs))
        return None

    def keygen(self, coins, offset=0, status=0):
        set_coins(self.c, coins, status)
        return self._call(self.c.crypto_kem_keypair, (len(self.ek), len(self.dk)), (), offset)

    def encaps(self, ek, coins, offset=0, status=0):
        set_coins(self.c, coins, status)
        return self._call(self.c.crypto_kem_enc, (len(self.ciphertext), 32), (ek,), offset)

    def decaps(self, dk, ciphertext, offset=0):
        outputs = self._call(self.c.crypto_kem_dec, (32,), (ciphertext, dk), offset)
        return outputs and outputs[0]


@pytest.fixture(scope="module", params=[512, pytest.param(768, marks=SLOW), pytest.param(1024, marks=SLOW)])
def kem(request, tmp_path_factory):
    return Kem(tmp_path_factory.mktemp("ml-kem"), request.param)


def with_field(data, index, value):
    """The bytes with one field of 12 bits replaced."""
    number = int.from_bytes(data, "little") & ~(0xFFF << 12 * index) | value << 12 * index
    return number.to_bytes(len(data), "little")


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


def test_every_op_equals_the_oracle_at_every_alignment(kem):
    for case in range(CASES):
        rng, offset = random.Random(case), case % 4
        d, z, m = (rng.randbytes(32) for _ in range(3))
        ek, dk = kem.oracle._keygen_internal(d, z)
        shared, ciphertext = kem.oracle._encaps_internal(ek, m)
        assert kem.keygen(d + z, offset) == (ek, dk)
        assert kem.encaps(ek, m, offset) == (ciphertext, shared)
        assert kem.decaps(dk, ciphertext, offset) == shared


def test_damage_to_any_byte_of_a_ciphertext_is_rejected_implicitly(kem):
    for index in range(len(kem.ciphertext)):
        damaged = flipped(kem.ciphertext, 8 * index)
        assert kem.decaps(kem.dk, damaged, index % 3) == hashlib.shake_256(kem.dk[-32:] + damaged).digest(32)


def test_the_modulus_check_sees_every_coefficient(kem):
    for index in range(256 * kem.oracle.k):
        assert kem.encaps(with_field(kem.ek, index, Q), bytes(32)) is None
        assert kem.encaps(with_field(kem.ek, index, 0xFFF), bytes(32)) is None
    largest = with_field(kem.ek, 5, Q - 1)
    assert kem.encaps(largest, bytes(32)) == kem.oracle._encaps_internal(largest, bytes(32))[::-1]


def test_the_hash_check_sees_every_byte_of_the_hash(kem):
    for index in range(len(kem.dk) - 65, len(kem.dk) - 32):
        assert kem.decaps(flipped(kem.dk, 8 * index), kem.ciphertext) is None


def test_a_secret_key_is_read_mod_q(kem):
    dk = kem.dk
    for index in range(256 * kem.oracle.k):
        value = int.from_bytes(dk, "little") >> 12 * index & 0xFFF
        if value + Q <= 0xFFF:
            dk = with_field(dk, index, value + Q)
    assert dk != kem.dk
    assert kem.decaps(dk, kem.ciphertext) == kem.shared


def test_failed_randomness_gives_no_output(kem):
    assert kem.keygen(bytes(64), status=1) is None
    assert kem.encaps(kem.ek, bytes(32), status=1) is None
