"""The hardware that goes onto a board: one design for the bitstream and for the virtual board."""

from dataclasses import dataclass, replace

from nttbench.catalog.boards import Board
from nttbench.catalog.cores import Core
from nttbench.catalog.system import System
from nttbench.errors import UsageError
from nttbench.files import shipped
from nttbench.rtl.accel import system_design
from nttbench.rtl.bundle import bundle
from nttbench.rtl.design import RtlDesign, assignments

TOP = "board_top"
IDENTITY_BYTES = 48
_KEY_BYTES = 8
_CORE_KEY_BYTES = 4  # The part of the key that leaves out any accelerator.


@dataclass(frozen=True)
class Identity:
    """What a bitstream says of itself: a hash of all its RTL and parameters, and a label for people."""

    key: bytes
    label: str

    @staticmethod
    def parse(data: bytes) -> "Identity":
        return Identity(data[:_KEY_BYTES], data[_KEY_BYTES:].rstrip(b"\0").decode("ascii", "replace"))

    def same_but_for_accelerator(self, other: "Identity") -> bool:
        return self.key[:_CORE_KEY_BYTES] == other.key[:_CORE_KEY_BYTES]

    def __bytes__(self) -> bytes:
        return (self.key + self.label.encode("ascii", "replace")).ljust(IDENTITY_BYTES, b"\0")[:IDENTITY_BYTES]


def soc_design(system: System) -> RtlDesign:
    """The core inside our SoC."""
    sources = sorted(shipped("cores", "soc").glob("*.v"))
    core = system.core
    memory = {"WAIT_STATES": core.spec.wait_states}
    if core.is_pipelined:
        memory |= {"FETCH_WAIT_STATES": core.spec.fetch_wait_states, "SHARED": int(not core.has_fetch_port)}
    return system_design(system).under("soc", sources, **memory)


def check_suits_board(core: Core, board: Board) -> None:
    """Refuses a core that cannot go onto this board with the memory that it asks for."""
    if not core.has_rtl:
        raise UsageError(f"{core.name} has no RTL here, so it cannot go onto an FPGA")
    if core.spec.wait_states == 0 and not core.is_pipelined:
        raise UsageError("a board's RAM answers one cycle late, so it needs at least 1 wait state")
    if core.has_fetch_port and not board.has_dual_port_ram:
        raise UsageError(
            f"the RAM of {board.name} has one port, and {core.name} has a fetch port beside its data port\n"
            "  add --memory-ports shared, or choose a board with dual-port RAM, such as ulx3s"
        )


def board_design(system: System, board: Board) -> RtlDesign:
    """All the RTL of a system on a board, with its identity built in."""
    design = _nameless(system, board)
    literal = f"{8 * IDENTITY_BYTES}'h{bytes(identity(system, board))[::-1].hex()}"
    return replace(design, defines={**design.defines, "BOARD_IDENTITY": literal})


def identity(system: System, board: Board) -> Identity:
    """What a bitstream of this system on this board must say of itself."""
    without_accel = bytes.fromhex(bundle(_nameless(System(system.core), board)).key)
    whole = bytes.fromhex(bundle(_nameless(system, board)).key)
    key = without_accel[:_CORE_KEY_BYTES] + whole[_CORE_KEY_BYTES:_KEY_BYTES]
    name = "+".join(filter(None, (system.core.name, system.accel_name)))
    return Identity.parse(bytes(Identity(key, f"{name} on {board.name}")))


def _nameless(system: System, board: Board) -> RtlDesign:
    """All the RTL of a system on a board, before it is given the identity that is a hash of this."""
    check_suits_board(system.core, board)
    soc = soc_design(system)
    common = sorted(shipped("cores", "boards", "common").glob("*.v"))
    macros: dict[str, int | str] = {
        "SOC_PARAMETERS": assignments(soc.parameters),
        "BOARD_RAM_BYTES": board.spec.ram_bytes,
        "BOARD_BIT_CYCLES": board.bit_length(board.clock_mhz),
    }
    if system.core.has_fetch_port:
        macros["BOARD_FETCH_PORT"] = 1
    design = soc.under(TOP, [*common, *(board.folder / name for name in board.spec.sources)])
    return replace(design, defines=design.defines | macros, folders=(*design.folders, board.folder))
