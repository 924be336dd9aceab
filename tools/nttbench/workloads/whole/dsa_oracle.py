"""ML-DSA's parameter sets (FIPS 204, table 1), and dilithium-py's answers for them."""

import contextlib
import copy
import functools
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

Q = 8380417
N = 256
SEED_BYTES = 32
LONGEST_CONTEXT = 255
_REMEMBERED = 256
_IN_USE = threading.RLock()  # All of dilithium-py reads from one SHAKE object.


class FoundSeeds(NamedTuple):
    """Numbered seeds with a rare property. The workloads that use them say which, and the tests show it."""

    candidate_q: int
    long_sampling: int
    rounding_tie: int
    warm_up: int
    empty_message: int
    long_message: int
    long_context: int
    z_at_bound: int
    r0_at_bound: int
    hints_above_omega: int
    z_below_bound: int
    r0_below_bound: int
    hints_at_omega: int
    block_less_one: int
    whole_block: int
    with_candidate_q: int
    low_at_gamma2: int
    low_at_minus_gamma2: int
    zero_at_minus_gamma2: int
    largest_index: int
    large_ct0: int | None


@dataclass(frozen=True)
class Dsa:
    """A parameter set, with its name in dilithium-py. The message numbered `typical` is the timed one."""

    oracle: str
    rows: int
    columns: int
    eta: int
    tau: int
    gamma1: int
    gamma2: int
    omega: int
    challenge_bytes: int
    typical: int
    found: FoundSeeds

    @property
    def z_bound(self) -> int:
        """gamma1 - beta, which no coefficient of z may reach."""
        return self.gamma1 - self.tau * self.eta


class Signature(NamedTuple):
    """A signature, and the challenge of each turn of the signing loop that it took."""

    data: bytes
    challenges: tuple[bytes, ...]

    @property
    def rounds(self) -> int:
        return len(self.challenges)


@contextlib.contextmanager
def oracle_of(dsa: Dsa) -> Iterator[Any]:
    """dilithium-py's object, for one thread at a time. It is loaded only now, as most commands never need it."""
    with _IN_USE:
        from dilithium_py import ml_dsa

        yield copy.copy(getattr(ml_dsa, dsa.oracle))


@functools.lru_cache(_REMEMBERED)
def key_pair(dsa: Dsa, xi: bytes) -> tuple[bytes, bytes]:
    """pk and sk."""
    with oracle_of(dsa) as oracle:
        pk, sk = oracle.key_derive(xi)
    return pk, sk


@functools.lru_cache(_REMEMBERED)
def signed(dsa: Dsa, sk: bytes, message: bytes, context: bytes, rnd: bytes) -> Signature:
    """Signs, and notes the challenge that the oracle expands in each round."""
    with oracle_of(dsa) as oracle:
        sample_in_ball, challenges = oracle.R.sample_in_ball, []

        def noted(challenge: bytes, tau: int) -> Any:
            challenges.append(challenge)
            return sample_in_ball(challenge, tau)

        oracle.R = copy.copy(oracle.R)
        oracle.R.sample_in_ball, oracle.random_bytes = noted, lambda _: rnd
        return Signature(oracle.sign(sk, message, context), tuple(challenges))


@functools.lru_cache(_REMEMBERED)
def verifies(dsa: Dsa, pk: bytes, message: bytes, context: bytes, signature: bytes) -> bool:
    with oracle_of(dsa) as oracle:
        return len(context) <= LONGEST_CONTEXT and bool(oracle.verify(pk, message, signature, context))


def weak_key(dsa: Dsa) -> bytes:
    """A public key with t1 = 0. The challenge has no effect under it, so any z and any hints can be made to verify."""
    return bytes(range(SEED_BYTES)) + bytes(dsa.rows * 10 * N // 8)


def forged(dsa: Dsa, message: bytes, z: Sequence[int], hints: Sequence[Sequence[int]]) -> bytes:
    """The challenge and z of a signature under the weak key, with no context, if its hints are at these indices.

    An index that is there twice moves its coefficient twice, as it does in a verifier that walks the list of indices.
    """
    pk = weak_key(dsa)
    with oracle_of(dsa) as oracle:
        response = oracle.M.vector([oracle.R(list(z[start : start + N])) for start in range(0, len(z), N)])
        h = oracle.M.vector([oracle.R([int(index in row) for index in range(N)]) for row in hints])
        w = (_weak_matrix(dsa) @ response.to_ntt()).from_ntt()
        high, moved = w.high_bits(2 * oracle.gamma_2), h.use_hint(w, 2 * oracle.gamma_2)
        for row, indices in enumerate(hints):
            before, after = high[0, row].coeffs, moved[0, row].coeffs
            for index in set(indices):
                step = after[index] - before[index]
                after[index] = (before[index] + indices.count(index) * step) % (oracle.R.q // (2 * oracle.gamma_2))
        commitment = moved.bit_pack_w(oracle.gamma_2)
        challenge = oracle._h(oracle.prehash_external_mu(pk, message) + commitment, dsa.challenge_bytes)
        return bytes(challenge + response.bit_pack_z(dsa.gamma1))


def response_for(dsa: Dsa, value: int) -> list[int]:
    """A z within its bound, for which A z has this value as a coefficient under the weak key.

    Only the first coefficient of z is not 0, so A z is a multiple of the matrix's first column.
    """
    with oracle_of(dsa):
        column = [each for row in range(dsa.rows) for each in _weak_matrix(dsa)[row, 0].from_ntt().coeffs]
    factors = (value * pow(each, -1, Q) % Q for each in column if each % Q)
    return [next(factor for factor in factors if factor < dsa.z_bound), *[0] * (dsa.columns * N - 1)]


@functools.cache
def _weak_matrix(dsa: Dsa) -> Any:
    with oracle_of(dsa) as oracle:
        return oracle._expand_matrix_from_seed(weak_key(dsa)[:SEED_BYTES])
