"""The three ops of ML-KEM (FIPS 203) as workloads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from nttbench.ring.inputs import TIMED_INPUT
from nttbench.workloads.whole import kem_oracle as oracle
from nttbench.workloads.whole.base import Expectation, SchemeWorkload, numbered_seed, random_bytes
from nttbench.workloads.whole.buffers import REPORT, ByteBuffer, Field, Report, byte_buffer, flipped
from nttbench.workloads.whole.kem_oracle import SEED_BYTES, Kem, N, Q
from nttbench.workloads.workload import Buffer, Input, Role, Values

_ONES = b"\xff"
_LONG_SAMPLING = "a matrix of which one entry needs a fourth block of SHAKE128"
_SHARED_SECRET = byte_buffer("ss", "out", Field("K", SEED_BYTES, secret=True))


@dataclass(frozen=True)
class KemWorkload(SchemeWorkload):
    """What the ops share: their buffers, and the seeds d, z and m of an input."""

    kem: Kem

    @property
    def cycle_limit(self) -> int:
        return 400_000_000

    def _ek(self, role: Role) -> ByteBuffer:
        return byte_buffer("ek", role, Field("t", self.kem.vector_bytes), Field("rho", SEED_BYTES))

    def _dk(self, role: Role) -> ByteBuffer:
        size = self.kem.vector_bytes
        public = Field("ek", size + SEED_BYTES), Field("H(ek)", SEED_BYTES)
        return byte_buffer("dk", role, Field("s", size, secret=True), *public, Field("z", SEED_BYTES, secret=True))

    def _ct(self, role: Role) -> ByteBuffer:
        kem = self.kem
        return byte_buffer("ct", role, Field("u", kem.k * kem.du * N // 8), Field("v", kem.dv * N // 8))

    def _seeds(self, name: str) -> tuple[bytes, bytes]:
        """d with z, and m. Those of the timed input count up from 0."""
        count = 3 * SEED_BYTES
        seeds = bytes(range(count)) if name == TIMED_INPUT else random_bytes(f"{self.kem.oracle}/{name}", count)
        return seeds[:-SEED_BYTES], seeds[-SEED_BYTES:]

    def _long_sampling_coins(self) -> bytes:
        return numbered_seed(self.kem.long_sampling) + bytes(SEED_BYTES)

    def _near_ties(self) -> Iterator[tuple[str, str, bytes]]:
        """The name, the purpose and the m of each input on which a rough Compress rounds wrongly."""
        for part, number in (("u", self.kem.u_near_ties), ("v", self.kem.v_near_ties)):
            purpose = f"coefficients of {part} on both sides of a tie in Compress"
            yield f"{part}-near-ties", purpose, numbered_seed(number)


@dataclass(frozen=True)
class KemKeygen(KemWorkload):
    published = "the matrix's seed rho"

    @property
    def buffers(self) -> tuple[Buffer, ...]:
        coins = byte_buffer("coins", "in", Field("d", SEED_BYTES, secret=True), Field("z", SEED_BYTES, secret=True))
        return REPORT, self._ek("out"), self._dk("out"), coins

    def random_input(self, name: str) -> Input:
        return self.case(name, "", coins=self._seeds(name)[0])

    def published_values(self, given: Input, outputs: Values) -> tuple[bytes, ...]:
        ek, _ = oracle.key_pair(self.kem, self.contents(given)["coins"])
        return (ek[-SEED_BYTES:],)

    def _basic(self) -> Iterator[Input]:
        yield self.case("long-sampling", _LONG_SAMPLING, coins=self._long_sampling_coins())
        yield self.case("all-ones", "seeds with every bit set", coins=_ONES * (2 * SEED_BYTES))

    def _further(self) -> Iterator[Input]:
        yield self.random_input("random-3")
        yield self.random_input("random-4")

    def _expected(self, given: Input, report: Report) -> Expectation:
        ek, dk = oracle.key_pair(self.kem, self.contents(given)["coins"])
        return Expectation({"ek": ek, "dk": dk}, drawn=2 * SEED_BYTES)


@dataclass(frozen=True)
class Encaps(KemWorkload):
    @property
    def buffers(self) -> tuple[Buffer, ...]:
        coins = byte_buffer("coins", "in", Field("m", SEED_BYTES, secret=True))
        return REPORT, self._ct("out"), _SHARED_SECRET, self._ek("in"), coins

    def random_input(self, name: str) -> Input:
        coins, m = self._seeds(name)
        return self.case(name, "", ek=oracle.key_pair(self.kem, coins)[0], coins=m)

    def _basic(self) -> Iterator[Input]:
        ek, _ = oracle.key_pair(self.kem, self._long_sampling_coins())
        count = self.kem.k * N
        yield self.case("long-sampling", _LONG_SAMPLING, ek=ek, coins=bytes(SEED_BYTES))
        yield self._changed_key("largest-ek", "a key whose coefficients are all q - 1", range(count), Q - 1)
        yield self._changed_key("invalid-ek-first", "a key whose first coefficient is q", [0], Q)
        yield self._changed_key("invalid-ek-last", "a key whose last coefficient is q", [count - 1], Q)

    def _further(self) -> Iterator[Input]:
        yield self._changed_key("zero-ek", "a key whose coefficients are all 0", range(self.kem.k * N), 0)
        yield self._changed_key("invalid-ek-4095", "a key with one coefficient of 4095", [N + 1], 4095)
        ek = self.contents(self.random_input(TIMED_INPUT))["ek"]
        yield self.case("all-ones", "a seed m with every bit set", ek=ek, coins=_ONES * SEED_BYTES)
        for name, purpose, m in self._near_ties():
            yield self.case(name, purpose, ek=ek, coins=m)
        yield self.random_input("random-3")

    def _changed_key(self, name: str, purpose: str, places: Iterable[int], value: int) -> Input:
        """The timed input, with these coefficients of its key set to the value."""
        timed = self.contents(self.random_input(TIMED_INPUT))
        return self.case(name, purpose, ek=_with_coefficients(timed["ek"], places, value), coins=timed["coins"])

    def _expected(self, given: Input, report: Report) -> Expectation:
        contents = self.contents(given)
        ct, ss = oracle.encapsulated(self.kem, contents["ek"], contents["coins"])
        if oracle.passes_modulus_check(self.kem, contents["ek"]):
            return Expectation({"ct": ct, "ss": ss}, SEED_BYTES)
        return Expectation(
            {"ct": ct, "ss": ss}, SEED_BYTES, "ek fails the modulus check of FIPS 203", is_key_check=True
        )


@dataclass(frozen=True)
class Decaps(KemWorkload):
    @property
    def buffers(self) -> tuple[Buffer, ...]:
        return REPORT, _SHARED_SECRET, self._ct("in"), self._dk("in")

    def random_input(self, name: str) -> Input:
        return self._exchange(name, "", *self._seeds(name))

    def _basic(self) -> Iterator[Input]:
        """A change in a coefficient's lowest bit leaves the message, so only the comparison of that byte shows it."""
        yield self._damaged_ciphertext("damaged-ct-first", "its first byte", (0, 0))
        yield self._damaged_ciphertext("damaged-ct-last", "its last byte", (-1, 8 - self.kem.dv))
        yield self._damaged_key("invalid-dk-first", "the first byte of H(ek)", -2 * SEED_BYTES)
        yield self._damaged_key("invalid-dk-last", "the last byte of H(ek)", -SEED_BYTES - 1)

    def _further(self) -> Iterator[Input]:
        u, v = self._ct("in").fields
        dk = self.contents(self.random_input(TIMED_INPUT))["dk"]
        yield self._damaged_ciphertext("damaged-ct-middle", "the first byte of v", (u.size, 0))
        for index in range(self.kem.k):
            last = (index + 1) * u.size // self.kem.k - 1
            yield self._damaged_ciphertext(f"damaged-ct-u{index}", f"the last byte of u[{index}]", (last, 0))
        yield self._damaged_twice("damaged-ct-twice")
        for name, purpose, m in self._near_ties():
            yield self._exchange(name, purpose, self._seeds(TIMED_INPUT)[0], m)
        yield self._damaged_key("invalid-dk-rho", "the last byte of its ek", -2 * SEED_BYTES - 1)
        yield self._exchange("long-sampling", _LONG_SAMPLING, self._long_sampling_coins(), bytes(SEED_BYTES))
        yield self.case("all-zero", "a ciphertext of zeros", ct=b"", dk=dk)
        yield self.case("all-ones", "a ciphertext with every bit set", ct=_ONES * (u.size + v.size), dk=dk)
        yield self.random_input("random-3")

    def _exchange(self, name: str, purpose: str, coins: bytes, m: bytes) -> Input:
        ek, dk = oracle.key_pair(self.kem, coins)
        return self.case(name, purpose, ct=oracle.encapsulated(self.kem, ek, m)[0], dk=dk)

    def _damaged_ciphertext(self, name: str, where: str, *places: tuple[int, int]) -> Input:
        """The timed input, with a bit changed at each place, which is a byte and a bit of it."""
        timed = self.contents(self.random_input(TIMED_INPUT))
        ct = timed["ct"]
        for index, bit in places:
            ct = flipped(ct, index, bit)
        purpose = f"a ciphertext with a wrong bit in {where}, so ss must be the implicit rejection J(z, ct)"
        return self.case(name, purpose, ct=ct, dk=timed["dk"])

    def _damaged_twice(self, name: str) -> Input:
        """One bit is set and one cleared, whole words apart, so the differences cancel in a sum or an XOR."""
        ct, step = self.contents(self.random_input(TIMED_INPUT))["ct"], 8 * self.kem.du
        other = next(index for index in range(0, len(ct), step) if (ct[index] ^ ct[0]) & 1)
        return self._damaged_ciphertext(name, "each of two bytes", (0, 0), (other, 0))

    def _damaged_key(self, name: str, where: str, index: int) -> Input:
        timed = self.contents(self.random_input(TIMED_INPUT))
        return self.case(name, f"a key with a wrong bit in {where}", ct=timed["ct"], dk=flipped(timed["dk"], index))

    def _expected(self, given: Input, report: Report) -> Expectation:
        contents = self.contents(given)
        outputs = {"ss": oracle.decapsulated(self.kem, contents["dk"], contents["ct"])}
        if oracle.passes_hash_check(self.kem, contents["dk"]):
            return Expectation(outputs)
        return Expectation(outputs, refusal="dk fails the hash check of FIPS 203", is_key_check=True)


def _with_coefficients(key: bytes, places: Iterable[int], value: int) -> bytes:
    """The key with these of its 12-bit coefficients set to the value."""
    bits = int.from_bytes(key, "little")
    for place in places:
        bits = bits & ~(0xFFF << 12 * place) | value << 12 * place
    return bits.to_bytes(len(key), "little")
