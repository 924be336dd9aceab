"""ML-DSA's signing as a workload. Its edge inputs take as few rounds as their purpose allows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from nttbench.ring.inputs import TIMED_INPUT, WARM_UP_INPUT
from nttbench.workloads.whole import dsa_oracle as oracle
from nttbench.workloads.whole.base import Expectation, Facts, numbered_seed, random_bytes
from nttbench.workloads.whole.buffers import REPORT, Field, Report, byte_buffer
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
from nttbench.workloads.whole.dsa_oracle import LONGEST_CONTEXT, SEED_BYTES, N, Signature
from nttbench.workloads.workload import Buffer, Input, Values

_NO_RND = bytes(SEED_BYTES)


@dataclass(frozen=True)
class Sign(MessageWorkload):
    published = "the challenge of each round"

    @property
    def buffers(self) -> tuple[Buffer, ...]:
        signature = byte_buffer("signature", "out", *self._signature_fields)
        coins = byte_buffer("coins", "in", Field("rnd", SEED_BYTES, secret=True))
        return REPORT, signature, LENGTHS, MESSAGE, CONTEXT, self._sk("in"), coins

    def random_input(self, name: str) -> Input:
        if name == TIMED_INPUT:
            return self._numbered(name, "", self.dsa.typical)
        xi = numbered_seed(self.dsa.found.warm_up) if name == WARM_UP_INPUT else self._random(name, "xi")
        message, rnd = self._random(name, "message"), self._random(name, "rnd")
        return self._signing(name, "random bytes in rnd", self._key(xi), message, rnd=rnd)

    def numbered_input(self, number: int) -> Input:
        """The timed input with another message."""
        return self._numbered(f"message-{number}", "", number)

    def published_values(self, given: Input, outputs: Values) -> tuple[bytes, ...]:
        report = Report.of(outputs)
        return () if report.returned else self._signature(given, report).challenges

    def facts(self, calls: Sequence[tuple[Input, Values]]) -> Facts:
        timed, outputs = calls[0]
        return replace(super().facts(calls), rounds=self._signature(timed, Report.of(outputs)).rounds)

    def _basic(self) -> Iterator[Input]:
        found = self.dsa.found
        sk = self._key(numbered_seed(found.empty_message))
        yield self._signing("empty-message", "an empty message", sk, b"")
        sk = self._key(numbered_seed(found.long_message))
        yield self._signing("long-message", f"a message of {len(LONG_MESSAGE):,} bytes", sk, LONG_MESSAGE)
        sk, message = self._key(numbered_seed(found.long_context)), numbered_message(0)
        yield self._signing("long-context", f"a context of {len(LONG_CONTEXT)} bytes", sk, message, LONG_CONTEXT)
        yield self._signing("context-too-long", "", sk, message, TOO_LONG_CONTEXT)

    def _further(self) -> Iterator[Input]:
        found = self.dsa.found
        yield from self._rounds_at_bounds()
        purpose = "a coefficient of w0 - c s2 + c t0 that equals"
        yield self._numbered("low-at-gamma2", f"{purpose} gamma2, and needs no hint", found.low_at_gamma2)
        yield self._numbered("low-at-minus-gamma2", f"{purpose} -gamma2, and needs a hint", found.low_at_minus_gamma2)
        purpose = f"{purpose} -gamma2, and needs no hint as w1 is 0"
        yield self._numbered("zero-at-minus-gamma2", purpose, found.zero_at_minus_gamma2)
        sk = self._key(numbered_seed(found.block_less_one))
        yield self._signing("block-less-one", BLOCK_LESS_ONE, sk, BLOCK_MESSAGE[:-1])
        yield self._signing("whole-block", WHOLE_BLOCK, self._key(numbered_seed(found.whole_block)), BLOCK_MESSAGE)
        sk = self._key(numbered_seed(found.candidate_q))
        yield self._signing("candidate-q", CANDIDATE_Q, sk, numbered_message(found.with_candidate_q))

    def _rounds_at_bounds(self) -> Iterator[Input]:
        found, rejected, accepted = self.dsa.found, "a first round that fails only as", "a round that passes though"
        yield self._numbered("z-at-bound", f"{rejected} the norm of z equals its bound", found.z_at_bound)
        yield self._numbered("r0-at-bound", f"{rejected} the norm of r0 equals its bound", found.r0_at_bound)
        yield self._numbered("hints-above-omega", f"{rejected} it has omega + 1 hints", found.hints_above_omega)
        yield self._numbered("z-below-bound", f"{accepted} z is one below its bound", found.z_below_bound)
        yield self._numbered("r0-below-bound", f"{accepted} r0 is one below its bound", found.r0_below_bound)
        yield self._numbered("hints-at-omega", f"{accepted} it has omega hints", found.hints_at_omega)
        if found.large_ct0 is not None:  # In the larger sets, tau 2^12 is below gamma2, so no key reaches the bound.
            purpose = f"a key with an extreme t0, and {rejected} c t0 reaches gamma2"
            yield self._signing("large-ct0", purpose, self._extreme_key(), numbered_message(found.large_ct0))

    def _key(self, xi: bytes) -> bytes:
        return oracle.key_pair(self.dsa, xi)[1]

    def _extreme_key(self) -> bytes:
        """The timed key, with the first polynomial of t0 at the ends of its range, and the others 0."""
        first = [0x1FFF if byte & 1 else 0 for byte in random_bytes("t0", N)]
        codes = [*first, *[1 << 12] * (N * (self.dsa.rows - 1))]
        t0 = sum(code << 13 * index for index, code in enumerate(codes)).to_bytes(13 * len(codes) // 8, "little")
        return self._key(TIMED_SEED)[: -len(t0)] + t0

    def _numbered(self, name: str, purpose: str, number: int) -> Input:
        return self._signing(name, purpose, self._key(TIMED_SEED), numbered_message(number))

    def _signing(
        self, name: str, purpose: str, sk: bytes, message: bytes, context: bytes = b"", rnd: bytes = _NO_RND
    ) -> Input:
        lengths = len(message), len(context)
        return self.case(name, purpose, lengths=lengths, message=message, context=context, sk=sk, coins=rnd)

    def _is_deterministic(self, report: Report) -> bool:
        return not self.interface.strict and report.drawn == 0

    def _signature(self, given: Input, report: Report) -> Signature:
        contents = self.contents(given)
        rnd = _NO_RND if self._is_deterministic(report) else contents["coins"]
        return oracle.signed(self.dsa, contents["sk"], *self._texts(given), rnd)

    def _expected(self, given: Input, report: Report) -> Expectation:
        if self._has_invalid_length(given):
            return Expectation({}, refusal=f"the context has more than {LONGEST_CONTEXT} bytes")
        drawn = 0 if self._is_deterministic(report) else SEED_BYTES
        return Expectation({"signature": self._signature(given, report).data}, drawn)

    def _fault(self, given: Input, outputs: Values) -> str | None:
        report, size = Report.of(outputs), self.buffer("signature").length
        if fault := super()._fault(given, outputs):
            return fault
        if report.returned == 0 and report.signature_length != size:
            return f"the call gave {report.signature_length} as the signature's length, expected {size}"
        return None
