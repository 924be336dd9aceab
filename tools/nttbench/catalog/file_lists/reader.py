"""Takes a design out of a file list, and leaves the list's test bench and its way of building behind."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import Field

from nttbench import limits
from nttbench.catalog.file_lists.words import list_words
from nttbench.catalog.manifest import Identifier, Line, ManifestSection, RelativePath, inside
from nttbench.errors import UsageError
from nttbench.patterns import matches

# Verilator takes each option with one dash or two. Of those that say nothing of files, macros or parameters, only
# these are kept, as a design may not elaborate without them.
_KEPT = ("-Wno-", "-bbox-", "-relative-includes", "+libext+")
_KEPT_WITH_VALUE = ("-converge-limit", "-expand-limit", "-max-num-width", "-unroll-count", "-unroll-stmts")
_DROPPED_WITH_VALUE = re.compile(
    r"""-( CFLAGS | LDFLAGS | MAKEFLAGS | FI | Mdir | o | make | build-dep-bin | build-jobs | verilate-jobs | compiler
         | top | top-module | prefix | mod-prefix | main-top-name | l2-name | lib-create | protect-key | protect-lib
         | clk | no-clk | language | default-language | timescale | timescale-override | x-assign | x-initial
         | threads | threads-dpi | threads-max-mtasks | instr-count-dpi | pins-bv | coverage-max-width | pipe-filter
         | trace-depth | trace-max-array | trace-max-width | trace-threads | output-groups | output-split(-\w+)?
         | comp-limit-\w+ | gate-stmts | if-depth | inline-mult | reloop-limit | error-limit | unused-regexp
         | waiver-output | xml-output | debugi(-\w+)? | dumpi-[\w-]+ )""",
    re.VERBOSE,
)
_TEST_BENCH_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".sp", ".hpp", ".a", ".o", ".so")
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|\((\w+)\)|([A-Za-z_]\w*))")
_BASED_NUMBER = re.compile(r"\d*'([bodh])([0-9a-f_]+)", re.IGNORECASE)
_BASES = {"b": 2, "o": 8, "d": 10, "h": 16}


class FileListSection(ManifestSection):
    """A [file_list] table. `start` is the folder in which the list's own flow runs Verilator."""

    path: RelativePath
    start: RelativePath | None = None
    variables: dict[Identifier, Line] = Field(default_factory=dict)
    exclude: list[RelativePath] = Field(default_factory=list)


@dataclass(frozen=True)
class FileList:
    """What a list says of a design. `folders` are searched for headers and modules. `options` are for Verilator.

    `unsearched` hold sources, but Verilator would take no other module from them, and some may not compile.
    """

    sources: tuple[Path, ...] = ()
    folders: tuple[Path, ...] = ()
    defines: dict[str, str] = field(default_factory=dict)
    parameters: dict[str, int] = field(default_factory=dict)
    options: tuple[str, ...] = ()
    unsearched: tuple[Path, ...] = ()

    def followed_by(self, other: "FileList") -> "FileList":
        return FileList(
            self.sources + other.sources,
            self.folders + other.folders,
            self.defines | other.defines,
            self.parameters | other.parameters,
            self.options + other.options,
            self.unsearched + other.unsearched,
        )


def read_file_list(section: FileListSection | None, home: Path) -> FileList:
    """Reads the list, and those that it names. The section's paths start at `home`."""
    if section is None:
        return FileList()
    path = home / section.path
    reader = _Reader(section, path.parent if section.start is None else home / section.start)
    reader.read(path, reader.start, ())
    listed = reader.result()
    if not listed.sources and not listed.folders:
        raise UsageError(f"{path} names no RTL file and no folder, but for any that `exclude` leaves out")
    return listed


def looks_like_file_list(path: Path) -> bool:
    """Whether the file is named as lists are."""
    return path.suffix.lower() in (".f", ".vc", ".flist") or path.stem == "Flist"


@dataclass(frozen=True)
class _Named:
    """A file, as `name` in the list `by`. It is at `path` unless a folder of the search has that name."""

    name: str
    path: Path
    by: Path


class _Reader:
    """Gathers what the words of a list say."""

    def __init__(self, section: FileListSection, start: Path) -> None:
        self.start = start
        self._section = section
        self._sources: list[_Named] = []
        self._libraries: list[_Named] = []
        self._folders: list[Path] = []
        self._defines: dict[str, str] = {}
        self._parameters: dict[str, int] = {}
        self._options: list[str] = []
        self._done: set[tuple[Path, Path]] = set()

    def read(self, path: Path, folder: Path, outer: tuple[Path, ...]) -> None:
        """Reads one list, whose paths start at `folder`. `outer` are the lists that lead to it."""
        real, real_folder = (Path(os.path.realpath(each)) for each in (path, folder))  # resolve() raises on a loop.
        if real in outer or len(outer) >= limits.NESTING:
            raise UsageError(f"the file list {path} includes itself, or lies under {limits.NESTING} others")
        if (real, real_folder) in self._done:
            return
        words = iter(list_words(path))
        with inside(path):
            for word in words:
                self._take(word, words, folder, (*outer, real))
        self._done.add((real, real_folder))

    def result(self) -> FileList:
        folders = tuple(filter(os.path.isdir, dict.fromkeys(self._folders)))
        found = [self._found(named, folders) for named in (*self._sources, *self._libraries)]
        sources: dict[Path, Path] = {}
        for path in found:
            sources.setdefault(path.resolve(), path)
        searched = {folder.resolve() for folder in (*folders, self.start)}
        homes = dict.fromkeys(path.parent for path in sources.values())
        unsearched = tuple(home for home in homes if home.resolve() not in searched)
        options = tuple(self._options)
        return FileList(tuple(sources.values()), folders, self._defines, self._parameters, options, unsearched)

    def _take(self, word: str, rest: Iterator[str], folder: Path, lists: tuple[Path, ...]) -> None:
        option = word.removeprefix("-") if word.startswith("--") else word
        if option in ("-f", "-F"):
            for path in self._paths([_value(word, rest)], folder):
                self.read(path, path.parent if option == "-F" else self.start, lists)
        elif option == "-y":
            self._folders += self._paths([_value(word, rest)], folder)
        elif option == "-v":
            self._libraries += self._files(_value(word, rest), folder, lists[-1])
        elif option in _KEPT_WITH_VALUE:
            self._options += [word, _value(word, rest)]
        elif _DROPPED_WITH_VALUE.fullmatch(option):
            _value(word, rest)
        elif word.startswith(("-", "+")):
            if not self._is_excluded(word):
                self._take_option(option, folder)
        elif not word.isdecimal():  # A number is the optional value of -j.
            self._sources += self._files(word, folder, lists[-1])

    def _take_option(self, option: str, folder: Path) -> None:
        """Takes an option that is one word."""
        parts = [part for part in option.split("+")[2:] if part]
        if option.startswith(("-I", "+incdir+")):
            self._folders += self._paths([option[2:]] if option.startswith("-I") else parts, folder)
        elif option.startswith(("-D", "+define+")):
            for macro in [option[2:]] if option.startswith("-D") else parts:
                name, value = _assignment(macro, option)
                self._defines[name] = value
        elif option.startswith("-U"):
            self._defines.pop(option[2:], None)
        elif option.startswith(("-G", "-pvalue+")):
            name, value = _assignment(option.removeprefix("-G").removeprefix("-pvalue+"), option)
            self._parameters[name] = _integer(value, name)
        elif option.startswith(_KEPT):
            self._options.append(option)

    def _files(self, word: str, folder: Path, by: Path) -> list[_Named]:
        if word.endswith(_TEST_BENCH_SUFFIXES):
            return []
        return [_Named(self._expanded(word), path, by) for path in self._paths([word], folder)]

    def _paths(self, words: list[str], folder: Path) -> list[Path]:
        """The paths that are not excluded. A variable stands for the same folder in every list."""
        paths = []
        for word in words:
            if self._is_excluded(word):
                continue
            variable = _VARIABLE.match(word)
            begins_with_folder = variable is not None and word[variable.end() :].startswith("/")
            name = self._expanded(word)
            if not self._is_excluded(name):
                paths.append((self.start if begins_with_folder else folder) / name)
        return paths

    def _expanded(self, word: str) -> str:
        def value(variable: re.Match[str]) -> str:
            name = variable[1] or variable[2] or variable[3]
            text = self._section.variables.get(name, os.environ.get(name))
            if text is None:
                raise UsageError(
                    f'{variable[0]} is not set\n  give [file_list] the key variables = {{ {name} = "..." }}'
                )
            return text

        return _VARIABLE.sub(value, word).replace("\\", "/")

    def _is_excluded(self, word: str) -> bool:
        return any(matches(word, pattern) or matches(word, f"*/{pattern}") for pattern in self._section.exclude)

    def _found(self, named: _Named, folders: tuple[Path, ...]) -> Path:
        """The file that Verilator would read. It tries the folders of the search first."""
        searched = [folder / named.name for folder in folders] if named.path == self.start / named.name else []
        path = next(filter(os.path.isfile, [*searched, named.path]), None)
        if path is None:
            raise UsageError(
                f"{named.by}: no file {named.path}\n"
                "  in [file_list], `start` is the folder where relative paths start, and `exclude` leaves files out"
            )
        if path.suffix.lower() in (".vhd", ".vhdl"):
            raise UsageError(f"{named.by}: {path.name} is VHDL, which Verilator cannot read; name it in `exclude`")
        return path


def _value(option: str, rest: Iterator[str]) -> str:
    if (value := next(rest, None)) is None:
        raise UsageError(f"{option} needs a value after it")
    return value


def _assignment(text: str, option: str) -> tuple[str, str]:
    """The name and the value in NAME or NAME=VALUE."""
    name, _, value = text.partition("=")
    if not name.isidentifier():
        raise UsageError(f"in {option}, {name!r} is no name; write NAME=VALUE, with no space")
    return name, value


def _integer(text: str, name: str) -> int:
    """The value of a -G, which is a number of Verilog or of C."""
    try:
        if based := _BASED_NUMBER.fullmatch(text):
            return int(based[2], _BASES[based[1].lower()])
        return int(text, 8) if re.fullmatch(r"0\d+", text) else int(text, 0)
    except ValueError:
        raise UsageError(
            f"-G{name}={text} is no integer\n"
            f'  set it in the wrapper, and give [file_list] the key exclude = ["-G{name}=*"]'
        ) from None
