"""The table of what each swap of the transform saves a whole scheme, beside the most that any could."""

from collections.abc import Sequence

from nttbench.report.study.area_time import NO_FPGA
from nttbench.report.study.entries import Entry, Study, grouped
from nttbench.report.study.labels import host_labels, row_columns, without_own_flags
from nttbench.report.study.metrics import CYCLES
from nttbench.report.study.swaps import SwapSet, swap_sets, transform_name
from nttbench.report.tables.marks import ADAPTED, mark_notes
from nttbench.report.tables.notes import check_size, figure, whole_notes
from nttbench.report.text.grid import Cell, Column, Table, breaks_between, number, one_note, percentage
from nttbench.sorting import by_kernel_name


def saving_cell(found: SwapSet, entry: Entry) -> Cell:
    """What this entry of the set saves."""
    return percentage(found.saving(entry)) if entry.is_swap else Cell("own")


def swap_tables(study: Study) -> list[Table]:
    """Makes the table of each core that has one."""
    schemes = study.of_kinds("whole")
    on = grouped(schemes.entries, lambda entry: entry.host)
    return [table for host, core in host_labels(schemes.hosts).items() if (table := swap_table(on[host], core))]


def swap_table(entries: Sequence[Entry], core: str) -> Table | None:
    """Makes the table of one core, with a column for each transform, if a swap can be set beside an own transform."""
    sets = [(found.own, found) for found in swap_sets(entries) if found.own and found.swaps]
    if not sets:
        return None
    owns, host = [own for own, _ in sets], sets[0][0].host
    cells = [{_heading(entry): _cell(found, entry) for entry in found.entries if entry.row.ntt} for _, found in sets]
    swapped = {_heading(entry) for _, found in sets for entry in found.swaps}
    headings = sorted(swapped, key=lambda heading: (heading[0], by_kernel_name(heading[1]), heading[2]))
    check_size(len(sets), len(headings), "transforms")
    named, _ = without_own_flags([own.row._replace(ntt="") for own in owns])
    leading = row_columns(named) | {"own transform": [transform_name(own) for own in owns]}
    columns = [*map(Column, leading), Column(CYCLES.heading_on(host), numeric=True)]
    columns += [Column(name, (origin,) if origin else (), numeric=True) for _, name, origin in headings]
    rows = [
        [*map(Cell, names), figure(own, CYCLES, NO_FPGA), *(row.get(heading, number(None)) for heading in headings)]
        for own, row, *names in zip(owns, cells, *leading.values(), strict=True)
    ]
    notes = [f"Each percentage is what that transform saves of the {CYCLES.unit_on(host)} with the kernel's own."]
    if any(found.bound is not None for _, found in sets):
        columns.append(Column("bound", numeric=True))
        rows = [[*row, percentage(found.bound)] for row, (_, found) in zip(rows, sets, strict=True)]
        notes.append("The bound is what a transform of zero cycles would save.")
    notes += whole_notes([entry for _, found in sets for entry in found.entries])
    return Table(
        f"What each transform saves on {core}",
        columns,
        rows,
        [*one_note(notes), *mark_notes(rows)],
        breaks_between([own.row.scheme for own in owns]),
        subjects=[own.subject for own in owns],
    )


def _heading(entry: Entry) -> tuple[bool, str, str]:
    """The column of an entry's transform. Hardware comes last."""
    return bool(entry.row.accel), transform_name(entry), entry.row.origin


def _cell(found: SwapSet, entry: Entry) -> Cell:
    cell = saving_cell(found, entry)
    if entry.whole.adapted:
        return cell._replace(marks=ADAPTED, remark=f"adapted: {', '.join(entry.whole.adapted)}")
    return cell
