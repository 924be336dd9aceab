"""Writes results files so that no figure is lost.

A results file needs no seal. All that it holds either stays in it, is repeated by the run, or moves to FILE.earlier.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import Literal, TypeVar

from nttbench import outputs
from nttbench.errors import UsageError
from nttbench.results import Failure, Measurement, Results, Synthesis, job_text, load_results, save_results
from nttbench.wording import first_few, plural

Part = Literal["measurements", "syntheses"]
Record = TypeVar("Record", Measurement, Synthesis)

_NOTHING = Results(measurements=())
_NOT_FIGURES = {"image_sha256", "costs", "checked", "output_seen", "symbol", "sources", "nttbench"}


class _ResultsFiles:
    def objection(self, path: Path) -> str | None:
        try:
            load_results(path)
        except UsageError as error:
            return f"it is no results file that nttbench can add to ({error})"
        return None


_KIND = _ResultsFiles()


def claim(out: Path) -> None:
    """Refuses, before any work is done, a path that results could not be saved to."""
    outputs.claim(out, _KIND)


def save(results: Results, out: Path, part: Part) -> str | None:
    """Makes this part of the file that of the run, and keeps the rest. Returns a note if figures had to move."""
    with outputs.holding(out, _KIND) as target:
        old = _held(target)
        records, lacking = _against(getattr(results, part), getattr(old, part))
        note = _set_aside(lacking, part, target) if lacking else None
        failures = results.failures if part == "measurements" else old.failures
        save_results(old.model_copy(update={part: records, "failures": failures}), target)
    return note


def merge(files: Sequence[Results], out: Path) -> None:
    """Puts each record in the place of the one for the same job and setting, or else at the end."""
    with outputs.holding(out, _KIND) as target:
        merged = _held(target)
        for new in files:
            tried = {*map(_job, new.measurements), *map(_job, new.failures)}
            failures = [failure for failure in merged.failures if _job(failure) not in tried]
            parts = {
                "measurements": _updated(merged.measurements, new.measurements),
                "syntheses": _updated(merged.syntheses, new.syntheses),
                "failures": (*failures, *new.failures),
            }
            merged = merged.model_copy(update=(new.model_extra or {}) | (merged.model_extra or {}) | parts)
        save_results(merged, target)


def save_partial(results: Results, out: Path) -> Path:
    """Adds a stopped sweep to OUT.partial. `out` itself would pass for a whole one, with make or in `compare`."""
    with outputs.holding(outputs.beside(out, "partial", _KIND), _KIND) as partial:
        old = _held(partial)
        records, lacking = _against(results.measurements, old.measurements)
        parts = {"measurements": (*lacking, *records), "failures": results.failures}
        save_results(old.model_copy(update=parts), partial, private_as=out if out.exists() else None)
    return partial


def drop_partial(results: Results, out: Path) -> None:
    """Removes the file of a stopped sweep, once `results` has all that it has."""
    if outputs.is_stream(out):
        return
    with outputs.holding(outputs.beside(out, "partial", _KIND), _KIND) as partial:
        old = _held(partial)
        _, lacking = _against(results.measurements, old.measurements)
        annotated = old.model_extra or any(record.model_extra for record in old.measurements)
        if old.measurements and not (lacking or old.syntheses or annotated):
            partial.unlink()


def _held(path: Path) -> Results:
    if outputs.is_stream(path) or not path.exists() or not path.stat().st_size:
        return _NOTHING
    return load_results(path)


def _set_aside(lacking: Sequence[Measurement | Synthesis], part: Part, source: Path) -> str:
    """Adds the records to SOURCE.earlier, and returns a note that says so."""
    earlier = outputs.beside(source, "earlier", _KIND)
    kept = _held(earlier)
    records = {record.model_dump_json(): record for record in (*getattr(kept, part), *lacking)}
    save_results(kept.model_copy(update={part: tuple(records.values())}), earlier, private_as=source)
    count, some = plural(len(lacking), "figure"), first_few(list(dict.fromkeys(map(_name, lacking))))
    return f"{source} had {count} that this run did not repeat ({some}), now kept in {earlier}"


def _against(new: Sequence[Record], old: Iterable[Record]) -> tuple[tuple[Record, ...], list[Record]]:
    """The new records, with the unknown fields of the old ones that they repeat, and the other old records."""
    records, lacking = list(new), []
    places = defaultdict(list)
    for place, record in enumerate(new):
        places[_setting(record)].append(place)
    for record in old:
        same = next((place for place in places[_setting(record)] if _repeats(records[place], record)), None)
        if same is None:
            lacking.append(record)
        else:
            records[same] = records[same].model_copy(update=record.model_extra)
    return tuple(records), lacking


def _repeats(new: Record, old: Record) -> bool:
    """Whether the new record says all that the old one does, but for unknown fields that it can take over."""
    return _said(old).items() <= ((old.model_extra or {}) | _said(new)).items()


def _said(record: Measurement | Synthesis) -> dict[str, object]:
    """The record's figures. Those of a whole scheme count one by one, as a run may give more of them than the last."""
    fields = record.model_dump(exclude=_NOT_FIGURES, exclude_defaults=True)
    whole = fields.pop("whole", {})
    return fields | {f"whole.{name}": value for name, value in whole.items()}


def _updated(old: Sequence[Record], new: Sequence[Record]) -> tuple[Record, ...]:
    """The old records, with the new ones in the places of those of the same setting. Unknown fields stay."""
    before, after = _by_setting(old), _by_setting(new)
    for setting, records in after.items():
        unknown = {name: value for r in before.get(setting, ()) for name, value in (r.model_extra or {}).items()}
        before[setting] = [record.model_copy(update=unknown | (record.model_extra or {})) for record in records]
    return tuple(record for records in before.values() for record in records)


def _by_setting(records: Iterable[Record]) -> dict[Hashable, list[Record]]:
    found: dict[Hashable, list[Record]] = {}
    for record in records:
        found.setdefault(_setting(record), []).append(record)
    return found


def _job(record: Measurement | Failure) -> Hashable:
    return (record.kernel, record.op_label, record.core, record.accel, record.ntt)


def _setting(record: Measurement | Synthesis) -> Hashable:
    """The job, and the tools and options that it ran with. The sources of the kernel and the core are left out."""
    if isinstance(record, Synthesis):
        return (record.core, record.accel, record.scheme, record.family, record.device, record.seed, record.tools)
    setup = record.setup
    hardware = (setup.parameters.get("config"), setup.board, setup.memory_timing, setup.vlen)
    return (_job(record), *hardware, setup.compiler, setup.flags, setup.prebuilt, frozenset(record.ring.items()))


def _name(record: Measurement | Synthesis) -> str:
    if isinstance(record, Synthesis):
        return f"the area of {record.design}"
    return job_text(record)
