"""A design as a folder that needs nothing outside it. YoWASP's tools cannot see every path, and no tool's
script language then has to quote a user's."""

import codecs
import os
import re
from dataclasses import dataclass
from pathlib import Path

from nttbench.errors import UsageError
from nttbench.files import digest
from nttbench.toolchain.rtl import Design

ROOT_FILE = "design.sv"
MAX_SOURCE_BYTES = 2_000_000

_NAMED_FILE = re.compile(rb'(?:`include|\$readmem[hb]\s*\()\s*"([^"\n]+)"')
_MODULE = re.compile(rb"^[ \t]*module\s+(\w+)", re.M)
_INSTANCE = re.compile(rb"^[ \t]*(\w+)(?:\s*#\s*\(|\s+\w+\s*\()", re.M)


@dataclass(frozen=True)
class Bundle:
    """`files` by their place in the folder. ROOT_FILE sets the macros, and includes each source."""

    top: str
    parameters: dict[str, int]
    include: tuple[str, ...]
    files: dict[str, bytes]

    @property
    def key(self) -> str:
        """The same on any machine."""
        return digest(self)

    def write(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def bundle(design: Design) -> Bundle:
    """The sources, the files that they name in `include or $readmem, and those that Verilator would find
    by the name of a module."""
    sources = [source for source in design.sources if source.suffix != ".vlt"]
    homes = list(dict.fromkeys([*(source.parent for source in sources), *design.include]))
    places = {home: f"rtl{index}" for index, home in enumerate(homes)}
    files: dict[str, bytes] = {}

    def add(home: Path, name: str) -> None:
        place = os.path.normpath(Path(places[home], name))
        if place in files or not (home / name).is_file():
            return
        if place.startswith(("/", "../")):
            raise UsageError(f"the RTL in {home} names the file {name}; give its folder in `include` instead")
        files[place] = (home / name).read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
        for named in _NAMED_FILE.findall(files[place]):
            add(home, str(Path(name).parent / named.decode(errors="replace")))
            for other in homes:
                add(other, named.decode(errors="replace"))

    def unlisted() -> Path | None:
        text = b"\n".join(files.values())
        undefined = sorted(set(_INSTANCE.findall(text)) - set(_MODULE.findall(text)))
        paths = (home / f"{name.decode()}.{suffix}" for name in undefined for home in homes for suffix in ("v", "sv"))
        return next((path for path in paths if path.is_file() and path not in sources), None)

    for source in sources:
        add(source.parent, source.name)
    while found := unlisted():
        sources.append(found)
        add(found.parent, found.name)
    lines = [
        *(f"`define {name} {value}" for name, value in design.defines.items()),
        *(f'`include "{places[source.parent]}/{source.name}"' for source in sources),
    ]
    files[ROOT_FILE] = "".join(f"{line}\n" for line in lines).encode()
    return Bundle(design.top, design.parameters, tuple(places.values()), files)


def synthesisable(name: str, design: Design) -> Bundle:
    """Refuses at once what would take hours, and fit none of the devices."""
    sources = bundle(design)
    size = sum(map(len, sources.files.values()))
    if size > MAX_SOURCE_BYTES:
        raise UsageError(
            f"{name} is too large to synthesise here: it has {size / 1e6:.1f} MB of RTL, "
            f"and the limit is {MAX_SOURCE_BYTES / 1e6:g} MB"
        )
    return sources
