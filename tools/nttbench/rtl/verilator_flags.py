"""Reads a core's `verilator_flags`, to learn which files and folders they name."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nttbench.catalog.file_lists.words import list_words
from nttbench.errors import UsageError

Kind = Literal["option", "folder", "verilog", "c++", "binary", "list"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys((".v", ".sv", ".vh", ".svh", ".vlt"), "verilog"),
    **dict.fromkeys((".c", ".cc", ".cpp", ".cxx"), "c++"),
    **dict.fromkeys((".a", ".o", ".so"), "binary"),
}
_TAKE_TEXT = ("-CFLAGS", "-LDFLAGS", "-MAKEFLAGS")


@dataclass(frozen=True)
class VerilatorFlag:
    """An argument of Verilator: `words`, and then the `path` if it names one.

    A "list" is a -f file. Verilator is given its flags, which follow it, and never the file.
    """

    kind: Kind
    words: tuple[str, ...] = ()
    path: Path | None = None


def read_flags(words: Iterable[str], folder: Path, lists: tuple[Path, ...] = ()) -> Iterator[VerilatorFlag]:
    """The flags, with every -f list opened. Paths start at `folder`; `lists` are those being read."""
    rest = iter(words)
    for word in rest:
        option = word.removeprefix("-") if word.startswith("--") else word
        if option in ("-f", "-F"):
            path = _file(folder, _value(word, rest))
            if path.resolve() in lists:
                raise UsageError(f"the file list {path} includes itself")
            yield VerilatorFlag("list", path=path)
            yield from read_flags(list_words(path), path.parent if option == "-F" else folder, (*lists, path.resolve()))
        elif option == "-y":
            yield VerilatorFlag("folder", path=_path(folder, _value(word, rest)))
        elif word.startswith("-I"):
            yield VerilatorFlag("folder", path=_path(folder, word.removeprefix("-I")))
        elif word.startswith("+incdir+"):
            yield from (VerilatorFlag("folder", path=_path(folder, name)) for name in word.split("+")[2:] if name)
        elif option == "-v":
            yield VerilatorFlag("verilog", (word,), _file(folder, _value(word, rest)))
        elif option == "-FI":
            yield VerilatorFlag("c++", (word,), _file(folder, _value(word, rest)))
        elif option in _TAKE_TEXT:
            yield VerilatorFlag("option", (option, _value(word, rest)))
        elif not word.startswith(("-", "+")) and (kind := _KINDS.get(Path(word).suffix)):
            yield VerilatorFlag(kind, path=_file(folder, word))
        else:
            yield VerilatorFlag("option", (word,))


def passed_on(flags: Iterable[VerilatorFlag], option: str) -> list[str]:
    """The words that -CFLAGS gives the compiler, or -LDFLAGS the linker."""
    return [word for flag in flags if flag.words[:1] == (option,) for word in _split(flag.words[1], option)]


def _value(option: str, rest: Iterator[str]) -> str:
    if (value := next(rest, None)) is None:
        raise UsageError(f"in `verilator_flags`, {option} needs a value after it")
    return value


def _path(folder: Path, name: str) -> Path:
    """The path that a word names. Verilator takes $NAME, ${NAME} and $(NAME) in a path from the environment."""
    return folder / os.path.expandvars(re.sub(r"\$\((\w+)\)", r"${\1}", name))


def _file(folder: Path, name: str) -> Path:
    path = _path(folder, name)
    if not path.is_file():
        raise UsageError(
            f"no file {path}, which `verilator_flags` names; paths start at the folder of core.toml\n"
            "  the list of a core's own RTL belongs in [file_list] (docs/own-core.md)"
        )
    return path


def _split(text: str, where: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UsageError(f"{where}: {error}") from None
