"""Where the linker puts a kernel's sections: the parts of linker/image.ld that differ between images.

A first link leaves out all set-up code, so its map lists just the sections that the call needs. The second link
puts those first, with a gap around each variable. What it adds is set-up's, and a third link places that too.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from nttbench.records import Span

MAP = "image.map"
GAP_LIST_ENTRY_BYTES = 8
_GAP = "LONG(0xa5a5a5a5) . = ALIGN(. + 12, 16);"  # Hand-written data may take its alignment for granted.
_NEXT_LINE = ". = ALIGN(64);"
_SETUP_LISTS = (".preinit_array", ".init_array", ".nttbench.setup")
_KEEP_SETUP = "KEEP(*(.preinit_array SORT_BY_INIT_PRIORITY(.init_array.*) .init_array)) KEEP(*(.nttbench.setup))"
_ANY_TABLE = "INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_WRITE) *(*)"
# The linker counts the GOT as part of the first object, which is the runtime.
_ANY_VARIABLE = (
    "INPUT_SECTION_FLAGS(SHF_ALLOC & SHF_WRITE & !SHF_TLS) *(EXCLUDE_FILE(*nttbench-runtime.o) *) *(COMMON .got .got.*)"
)
# A long name has the rest on the next line.
_MAP_LINE = re.compile(r"^ ([^\s*].*?)\s+0x([0-9a-f]+) +0x([0-9a-f]+) (?!LONG )(.+)$", re.MULTILINE)


@dataclass(frozen=True)
class InputSection:
    """One section of one object, and where a link put it."""

    file: str
    name: str
    span: Span


@dataclass(frozen=True)
class LinkMap:
    """The sections that are not empty. Those that the linker left out lie at address 0."""

    sections: tuple[InputSection, ...]

    def within(self, span: Span) -> tuple[InputSection, ...]:
        return tuple(section for section in self.sections if section.span.start in span)

    @property
    def has_setup(self) -> bool:
        return any(section.name.startswith(_SETUP_LISTS) for section in self.sections)


@dataclass(frozen=True)
class CallSections:
    """The sections that the call itself needs."""

    code: tuple[InputSection, ...]
    tables: tuple[InputSection, ...]
    variables: tuple[InputSection, ...]


@dataclass(frozen=True)
class Layout:
    """The choices for one link. Without `call`, set-up code is left out and sections lie as they come.

    The call may reach `setup_code` and `setup_variables` through pointers, so they are aligned and guarded too.
    """

    data_alignment: int
    stack_bytes: int = 1024
    code_shift: int = 0
    call: CallSections | None = None
    setup_code: tuple[InputSection, ...] = ()
    setup_variables: tuple[InputSection, ...] = ()


def read_map(folder: Path) -> LinkMap:
    """The map of the last link in this folder."""
    lines = _MAP_LINE.findall((folder / MAP).read_text(encoding="utf-8", errors="replace"))
    sections = []
    for name, start, size, file in lines:
        if int(size, 16):
            sections.append(InputSection(file, name, Span(int(start, 16), int(start, 16) + int(size, 16))))
    return LinkMap(tuple(sections))


def write_layout(layout: Layout, folder: Path) -> None:
    """Writes the files that the linker script includes."""
    gaps = 0
    if layout.call is None:
        discard, setup = [f"*({name} {name}.*)" for name in _SETUP_LISTS], []
        code, tables, variables = [], [_ANY_TABLE], [_ANY_VARIABLE]
    else:
        discard, setup = [], [_KEEP_SETUP]
        code = [_pattern(section) for section in layout.call.code]
        tables = [_pattern(section) for section in layout.call.tables]
        code += [f"{_NEXT_LINE} {_pattern(section)}" for section in layout.setup_code]
        variables = _between_gaps(layout.call.variables)
        gaps = len(layout.call.variables) + len(layout.setup_variables) + 1
    sizes = {
        "stack_bytes": layout.stack_bytes,
        "code_shift": layout.code_shift,
        "data_alignment": layout.data_alignment,
        "gap_list_bytes": gaps * GAP_LIST_ENTRY_BYTES,
    }
    files = {"discard": discard, "setup": setup, "code": code, "tables": tables, "variables": variables}
    files["setup-variables"] = [*_between_gaps(layout.setup_variables), _ANY_VARIABLE]
    files["sizes"] = [f"__nttbench_{name} = {value};" for name, value in sizes.items()]
    for name, lines in files.items():
        (folder / f"nttbench-{name}.ld").write_text("\n".join(lines) + "\n", encoding="utf-8")


def _between_gaps(variables: tuple[InputSection, ...]) -> list[str]:
    """The lines that place these sections. The last gap takes in the padding that follows."""
    if not variables:
        return []
    return [*(f"{_GAP} {_pattern(section)}" for section in variables), _GAP, _NEXT_LINE]


def _pattern(section: InputSection) -> str:
    """Selects the section in a linker script. With -flto its file has another name in every link."""
    if member := re.fullmatch(r".*?([\w.+-]+)\(([\w.+-]+)\)", section.file):
        file = f"*{member[1]}:{member[2]}"
    else:
        file = section.file if re.fullmatch(r"(kernel|support|part-\w+)-\w+\.o", section.file) else "*"
    return f'{file}("{section.name}")'
