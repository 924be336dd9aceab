"""Boards: a board.toml, or one of its variants. docs/fpga.md explains each key."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from nttbench.catalog.lookup import chosen_variants, look_up
from nttbench.catalog.manifest import Line, ManifestSection, RelativePath, inside, overlay, parse
from nttbench.catalog.toml import Toml, read_toml
from nttbench.errors import UsageError, unknown_name
from nttbench.files import shipped

MANIFEST = "board.toml"
MAX_RAM_BYTES = 8 << 20  # The loader's addresses have 24 bits, and one of them is the end of the RAM.
_LEAST_BIT_CYCLES = 8  # With fewer, the receiver cannot find the middle of a bit.

FamilyName = Literal["xc7", "ice40", "ecp5"]
PartName = Annotated[str, Field(pattern=r"^\w[\w.:+-]*$")]  # It becomes a word of a Tcl command.
Megahertz = Annotated[float, Field(gt=0, le=2000)]

_PINS_SUFFIXES: dict[FamilyName, str] = {"xc7": ".xdc", "ice40": ".pcf", "ecp5": ".lpf"}
_NEXTPNR_DEVICES: dict[FamilyName, tuple[str, ...]] = {
    "ice40": ("lp384", "lp1k", "lp4k", "lp8k", "hx1k", "hx4k", "hx8k", "up3k", "up5k", "u1k", "u2k", "u4k"),
    "ecp5": ("12k", *(f"{series}{size}k" for series in ("", "um-", "um5g-") for size in (25, 45, 85))),
}


class BoardSection(ManifestSection):
    """The keys of a board.toml."""

    description: str = ""
    family: FamilyName
    device: PartName
    package: PartName | None = None
    sources: list[RelativePath] = Field(default_factory=lambda: ["board_top.v"])
    pins: RelativePath
    script: RelativePath | None = None
    oscillator_mhz: Megahertz
    clock_mhz: Megahertz | None = None
    baud: Annotated[int, Field(gt=0)] = 1_000_000
    ram_bytes: Annotated[int, Field(gt=0, le=MAX_RAM_BYTES, multiple_of=1024)] = 128 << 10
    programmer: list[Line] = Field(default_factory=list)
    variants: dict[str, Toml] = Field(default_factory=dict)


@dataclass(frozen=True)
class Board:
    """One variant of a board. `spec` is its manifest, which lies in `folder`."""

    name: str
    folder: Path
    spec: BoardSection

    @property
    def clock_mhz(self) -> float:
        return self.spec.clock_mhz or self.spec.oscillator_mhz

    @property
    def has_dual_port_ram(self) -> bool:
        """Whether its RAM can serve a fetch beside a load or store. That of an iCE40 cannot."""
        return self.spec.family != "ice40"

    def bit_length(self, mhz: float) -> int:
        """The periods of such a clock in one bit on the serial line."""
        periods, rest = divmod(round(mhz * 1e6), self.spec.baud)
        if rest or periods < _LEAST_BIT_CYCLES:
            raise UsageError(
                f"a bit at {self.spec.baud:,} baud lasts {mhz * 1e6 / self.spec.baud:g} cycles of {mhz:g} MHz; "
                f"choose a `baud` that makes it a whole number, at least {_LEAST_BIT_CYCLES}"
            )
        return periods


@functools.cache
def builtin_boards() -> dict[str, Board]:
    manifests = sorted(shipped("cores", "boards").glob(f"*/{MANIFEST}"))
    return {name: board for path in manifests for name, board in _load(path).items()}


def find_board(text: str) -> Board:
    """The board that NAME[:VARIANT] names."""
    builtin = {name: {name: board} for name, board in builtin_boards().items()}
    boards, variant = look_up(text, "board", MANIFEST, "docs/fpga.md", builtin, _load)
    return chosen_variants(boards, variant)[0]


def _load(path: Path) -> dict[str, Board]:
    """The board that is named after its folder, then its variants. One that changes nothing is an alias."""
    table, folder = read_toml(path), path.resolve().parent
    with inside(path):
        changes = {folder.name: {}, **parse(BoardSection, table).variants}
        boards = {
            name: Board(name if own else folder.name, folder, parse(BoardSection, overlay(table, own)))
            for name, own in changes.items()
        }
        for board in boards.values():
            _check(board)
        return boards


def _check(board: Board) -> None:
    spec = board.spec
    for mhz in (board.clock_mhz, spec.oscillator_mhz):
        board.bit_length(mhz)
    key, value = ("script", spec.script) if spec.family == "xc7" else ("package", spec.package)
    if not value:
        raise UsageError(f"a board of the {spec.family} family needs `{key}`")
    if (devices := _NEXTPNR_DEVICES.get(spec.family)) and spec.device not in devices:
        raise unknown_name(f"{spec.family} device", spec.device, devices)
    if not spec.pins.lower().endswith(suffix := _PINS_SUFFIXES[spec.family]):
        raise UsageError(f"`pins` must be a {suffix} file for the {spec.family} family, not {spec.pins}")
    for name in filter(None, (*spec.sources, spec.pins, spec.script)):
        if not (board.folder / name).is_file():
            raise UsageError(f"no file {board.folder / name}")
