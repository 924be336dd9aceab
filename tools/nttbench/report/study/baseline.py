"""Finds for each measurement the one that its speed-up is over."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from nttbench.errors import UsageError, unknown_name
from nttbench.patterns import as_spelled
from nttbench.report.study.entries import REFERENCE, Entry, Host, Study, grouped
from nttbench.report.study.labels import host_labels

NONE = "none"
_LIKENESS: tuple[Callable[[Entry], Hashable], ...] = (
    lambda entry: entry.row.build.compiler,
    lambda entry: entry.row.build.level,
    lambda entry: tuple(flag for flag in entry.row.build.flags if not flag.startswith("-D")),
    lambda entry: entry.row.build,
    lambda entry: entry.row.origin,
)


@dataclass(frozen=True)
class Baseline:
    """What ratios are taken over. `of` finds an entry's baseline, and `description` ends "the figure of ..."."""

    description: str
    of: Callable[[Entry], Entry | None]


def find_baseline(study: Study, name: str | None = None) -> Baseline:
    """Finds the baseline of this name: a kernel's name after the slash, a core, `none`, or by default `ref`."""
    impls = {entry.row.impl for entry in study.entries}
    cores = (text for host in study.hosts for text in (host.core, host.name, host.config))
    name = name and as_spelled(name, [*impls, NONE, *cores])
    if name is None or name in impls:
        return _kernel_baseline(study, name or REFERENCE)
    if name == NONE:
        return Baseline("", lambda _: None)
    labels = host_labels(study.hosts)
    if hosts := [m for m, label in labels.items() if name in (m.core, m.name, label, m.config or m.core)]:
        if len({host.timing for host in hosts}) < len(hosts):
            choices = "".join(f"\n  {labels[host]}" for host in hosts)
            raise UsageError(f"--baseline {name} fits several columns; name one in full:{choices}")
        return _core_baseline(study, name, hosts)
    raise unknown_name("baseline", name, [*impls, *labels.values(), NONE])


def own_transforms(entries: Sequence[Entry]) -> Callable[[Entry], Entry | None]:
    """A function that finds for a swap the same job, core and setting with the whole scheme's own transform."""
    own = [entry for entry in entries if not entry.is_swap]
    return _finder(own, lambda e: (e.row.kernel, e.row.op, e.row.other_accel, e.row.build, e.host))


def _kernel_baseline(study: Study, impl: str) -> Baseline:
    """The kernel `impl` as baseline. Its runs without an accelerator serve, unless it has only ever run with one.

    A whole scheme serves only with its own transform.
    """
    named = [entry for entry in study.entries if entry.row.impl == impl and not entry.is_swap]
    named = [entry for entry in named if not entry.row.accel] or named
    of = _finder(named, lambda entry: (entry.row.scheme, entry.row.op, entry.host))
    return Baseline(f"the scheme's {impl} kernel on the same core", of)


def _core_baseline(study: Study, name: str, hosts: list[Host]) -> Baseline:
    chosen = set(hosts)
    named = [entry for entry in study.entries if entry.host in chosen]
    if len(hosts) == 1:
        return Baseline(f"the same row on {name}", _finder(named, lambda entry: entry.row))
    if len({host.wait_states for host in hosts}) == len(hosts):
        of = _finder(named, lambda entry: (entry.row, entry.host.wait_states))
        return Baseline(f"the same row on {name} with the same wait states", of)
    of = _finder(named, lambda entry: (entry.row, entry.host.timing))
    return Baseline(f"the same row on {name} with the same memory", of)


def _finder(named: Sequence[Entry], key: Callable[[Entry], Hashable]) -> Callable[[Entry], Entry | None]:
    """A function that gives an entry the nearest of those named entries that share its key."""
    candidates = {shared: _Candidates(alike) for shared, alike in grouped(named, key).items()}

    def of(entry: Entry) -> Entry | None:
        found = candidates.get(key(entry))
        return found.nearest(entry) if found else None

    return of


@dataclass(frozen=True)
class _Candidates:
    """Entries that `aspects` tell apart, in turn. They are grouped once, so a search takes one step an aspect."""

    entries: Sequence[Entry]
    aspects: tuple[Callable[[Entry], Hashable], ...] = _LIKENESS

    def nearest(self, entry: Entry) -> Entry | None:
        """The one that is most like the entry. With a tie there is none, rather than a guess."""
        if len(self.entries) == 1:
            return None if self.entries[0] is entry else self.entries[0]
        if not self.aspects:
            return None
        return self._alike.get(self.aspects[0](entry), self._all).nearest(entry)

    @cached_property
    def _alike(self) -> dict[Hashable, "_Candidates"]:
        groups = grouped(self.entries, self.aspects[0])
        return {value: _Candidates(alike, self.aspects[1:]) for value, alike in groups.items()}

    @cached_property
    def _all(self) -> "_Candidates":
        return _Candidates(self.entries, self.aspects[1:])
