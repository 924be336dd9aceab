"""What a faster NTT buys a whole scheme: its cycles as stacked bars, one for each transform."""

from collections.abc import Sequence

from nttbench.report.page import svg
from nttbench.report.page.charts import Panels
from nttbench.report.page.svg import Point, Stack
from nttbench.report.study.area_time import NO_FPGA
from nttbench.report.study.entries import Entry, Study, grouped
from nttbench.report.study.labels import host_labels, names_host, row_columns, without_own_flags
from nttbench.report.study.metrics import CYCLES
from nttbench.report.study.swaps import SwapSet, swap_sets, transform_name
from nttbench.report.tables.marks import mark_notes
from nttbench.report.tables.notes import figure, whole_notes
from nttbench.report.tables.whole import SHARES, share_notes
from nttbench.report.text.grid import one_note, percentage

# The NTT comes last in a bar, so that all else lines up and only the bar's end moves with a swap.
_SERIES = {"keccak": 0, "sampling": 3, "products": 7, "rest": 6, "ntt": 5}
_BOUND = "zero-cycle NTT"


def by_core(study: Study, headline: str | None) -> list[tuple[str, list[Entry]]]:
    """Each core's name and entries. First comes the `headline` core, or else the one with the most breakdowns."""
    labels, on = host_labels(study.hosts), grouped(study.entries, lambda entry: entry.host)
    breakdowns = {host: sum(bool(entry.whole.breakdown) for entry in on[host]) for host in labels}
    hosts = sorted(labels, key=lambda host: (not names_host(headline, host, labels[host]), -breakdowns[host]))
    return [(labels[host], on[host]) for host in hosts]


def headline_sentence(entries: Sequence[Entry], core: str) -> str | None:
    """Says what Keccak and the NTT take on one core, and what the best swaps save."""
    sets = swap_sets(entries)
    keccak = [
        100 * entry.whole.breakdown.keccak / entry.measurement.cycles
        for entry in entries
        if not entry.is_swap and entry.whole.breakdown and entry.measurement.cycles
    ]
    if not keccak:
        return None
    bounds = [found.bound for found in sets if found.bound is not None]
    text = (
        f"On {core}, Keccak takes {_span(keccak)} of an operation, and the implementation's own NTT {_span(bounds)}. "
        "A transform of zero cycles would save no more than that."
    )
    savings = [[saving for entry in found.swaps if (saving := found.saving(entry)) is not None] for found in sets]
    best = [max(each) for each in savings if each]
    if not best:
        return text
    if max(best) <= 0:
        return f"{text} No swap is faster than the implementation's own NTT."
    return f"{text} The best swap of each operation saves {_span(best)}."


def stacked_bars(entries: Sequence[Entry], core: str, whole_width: int | None = None) -> Panels:
    """Draws a plot for each scheme and op on one core, or one plot of `whole_width` for all.

    If any has a swap, those that have none are left out.
    """
    sets = swap_sets([entry for entry in entries if entry.whole.breakdown and entry.measurement.cycles])
    tasks = grouped(sets, lambda found: (found.entries[0].row.scheme, found.entries[0].row.op))
    tasks = {task: alike for task, alike in tasks.items() if any(found.swaps for found in alike)} or tasks
    groups = {task: list(zip(_names(alike), map(_stacks, alike), strict=True)) for task, alike in tasks.items()}
    if whole_width and groups:
        every = [(f"{op} of {name}", stacks) for (_, op), named in groups.items() for name, stacks in named]
        plots = [svg.stacked("", every, "cycles", whole_width)]
    else:
        plots = [svg.stacked(" ".join(task), named, "cycles") for task, named in groups.items()]
    shown = [entry for alike in tasks.values() for found in alike for entry in found.entries]
    notes = [
        "Under each implementation stand the transforms that it ran with. The pale bar is no measurement: it is the "
        "bound, the implementation with its own transform's cycles taken out.",
        *one_note([*share_notes(shown), *whole_notes(shown)]),
        *mark_notes([[figure(entry, CYCLES, NO_FPGA) for entry in shown]]),
    ]
    legend = {SHARES[share]: svg.colour(series) for share, series in _SERIES.items()}
    return Panels(f"Where the cycles go on {core}", plots, legend, notes)


def _names(sets: Sequence[SwapSet]) -> list[str]:
    """Names each set of one scheme and op by its kernel, and by whatever else tells them apart."""
    rows, _ = without_own_flags([(found.own or found.entries[0]).row._replace(ntt="") for found in sets])
    columns = row_columns(rows)
    del columns["op"]
    return [", ".join(filter(None, names)) for names in zip(*columns.values(), strict=True)]


def _stacks(found: SwapSet) -> list[Stack]:
    stacks = []
    for entry in found.entries:
        name = transform_name(entry) if entry.is_swap else f"{transform_name(entry)} (own)".strip()
        stacks.append(_stack(entry, name, found.saving(entry)))
    if found.own:
        stacks.append(_stack(found.own, _BOUND, found.bound, is_bound=True))
    return stacks


def _stack(entry: Entry, name: str, saving: float | None, is_bound: bool = False) -> Stack:
    spent = entry.whole.breakdown.cycles if entry.whole.breakdown else {}
    if is_bound:
        spent["ntt"] = 0
    total, job = sum(spent.values()), f"{entry.row.kernel} {entry.row.op}, {name}"
    parts = [
        Point(
            spent[share],
            series=series,
            tip=f"{job}: {SHARES[share]} takes {spent[share]:,} of {total:,} cycles",
            subject=entry.subject,
        )
        for share, series in _SERIES.items()
        if spent[share]
    ]
    label = f"{total / 1e6:.2f}M {'' if is_bound else figure(entry, CYCLES, NO_FPGA).marks}".rstrip()
    if saving is not None:
        label += f", {'costs' if saving < 0 else 'saves'} {percentage(abs(saving)).text}"
    return Stack(name, parts, label, is_pale=is_bound)


def _span(percentages: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(percentage(value).text for value in (min(percentages), max(percentages))))
