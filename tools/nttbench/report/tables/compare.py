"""What changed between two sets of results, and whether that is a regression."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from nttbench.errors import UsageError
from nttbench.report.study.area_time import NO_FPGA
from nttbench.report.study.contracts import another_transform, weaker_contract
from nttbench.report.study.entries import Entry, Host, Study, compiler_family, grouped
from nttbench.report.study.metrics import CYCLES, METRICS, Metric
from nttbench.report.study.stored import swept_setting
from nttbench.report.tables.data_dependence import DependenceChange, findings
from nttbench.report.tables.pairing import Pair, job_of, left_over, pair_up
from nttbench.results import Failure, SweptSetting
from nttbench.wording import plural

_ALSO_WATCHED = [METRICS[name] for name in ("cycles", "instructions", "cold-cycles", "accel-cycles")]
_ALSO_WATCHED += [METRICS[name] for name in ("code", "tables", "variables", "stack", "heap")]


@dataclass(frozen=True)
class Change:
    """A figure that differs between the old and the new measurement of a job."""

    pair: Pair
    metric: Metric
    old: int
    new: int


@dataclass(frozen=True)
class Comparison:
    """All that differs between two files.

    `broken` are the jobs that had a figure and now fail.
    `skipped` are those that both files hold and yet were not compared, each with the reason.
    `others` are the changes in figures that are not held, and `dependence` those in what depends on the data.
    """

    pairs: list[Pair]
    appeared: list[Entry]
    vanished: list[Entry]
    changes: list[Change]
    regressions: list[Change]
    failures: Sequence[Failure]
    broken: list[Failure]
    skipped: list[tuple[Entry, str]]
    others: list[Change]
    dependence: list[tuple[Entry, DependenceChange]]

    @property
    def exposed(self) -> list[Entry]:
        """The jobs whose time or addresses have come to depend on the data."""
        return list({id(entry): entry for entry, finding in self.dependence if finding.is_regression}.values())

    @property
    def status(self) -> int:
        """The exit status: 1 for a regression, and otherwise 2 if one could have gone unseen."""
        if self.regressions or self.broken or self.exposed:
            return 1
        return 2 if self.skipped or not self.pairs else 0

    @property
    def passed(self) -> bool:
        return self.status == 0


def parse_threshold(text: str) -> Fraction:
    """Reads a percentage as an exact fraction, so that a rise of just the threshold passes."""
    digits = text.strip().removesuffix("%")
    if not (digits.isascii() and digits.replace(".", "", 1).isdigit() and len(digits) < 20):
        raise UsageError(f"--threshold takes a percentage such as 2 or 0.5%, not '{text}'")
    return Fraction(digits) / 100


def compare(
    old: Study, new: Study, metrics: Sequence[Metric] = (CYCLES,), threshold: Fraction = Fraction()
) -> Comparison:
    """Pairs the jobs of two files, and finds where one of `metrics` rose by more than the threshold."""
    pairs = pair_up(old.entries, new.entries)
    vanished, appeared = left_over(old.entries, new.entries, pairs)
    for metric in metrics:
        if pairs and all(metric.value(entry, NO_FPGA) is None for pair in pairs for entry in pair):
            raise UsageError(f"no job that is in both files has a figure in {metric.unit}")
    changes = [change for pair in pairs for metric in metrics if (change := _change(pair, metric))]
    regressions = [change for change in changes if change.new > change.old * (1 + threshold)]
    skipped = [(pair[1], reason) for pair in pairs for reason in _obstacles(pair, metrics)]
    skipped += _unpaired(vanished, appeared)
    broken = _broken(old.failures, new.failures, pairs, vanished)
    watched = {host: watched_metrics(host, metrics) for host in {now.host for _, now in pairs}}
    others = [change for pair in pairs for metric in watched[pair[1].host] if (change := _change(pair, metric))]
    dependence = [(now, finding) for was, now in pairs for finding in findings(was.measurement, now.measurement)]
    return Comparison(
        pairs, appeared, vanished, changes, regressions, new.failures, broken, skipped, others, dependence
    )


def _broken(old: Sequence[Failure], new: Sequence[Failure], pairs: list[Pair], vanished: list[Entry]) -> list[Failure]:
    """The new failures of jobs that had a figure.

    That figure has vanished or, since its own setting failed, it has found a partner of another setting.
    """

    def job(entry: Entry) -> tuple[str, ...]:
        return (*entry.row.job, entry.host.core)

    gone = grouped(vanished, job)
    moved = grouped((was for was, now in pairs if (was.host, was.row.build) != (now.host, now.row.build)), job)
    failed_before = {failure.job for failure in old}
    broken = []
    for failure in new:
        key = (failure.kernel, failure.op_label, failure.accel or "", failure.ntt or "", failure.core)
        lost = gone.get(key, [])
        if failure.job not in failed_before:
            lost = lost + moved.get(key, [])
        setting = swept_setting(failure)
        if any(_may_have_setting(entry, setting) for entry in lost):
            broken.append(failure)
    return broken


def _may_have_setting(entry: Entry, setting: SweptSetting) -> bool:
    """Whether the entry agrees with the setting in all that is known of both."""
    build = entry.row.build
    values = (
        (build.level or None, setting.opt),
        (compiler_family(build.compiler), compiler_family(setting.compiler or "")),
        (entry.host.wait_states, setting.wait_states),
        (entry.host.timing.ports, setting.memory_ports),
        (entry.host.timing.fetch_wait_states, setting.fetch_wait_states),
        (entry.host.vlen, setting.vlen),
    )
    return all(ours is None or theirs is None or ours == theirs for ours, theirs in values)


def _other_task(pair: Pair) -> str | None:
    """How the job has come to do less, or something else."""
    old, new = (entry.measurement for entry in pair)
    if terms := another_transform(new, old):
        return f"it now computes another transform: {', '.join(terms)}"
    if terms := weaker_contract(new, old):
        return f"it no longer keeps the old contract: {', '.join(terms)}"
    was, now = (entry.whole for entry in pair)
    if was.checks_inputs and now.checks_inputs is False:
        return "it no longer refuses invalid keys"
    if was.rounds and now.rounds and was.rounds != now.rounds:
        return f"it now signs in {plural(now.rounds, 'round')}, not {was.rounds}"
    return None


def _obstacles(pair: Pair, metrics: Sequence[Metric]) -> list[str]:
    if reason := _other_task(pair):
        return [reason]
    has = {metric.unit: [metric.value(entry, NO_FPGA) is not None for entry in pair] for metric in metrics}
    return [f"only the {'old' if was else 'new'} file has {unit}" for unit, (was, now) in has.items() if was != now]


def _unpaired(vanished: list[Entry], appeared: list[Entry]) -> list[tuple[Entry, str]]:
    """The jobs that have a figure left over in each of the files."""
    left = grouped(vanished, job_of)
    tie, units = "its set-ups do not pair one to one", "one file has cycles, and the other only instructions"
    return [
        (entry, tie if any(old.host.timed == entry.host.timed for old in left[job_of(entry)]) else units)
        for entry in appeared
        if job_of(entry) in left
    ]


def _change(pair: Pair, metric: Metric) -> Change | None:
    old, new = (metric.value(entry, NO_FPGA) for entry in pair)
    if old is None or new is None or old == new or _other_task(pair):
        return None
    return Change(pair, metric, int(old), int(new))


def watched_metrics(host: Host, gated: Sequence[Metric]) -> list[Metric]:
    """The figures that are listed but not held. Without cycles, the count and the instructions are one figure."""
    by_unit = {metric.unit_on(host): metric for metric in _ALSO_WATCHED}
    return [metric for unit, metric in by_unit.items() if all(unit != other.unit_on(host) for other in gated)]
