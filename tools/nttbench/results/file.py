"""Reads and writes a results file."""

import functools
import io
import json
import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from nttbench import limits
from nttbench.errors import UsageError
from nttbench.files import read_text
from nttbench.outputs import put
from nttbench.results.fields import FORMAT, Results

_JSON_TYPES = {"model_type": "an object", "dict_type": "an object", "tuple_type": "a list"}


def without_paths(text: str) -> str:
    """Cuts absolute paths down to their last part, since a result must not depend on the machine."""
    return re.sub(r"(?:(?<![\w./)>])|(?<=-[IL]))/(?:[^\s/:'\"`]+(?: [^\s/:'\"`-][^\s/:'\"`]*){0,3}/)+", "", text)


def save_results(results: Results, path: Path, private_as: Path | None = None) -> None:
    """Writes one record a line, which keeps diffs readable. Commands go through sweep/saving.py, which holds `path`."""
    failures = tuple(f.model_copy(update={"message": without_paths(f.message)}) for f in results.failures)
    parts = []
    for name, value in results.model_copy(update={"failures": failures}):
        if isinstance(value, tuple) and value:
            text = "[\n" + ",\n".join(record.model_dump_json() for record in value) + "\n]"
        else:
            text = json.dumps(value)
        parts.append(f"{json.dumps(name)}: {text}")
    put(path, io.BytesIO(("{\n" + ",\n".join(parts) + "\n}\n").encode()), private_as=private_as)


def load_results(path: Path | str) -> Results:
    """Reads a results file of this or any earlier release."""
    text = read_text(Path(path), limits.RESULTS_BYTES)
    if text.count("[") + text.count("{") > limits.RESULTS_BRACKETS:
        raise UsageError(f"{path} has more than {limits.RESULTS_BRACKETS:,} lists and objects (docs/limits.md)")
    try:
        data = json.loads(text, object_hook=functools.partial(_check_keys, path))
    except json.JSONDecodeError as error:
        raise UsageError(f"{path} is damaged: not JSON at line {error.lineno} ({error.msg})") from None
    except (ValueError, RecursionError):
        raise UsageError(f"{path} is damaged: a number is too long, or the nesting too deep") from None
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise UsageError(f'{path} is not a results file: it has no valid "format" number')
    if version > FORMAT:
        raise UsageError(f"{path} has results format {version}, newer than {FORMAT}; upgrade nttbench to read it")
    try:
        return Results.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        kind = _JSON_TYPES.get(fault["type"])
        message = f"Input should be {kind}" if kind else fault["msg"]
        raise UsageError(f"{path} is damaged: {_place(data, fault['loc'])}: {message}") from None


def _check_keys(path: Path | str, table: dict[str, Any]) -> dict[str, Any]:
    if len(table) > limits.KEYS:
        raise UsageError(f"{path} is damaged: an object has more than {limits.KEYS:,} keys")
    return table


def _place(data: dict[str, Any], steps: tuple[int | str, ...]) -> str:
    """Names a place in a results file, such as "record 3 of measurements (ml-kem/ref ntt picorv32-im), setup.flags"."""
    if len(steps) <= 1:
        return str(steps[0]) if steps else "the top level"
    part, index, *field = steps
    record = data[str(part)][index]
    names = (record.get(key) for key in ("kernel", "op", "core")) if isinstance(record, dict) else ()
    job = " ".join(name for name in names if isinstance(name, str) and name.isprintable())
    place = f"record {int(index) + 1} of {part}"
    if job:
        place += f" ({job})"
    return f"{place}, {'.'.join(map(str, field))}" if field else place
