"""What a permutation is written for."""

from typing import NamedTuple

from nttbench.codegen.assembler.target import Target
from nttbench.codegen.keccak.lanes import LANE_BITS
from nttbench.riscv.isa import Isa


class KeccakTarget(NamedTuple):
    """A target, and whether its ISA has the `andn`, `orn` and `rori` of Zbb or Zbkb.

    Code that `interleaves` holds a lane as its even and its odd bits, and not as its two halves.
    """

    target: Target
    has_bit_instructions: bool
    interleaves: bool = False

    @staticmethod
    def of(target: Target, isa: Isa) -> "KeccakTarget":
        return KeccakTarget(target, isa.has("zbb") or isa.has("zbkb"))

    @property
    def rotates_words(self) -> bool:
        """Whether one `rori` rotates each word of a lane."""
        return self.has_bit_instructions and (self.interleaves or self.target.xlen == LANE_BITS)

    @property
    def words(self) -> range:
        """The words of a lane, from the least significant."""
        return range(LANE_BITS // self.target.xlen)

    @property
    def word_bytes(self) -> int:
        return self.target.xlen // 8

    @property
    def load(self) -> str:
        return self.target.load(self.target.xlen)

    @property
    def store(self) -> str:
        return self.target.store(self.target.xlen)
