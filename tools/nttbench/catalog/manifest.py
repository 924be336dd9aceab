"""Reads a TOML manifest into a model. Every fault names the file and the key."""

import difflib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError

from nttbench.catalog.toml import BACKSLASH_HINT, Toml
from nttbench.errors import UsageError
from nttbench.patterns import matches

Formula = int | str
Identifier = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
_MOST_FAULTS = 5
_NOT_TEXT = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"
)  # Surrogates stand for bytes that are not UTF-8.


def _portable(path: str) -> str:
    if _NOT_TEXT.search(path):
        raise UsageError(f"in the path {path!r}, a backslash was read as an escape; {BACKSLASH_HINT}")
    return path.replace("\\", "/")


def check_name(name: str) -> None:
    """Refuses a name that could not be shown or saved as it is."""
    if _NOT_TEXT.search(name):
        raise UsageError(f"the name {name!r} holds a control character, or is not UTF-8")


def one_line(text: str) -> str:
    """Refuses a line break inside a word of a command. A compiler would drop the rest, and a script would run it."""
    if any(end in text.rstrip() for end in "\r\n"):
        raise UsageError(f"{text!r} holds a line break; write it on one line")
    return text


RelativePath = Annotated[str, AfterValidator(_portable)]
Line = Annotated[str, AfterValidator(one_line)]
Macro = Annotated[int | str, AfterValidator(lambda value: one_line(value) if isinstance(value, str) else value)]


class ManifestSection(BaseModel):
    """A table of a manifest."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


S = TypeVar("S", bound=ManifestSection)


def parse(model: type[S], table: Mapping[str, Any]) -> S:
    """Checks a table against its model. Raises UsageError, naming the keys at fault."""
    try:
        return model.model_validate(table)
    except ValidationError as error:
        faults = {}
        for fault in error.errors()[:_MOST_FAULTS]:
            key = ".".join(str(part) for part in fault["loc"] if part not in ("int", "str"))
            if fault["type"] == "extra_forbidden":
                faults[key] = f"unknown key '{key}'{_key_hint(model, str(fault['loc'][-1]))}"
            elif fault["type"] in ("model_type", "dict_type"):
                faults[key] = f"{key}: Input should be a table"
            else:
                faults[key] = f"{key}: {fault['msg']}"
        raise UsageError("\n  ".join(faults.values())) from None


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Toml:
    """`base` with the keys of `changes`; tables are merged, everything else is replaced."""
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = overlay(merged[key], value) if both_tables else value
    return merged


@contextmanager
def inside(place: object) -> Iterator[None]:
    """Puts a file or key in front of the usage errors raised within."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from None


def find_rtl(folder: Path, patterns: list[str]) -> list[Path]:
    """The files in the order of their patterns, each of which must match. Only a file's name may have wildcards."""
    files: list[Path] = []
    for pattern in patterns:
        path = folder / pattern
        named = (file for file in path.parent.glob("*") if matches(file.name, path.name))
        found = [path] if path.is_file() else sorted(filter(Path.is_file, named))
        if not found:
            hint = "; only the file's name may have wildcards" if "*" in str(path.parent) else ""
            raise UsageError(f"no RTL file {path}{hint}")
        files += found
    return list(dict.fromkeys(files))


def _key_hint(model: type[ManifestSection], key: str) -> str:
    if key in model.model_fields:
        return f"; move '{key}' above the first [table]"
    schema = model.model_json_schema()
    tables = (schema, *schema.get("$defs", {}).values())
    near = difflib.get_close_matches(key, [name for table in tables for name in table.get("properties", {})], n=1)
    if near == [key]:
        return "; it belongs in another [table]"
    return f"; did you mean '{near[0]}'?" if near else ""
