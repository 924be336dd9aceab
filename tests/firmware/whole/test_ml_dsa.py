"""ML-DSA's C, built for the host, against dilithium-py."""

import ctypes
import random
from ctypes import c_int32, c_size_t

import pytest
from dilithium_py import ml_dsa
from dilithium_py.utilities.utils import decompose, use_hint

from host_schemes import placed, polynomial, scheme_library, set_coins
from nttbench.workloads.whole.dsa_oracle import signed
from nttbench.workloads.whole.registry import DSAS

Q = 8380417
CASES = 4
SLOW = pytest.mark.slow


def with_lengths(strings, offset):
    return [argument for data in strings for argument in (placed(data, offset), c_size_t(len(data)))]


class Dsa:
    """One parameter set. Each call gives None if it fails, and places its arguments at `offset`."""

    def __init__(self, folder, level):
        self.oracle = getattr(ml_dsa, f"ML_DSA_{level}")
        self.c = scheme_library(folder, "ml-dsa", level, self.oracle.l)
        self.pk, self.sk = self.oracle._keygen_internal(bytes(32))
        self.signature = self.oracle.sign(self.sk, b"message", deterministic=True)

    def keygen(self, coins, offset=0, status=0):
        set_coins(self.c, coins, status)
        pk, sk = placed(len(self.pk), offset), placed(len(self.sk), offset)
        return (bytes(pk), bytes(sk)) if self.c.crypto_sign_keypair(pk, sk) == 0 else None

    def sign(self, sk, message, context, coins, offset=0, status=0):
        set_coins(self.c, coins, status)
        signature, length = placed(len(self.signature), offset), c_size_t(1)
        strings = with_lengths([message, context], offset)
        if self.c.crypto_sign_signature(signature, ctypes.byref(length), *strings, placed(sk, offset)) == 0:
            return bytes(signature)[: length.value]
        assert length.value == 0
        assert not any(signature)
        return None

    def accepts(self, pk, signature, message=b"message", context=b"", offset=0):
        return self.c.crypto_sign_verify(*with_lengths([signature, message, context], offset), placed(pk, offset)) == 0


@pytest.fixture(scope="module", params=[44, pytest.param(65, marks=SLOW), pytest.param(87, marks=SLOW)])
def dsa(request, tmp_path_factory):
    return Dsa(tmp_path_factory.mktemp("ml-dsa"), request.param)


def one_coefficient(value, index=0):
    return polynomial(c_int32, [value if i == index else 0 for i in range(256)])


def test_every_op_equals_the_oracle_at_every_alignment(dsa):
    for case in range(CASES):
        rng, offset = random.Random(case), case % 4
        xi, rnd = rng.randbytes(32), rng.randbytes(32)
        message, context = rng.randbytes(case * 77 % 600), rng.randbytes(case * 85 % 256)
        pk, sk = dsa.oracle._keygen_internal(xi)
        signature = dsa.oracle._sign_internal(sk, bytes([0, len(context)]) + context + message, rnd)
        assert dsa.keygen(xi, offset) == (pk, sk)
        assert dsa.sign(sk, message, context, rnd, offset) == signature
        assert dsa.accepts(pk, signature, message, context, offset)
        assert not dsa.accepts(pk, signature, message + b"\0", context, offset)


def test_the_counter_of_masks_goes_past_one_byte(tmp_path):
    dsa, rng = Dsa(tmp_path, 44), random.Random(0)
    # With t0 at the ends of its range in three polynomials, nearly every round has too many hints.
    t0 = sum(rng.choice((0, 0x1FFF)) << 13 * index for index in range(3 * 256)).to_bytes(3 * 416, "little")
    sk = dsa.sk[: -len(t0)] + t0
    expected = signed(DSAS["ml-dsa-44"], sk, b"\3", b"", bytes(32))
    assert expected.rounds * dsa.oracle.l > 256
    assert dsa.sign(sk, b"\3", b"", bytes(32)) == expected.data


def test_a_context_of_256_bytes_is_refused(dsa):
    assert dsa.sign(dsa.sk, b"", bytes(256), bytes(32)) is None
    # Were its length cut to a byte, the context would count as the start of the message.
    signature = dsa.sign(dsa.sk, bytes(256), b"", bytes(32))
    assert dsa.accepts(dsa.pk, signature, bytes(256), b"")
    assert not dsa.accepts(dsa.pk, signature, b"", bytes(256))


def test_a_signature_of_another_length_is_refused(dsa):
    assert dsa.accepts(dsa.pk, dsa.signature)
    for signature in (b"", dsa.signature[:-1], dsa.signature + b"\0"):
        assert not dsa.accepts(dsa.pk, signature)


def test_damage_to_the_challenge_or_the_hints_is_refused(dsa):
    for index in range(-dsa.oracle.omega - dsa.oracle.k - 1, dsa.oracle.c_tilde_bytes + 1):
        damaged = bytearray(dsa.signature)
        damaged[index] ^= 1
        assert not dsa.accepts(dsa.pk, damaged)


def test_hints_have_one_encoding_only(dsa):
    omega, k = dsa.oracle.omega, dsa.oracle.k
    dsa.c.hints_are_valid.restype = ctypes.c_bool

    def is_valid(positions, ends):
        ends += [ends[-1]] * (k - len(ends))
        return dsa.c.hints_are_valid(bytes(positions).ljust(omega, b"\0") + bytes(ends))

    assert is_valid([], [0])
    assert is_valid([0, 255, 0], [2, 2, 3])
    assert is_valid(range(omega), [omega])
    assert not is_valid(range(omega), [omega + 1])
    assert not is_valid([7, 7], [2])
    assert not is_valid([1, 8, 7], [1, 3])
    assert not is_valid([1, 2], [2, 1, 2])
    assert not is_valid([1, 2], [1])
    assert not is_valid([*bytes(omega - 1), 1], [0])


@pytest.mark.parametrize("sign", [1, -1])
def test_the_norm_of_z_is_checked_at_its_bound(dsa, sign):
    bound = dsa.oracle.gamma_1 - dsa.oracle.beta
    dsa.c.unpack_z.restype = ctypes.c_bool
    for index in range(256):
        for size in (bound - 1, bound):
            packed = placed(640)
            dsa.c.pack_z(packed, one_coefficient(sign * size, index))
            assert dsa.c.unpack_z(one_coefficient(0), packed) == (size < bound)
            y, product = one_coefficient(sign * (size - 1), index), one_coefficient(sign * (1 - Q), index)
            assert dsa.c.add_and_check(y, product, bound) == (size == bound)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_large_ct0_counts_as_too_many_hints(dsa, sign):
    gamma2 = dsa.oracle.gamma_2
    assert dsa.c.make_hints(placed(256), one_coefficient(0), one_coefficient(sign * (gamma2 - 1))) == 0
    assert dsa.c.make_hints(placed(256), one_coefficient(0), one_coefficient(sign * gamma2)) > dsa.oracle.omega


def test_hints_are_used_rightly_at_the_edges_of_each_high_part(dsa):
    gamma2 = dsa.oracle.gamma_2
    for step in (-1, 0, 1):
        values = [(i * gamma2 + step) % Q for i in range((Q - 1) // gamma2 + 1)]
        w, w1 = polynomial(c_int32, values + [0] * (256 - len(values))), placed(256)
        dsa.c.split_w(w1, w)
        assert list(zip(w1, w, strict=True))[: len(values)] == [decompose(r, 2 * gamma2, Q) for r in values]
        dsa.c.use_hints(w1, w, bytes(range(len(values))), len(values))
        assert w1[: len(values)] == [use_hint(1, r, 2 * gamma2, Q) for r in values]


def test_failed_randomness_gives_no_output(dsa):
    assert dsa.keygen(bytes(32), status=1) is None
    assert dsa.sign(dsa.sk, b"", b"", bytes(32), status=1) is None
