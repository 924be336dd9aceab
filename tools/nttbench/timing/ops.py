"""An instruction, as far as its time depends on it."""

from collections.abc import Hashable
from typing import NamedTuple

from nttbench.catalog.costs import CostKind
from nttbench.riscv.instructions import BRANCHES, LOADS, STORES

Register = Hashable  # A number or a name, which may be a virtual one.
Bits = tuple[int | None, int | None]

_BRANCH_ALIASES = ("beqz", "bnez", "bltz", "bgez", "blez", "bgtz", "bgt", "ble", "bgtu", "bleu")
_MNEMONICS: dict[CostKind, tuple[str, ...]] = {
    "compare": ("slt", "slti", "sltu", "sltiu", "seqz", "snez", "sltz", "sgtz"),
    "shift_left": ("sll", "slli", "sllw", "slliw"),
    "shift_right": ("srl", "srli", "srlw", "srliw", "sra", "srai", "sraw", "sraiw"),
    "mul": ("mul",),
    "mulh": ("mulh", "mulhu", "mulhsu"),
    "mulw": ("mulw",),
    "div": ("div", "divu", "divw", "divuw", "rem", "remu", "remw", "remuw"),
    "load": tuple(LOADS),
    "store": tuple(STORES),
    "branch": (*BRANCHES, *_BRANCH_ALIASES),
    "jal": ("jal", "j", "call", "tail"),
    "jalr": ("jalr", "jr", "ret"),
}
_KINDS = {mnemonic: kind for kind, mnemonics in _MNEMONICS.items() for mnemonic in mnemonics}
JUMPS = frozenset(["taken", "jal", "jalr"])


def kind_of(mnemonic: str, taken: bool = False) -> CostKind:
    """The row of `[costs]` that an instruction belongs to. One that no other row takes is `alu`."""
    kind = _KINDS.get(mnemonic, "alu")
    return "taken" if taken and kind == "branch" else kind


class TimedOp(NamedTuple):
    """One instruction that runs. A register that it does not have is None.

    `size` is in bytes, and `distance` is that of a shift. `zeros` has the leading zeros of the values in rs1 and rs2,
    or None for the worst case. `target` is where a jump or a taken branch goes, if that is known.
    """

    kind: CostKind
    rd: Register = None
    rs1: Register = None
    rs2: Register = None
    size: int = 4
    distance: int = 0
    zeros: Bits = (None, None)
    target: int | None = None

    @staticmethod
    def of(
        mnemonic: str,
        rd: Register = None,
        rs1: Register = None,
        rs2: Register = None,
        *,
        size: int = 4,
        distance: int = 0,
        zeros: Bits = (None, None),
        taken: bool = False,
        constant: bool = False,
        target: int | None = None,
    ) -> "TimedOp":
        """The operation of a mnemonic or an alias. Register 0, or "zero", is never waited for.

        A `constant` load reads a table, which may lie in a slower memory than the data.
        """
        written = None if rd in (0, "zero") else rd
        kind = kind_of(mnemonic, taken)
        if constant and kind == "load":
            kind = "constant"
        return TimedOp(kind, written, rs1, rs2, size, distance, zeros, target)
