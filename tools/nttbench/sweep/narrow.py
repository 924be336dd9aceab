"""From one job of a sweep back to options that select it alone."""

from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

from nttbench.errors import UsageError
from nttbench.records import Job
from nttbench.sweep.plan import plan
from nttbench.sweep.selection import Selection

_WITHOUT_SOURCES: dict[str, Any] = {
    "source": (),
    "symbol": (),
    "name": None,
    "include": (),
    "define": (),
    "stack_limit": None,
}


def narrowed(selection: Selection, job: Job) -> Selection:
    """The selection with every change that drops other jobs and keeps this one.

    Each change is tried on the planner, so that only the planner knows how options combine.
    """
    job = replace(job, proof_seconds=None)
    count = _count(selection, job)
    for change in _changes(selection, job):
        trial = replace(selection, **change)
        fewer = _count(trial, job)
        if fewer and (not count or fewer < count):
            selection, count = trial, fewer
    return selection


def _count(selection: Selection, job: Job) -> int:
    """How many jobs a command for a single one would find, or 0 if this job is not among them."""
    try:
        jobs = plan(selection, beside_builtins=False).jobs
    except UsageError:
        return 0
    return len(jobs) if job in jobs else 0


def _changes(selection: Selection, job: Job) -> Iterator[dict[str, Any]]:
    op = {"op": [job.op.name], "shape": [str(job.op.shape)] if job.op.shape else ()}
    yield {**_WITHOUT_SOURCES, **op, "kernel": [job.kernel.id]}
    yield {**op, "symbol": [job.op.symbol]}
    yield op
    yield {"kernel": ()}
    yield {"scheme": [job.kernel.scheme], "ring": ()}
    for field in fields(selection):
        values = getattr(selection, field.name)
        if isinstance(values, list | tuple) and len(values) > 1:
            yield from ({field.name: [value]} for value in values)
    loose = [path for path in selection.source if path.is_file() and path.suffix != ".toml"]
    yield {"source": loose}
    yield from ({"source": [path], "symbol": (), **op} for path in selection.source if path not in loose)
    yield from ({"core": [f"{name}:{job.core.name}"]} for name in selection.core)
    yield {"boom_sim": [job.site.simulator] if job.site.simulator else (), "chipyard": None}
