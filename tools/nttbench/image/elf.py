"""Symbols and loadable bytes of an ELF file."""

from __future__ import annotations

import hashlib
import io
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from elftools.elf.constants import SH_FLAGS

from nttbench.image.block import PAINT
from nttbench.records import Span

if TYPE_CHECKING:
    from elftools.elf.elffile import ELFFile
    from elftools.elf.sections import Symbol


@dataclass(frozen=True)
class Elf:
    """A linked program.

    `memory` is all that is loaded, from `base` up, in whole words; gaps are painted.

    `addresses` has every symbol, a global one winning over a local one of its name. `labels` has one name for each
    address that is worth showing. `mapped` has the addresses at which a mapping symbol tells objdump that data begins,
    or instructions of a named ISA.
    """

    base: int
    memory: bytes
    addresses: dict[str, int]
    labels: tuple[tuple[int, str], ...]
    mapped: frozenset[int]

    def span(self, name: str) -> Span:
        """The span that the linker script has given this name."""
        return Span(self.addresses[f"__nttbench_{name}_start"], self.addresses[f"__nttbench_{name}_end"])

    def read(self, span: Span) -> bytes:
        return self.memory[span.start - self.base : span.end - self.base]

    def hex_words(self) -> str:
        """One little-endian word a line, as $readmemh reads it."""
        words = self.memory[::-1].hex("\n", 4).split("\n")
        return "\n".join(reversed(words)) + "\n"


def read_elf(path: Path) -> Elf:
    elf = _parse(path.read_bytes())
    segments = [
        (s["p_paddr"], s.data().ljust(s["p_memsz"], b"\0")) for s in elf.iter_segments("PT_LOAD") if s["p_memsz"]
    ]
    base = min(start for start, _ in segments)
    end = max(start + len(data) for start, data in segments)
    memory = bytearray(PAINT * ((end - base + 3) // 4 * 4))
    for start, data in segments:
        memory[start - base : start - base + len(data)] = data
    table = _symbol_table(elf)
    symbols = sorted(filter(_is_named, table), key=_importance)
    mapped = frozenset(s["st_value"] for s in table if s.name.startswith(("$d", "$xrv")))
    functions = [
        range(s["st_value"] + 1, s["st_value"] + s["st_size"]) for s in symbols if s["st_info"]["type"] == "STT_FUNC"
    ]
    labels = {
        s["st_value"]: s.name
        for s in symbols
        if s["st_shndx"] != "SHN_ABS" and (_exported(s) or not any(s["st_value"] in f for f in functions))
    }
    addresses = {s.name: s["st_value"] for s in symbols}
    return Elf(base, bytes(memory), addresses, tuple(sorted(labels.items())), mapped)


def with_bytes(path: Path, address: int, data: bytes) -> bytes:
    """The ELF file with `data` in place of what it loads at `address`."""
    content = bytearray(path.read_bytes())
    offset = next(_parse(content).address_offsets(address, len(data)))
    content[offset : offset + len(data)] = data
    return bytes(content)


def pointed_to(path: Path, section: str) -> str | None:
    """The symbol whose address an object holds in this section, if it holds one."""
    from elftools.elf.relocation import RelocationSection

    elf = _parse(path.read_bytes())
    relocations = elf.get_section_by_name(f".rela{section}")
    if not isinstance(relocations, RelocationSection):
        return None
    return str(_symbol_table(elf)[relocations.get_relocation(0)["r_info_sym"]].name)


def section_content(content: bytes, prefix: str) -> bytes:
    """The bytes of the first section of an ELF file whose name starts so, or none."""
    return next((bytes(s.data()) for s in _parse(content).iter_sections() if s.name.startswith(prefix)), b"")


def unloaded_sections(path: Path) -> list[str]:
    """The sections of an object that hold a symbol, but take no memory."""
    elf = _parse(path.read_bytes())
    used = {symbol["st_shndx"] for symbol in _symbols(elf) if symbol["st_info"]["type"] != "STT_SECTION"}
    sections = enumerate(elf.iter_sections())
    return [s.name for index, s in sections if index in used and not s["sh_flags"] & SH_FLAGS.SHF_ALLOC]


def constant_tables(path: Path) -> dict[str, str]:
    """A hash of each table that has a read-only section of an object to itself and holds no address, by its name."""
    elf = _parse(path.read_bytes())
    sections = list(elf.iter_sections())
    relocated = {section["sh_info"] for section in sections if section["sh_type"] == "SHT_RELA"}
    named = [symbol for symbol in _symbols(elf) if isinstance(symbol["st_shndx"], int)]
    names_in = Counter(symbol["st_shndx"] for symbol in named)
    tables = {}
    for symbol in named:
        index, section = symbol["st_shndx"], sections[symbol["st_shndx"]]
        if section["sh_flags"] == SH_FLAGS.SHF_ALLOC and names_in[index] == 1 and index not in relocated:
            place = f"{section['sh_addralign']} {symbol['st_value']} ".encode()
            tables[symbol.name] = hashlib.sha256(place + section.data()).hexdigest()
    return tables


def _parse(content: bytes | bytearray) -> ELFFile:
    from elftools.elf.elffile import ELFFile  # Slow to import, and a job that is cached reads no ELF file.

    return ELFFile(io.BytesIO(content))


def _symbols(elf: ELFFile) -> list[Symbol]:
    return list(filter(_is_named, _symbol_table(elf)))


def _symbol_table(elf: ELFFile) -> list[Symbol]:
    from elftools.elf.sections import SymbolTableSection

    table = elf.get_section_by_name(".symtab")
    return list(table.iter_symbols()) if isinstance(table, SymbolTableSection) else []


def _is_named(symbol: Symbol) -> bool:
    """Whether a person gave the name, and not the assembler."""
    return bool(symbol.name) and not symbol.name.startswith(("$", ".L")) and symbol["st_info"]["type"] != "STT_FILE"


def _exported(symbol: Symbol) -> bool:
    return bool(symbol["st_info"]["bind"] != "STB_LOCAL")


def _importance(symbol: Symbol) -> tuple[bool, bool, int, str]:
    """Ranks a symbol.

    Of several names for one address, the kernel's own beats the runtime's, and a short one a long one.
    """
    return not symbol.name.startswith("__nttbench_"), _exported(symbol), -len(symbol.name), symbol.name
