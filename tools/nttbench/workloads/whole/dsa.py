"""What the ops of ML-DSA (FIPS 204) share, and its key generation as a workload."""

from collections.abc import Iterator
from dataclasses import dataclass

from nttbench.ring.inputs import TIMED_INPUT
from nttbench.workloads.whole import dsa_oracle as oracle
from nttbench.workloads.whole.base import Expectation, SchemeWorkload, numbered_seed, random_bytes
from nttbench.workloads.whole.buffers import REPORT, WORD, ByteBuffer, Field, Report, byte_buffer
from nttbench.workloads.whole.dsa_oracle import LONGEST_CONTEXT, SEED_BYTES, Dsa, N
from nttbench.workloads.workload import Buffer, Input, Role, Values

NO_CONTEXT = 0x7FFFFFFF  # What a call returns that was given a context, if its function has no argument for one.
REFUSED = -32  # What it returns for a length that is invalid, if its function has no argument for that length.
OTHER_MESSAGE = NO_CONTEXT - 1  # What it returns if the signed or opened message is not the one that it was given.
TIMED_SEED = bytes(range(SEED_BYTES))
LENGTHS = Buffer("lengths", WORD, 3, "in", secret=False)  # Of the message, the context and the signature.
MESSAGE = byte_buffer("message", "in", Field("M", 1024))
CONTEXT = byte_buffer("context", "in", Field("ctx", LONGEST_CONTEXT + 1))
LONG_MESSAGE = random_bytes("long-message", MESSAGE.length)
BLOCK_MESSAGE = LONG_MESSAGE[: 136 - 64 - 2]  # After tr and an empty context, it fills one block of SHAKE256.
LONG_CONTEXT = random_bytes("long-context", LONGEST_CONTEXT)
TOO_LONG_CONTEXT = random_bytes("long-context", CONTEXT.length)
CANDIDATE_Q = "a matrix with a candidate that equals q, which must be rejected"
BLOCK_LESS_ONE = "a message that leaves one byte of a block of SHAKE256 for all of the padding"
WHOLE_BLOCK = "a message that ends with a block of SHAKE256"


def numbered_message(number: int) -> bytes:
    """Bytes 0 to 31, with the number's lowest byte in the first. Its higher bytes are XORed into the next ones."""
    return (int.from_bytes(bytes(range(32)), "little") ^ number).to_bytes(32, "little")


@dataclass(frozen=True)
class DsaWorkload(SchemeWorkload):
    """What the ops share: their buffers, and the seeds of an input."""

    dsa: Dsa

    @property
    def cycle_limit(self) -> int:
        return 1_000_000_000

    def _pk(self, role: Role) -> ByteBuffer:
        return byte_buffer("pk", role, Field("rho", SEED_BYTES), Field("t1", self.dsa.rows * 10 * N // 8))

    def _sk(self, role: Role) -> ByteBuffer:
        dsa = self.dsa
        small = (2 * dsa.eta).bit_length() * N // 8
        return byte_buffer(
            "sk",
            role,
            Field("rho", SEED_BYTES),
            Field("K", SEED_BYTES, secret=True),
            Field("tr", 2 * SEED_BYTES),
            Field("s1", dsa.columns * small, secret=True),
            Field("s2", dsa.rows * small, secret=True),
            Field("t0", dsa.rows * 13 * N // 8, secret=True),
        )

    @property
    def _signature_fields(self) -> tuple[Field, ...]:
        dsa = self.dsa
        z = Field("z", dsa.columns * dsa.gamma1.bit_length() * N // 8)
        return Field("the challenge", dsa.challenge_bytes), z, Field("the hints", dsa.omega + dsa.rows)

    def _random(self, name: str, what: str) -> bytes:
        return random_bytes(f"{self.dsa.oracle}/{name}/{what}", SEED_BYTES)


@dataclass(frozen=True)
class MessageWorkload(DsaWorkload):
    """An op that takes a message and a context."""

    def _is_skipped(self, given: Input, report: Report) -> bool:
        if self.interface.strict:
            return False
        if report.returned == REFUSED:
            return self._has_invalid_length(given)
        return report.returned == NO_CONTEXT and bool(self._texts(given)[1])

    def _fault(self, given: Input, outputs: Values) -> str | None:
        if Report.of(outputs).returned == OTHER_MESSAGE:
            return "the call returned 0 for success, but the message that it gave back has other bytes or length"
        return super()._fault(given, outputs)

    def _has_invalid_length(self, given: Input) -> bool:
        return len(self._texts(given)[1]) > LONGEST_CONTEXT

    def _texts(self, given: Input) -> tuple[bytes, bytes]:
        """The message and the context."""
        contents = self.contents(given)
        message_length, context_length, _ = WORD.unpack(contents["lengths"])
        return contents["message"][:message_length], contents["context"][:context_length]


@dataclass(frozen=True)
class DsaKeygen(DsaWorkload):
    published = "the matrix's seed rho"

    @property
    def buffers(self) -> tuple[Buffer, ...]:
        coins = byte_buffer("coins", "in", Field("xi", SEED_BYTES, secret=True))
        return REPORT, self._pk("out"), self._sk("out"), coins

    def random_input(self, name: str) -> Input:
        return self.case(name, "", coins=TIMED_SEED if name == TIMED_INPUT else self._random(name, "xi"))

    def published_values(self, given: Input, outputs: Values) -> tuple[bytes, ...]:
        pk, _ = oracle.key_pair(self.dsa, self.contents(given)["coins"])
        return (pk[:SEED_BYTES],)

    def _basic(self) -> Iterator[Input]:
        found = self.dsa.found
        purpose = "a secret polynomial whose sampling needs one more block of SHAKE256 than the least"
        yield self.case("long-sampling", purpose, coins=numbered_seed(found.long_sampling))
        yield self.case("candidate-q", CANDIDATE_Q, coins=numbered_seed(found.candidate_q))

    def _further(self) -> Iterator[Input]:
        purpose = "a coefficient of t whose low part is 2^12, where Power2Round must round down"
        yield self.case("rounding-tie", purpose, coins=numbered_seed(self.dsa.found.rounding_tie))
        yield self.case("all-ones", "a seed with every bit set", coins=b"\xff" * SEED_BYTES)

    def _expected(self, given: Input, report: Report) -> Expectation:
        pk, sk = oracle.key_pair(self.dsa, self.contents(given)["coins"])
        return Expectation({"pk": pk, "sk": sk}, drawn=SEED_BYTES)
