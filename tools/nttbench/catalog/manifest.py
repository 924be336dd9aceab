"""Reads a TOML manifest into a model. Every fault names the file and the key."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError

from nttbench.errors import UsageError
from nttbench.files import read_text

Toml = dict[str, Any]
Formula = int | str
Identifier = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
RelativePath = Annotated[str, AfterValidator(lambda path: path.replace("\\", "/"))]


class Section(BaseModel):
    """A table of a manifest."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


S = TypeVar("S", bound=Section)


def read_toml(path: Path) -> Toml:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        hint = "; write paths with / or in 'single quotes'" if "\\" in str(error) else ""
        raise UsageError(f"{path}: {error}{hint}") from None


def parse(model: type[S], table: Mapping[str, Any]) -> S:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        faults = {}
        for fault in error.errors():
            key = ".".join(str(part) for part in fault["loc"] if part not in ("int", "str"))
            if fault["type"] == "extra_forbidden":
                near = difflib.get_close_matches(str(fault["loc"][-1]), _keys(model), n=1)
                faults[key] = f"unknown key '{key}'" + (f"; did you mean '{near[0]}'?" if near else "")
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


def _keys(model: type[Section]) -> list[str]:
    schema = model.model_json_schema()
    return [key for table in (schema, *schema.get("$defs", {}).values()) for key in table.get("properties", {})]
