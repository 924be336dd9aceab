"""Reads the prototypes of functions from an object's debug information.

objdump lists it, since pyelftools does not apply the relocations of RISC-V.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from nttbench.toolchain.compiler import Compiler
from nttbench.toolchain.process import run

_ENTRY = re.compile(r" <(\d+)><([0-9a-f]+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)")
_ATTRIBUTE = re.compile(r" +<[0-9a-f]+> +DW_AT_(name|linkage_name|type|byte_size) *: (?:.*\): )?(.*)")
_POINTERS = ("pointer_type", "reference_type")


class Parameter(NamedTuple):
    """A pointer, or else a value of `size` bytes."""

    is_pointer: bool
    size: int = 0


class Prototype(NamedTuple):
    parameters: tuple[Parameter, ...]
    returns_value: bool


@dataclass
class _Entry:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    parameters: list["_Entry"] = field(default_factory=list)


def read_prototypes(compiler: Compiler, path: Path) -> dict[str, Prototype]:
    """The prototype of each function that an object or archive describes, by its linker's name.

    Assembly describes no parameters, and every function of a scheme has some, so those with none are left out.
    """
    listing = run([compiler.objdump, "--dwarf=info", "--dwarf=no-follow-links", path]).stdout
    prototypes = {}
    for section in listing.split("Contents of the "):
        entries = _entries(section)
        for entry in entries.values():
            name = entry.attributes.get("linkage_name") or entry.attributes.get("name")
            if entry.tag == "subprogram" and name and entry.parameters:
                parameters = tuple(_parameter(each, entries) for each in entry.parameters)
                prototypes[name] = Prototype(parameters, returns_value="type" in entry.attributes)
    return prototypes


def _entries(section: str) -> dict[int, _Entry]:
    """The entries of one section, by their offsets."""
    entries: dict[int, _Entry] = {}
    ancestry: list[_Entry] = []
    for line in section.splitlines():
        if start := _ENTRY.match(line):
            entries[int(start[2], 16)] = entry = _Entry(start[3])
            del ancestry[int(start[1]) :]
            if ancestry and entry.tag == "formal_parameter":
                ancestry[-1].parameters.append(entry)
            ancestry.append(entry)
        elif ancestry and (attribute := _ATTRIBUTE.match(line)):
            ancestry[-1].attributes[attribute[1]] = attribute[2].strip()
    return entries


def _parameter(entry: _Entry, entries: dict[int, _Entry]) -> Parameter:
    """Follows typedefs and qualifiers to a pointer, or to a type with a size."""
    for _ in entries:  # A damaged object may have a loop.
        if entry.tag in _POINTERS:
            return Parameter(is_pointer=True)
        if (size := entry.attributes.get("byte_size", "")).isdigit():
            return Parameter(is_pointer=False, size=int(size))
        reference = re.match(r"<0x([0-9a-f]+)>", entry.attributes.get("type", ""))
        if not reference or int(reference[1], 16) not in entries:
            break
        entry = entries[int(reference[1], 16)]
    return Parameter(is_pointer=False)
