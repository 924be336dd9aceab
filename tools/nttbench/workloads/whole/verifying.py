"""ML-DSA's verification as a workload.

A malformed signature is forged under a weak key, so that it breaks one rule alone: a verifier that lacks the check of
that rule accepts it.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nttbench.ring.inputs import TIMED_INPUT
from nttbench.workloads.whole import dsa_oracle as oracle
from nttbench.workloads.whole.base import Expectation, numbered_seed, random_bytes
from nttbench.workloads.whole.buffers import REPORT, WORD, Field, Report, byte_buffer, flipped
from nttbench.workloads.whole.dsa import (
    BLOCK_LESS_ONE,
    BLOCK_MESSAGE,
    CANDIDATE_Q,
    CONTEXT,
    LENGTHS,
    LONG_CONTEXT,
    LONG_MESSAGE,
    MESSAGE,
    TIMED_SEED,
    TOO_LONG_CONTEXT,
    WHOLE_BLOCK,
    MessageWorkload,
    numbered_message,
)
from nttbench.workloads.whole.dsa_oracle import SEED_BYTES, N, Q
from nttbench.workloads.workload import Buffer, Input

_ROOM = Field("what follows it", 8)  # For a signature that is too long.
_TEXT = numbered_message(0)
_SOME_HINTS = (3, 200)


@dataclass(frozen=True)
class Verify(MessageWorkload):
    @property
    def buffers(self) -> tuple[Buffer, ...]:
        signature = byte_buffer("signature", "in", *self._signature_fields, _ROOM)
        return REPORT, LENGTHS, signature, MESSAGE, CONTEXT, self._pk("in")

    def random_input(self, name: str) -> Input:
        if name == TIMED_INPUT:
            return self._valid(name, "", self._timed_message)
        return self._valid(name, "", self._random(name, "message"), xi=self._random(name, "xi"))

    def _basic(self) -> Iterator[Input]:
        yield self._valid("empty-message", "a valid signature of an empty message", b"")
        yield self._valid("long-message", f"a valid signature of {len(LONG_MESSAGE):,} bytes", LONG_MESSAGE)
        yield self._damaged("damaged-z", "z", self.dsa.challenge_bytes)
        yield self._wrong_challenge("damaged-challenge-last", "last", self.dsa.challenge_bytes - 1)
        yield self._with_z("z-at-bound", "a last coefficient of z that equals the bound", -1, self.dsa.z_bound)
        yield self._with_z("z-at-minus-bound", "a first coefficient of z at minus the bound", 0, -self.dsa.z_bound)
        yield from self._malformed_hints()
        yield self._of_length("short-signature", "a valid signature, with a length that is one too small", -1)
        yield self._of_length("long-signature", "a valid signature, with a length that is one too large", 1)
        # Its length wraps to 0 in one byte, so that the context would pass for the start of the message.
        signature = self._forged(self._z(), [], message=TOO_LONG_CONTEXT + _TEXT)
        purpose = f"a context of {len(TOO_LONG_CONTEXT)} bytes"
        yield self._verifying("context-too-long", purpose, self._weak_key, signature, _TEXT, TOO_LONG_CONTEXT)

    def _further(self) -> Iterator[Input]:
        dsa, (challenge, z, _) = self.dsa, self._signature_fields
        purpose = f"a valid signature with a context of {len(LONG_CONTEXT)} bytes"
        yield self._valid("long-context", purpose, _TEXT, LONG_CONTEXT)
        yield self._valid("block-less-one", BLOCK_LESS_ONE, BLOCK_MESSAGE[:-1])
        yield self._valid("whole-block", WHOLE_BLOCK, BLOCK_MESSAGE)
        yield self._valid("candidate-q", CANDIDATE_Q, _TEXT, xi=numbered_seed(dsa.found.candidate_q))
        purpose = "a valid signature for whose challenge SampleInBall draws j = i"
        yield self._valid("largest-index", purpose, numbered_message(dsa.found.largest_index))
        yield self._with_w("rounding-tie", "gamma2, the last whose high part is 0", dsa.gamma2)
        yield self._with_w("rounding-wrap", "q - gamma2, the first whose high part wraps to 0", Q - dsa.gamma2)
        yield self._wrong_challenge("damaged-challenge-first", "first", 0)
        yield self._exchanged_challenge("damaged-challenge-twice")
        yield self._damaged("damaged-hint", "the first hint", challenge.size + z.size)
        signature = self._signature(TIMED_SEED, self._timed_message)
        purpose = "a valid signature of another message"
        yield self._verifying("damaged-message", purpose, self._timed_key, signature, flipped(self._timed_message, -1))
        extremes = [dsa.z_bound - 1, 1 - dsa.z_bound] * (dsa.columns * N // 2)
        purpose = "a valid signature whose z lies one inside its bound"
        yield self._under_weak_key("z-below-bound", purpose, self._forged(extremes, [_SOME_HINTS]))
        hints = [*[()] * (dsa.rows - 1), range(N - dsa.omega, N)]
        purpose = "a valid signature with omega hints, all in the last polynomial"
        yield self._under_weak_key("hints-at-omega", purpose, self._forged(self._z(), hints))
        purpose = "a valid signature with hints on coefficients whose low part is 0"
        yield self._under_weak_key("hints-on-zero", purpose, self._forged([0] * (dsa.columns * N), [(0, 1, N - 1)]))
        yield self._with_hints("hint-padding-last", "a last unused hint that is not 0", [], [0] * (dsa.omega - 1) + [1])
        purpose, in_each = "two hints of the last polynomial in falling order", [*_SOME_HINTS] * (dsa.rows - 1)
        yield self._with_hints(
            "hints-unordered-last", purpose, [_SOME_HINTS] * dsa.rows, [*in_each, *_SOME_HINTS[::-1]]
        )

    def _malformed_hints(self) -> Iterator[Input]:
        """One for each way in which HintBitUnpack (FIPS 204, algorithm 21) fails."""
        rows, omega, (low, high) = self.dsa.rows, self.dsa.omega, _SOME_HINTS
        yield self._with_hints("hints-unordered", "two hints in falling order", [_SOME_HINTS], [high, low])
        yield self._with_hints("hint-repeated", "a hint that occurs twice", [_SOME_HINTS], [low, low, high], [3] * rows)
        purpose = "a hint that occurs twice, and is right if it is applied twice"
        yield self._with_hints("hint-applied-twice", purpose, [(low, low, high)], [low, low, high])
        yield self._with_hints("hint-padding", "a first unused hint that is not 0", [_SOME_HINTS], [low, high, 1])
        yield self._with_hints("hint-count-falls", "a count of hints that falls", [(0,)], [0], [1, *[0] * (rows - 1)])
        # The surplus index is read from the first count, which is omega.
        hints, counts = [range(omega), *[()] * (rows - 2), (omega,)], [*[omega] * (rows - 1), omega + 1]
        yield self._with_hints("hints-above-omega", "a count of omega + 1 hints", hints, range(omega), counts)

    @property
    def _timed_message(self) -> bytes:
        return numbered_message(self.dsa.typical)

    @property
    def _timed_key(self) -> bytes:
        return oracle.key_pair(self.dsa, TIMED_SEED)[0]

    @property
    def _weak_key(self) -> bytes:
        return oracle.weak_key(self.dsa)

    def _signature(self, xi: bytes, message: bytes, context: bytes = b"") -> bytes:
        return oracle.signed(self.dsa, oracle.key_pair(self.dsa, xi)[1], message, context, bytes(SEED_BYTES)).data

    def _valid(self, name: str, purpose: str, message: bytes, context: bytes = b"", xi: bytes = TIMED_SEED) -> Input:
        pk, _ = oracle.key_pair(self.dsa, xi)
        return self._verifying(name, purpose, pk, self._signature(xi, message, context), message, context)

    def _damaged(self, name: str, where: str, index: int) -> Input:
        signature = flipped(self._signature(TIMED_SEED, self._timed_message), index)
        return self._verifying(name, f"a wrong bit in {where}", self._timed_key, signature, self._timed_message)

    def _of_length(self, name: str, purpose: str, excess: int) -> Input:
        message = self._timed_message
        signature = self._signature(TIMED_SEED, message)
        lengths = len(message), 0, len(signature) + excess
        contents = {"signature": signature, "message": message, "context": b"", "pk": self._timed_key}
        return self.case(name, purpose, lengths=lengths, **contents)

    def _wrong_challenge(self, name: str, where: str, index: int) -> Input:
        signature = flipped(self._forged(self._z(), [_SOME_HINTS]), index)
        return self._under_weak_key(name, f"a challenge that is wrong only in its {where} byte", signature)

    def _exchanged_challenge(self, name: str) -> Input:
        """The two bytes are a word apart, so the differences cancel in a sum or an XOR of bytes or of words."""
        signature = bytearray(self._forged(self._z(), [_SOME_HINTS]))
        signature[0], signature[8] = signature[8], signature[0]
        return self._under_weak_key(name, "a challenge with two of its bytes exchanged", bytes(signature))

    def _with_w(self, name: str, what: str, value: int) -> Input:
        signature = self._forged(oracle.response_for(self.dsa, value), [])
        return self._under_weak_key(name, f"a valid signature with a coefficient of w that is {what}", signature)

    def _with_z(self, name: str, purpose: str, index: int, value: int) -> Input:
        z = self._z()
        z[index] = value
        return self._under_weak_key(name, purpose, self._forged(z, [_SOME_HINTS]))

    def _with_hints(
        self, name: str, purpose: str, meant: list[Sequence[int]], indices: Sequence[int], counts: Sequence[int] = ()
    ) -> Input:
        """A signature that is valid with the hints `meant`, but has these indices, and any counts, in their place."""
        omega, signature = self.dsa.omega, self._forged(self._z(), meant)
        start = len(signature) - omega - self.dsa.rows
        encoded = bytes(indices).ljust(omega, b"\0") + (bytes(counts) or signature[start + omega :])
        return self._under_weak_key(name, purpose, signature[:start] + encoded)

    def _z(self) -> list[int]:
        """A response well inside its bound."""
        return [byte - 128 for byte in random_bytes("z", self.dsa.columns * N)]

    def _forged(self, z: Sequence[int], hints: Sequence[Sequence[int]], message: bytes = _TEXT) -> bytes:
        """A signature under the weak key. `hints` has the indices in each of the first polynomials."""
        rows = [*hints, *[()] * (self.dsa.rows - len(hints))]
        indices = bytes(itertools.chain(*rows))[: self.dsa.omega].ljust(self.dsa.omega, b"\0")
        return oracle.forged(self.dsa, message, z, rows) + indices + bytes(itertools.accumulate(map(len, rows)))

    def _under_weak_key(self, name: str, purpose: str, signature: bytes) -> Input:
        return self._verifying(name, purpose, self._weak_key, signature, _TEXT)

    def _verifying(
        self, name: str, purpose: str, pk: bytes, signature: bytes, message: bytes, context: bytes = b""
    ) -> Input:
        lengths = len(message), len(context), len(signature)
        return self.case(name, purpose, lengths=lengths, signature=signature, message=message, context=context, pk=pk)

    def _has_invalid_length(self, given: Input) -> bool:
        _, _, length = WORD.unpack(self.contents(given)["lengths"])
        return length != sum(field.size for field in self._signature_fields) or super()._has_invalid_length(given)

    def _expected(self, given: Input, report: Report) -> Expectation:
        contents = self.contents(given)
        _, _, length = WORD.unpack(contents["lengths"])
        valid = oracle.verifies(self.dsa, contents["pk"], *self._texts(given), contents["signature"][:length])
        return Expectation({}, refusal=None if valid else "the signature is invalid")
