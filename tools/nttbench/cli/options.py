"""The options that choose jobs, shared by every command that runs some."""

import dataclasses
import functools
import inspect
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any, get_args, get_origin

from typer import Argument, Option

from nttbench import limits
from nttbench.catalog.kernels.kernel import MANIFEST
from nttbench.catalog.manifest import check_name, inside, one_line
from nttbench.catalog.sources import SUFFIXES
from nttbench.errors import UsageError
from nttbench.files import BUILD_DIR_VARIABLE
from nttbench.sweep.selection import Selection

Texts = list[str] | None

_RECORDED = ("name", "define", "cflags", "sim_arg")


ProofSeconds = Annotated[
    int | None,
    Option(
        "--prove-seconds",
        min=1,
        max=limits.MOST_PROOF_SECONDS,
        metavar="N",
        help=f"The CPU time for each proof: {limits.PROOF_SECONDS} by default, "
        f"but {limits.UNASKED_PROOF_SECONDS} in bench and leak without --prove.",
    ),
]


def _use_build_dir(folder: Path | None) -> None:
    if folder:
        os.environ[BUILD_DIR_VARIABLE] = str(folder.absolute())


BuildDir = Annotated[
    Path | None,
    Option(
        callback=_use_build_dir,
        metavar="FOLDER",
        help=f"Where builds and the cache go; or ${BUILD_DIR_VARIABLE}.",
    ),
]


MoreSources = Annotated[
    list[Path] | None, Argument(metavar="SOURCE", help="More for --source, as from a shell's glob.")
]


def _with_more_sources(sources: list[Path], more: list[Path]) -> list[Path]:
    """Takes in the words that a shell makes of `--source src/*.c`. Any other word without an option is a mistake."""
    for path in more:
        if not sources or not (path.suffix in SUFFIXES or path.name == MANIFEST or (path / MANIFEST).is_file()):
            hint = "; if it came from a pattern, put that in quotes" if path.exists() else ""
            raise UsageError(f"'{path}' belongs to no option{hint}")
    return [*sources, *more]


def spelling(name: str) -> str:
    """The option of a field of Selection."""
    return "--" + name.replace("_", "-")


def as_arguments(selection: Selection) -> list[str]:
    """The words of a command line that give this selection."""
    words = []
    for field in dataclasses.fields(selection):
        given = getattr(selection, field.name)
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is True:
                words.append(spelling(field.name))
            elif value is not None and value is not False:
                words += [spelling(field.name), str(value)]
    return words


def _option(field: dataclasses.Field[Any]) -> object:
    """Turns a field of Selection into the annotation from which Typer makes its option."""
    kind, flag = get_args(field.type)
    if get_origin(kind) is Sequence:
        kind = GenericAlias(list, get_args(kind)) | None
    spellings = [spelling(field.name), flag.short] if flag.short else []
    return Annotated[kind, Option(*spellings, metavar=flag.metavar, help=flag.help, min=flag.least, max=flag.most)]


def _check_text(option: str, text: str) -> None:
    """Refuses what would not stay one word of a command, or could not be saved in a result."""
    if len(text) > limits.OPTION_CHARACTERS:
        raise UsageError(f"the value has more than {limits.OPTION_CHARACTERS:,} characters")
    if option != "cflags":  # It is split into words at any white space.
        one_line(text)
    if option in _RECORDED and re.search("[\ud800-\udfff]", text):
        raise UsageError(f"{text!r} is not UTF-8 text")
    if option == "name":
        check_name(text)


def selecting(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command --build-dir and the options of Selection, which it receives as its first argument."""
    options = {field.name: _option(field) for field in dataclasses.fields(Selection)}

    @functools.wraps(command)
    def wrapper(build_dir: None, more_sources: list[Path] | None, **arguments: Any) -> None:
        given = {name: value for name in options if (value := arguments.pop(name)) is not None}
        if more_sources:
            given["source"] = _with_more_sources(given.get("source", []), more_sources)
        for name, values in given.items():
            with inside(spelling(name)):
                for value in values if isinstance(values, list | tuple) else [values]:
                    _check_text(name, str(value))
        command(Selection(**given), **arguments)

    keyword = inspect.Parameter.KEYWORD_ONLY
    hints = {**options, "build_dir": BuildDir, "more_sources": MoreSources}
    shared = [inspect.Parameter(name, keyword, default=None, annotation=hint) for name, hint in hints.items()]
    _, *own = (parameter.replace(kind=keyword) for parameter in inspect.signature(command).parameters.values())
    wrapper.__signature__ = inspect.Signature([*shared, *own])  # type: ignore[attr-defined]
    wrapper.__annotations__ = command.__annotations__ | hints
    return wrapper
