"""A piece of hardware, as its manifests describe it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from nttbench.rtl.verilator_flags import VerilatorFlag


@dataclass(frozen=True)
class RtlDesign:
    """What Verilator or Yosys needs to read a piece of hardware.

    `parameters` are those of `top`. `folders` hold the manifests, where data files are looked for first.
    `flags` are for Verilator alone. Headers are sought in `include_first`, the sources' folders, and then `include`.
    So are modules, but not in the folders of `headers_only`.
    """

    top: str
    sources: tuple[Path, ...]
    include: tuple[Path, ...] = ()
    defines: dict[str, int | str] = field(default_factory=dict)
    parameters: dict[str, int] = field(default_factory=dict)
    folders: tuple[Path, ...] = ()
    flags: tuple[VerilatorFlag, ...] = ()
    include_first: tuple[Path, ...] = ()
    headers_only: tuple[Path, ...] = ()

    def under(self, top: str, sources: Iterable[Path], **parameters: int) -> "RtlDesign":
        """The same design inside a new top level."""
        return replace(self, top=top, sources=(*self.sources, *sources), parameters=parameters)


def assignments(parameters: Mapping[str, int]) -> str:
    """The parameters of an instance, as they stand inside its #( )."""
    return ",".join(f".{name}({verilog_literal(value)})" for name, value in parameters.items())


def verilog_literal(value: int) -> str:
    """An integer in Verilog, where a plain number has only 32 bits."""
    return str(value) if value < 1 << 31 else f"{value.bit_length()}'d{value}"
