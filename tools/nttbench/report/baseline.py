"""Finds for each measurement the one that its speed-up is over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nttbench.errors import UsageError, unknown_name
from nttbench.report.entries import REFERENCE, Entry, Machine, Study, grouped
from nttbench.report.labels import machine_labels

NONE = "none"
_LIKENESS: tuple[Callable[[Entry], object], ...] = (
    lambda entry: entry.row.build.compiler,
    lambda entry: entry.row.build.level,
    lambda entry: tuple(flag for flag in entry.row.build.flags if not flag.startswith("-D")),
    lambda entry: entry.row.build,
    lambda entry: entry.row.origin,
)


@dataclass(frozen=True)
class Baseline:
    """`description` ends the sentence "the figure of ..."."""

    description: str
    of: Callable[[Entry], Entry | None]


def find_baseline(study: Study, name: str | None = None) -> Baseline:
    """`name` is a kernel's name after the slash, a core, or `none`. By default it is the reference kernel."""
    impls = {entry.row.impl for entry in study.entries}
    if name is None or name in impls:
        return _kernel_baseline(study, name or REFERENCE)
    if name == NONE:
        return Baseline("", lambda _: None)
    labels = machine_labels(study.machines)
    if machines := [m for m, label in labels.items() if name in (m.core, m.name, label, m.config or m.core)]:
        if len({machine.wait_states for machine in machines}) < len(machines):
            choices = "".join(f"\n  {labels[machine]}" for machine in machines)
            raise UsageError(f"--baseline {name} fits several columns; name one in full:{choices}")
        return _core_baseline(study, name, machines)
    raise unknown_name("baseline", name, [*impls, *labels.values(), NONE])


def _kernel_baseline(study: Study, impl: str) -> Baseline:
    """Without an accelerator, unless the kernel has only ever run with one."""
    named = [entry for entry in study.entries if entry.row.impl == impl]
    named = [entry for entry in named if not entry.row.accel] or named
    candidates = grouped(named, lambda entry: (entry.row.scheme, entry.row.op, entry.machine))
    exact = grouped(named, lambda entry: (entry.row.scheme, entry.row.op, entry.machine, entry.row.build))

    def of(entry: Entry) -> Entry | None:
        key = (entry.row.scheme, entry.row.op, entry.machine)
        return _nearest(entry, exact.get((*key, entry.row.build)) or candidates.get(key, []))

    return Baseline(f"the scheme's {impl} kernel on the same core", of)


def _core_baseline(study: Study, name: str, machines: list[Machine]) -> Baseline:
    candidates = grouped((entry for entry in study.entries if entry.machine in machines), lambda entry: entry.row)
    where = f"{name} with the same wait states" if len(machines) > 1 else name

    def of(entry: Entry) -> Entry | None:
        found = candidates.get(entry.row, [])
        alike = [other for other in found if other.machine.wait_states == entry.machine.wait_states]
        return _nearest(entry, found if len(machines) == 1 else alike)

    return Baseline(f"the same row on {where}", of)


def _nearest(entry: Entry, candidates: Sequence[Entry]) -> Entry | None:
    """The one candidate that is most like the entry. With a tie there is none, rather than a guess."""
    for aspect in _LIKENESS:
        if len(candidates) > 1:
            candidates = [other for other in candidates if aspect(other) == aspect(entry)] or candidates
    return candidates[0] if len(candidates) == 1 and candidates[0] is not entry else None
