"""The table of whole schemes, or of Keccak, on one core: counts, gains, where the cycles go, and sizes."""

from collections.abc import Sequence

from nttbench.report.study.area_time import NO_FPGA
from nttbench.report.study.baseline import Baseline
from nttbench.report.study.entries import Entry, Study, grouped
from nttbench.report.study.labels import host_labels, row_columns, without_own_flags
from nttbench.report.study.metrics import CYCLES, METRICS, Metric, MetricName
from nttbench.report.study.swaps import SwapSet, swap_sets
from nttbench.report.tables.marks import AT_LEAST, mark_notes
from nttbench.report.tables.notes import figure, hidden_baseline_notes, ratio_notes, unit_notes, whole_notes
from nttbench.report.tables.swaps import saving_cell
from nttbench.report.text.formats import Format
from nttbench.report.text.grid import Cell, Column, Table, breaks_between, number, one_note
from nttbench.wording import first_few

SHARES = {"keccak": "Keccak", "ntt": "NTT", "products": "products", "sampling": "sampling", "rest": "rest"}
_IN_A_TERMINAL = SHARES | {"products": "prod.", "sampling": "sampl."}
_FEW_VARIABLES = 256  # Bytes. Any image has some, for randombytes.

Columns = dict[Column, list[Cell]]


def whole_table(
    title: str, entries: Sequence[Entry], baseline: Baseline, style: Format, further_notes: Sequence[str]
) -> Table:
    """Makes the table of these entries, which are all of one host. CSV has every figure, and the shares in cycles."""
    host, sets = entries[0].host, swap_sets(entries)
    pairs = [(entry, other) for entry in entries if (other := baseline.of(entry))]
    counts = [figure(entry, CYCLES, NO_FPGA, baseline.of(entry)) for entry in entries]
    ratio = CYCLES.ratio_on(host) if any(cell.ratio for cell in counts) else ""
    rows = [entry.row for entry in entries]
    named, own_flags = (rows, []) if style == "csv" else without_own_flags(rows)

    columns = {Column(heading): [*map(Cell, texts)] for heading, texts in row_columns(named).items()}
    columns[Column(CYCLES.heading_on(host), numeric=True, ratio=ratio)] = counts
    columns |= _savings(entries, sets)
    shares = _shares(entries, style)
    columns |= shares
    if style == "csv" or not shares:
        columns |= _other_counts(entries)
    if style == "csv":
        columns |= _signing(entries)
    columns |= _sizes(entries, style)
    body = list(zip(*columns.values(), strict=True))

    figures = ratio_notes(baseline, pairs) if ratio else []
    figures += hidden_baseline_notes(entries, CYCLES, NO_FPGA, pairs)
    topics = ([*figures, *_saving_notes(sets)], share_notes(entries), whole_notes(entries))
    return Table(
        title,
        list(columns),
        body,
        [
            *(note for sentences in topics for note in one_note(sentences)),
            *mark_notes(body),
            *further_notes,
            *own_flags,
        ],
        breaks_between([(row.scheme, row.op) for row in rows]),
        subjects=[entry.subject for entry in entries],
    )


def units_note(entries: Sequence[Entry]) -> str:
    """Says what the figures of such a table count."""
    return " ".join([*unit_notes(entries, CYCLES, NO_FPGA), "Sizes are in bytes."])


def _numeric(columns: dict[str, list[Cell]]) -> Columns:
    """Gives the cells their headings, and leaves out the columns that have no figure."""
    return {
        Column(heading, numeric=True): cells
        for heading, cells in columns.items()
        if any(cell.value is not None for cell in cells)
    }


def _savings(entries: Sequence[Entry], sets: Sequence[SwapSet]) -> Columns:
    cells = {id(entry): saving_cell(found, entry) for found in sets for entry in found.entries}
    return _numeric({"saves": [cells[id(entry)] for entry in entries]})


def _shares(entries: Sequence[Entry], style: Format) -> Columns:
    spent = [entry.whole.breakdown.cycles if entry.whole.breakdown else {} for entry in entries]
    if style == "csv":
        return _numeric({f"{name} cycles": [number(each.get(key)) for each in spent] for key, name in SHARES.items()})
    headings = _IN_A_TERMINAL if style == "terminal" else SHARES
    return _numeric({heading: [_share(each, key) for each in spent] for key, heading in headings.items()})


def _share(spent: dict[str, int], key: str) -> Cell:
    if not any(spent.values()):
        return number(None)
    share = 100 * spent[key] / sum(spent.values())
    return Cell("<1%" if 0 < share < 1 else f"{share:.0f}%", share, remark=f"{spent[key]:,} cycles")


def _other_counts(entries: Sequence[Entry]) -> Columns:
    rows = [entry.measurement for entry in entries]
    return _numeric(
        {
            "in accelerator": [number(m.accel_cycles) for m in rows],
            "cold": [number(m.cold_cycles) for m in rows],
            "instructions": [number(None if m.cycles is None else m.instret) for m in rows],
        }
    )


def _signing(entries: Sequence[Entry]) -> Columns:
    many = [entry.whole.over_messages for entry in entries]
    return _numeric(
        {
            "rounds": [number(entry.whole.rounds) for entry in entries],
            "messages": [number(each.count if each else None) for each in many],
            "mean": [number(each.mean if each else None) for each in many],
            "least": [number(each.min if each else None) for each in many],
            "most": [number(each.max if each else None) for each in many],
        }
    )


def _sizes(entries: Sequence[Entry], style: Format) -> Columns:
    shown: dict[MetricName, bool] = {
        "stack": True,
        "heap": style == "csv" or any(entry.whole.heap_bytes for entry in entries),
        "variables": style == "csv" or any((e.measurement.static_bytes or 0) > _FEW_VARIABLES for e in entries),
        "code": True,
        "tables": style == "csv",
    }
    return _numeric({name: [_size(entry, METRICS[name]) for entry in entries] for name in shown if shown[name]})


def _size(entry: Entry, metric: Metric) -> Cell:
    """A size, with no mark but the one that is about it."""
    cell = figure(entry, metric, NO_FPGA)
    return number(cell.value, AT_LEAST, remark="at least") if AT_LEAST in cell.marks else number(cell.value)


def _saving_notes(sets: Sequence[SwapSet]) -> list[str]:
    notes = []
    if any(found.own and found.swaps for found in sets):
        notes.append('"saves" is what a swap takes off the same kernel with its own transform.')
    missing = [found.entries[0].whole.own_ntt for found in sets if not found.own]
    if names := list(dict.fromkeys(filter(None, missing))):
        notes.append(f"To see what a swap saves, also measure the kernel's own transform, {first_few(names)}.")
    return notes


def share_notes(entries: Sequence[Entry]) -> list[str]:
    """Says what the shares are, how they were found, or why there are none."""
    schemes = [entry for entry in entries if entry.row.kind == "whole"]
    with_shares = grouped((entry for entry in schemes if entry.whole.breakdown), lambda entry: entry.whole.by_name)
    notes = []
    if with_shares:
        notes.append(
            "The cycles go to Keccak with its sponge, the NTT and its inverse, products, sampling and the rest. "
            "The NTT's share is what a transform of zero cycles would save."
        )
    if by_name := list(dict.fromkeys(entry.row.kernel for entry in with_shares.get(True, []))):
        notes.append(
            f"For {first_few(by_name)}, the functions' names decide the shares, and inlined code counts for its caller."
        )
    if hidden := [entry.row.kernel for entry in schemes if entry.whole.by_name and not entry.whole.breakdown]:
        notes.append(
            f"For {first_few(list(dict.fromkeys(hidden)))}, there is no breakdown where the functions' names miss a "
            "share, as when its code is inlined."
        )
    if any(entry.measurement.clock != "markers" and not entry.whole.breakdown for entry in schemes):
        notes.append("There is no breakdown into Keccak, NTT and the rest, as that needs a retire trace.")
    return notes


def signing_table(study: Study) -> Table | None:
    """The counts of signing over many messages, where they were measured."""
    shown, labels = [entry for entry in study.entries if entry.whole.over_messages], host_labels(study.hosts)
    if not shown:
        return None
    named, _ = without_own_flags([entry.row for entry in shown])
    texts = row_columns(named)
    if len(labels) > 1:
        texts["core"] = [labels[entry.host] for entry in shown]
    texts["unit"] = [CYCLES.unit_on(entry.host) for entry in shown]
    columns = {Column(heading): [*map(Cell, column)] for heading, column in texts.items()}
    columns |= {column: cells for column, cells in _signing(shown).items() if column.title != "rounds"}
    rows = list(zip(*columns.values(), strict=True))
    return Table("Signing over many messages", list(columns), rows, subjects=[entry.subject for entry in shown])
