"""What one Verilog file says of other files. No macro is expanded and every `ifdef branch counts."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

from nttbench.cache import Cache
from nttbench.files import code_digest, digest, file_digest

_LARGE_BYTES = 50_000  # Reading a kept scan is quicker than scanning a file of this size.
_STRING = r'"((?:[^"\\\n]|\\.)*)"'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_INCLUDE = re.compile(r'`include\s*"([^"\n]+)"')
_COMPUTED_INCLUDE = re.compile(r"`include\s*`")
_COMPUTED_LOAD = re.compile(r'\$(?:readmem[hb]|fopen)\b(?!\s*\(\s*"[^"\n]*"\s*[,)])')
_WRITE = re.compile(r'\$fopen\s*\((?:[^;\n]{1,200},\s*"[wa]b?"|\s*"[^"\n]*")\s*\)')
_DEFINITION = re.compile(r"\b(?:module|interface|primitive)\s+(?:automatic\s+)?(\w+)")
_INSTANCE = re.compile(r"\b(\w++)(?=\s*+#|\s++`?\w++\s*+(?:\[[^\]\n]*\]\s*)?\()")
_MACRO = re.compile(r"`define\s+\w+((?:\\\n|.)*)")
_PACKAGE = re.compile(r"\bpackage\s+(?:automatic\s+|static\s+)?(\w+)")
_SCOPE = re.compile(r"\b(\w++)\s*+::")
_MACRO_NAME = re.compile(r"`define\s+(\w+)")
_MACRO_TEST = re.compile(r"`(?:ifdef|ifndef|elsif)\s+(\w+)")
_MACRO_USE = re.compile(r"`(\w+)")


@dataclass(frozen=True)
class Scan:
    """The names in one Verilog file.

    `strings` are those that may name a data file or a header. `used` may name a module.
    `declares` and `requires` are the packages and macros that must be read before their use. A macro that the file
    `tests` for is not required, and neither is one that only stands in the text of another.

    A name is computed if it comes from a macro, a parameter or an expression.
    """

    includes: tuple[str, ...]
    strings: frozenset[str]
    defined: frozenset[str]
    used: frozenset[str]
    declares: frozenset[str]
    requires: frozenset[str]
    tests: frozenset[str]
    loads_memory: bool
    opens_files: bool
    computes_data_name: bool
    computes_include: bool


_SCANS = Cache("rtl-scans", Scan)


def scan_file(path: Path) -> Scan:
    """Scans a file, once for the same content."""
    return _scan_file(path, file_digest(path))


def scan_text(text: str) -> Scan:
    """Finds the headers, modules and strings that Verilog text names."""
    text = _WRITE.sub("", text)
    code = _STRING_OR_COMMENT.sub(lambda match: " " if match[1] is None else '""', text)
    in_macros = [word for body in _MACRO.findall(code) for word in re.findall(r"\w+", body)]
    scopes = _SCOPE.findall(code) if "::" in code else []
    tested = _MACRO_TEST.findall(code)
    macros = set(_MACRO_USE.findall(_MACRO.sub("", code))).difference(tested)
    return Scan(
        includes=tuple(dict.fromkeys(_INCLUDE.findall(text))),
        strings=frozenset(filter(None, re.findall(_STRING, _INCLUDE.sub("", text)))),
        defined=frozenset(_DEFINITION.findall(code)),
        used=frozenset([*_INSTANCE.findall(code), *in_macros]),
        declares=frozenset([*_PACKAGE.findall(code), *(f"`{name}" for name in _MACRO_NAME.findall(code))]),
        requires=frozenset([*scopes, *(f"`{name}" for name in macros)]),
        tests=frozenset(f"`{name}" for name in tested),
        loads_memory="$readmem" in code,
        opens_files="$fopen" in code,
        computes_data_name=bool(_COMPUTED_LOAD.search(text)),
        computes_include=bool(_COMPUTED_INCLUDE.search(code)),
    )


@functools.cache
def _scan_file(path: Path, content: str | None) -> Scan:
    if path.stat().st_size < _LARGE_BYTES:
        return _read(path)
    key = digest(content, code_digest("rtl/scan"))
    if not (scan := _SCANS.load(key)):
        scan = _read(path)
        if file_digest(path) == content:
            _SCANS.store(key, scan)
    return scan


def _read(path: Path) -> Scan:
    return scan_text(path.read_text(encoding="utf-8", errors="replace"))
