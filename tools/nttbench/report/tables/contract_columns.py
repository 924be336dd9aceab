"""Shows how the tasks of a table's kernels differ: in two narrow columns, with one note for all rows."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import NamedTuple

from nttbench.report.study.contracts import caveats, has_wider_output, rival_name, with_rivals
from nttbench.report.study.entries import REFERENCE, Entry, ranks
from nttbench.report.study.labels import shared_by
from nttbench.report.study.outputs import has_no_bound, output_range
from nttbench.report.text.formats import Format
from nttbench.report.text.grid import Cell
from nttbench.results import Measurement

Pairs = Sequence[tuple[Entry, Entry]]

OUTPUT, DIFFERS = "output", "differs"
_EXACT: tuple[Format, ...] = ("terminal", "csv")  # Documents give ranges in multiples of q.


class ContractColumns(NamedTuple):
    """The cells of each column that has something to show, by its heading, and the sentences that explain them."""

    cells: dict[str, list[Cell]]
    sentences: list[str]


def contract_columns(rows: Sequence[Sequence[Entry]], pairs: Pairs = (), style: Format = "html") -> ContractColumns:
    """Makes the columns for these rows, each given as its entries. `pairs` gives entries their baselines."""
    entries = [entry for row in rows for entry in row]
    rivals = with_rivals(entries, pairs)
    shown = {(entry.measurement.kernel, entry.row.op) for entry in entries}

    def said_of(m: Measurement) -> list[str]:
        hidden = [rival for rival in rivals[id(m)] if (rival.kernel, rival.op_label) not in shown]
        return caveats(m, rivals[id(m)]) + _wider_than(m, hidden)

    cells, sentences = {}, []
    measurements = [entry.measurement for entry in entries]
    if any(_output_matters(m, rivals[id(m)]) for m in measurements):
        cells[OUTPUT] = [_output([entry.measurement for entry in row], style) for row in rows]
        sentences.append(_output_sentence(measurements, style))
    said = [list(dict.fromkeys(text for entry in row for text in said_of(entry.measurement))) for row in rows]
    if keys := ranks(text for texts in said for text in texts):
        if style == "csv":
            cells[DIFFERS] = [Cell("; ".join(texts)) for texts in said]
        else:
            cells[DIFFERS] = [_keyed(texts, keys) for texts in said]
            sentences.append(f"Differs: {'; '.join(f'({_letters(key)}) {text}' for text, key in keys.items())}.")
    return ContractColumns(cells, sentences)


def contract_sentences(entries: Sequence[Entry]) -> list[str]:
    """Says the same by the kernels' names, for a plot."""
    rivals = with_rivals(entries, ())
    said = []
    for entry in entries:
        m = entry.measurement
        wider = _wider_than(m, rivals[id(m)])
        if wider and has_no_bound(m):
            wider = ["no declared bound on the output"]
        said.append((entry.row, caveats(m, rivals[id(m)]) + wider))
    return [f"{', '.join(names)}: {text}." for text, names in shared_by(said).items()]


def _output_matters(m: Measurement, rivals: Sequence[Measurement]) -> bool:
    """Whether a kernel's output range bears on the comparison. To beat the reference's bound gains it nothing."""
    others = [rival for rival in rivals if rival_name(rival) != REFERENCE]
    return has_no_bound(m) or bool(_wider_than(m, rivals)) or any(has_wider_output(other, m) for other in others)


def _wider_than(m: Measurement, rivals: Sequence[Measurement]) -> list[str]:
    return [
        f"output not bounded by {rival.contract['output']} as in {rival_name(rival)}"
        for rival in rivals
        if has_wider_output(m, rival)
    ]


def _output(measurements: Sequence[Measurement], style: Format) -> Cell:
    found, q = output_range(measurements), measurements[0].ring.get("q", 0)
    if not found:
        return Cell("no bound" if any(map(has_no_bound, measurements)) else "-")
    basis = "" if found.basis == "declared" else f" {found.basis}"
    if style in _EXACT or q <= 0:
        return Cell(found.exact() + basis)
    return Cell(found.in_multiples_of(q) + basis, remark=found.exact())


def _output_sentence(measurements: Sequence[Measurement], style: Format) -> str:
    text = "Output is the declared bound"
    if any(map(has_no_bound, measurements)):
        text += ", or else the range that was proved for all inputs or only seen on the checked ones"
    return f"{text}." if style in _EXACT else f"{text}, rounded outwards."


def _keyed(texts: list[str], keys: dict[str, int]) -> Cell:
    return Cell(",".join(map(_letters, sorted(keys[text] for text in texts))), remark="; ".join(texts))


def _letters(key: int) -> str:
    """Counts a, b, ..., z, aa, ab, and so on."""
    before, last = divmod(key, len(ascii_lowercase))
    return (_letters(before - 1) if before else "") + ascii_lowercase[last]
