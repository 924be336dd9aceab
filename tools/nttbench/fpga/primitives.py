"""Declares an FPGA's own cells to slang, which would take their ports from Yosys but not their parameters."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def declarations(library: Path, sources: Iterable[bytes]) -> str:
    """A black box for each cell of `library`, a netlist in Yosys's JSON, that these sources mention."""
    words = {word.decode() for text in sources for word in re.findall(rb"\w+", text)}
    cells = json.loads(library.read_bytes())["modules"]
    return "".join(_black_box(name, cell) for name, cell in cells.items() if name in words)


def _black_box(name: str, cell: dict[str, Any]) -> str:
    ports = (f"{port['direction']} wire [{len(port['bits']) - 1}:0] {pin}" for pin, port in cell["ports"].items())
    defaults = cell.get("parameter_default_values", {})
    parameters = (f"  parameter {parameter} = {_literal(value)};\n" for parameter, value in defaults.items())
    return f"(* blackbox *) module {name} ({', '.join(ports)});\n{''.join(parameters)}endmodule\n"


def _literal(value: str) -> str:
    """A parameter's value in Verilog. Yosys writes a number as its bits, and adds a space to text that looks so."""
    if re.fullmatch("[01xz]+", value):
        return f"{len(value)}'b{value}"
    return f'"{value.removesuffix(" ")}"'
