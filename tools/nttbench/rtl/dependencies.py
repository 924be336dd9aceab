"""Finds the files of a design, for simulation, synthesis, hashes and the cluster alike.

The search reads text and needs no tool. It would rather find a file too many than one too few. The tools are then
given copies of these files alone, so a file that the search missed is an error, and never a stale figure.
"""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from nttbench.files import digest, file_digest
from nttbench.rtl.design import RtlDesign
from nttbench.rtl.scan import Scan, scan_file, scan_text
from nttbench.rtl.verilator_flags import passed_on

_MODULE_SUFFIXES = (".v", ".sv")
_HEADER_SUFFIXES = (".vh", ".svh", ".h", ".inc")
_ENDS_IN_SUFFIX = re.compile(r"\.[A-Za-z]\w{0,7}`?$")
_PLACEHOLDER = re.compile(r"%\d*[A-Za-z]|`+\w*")
_C_INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">\n]+)', re.MULTILINE)


@dataclass(frozen=True)
class Found:
    """A file that is reached as `name` from the folder `home`."""

    home: Path
    name: str

    @property
    def path(self) -> Path:
        return self.home / self.name


@dataclass(frozen=True)
class DesignFiles:
    """The files of a design.

    Paths are spelled as a tool opens them, with each `..` and link on the way.

    `homes` are searched for headers and modules, in this order. `verilog` is the sources, their headers and the
    `modules` that no source defines. `foreign` is C++, libraries and file lists. `data` is what the design may open as
    it runs, by the name that it gives. If only $readmem opens it, then `data_is_text`.
    """

    homes: tuple[Path, ...]
    verilog: tuple[Found, ...]
    modules: tuple[Path, ...]
    foreign: tuple[Path, ...]
    data: dict[str, Path]
    data_is_text: bool

    @property
    def compiled(self) -> list[Path]:
        """All but the data."""
        return [*(found.path for found in self.verilog), *self.foreign]

    @property
    def key(self) -> str:
        """A hash of the files' names and contents, wherever the design lies."""
        return digest([(path.name, file_digest(path)) for path in (*self.compiled, *self.data.values())])


def design_files(design: RtlDesign) -> DesignFiles:
    """Every file that the design reads, or may read."""
    search = _FileSearch(design)
    for source in (*design.sources, *_named_by_flags(design, "verilog")):
        search.add(Found(source.parent, source.name))
    search.complete()
    c_files = _c_files(design)
    foreign = (*c_files, *_named_by_flags(design, "binary"), *_libraries(design), *_named_by_flags(design, "list"))
    scans = [*search.scans, *map(scan_file, c_files)]
    data: dict[str, Path] = {}
    opens_files = bool(c_files) or any(scan.opens_files for scan in scans)
    if opens_files or any(scan.loads_memory for scan in scans):
        computed = any(scan.computes_data_name for scan in scans)
        for found in _named_by_strings(scans, [*design.folders, *search.homes], computed):
            data.setdefault(found.name, found.path)
    data = dict(sorted(data.items()))
    return DesignFiles(search.homes, tuple(search.verilog), tuple(search.modules), foreign, data, not opens_files)


def search_folders(design: RtlDesign) -> tuple[Path, ...]:
    """The folders in which headers and modules are sought, in order."""
    first = [*_named_by_flags(design, "folder"), *design.include_first]
    folders = [*first, *(source.parent for source in design.sources), *design.include]
    return tuple(dict.fromkeys(folders))


def is_file(path: Path) -> bool:
    """Whether it is a file. Unlike Path.is_file, it takes a string of the RTL that is too long to be a name."""
    return os.path.isfile(path)  # noqa: PTH113


def leaves_its_folder(name: str) -> bool:
    """Whether a file's name is absolute, or leads out through `..`."""
    return Path(name).is_absolute() or ".." in Path(name).parts


class _FileSearch:
    """Follows `include and the names of modules. A header counts in every folder that has one of its name."""

    def __init__(self, design: RtlDesign) -> None:
        self.homes = search_folders(design)
        self._headers_only = design.headers_only
        self.verilog: dict[Found, None] = {}
        self.modules: list[Path] = []
        options = [word for flag in design.flags if flag.kind == "option" for word in flag.words]
        values = [*design.defines.values(), *(value for word in options for value in re.findall(r"=([^+]+)", word))]
        self.scans = [scan_text("".join(f"`define VALUE {value}\n" for value in values))]
        chosen = [suffix for word in options if word.startswith("+libext+") for suffix in word.split("+")[2:]]
        self._suffixes = (*_MODULE_SUFFIXES, *chosen)
        self._listings = {home: {path.name for path in home.iterdir()} for home in self.homes if home.is_dir()}

    def add(self, found: Found) -> None:
        if found in self.verilog or not is_file(found.path):
            return
        self.verilog[found] = None
        scan = scan_file(found.path)
        self.scans.append(scan)
        for name in scan.includes:
            self.add(Found(found.home, _beside(found, name)))
            for home in self.homes:
                self.add(Found(home, name))
            if not Path(name).suffix:
                for header in self._with_stem(name):
                    self.add(header)

    def complete(self) -> None:
        """Adds what is not named outright, which may in turn need more."""
        count = 0
        while count < len(self.verilog):
            count = len(self.verilog)
            if any(scan.computes_include for scan in self.scans):
                for header in self._possible_headers():
                    self.add(header)
            if module := self._unlisted_module():
                self.modules.append(module.path)
                self.add(module)

    def _with_stem(self, stem: str) -> Iterator[Found]:
        for home, names in self._listings.items():
            yield from (Found(home, stem + suffix) for suffix in self._suffixes if stem + suffix in names)

    def _unlisted_module(self) -> Found | None:
        stems = {name.partition(".")[0] for names in self._listings.values() for name in names}
        used = {stem for scan in self.scans for stem in scan.used & stems}
        undefined = used.difference(*(scan.defined for scan in self.scans))
        named = (found for stem in sorted(undefined) for found in self._with_stem(stem))
        files = (found for found in named if found.home not in self._headers_only)
        return next((found for found in files if found not in self.verilog and found.path.is_file()), None)

    def _possible_headers(self) -> list[Found]:
        every = [Found(home, name) for home, names in self._listings.items() for name in sorted(names)]
        named = _named_by_strings(self.scans, self.homes, computed=True)
        return [*(found for found in every if found.name.endswith(_HEADER_SUFFIXES)), *named]


def _beside(found: Found, name: str) -> str:
    """The name of a file next to `found`. That is its own name if headers include each other through `..`."""
    path = Path(found.name).parent / name
    same = os.path.realpath(found.home / path) == os.path.realpath(found.home / os.path.normpath(path))
    return os.path.normpath(path) if same else os.path.realpath(found.home / path)


def _named_by_flags(design: RtlDesign, kind: str) -> list[Path]:
    return [flag.path for flag in design.flags if flag.kind == kind and flag.path]


def _named_by_strings(scans: Iterable[Scan], homes: Iterable[Path], computed: bool) -> list[Found]:
    """The files that a string names, and if names are `computed`, those that strings could be joined to name."""
    strings = sorted({string for scan in scans for string in scan.strings})
    found = []
    for home in dict.fromkeys(homes):
        names = [*strings, *_joined_names(strings, home)] if computed else strings
        found += [Found(home, name) for name in names if is_file(home / name)]
    return found


def _joined_names(strings: list[str], home: Path) -> list[str]:
    """The file names that the RTL could join from these strings.

    One is "tables/rom3.hex" for the strings "tables" and ".hex", or for "tables/rom%0d.hex".
    """
    starts = {"", *strings, *map(os.path.dirname, strings)}
    folders = [Path(glob.escape(start)) for start in starts if os.path.isdir(home / start)]  # noqa: PTH112
    ends = [_PLACEHOLDER.sub("*", glob.escape(string)) for string in strings if _ENDS_IN_SUFFIX.search(string)]
    tails = {tail for end in ends for tail in (end.lstrip("/"), f"*{Path(end).name}") if tail.isprintable()}
    patterns = [str(folder / tail) for folder in folders for tail in tails]
    # Path.glob takes no absolute pattern.
    return sorted({name for pattern in patterns for name in glob.glob(pattern, root_dir=home)})  # noqa: PTH207


def _c_files(design: RtlDesign) -> list[Path]:
    """The C++ sources among the flags, and their headers but for the system's."""
    folders = _absolute_values(passed_on(design.flags, "-CFLAGS"), "-I")
    files = {path.resolve(): path for path in _named_by_flags(design, "c++")}
    waiting = list(files.values())
    for file in waiting:
        for name in _C_INCLUDE.findall(file.read_text(encoding="utf-8", errors="replace")):
            for header in (folder / name for folder in (file.parent, *folders)):
                if is_file(header) and header.resolve() not in files:
                    files[header.resolve()] = header
                    waiting.append(header)
    return waiting


def _libraries(design: RtlDesign) -> list[Path]:
    """The files that -LDFLAGS names by their path, or by -L and -l."""
    words = passed_on(design.flags, "-LDFLAGS")
    names = [f"lib{word[2:]}{suffix}" for word in words if word.startswith("-l") for suffix in (".so", ".a")]
    paths = [*_absolute_values(words, ""), *(home / name for home in _absolute_values(words, "-L") for name in names)]
    return [path for path in paths if path.is_file()]


def _absolute_values(words: list[str], option: str) -> list[Path]:
    """The absolute paths that follow `option`, in the same word or the next."""
    joined = [before + word if before == option else word for before, word in zip(["", *words], words, strict=False)]
    return [Path(word.removeprefix(option)) for word in joined if word.startswith(f"{option}/")]
