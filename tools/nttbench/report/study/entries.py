"""Sorts measurements into rows and columns, so that two that differ in any way never share a cell."""

import functools
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from nttbench.errors import UsageError, unknown_name
from nttbench.patterns import matches, matches_name
from nttbench.report.study.stored import board_family
from nttbench.report.text.grid import Subject, about
from nttbench.results import Failure, Measurement, MemoryTiming, Results, Setup, Synthesis, WholeScheme, load_results
from nttbench.sorting import KECCAK_OP, WHOLE_OPS, by_kernel, by_kernel_name, by_name, by_op, by_scheme

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
Kind = Literal["ring", "whole", "keccak"]

REFERENCE = "ref"
_FOLLOWS_THE_CORE = ("--target=", "-mabi=", "-misa-spec=", "-mcmodel=medany")
_ALWAYS_GIVEN = ("-ffreestanding", "-ffunction-sections", "-fdata-sections")


def kind_of(op: str) -> Kind:
    """Whether an op is of a ring, of a whole scheme or of Keccak. Each kind has tables of its own."""
    if op in WHOLE_OPS:
        return "whole"
    return "keccak" if op == KECCAK_OP else "ring"


class Host(NamedTuple):
    """A column: what ran the code."""

    core: str
    config: str
    board: str
    board_family: str
    timed: bool
    warm: bool
    timing: MemoryTiming
    memory: str
    isa: str
    vlen: int | None
    parameters: tuple[tuple[str, int | str], ...]
    clock_mhz: float | None
    simulator: str
    rtl: str
    other: str

    @property
    def wait_states(self) -> int | None:
        return self.timing.wait_states

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.core, self.config, self.board and f"on {self.board}")))


class BuildSetting(NamedTuple):
    """How the code was made and fed. `flags` leaves out those that are always given or follow from the core."""

    compiler: str
    level: str
    flags: tuple[str, ...]
    input: str
    prebuilt: str = ""

    @property
    def is_default(self) -> bool:
        """Whether this is GCC at -O2 with no further flags."""
        return (self.compiler_family, self.level, self.flags, self.prebuilt) == ("gcc", "-O2", (), "")

    @property
    def compiler_family(self) -> str:
        return compiler_family(self.compiler) or self.compiler

    @property
    def short_compiler(self) -> str:
        """The compiler's family and version, such as "gcc 12.2.0"."""
        version = re.search(r"(?<!\d)\d+\.\d+[.\d]*", re.sub(r"\([^)]*\)?", "", self.compiler))
        return (
            f"{self.compiler_family} {version[0]}"
            if version and self.compiler_family != self.compiler
            else self.compiler
        )


class Row(NamedTuple):
    """A job and its build. `op` has any shape in it.

    `origin` names the file, where equal set-ups gave different figures. `ntt` is a whole scheme's transform.
    """

    kernel: str
    op: str
    accel: str
    build: BuildSetting
    origin: str = ""
    ntt: str = ""

    @property
    def job(self) -> tuple[str, str, str, str]:
        """What ran, however it was built."""
        return (self.kernel, self.op, self.accel, self.ntt)

    @property
    def kind(self) -> Kind:
        return kind_of(self.op)

    @property
    def other_accel(self) -> str:
        """The accelerator, unless `ntt` names it already."""
        return "" if self.accel == self.ntt else self.accel

    @property
    def scheme(self) -> str:
        return self.kernel.partition("/")[0]

    @property
    def impl(self) -> str:
        """The kernel's name after the slash."""
        return self.kernel.partition("/")[2]


class Entry(NamedTuple):
    """A measurement in its row and column, with the names of the files that hold it."""

    row: Row
    host: Host
    measurement: Measurement
    files: tuple[str, ...] = ()

    @property
    def subject(self) -> Subject:
        return about(self.row.scheme, self.row.op, self.host.core)

    @property
    def whole(self) -> WholeScheme:
        """What the measurement says of a whole scheme, which may be nothing."""
        return self.measurement.whole or _nothing_whole()

    @property
    def is_swap(self) -> bool:
        """Whether this is a whole scheme with another transform than its own."""
        return bool(self.row.ntt) and self.row.ntt != self.whole.own_ntt


@functools.cache
def _nothing_whole() -> WholeScheme:
    return WholeScheme()


@dataclass(frozen=True)
class Study:
    """The contents of some results files, each measurement once, scheme by scheme and op by op."""

    entries: Sequence[Entry]
    failures: Sequence[Failure] = ()
    syntheses: Sequence[Synthesis] = ()

    @property
    def hosts(self) -> list[Host]:
        """The entries' hosts, sorted by name. Those that count only instructions come last."""
        found = dict.fromkeys(entry.host for entry in self.entries)
        return sorted(found, key=_by_host)

    @property
    def ops(self) -> list[str]:
        return sorted({entry.row.op for entry in self.entries}, key=by_op)

    def where(self, keep: Callable[[Entry], object]) -> "Study":
        """The entries that `keep` accepts, with all syntheses and no failures."""
        return Study([entry for entry in self.entries if keep(entry)], (), self.syntheses)

    def of_kinds(self, *kinds: Kind) -> "Study":
        """The entries and failures of these kinds, with all syntheses."""
        entries = [entry for entry in self.entries if entry.row.kind in kinds]
        return Study(entries, [failure for failure in self.failures if kind_of(failure.op) in kinds], self.syntheses)


def prebuilt_text(setup: Setup) -> str:
    """Says what made any code that came as objects, to which `compiler` and `flags` do not apply."""
    if not setup.prebuilt:
        return ""
    return f"{'partly ' if setup.compiler else ''}prebuilt by {' and '.join(setup.prebuilt)}"


def compiler_family(name: str) -> str | None:
    """Tells "clang" from "gcc" by a compiler's command or version line."""
    return next((family for family in ("clang", "gcc") if family in name.lower()), None)


def load_study(paths: Iterable[Path]) -> Study:
    """Reads results files, and joins them."""
    return merge([(str(path), load_results(path)) for path in paths])


def merge(files: Sequence[tuple[str, Results]]) -> Study:
    """Joins results files, each given with its name. A record that several hold counts once.

    The order of the files, and of their records, leaves no trace.
    """
    by_row: dict[Row, list[Entry]] = {}
    for name, results in files:
        for measurement in results.measurements:
            entry = entry_of(measurement, name)
            by_row.setdefault(entry.row, []).append(entry)
    failures = {str(failure): failure for _, results in files for failure in results.failures}
    syntheses = {repr(synthesis): synthesis for _, results in files for synthesis in results.syntheses}
    entries = [entry for found in by_row.values() for entry in _told_apart(found)]
    return Study(
        in_order(entries), sorted(failures.values(), key=_by_failure), sorted(syntheses.values(), key=by_synthesis)
    )


def entry_of(m: Measurement, *files: str) -> Entry:
    """Finds the row and column of a measurement."""
    setup = m.setup
    host = Host(
        core=m.core,
        config=str(setup.parameters.get("config", "")),
        board=setup.board or "",
        board_family=board_family(m),
        timed=m.cycles is not None,
        warm=m.cold_cycles is not None,
        timing=setup.memory_timing,
        memory=setup.memory or "",
        isa=setup.isa or "",
        vlen=setup.vlen,
        parameters=tuple(sorted(item for item in setup.parameters.items() if item[0] != "config")),
        clock_mhz=setup.clock_mhz,
        simulator=setup.simulator or "",
        rtl=setup.rtl or "",
        other=", ".join(f"{name} {value}" for name, value in sorted((setup.model_extra or {}).items())),
    )
    levels = [flag for flag in setup.flags if flag.startswith("-O")]
    implied = {*_ALWAYS_GIVEN, f"-march={setup.isa}", *levels}
    flags = tuple(flag for flag in setup.flags if flag not in implied and not flag.startswith(_FOLLOWS_THE_CORE))
    build = BuildSetting(setup.compiler or "", levels[-1] if levels else "", flags, m.input or "", prebuilt_text(setup))
    return Entry(Row(m.kernel, m.op_label, m.accel or "", build, ntt=m.ntt or ""), host, m, files)


def select(study: Study, kernels: Sequence[str] = (), ops: Sequence[str] = (), cores: Sequence[str] = ()) -> Study:
    """Keeps what the patterns match. As for `nttbench bench`, one without a slash names schemes."""
    if not (kernels or ops or cores):
        return study
    records: list[Measurement | Failure] = [*(entry.measurement for entry in study.entries), *study.failures]
    kernel_ids = _matching("kernel", kernels, {r.kernel: (r.kernel, r.kernel.partition("/")[0]) for r in records})
    op_names = _matching("op", ops, {r.op_label: (r.op_label, r.op) for r in records})
    hosts: dict[str, tuple[str, ...]] = {m.name: (m.name, m.core, m.config) for m in study.hosts}
    others: list[Failure | Synthesis] = [*study.failures, *study.syntheses]
    names = _matching("core", cores, {r.core: (r.core,) for r in others} | hosts)
    core_names = names | {host.core for host in study.hosts if host.name in names}
    chosen = Study(
        [e for e in study.entries if e.row.kernel in kernel_ids and e.row.op in op_names and e.host.name in names],
        [f for f in study.failures if f.kernel in kernel_ids and f.op_label in op_names and f.core in core_names],
        [synthesis for synthesis in study.syntheses if synthesis.core in core_names],
    )
    if study.entries and not chosen.entries:
        raise UsageError("no measurement matches --kernel, --op and --core together")
    return chosen


def sweeps(entries: Iterable[Entry]) -> list[list[Entry]]:
    """The settings that were tried for each job on each host. Versions of a kernel are no settings of one job:
    where files disagree, each has a sweep of its own, whose rows name it."""
    found: list[list[Entry]] = []
    for tried in grouped(entries, lambda e: (e.row.job, e.host)).values():
        if any(entry.row.origin for entry in tried):
            named = (_from(e, name) for e in tried for name in ([e.row.origin] if e.row.origin else e.files))
            found += grouped(named, lambda entry: entry.row.origin).values()
        else:
            found.append(tried)
    return found


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Groups items by their key, in the order in which they come."""
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def ranks(keys: Iterable[K]) -> dict[K, int]:
    """Numbers the keys in the order in which they first appear."""
    return {key: rank for rank, key in enumerate(dict.fromkeys(keys))}


def _matching(kind: str, patterns: Sequence[str], aliases: dict[str, tuple[str, ...]]) -> set[str]:
    found: set[str] = set()
    for pattern in patterns:
        hits = {key for key, names in aliases.items() if any(n == pattern or matches(n, pattern) for n in names)}
        hits = hits or {key for key, names in aliases.items() if any(matches_name(n, pattern) for n in names)}
        if not hits:
            raise unknown_name(kind, pattern, aliases)
        found |= hits
    return found if patterns else set(aliases)


def _told_apart(found: list[Entry]) -> list[Entry]:
    """Repeats count once. If any cell of the row has two different figures, each file gets a row of its own."""
    cells = grouped(found, lambda entry: entry.host).values()
    if len(cells) == len(found):
        return found
    if all(len(set(map(figures_of, cell))) == 1 for cell in cells):
        return [_fullest(cell)._replace(files=tuple(sorted({e.files[0] for e in cell}, key=by_name))) for cell in cells]
    entries = []
    for (name, _), alike in grouped(found, lambda entry: (entry.files[0], entry.host)).items():
        for number, entry in enumerate({figures_of(entry): entry for entry in alike}.values(), 1):
            entries.append(_from(entry, name if number == 1 else f"{name}, record {number}"))
    return entries


def _fullest(repeats: list[Entry]) -> Entry:
    """The record that says most. A later release records more of the same measurement."""
    texts = [repr(entry.measurement.model_dump(exclude_none=True)) for entry in repeats]
    return max(zip(texts, repeats, strict=True), key=lambda pair: (len(pair[0]), pair[0]))[1]


def _from(entry: Entry, origin: str) -> Entry:
    return entry._replace(row=entry.row._replace(origin=origin))


def figures_of(entry: Entry) -> tuple[object, ...]:
    """All the counts and sizes of a measurement."""
    m = entry.measurement
    counts = (m.cycles, m.cold_cycles, m.accel_cycles, m.instret, m.spread and (m.spread.min, m.spread.max))
    sizes = (m.code_bytes, m.table_bytes, m.static_bytes, m.array_bytes, m.stack_bytes, entry.whole.heap_bytes)
    return (*counts, *sizes, m.data_indexed_tables, entry.whole.checks_inputs)


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    """Sorts by scheme, op, kernel, accelerator, setting and core, so that rivals stand together."""
    rows = grouped(entries, lambda entry: entry.row)
    hosts = ranks(sorted({entry.host for row in rows.values() for entry in row}, key=_by_host))
    return [entry for row in sorted(rows, key=_by_row) for entry in sorted(rows[row], key=lambda e: hosts[e.host])]


def by_synthesis(synthesis: Synthesis) -> tuple[object, ...]:
    """Sorts by family, and within it the cores ahead of the accelerators that stand alone."""
    core, scheme = synthesis.core, synthesis.scheme
    design = (not core, by_name(core), bool(scheme), by_scheme(scheme or ""), by_name(synthesis.accel or ""))
    return (synthesis.family, *design, repr(synthesis))


def _by_row(row: Row) -> tuple[object, ...]:
    accel = row.other_accel
    job = (by_scheme(row.scheme), by_op(row.op), bool(accel), by_kernel_name(row.impl), by_name(accel))
    return (
        *job,
        bool(row.accel),
        by_kernel(row.ntt),
        row.build.compiler_family != "gcc",
        row.build,
        by_name(row.origin),
    )


def _by_host(host: Host) -> tuple[object, ...]:
    memory = (host.timing.ports or "", host.timing.fetch_wait_states or 0, host.wait_states or 0)
    return (not host.timed, by_name(host.name), memory, host.vlen or 0, repr(host))


def _by_failure(failure: Failure) -> tuple[object, ...]:
    return (by_kernel(failure.kernel), by_op(failure.op_label), by_name(failure.core), by_name(str(failure)))
