"""ML-KEM's parameter sets (FIPS 203, table 2), and kyber-py's answers for them."""

import functools
import hashlib
from dataclasses import dataclass
from typing import Any

Q = 3329
N = 256
SEED_BYTES = 32
POLYNOMIAL_BYTES = 384
_REMEMBERED = 256


@dataclass(frozen=True)
class Kem:
    """A parameter set, with its name in kyber-py.

    The numbered seed `long_sampling` gives a matrix of which one entry needs a fourth block of SHAKE128, and among
    whose candidates are both q - 1 and q. Under the timed key, the numbered seeds `u_near_ties` and `v_near_ties` are
    an m for which that part has the two coefficients that come nearest to a tie in Compress.
    """

    oracle: str
    k: int
    du: int
    dv: int
    long_sampling: int
    u_near_ties: int
    v_near_ties: int

    @property
    def vector_bytes(self) -> int:
        return self.k * POLYNOMIAL_BYTES


def oracle_of(kem: Kem) -> Any:
    """kyber-py's object. It is loaded only now, as most commands never need it."""
    from kyber_py import ml_kem

    return getattr(ml_kem, kem.oracle)


@functools.lru_cache(_REMEMBERED)
def key_pair(kem: Kem, coins: bytes) -> tuple[bytes, bytes]:
    """ek and dk, for d and z."""
    ek, dk = oracle_of(kem).key_derive(coins)
    return ek, dk


@functools.lru_cache(_REMEMBERED)
def encapsulated(kem: Kem, ek: bytes, m: bytes) -> tuple[bytes, bytes]:
    """The ciphertext and the shared secret. For an invalid key, they are those of Encaps_internal."""
    oracle = oracle_of(kem)
    if passes_modulus_check(kem, ek):
        secret, ciphertext = oracle._encaps_internal(ek, m)
        return ciphertext, secret
    # kyber-py checks the key even inside its internal algorithms, so these are its steps without the check.
    secret, r = oracle._G(m + oracle._H(ek))
    return oracle._k_pke_encrypt(_reduced(kem, ek), m, r), secret


@functools.lru_cache(_REMEMBERED)
def decapsulated(kem: Kem, dk: bytes, ciphertext: bytes) -> bytes:
    """The shared secret. For an invalid key, it is that of Decaps_internal."""
    oracle = oracle_of(kem)
    s, ek, h, z = _split(kem, dk)
    if passes_hash_check(kem, dk) and passes_modulus_check(kem, ek):
        return bytes(oracle.decaps(dk, ciphertext))
    m = oracle._k_pke_decrypt(s, ciphertext)
    secret, r = oracle._G(m + h)
    return bytes(secret if oracle._k_pke_encrypt(_reduced(kem, ek), m, r) == ciphertext else oracle._J(z + ciphertext))


def passes_modulus_check(kem: Kem, ek: bytes) -> bool:
    """The check of FIPS 203, section 7.2."""
    return _reduced(kem, ek) == ek


def passes_hash_check(kem: Kem, dk: bytes) -> bool:
    """The check of FIPS 203, section 7.3."""
    _, ek, h, _ = _split(kem, dk)
    return hashlib.sha3_256(ek).digest() == h


def _reduced(kem: Kem, ek: bytes) -> bytes:
    """The key with every coefficient taken mod q."""
    t_hat = oracle_of(kem).M.decode_vector(ek[: kem.vector_bytes], kem.k, 12, is_ntt=True)
    return bytes(t_hat.encode(12)) + ek[kem.vector_bytes :]


def _split(kem: Kem, dk: bytes) -> tuple[bytes, bytes, bytes, bytes]:
    """The secret vector, ek, its hash, and z."""
    size = kem.vector_bytes
    return dk[:size], dk[size : -2 * SEED_BYTES], dk[-2 * SEED_BYTES : -SEED_BYTES], dk[-SEED_BYTES:]
