"""The table that `nttbench bench` prints: one for each core and set-up."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from nttbench.report.study.baseline import find_baseline
from nttbench.report.study.entries import Entry, Study, entry_of, grouped, in_order, prebuilt_text
from nttbench.report.study.labels import further_flags
from nttbench.report.study.twins import joined
from nttbench.report.tables import marks
from nttbench.report.tables.contract_columns import contract_columns
from nttbench.report.tables.notes import listed
from nttbench.report.tables.whole import signing_table, whole_table
from nttbench.report.text.formats import terminal_notes, write
from nttbench.report.text.grid import Cell, Column, Table, number
from nttbench.results import Measurement, Setup, vlen_text
from nttbench.wording import first_few


def measurement_tables(measurements: Iterable[Measurement]) -> str:
    """Writes the figures of each measurement for a terminal. Rings, whole schemes and Keccak have tables apart."""
    kinds = grouped(map(entry_of, measurements), lambda entry: entry.row.kind)
    return "\n\n".join((_ring_tables if kind == "ring" else _whole_tables)(found) for kind, found in kinds.items())


def _by_title(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    groups = grouped(entries, lambda entry: f"{entry.host.core}: {_describe(entry.measurement.setup)}")
    return {title: in_order(found) for title, found in groups.items()}


def _ring_tables(measured: Sequence[Entry]) -> str:
    groups = _by_title(measured)
    shown = [joined(found) for found in groups.values()]
    entries = [entry for rows in shown for entry in rows]
    contracts = contract_columns([[entry] for entry in entries], style="terminal")
    unused = {heading: iter(cells) for heading, cells in (_verdicts(entries) | contracts.cells).items()}
    tables = [
        _table(title, rows, {heading: list(islice(cells, len(rows))) for heading, cells in unused.items()})
        for title, rows in zip(groups, shown, strict=True)
    ]
    closing = [*_proof_notes(entries), *_mark_notes(entries), *contracts.sentences, *_own_flag_notes(shown)]
    return _with_notes(tables, [rows[0].host.core for rows in shown], closing)


def _whole_tables(measured: Sequence[Entry]) -> str:
    study, groups = Study(in_order(measured)), _by_title(measured)
    baseline = find_baseline(study)
    tables = [
        whole_table(title, rows, baseline, "terminal", _whole_notes([entry.measurement for entry in rows]))
        for title, rows in groups.items()
    ]
    text = _with_notes(tables, [rows[0].host.core for rows in groups.values()], [])
    signing = signing_table(study)
    return f"{text}\n\n{write([signing], 'terminal').rstrip()}" if signing else text


def _with_notes(tables: Sequence[Table], cores: Sequence[str], closing: Sequence[str]) -> str:
    """Writes tables, each of one of the `cores`. A note that several share follows the last, as `closing` does."""
    if len(tables) == 1:
        return write([replace(tables[0], notes=[*tables[0].notes, *closing])], "terminal").removesuffix("\n")
    shared = _shared_notes(tables, cores)
    tables = [replace(table, notes=[note for note in table.notes if note not in shared]) for table in tables]
    return "\n".join([write(tables, "terminal"), "Notes", terminal_notes([*shared.values(), *closing])])


def _shared_notes(tables: Sequence[Table], cores: Sequence[str]) -> dict[str, str]:
    """The notes that hold for all of several tables, or for all those of some cores, each worded to stand alone."""
    holders: dict[str, list[str]] = {}
    for table, core in zip(tables, cores, strict=True):
        for note in table.notes:
            holders.setdefault(note, []).append(core)
    tables_of = Counter(cores)
    shared = {}
    for note, found in holders.items():
        names = dict.fromkeys(found)
        if len(found) == len(tables):
            shared[note] = note
        elif 1 < len(found) == sum(tables_of[name] for name in names):
            shared[note] = f"{', '.join(names)}: {note}"
    return shared


def _describe(setup: Setup) -> str:
    """All of the set-up that an option can change. A kernel's own defines and flags go into a note."""
    memory = " with ".join(filter(None, (setup.memory, str(setup.memory_timing))))
    level = next((flag for flag in reversed(setup.flags) if flag.startswith("-O")), None)
    board = setup.board and f"on {setup.board}" + (f" at {setup.clock_mhz:g} MHz" if setup.clock_mhz else "")
    parts = (
        setup.parameters.get("config"),
        board,
        setup.isa,
        vlen_text(setup.vlen),
        memory,
        level,
        setup.compiler,
        prebuilt_text(setup),
    )
    return ", ".join(str(part) for part in parts if part)


def _table(title: str, entries: list[Entry], last_columns: dict[str, list[Cell]]) -> Table:
    measurements = [entry.measurement.model_copy(update={"kernel": entry.row.kernel}) for entry in entries]
    names = {"kernel": [_kernel(m) for m in measurements], "op": [Cell(m.op_label) for m in measurements]}
    if any(m.accel for m in measurements):
        names["accelerator"] = [Cell(m.accel or "") for m in measurements]
    figures = _counts(measurements) | _sizes(measurements)
    columns = [*map(Column, names), *(Column(heading, numeric=True) for heading in figures), *map(Column, last_columns)]
    rows = list(zip(*names.values(), *figures.values(), *last_columns.values(), strict=True))
    return Table(title, columns, rows, _notes(measurements))


def _verdicts(entries: Sequence[Entry]) -> dict[str, list[Cell]]:
    """The column that tells proved kernels from tested ones, if any proof was tried."""
    if not any(entry.measurement.proved or entry.measurement.not_proved for entry in entries):
        return {}
    return {"verdict": [Cell("proved" if entry.measurement.proved else "tested") for entry in entries]}


def _kernel(m: Measurement) -> Cell:
    return Cell(f"{m.kernel} {marks.INDEXED}" if m.data_indexed_tables else m.kernel)


def _counts(rows: list[Measurement]) -> dict[str, list[Cell]]:
    """The columns of cycles and instructions, by heading. The first carries the marks."""
    timed = rows[0].cycles is not None
    columns = {}
    if timed:
        columns["cycles"] = [number(m.cycles, _count_marks(m)) for m in rows]
    if any(m.accel_cycles is not None for m in rows):
        columns["in accelerator"] = [number(m.accel_cycles) for m in rows]
    if any(m.prepare_cycles for m in rows):
        columns["in prepare"] = [number(m.prepare_cycles) for m in rows]
    if any(m.cold_cycles for m in rows):
        columns["cold"] = [number(m.cold_cycles) for m in rows]
    columns["instructions"] = [number(m.instret, "" if timed else _count_marks(m)) for m in rows]
    if not timed and any(m.prepare_instret for m in rows):
        columns["in prepare"] = [number(m.prepare_instret) for m in rows]
    if any(m.spread for m in rows):
        columns["least"] = [number(m.spread.min if m.spread else None) for m in rows]
        columns["most"] = [number(m.spread.max if m.spread else None) for m in rows]
    columns["cycles/bfly" if timed else "instr/bfly"] = [
        Cell(f"{(m.cycles or m.instret) / m.butterflies:,.1f}" if m.butterflies else "-") for m in rows
    ]
    return columns


def _count_marks(m: Measurement) -> str:
    applies = {marks.SPREAD: m.spread, marks.FIRST_CALL: m.first_call, marks.NO_VECTORS: m.ran_vectors is False}
    return "".join(mark for mark in applies if applies[mark])


def _sizes(rows: list[Measurement]) -> dict[str, list[Cell]]:
    columns = {"code": [number(m.code_bytes) for m in rows], "tables": [number(m.table_bytes) for m in rows]}
    if any(m.static_bytes for m in rows):
        columns["variables"] = [number(m.static_bytes) for m in rows]
    columns["stack"] = [number(m.stack_bytes, "" if m.stack_exact else marks.AT_LEAST) for m in rows]
    return columns


def _notes(rows: list[Measurement]) -> list[str]:
    return [f"Input {rows[0].input}; sizes in bytes; bfly = butterfly.", *_method_notes(rows, "against FLINT")]


def _whole_notes(rows: list[Measurement]) -> list[str]:
    return [f"Input {rows[0].input}; sizes in bytes.", *_method_notes(rows, "byte for byte")]


def _method_notes(rows: list[Measurement], how_checked: str) -> list[str]:
    first = rows[0]
    counts = sorted({max(map(len, m.checked.values())) for m in rows})
    inputs = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else str(counts[0])
    where = ", most of them on Spike" if len(first.checked) > 1 else ""
    notes = [f"Outputs checked {how_checked} on {inputs} inputs{where}."]
    if first.cycles is None:
        notes.append("These are instruction counts. This simulator has no cycles.")
    elif first.clock == "counters":
        notes.append("Counted by the core's own counters, as there is no retire trace here.")
    if first.cold_cycles is not None:
        notes.append("cycles is the warm call, after one on another input; cold is a first call, on empty caches.")
    if flags := _common_flags(rows):
        notes.append(f"Flags: {' '.join(flags)}")
    return notes + _first_call_notes(rows)


def _mark_notes(entries: Sequence[Entry]) -> list[str]:
    rows = [entry.measurement for entry in entries]
    notes = []
    if spreads := [m.spread for m in rows if m.spread]:
        functions = list(dict.fromkeys(name for spread in spreads for name in spread.functions[:3]))
        cause = f", in {listed(functions, ', ')}" if functions else ""
        notes.append(f"{marks.SPREAD} The count depends on the data{cause}. Least and most are over the timed inputs.")
    if any(not m.stack_exact for m in rows):
        notes.append(marks.NOTES[marks.AT_LEAST])
    if any(m.prepare_instret for m in rows):
        notes.append('The figure includes the step that prepares the cache, and "in prepare" is that step alone.')
    if any(m.ran_vectors is False for m in rows):
        notes.append(marks.NOTES[marks.NO_VECTORS])
    if any(m.data_indexed_tables for m in rows):
        notes.append(marks.NOTES[marks.INDEXED])
    return notes


def _proof_notes(entries: Sequence[Entry]) -> list[str]:
    """Says what the verdicts mean, and gives each reason for a missing proof once."""
    if any(entry.measurement.proved for entry in entries):
        notes = ["A proved kernel is right for every input in its declared range."]
    else:
        notes = [marks.ONLY_TESTED]
    for reason, alike in grouped(entries, lambda entry: entry.measurement.not_proved).items():
        if reason:
            jobs = list(dict.fromkeys(f"{entry.row.kernel} {entry.row.op}" for entry in alike))
            notes.append(f"No proof of {first_few(jobs)}: {reason}")
    return notes


def _first_call_notes(rows: list[Measurement]) -> list[str]:
    lines = []
    for m in rows:
        if m.first_call:
            cycles = "" if m.first_call.cycles is None else f"{m.first_call.cycles:,} cycles, "
            lines.append(f"  {m.kernel} {m.op_label}: {cycles}{m.first_call.instret:,} instructions")
    return [f"{marks.NOTES[marks.FIRST_CALL]} It takes:", *lines] if lines else []


def _common_flags(rows: list[Measurement]) -> list[str]:
    return [flag for flag in rows[0].setup.flags if all(flag in m.setup.flags for m in rows)]


def _own_flag_notes(tables: Sequence[Sequence[Entry]]) -> list[str]:
    """Names once each set of flags that only some kernels of a table have."""
    said = []
    for entries in tables:
        common = set(_common_flags([entry.measurement for entry in entries]))
        for entry in entries:
            own = " ".join(flag for flag in entry.measurement.setup.flags if flag not in common)
            said.append((entry.row, [own] if own else []))
    return further_flags(said)
