"""A table as plain data, between what it says and the format that it is written in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Subject(NamedTuple):
    """What a row, a column or a part of a plot is about, for the report's filter. An empty field fits any choice."""

    schemes: tuple[str, ...] = ()
    ops: tuple[str, ...] = ()
    cores: tuple[str, ...] = ()


class Cell(NamedTuple):
    """One cell. `value` is the number behind `text`. Notes explain the `marks`; CSV has the `remark` instead."""

    text: str = ""
    value: float | None = None
    marks: str = ""
    ratio: float | None = None
    remark: str = ""


class Column(NamedTuple):
    """A column's heading. `details` stand below the title, and `ratio` names the ratios that its cells may hold."""

    title: str
    details: tuple[str, ...] = ()
    numeric: bool = False
    ratio: str = ""
    subject: Subject | None = None

    @property
    def heading(self) -> str:
        return " ".join((self.title, *self.details))


class Repeat(NamedTuple):
    """Says that on these `cores` a row repeats the one at index `row`, which can then stand for both under `name`."""

    row: int
    name: str
    cores: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """Rows of cells, with a title and notes. A rule is drawn above each row whose index is in `breaks`.

    LaTeX sets each of the `headings` above the row of its index, and leaves out a table that `is_aside`.
    The report's filter reads `subjects`, one for each row, and `repeats`, by the row's index.
    """

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    breaks: frozenset[int] = frozenset()
    headings: Mapping[int, str] = field(default_factory=dict)
    is_aside: bool = False
    subjects: Sequence[Subject] = ()
    repeats: Mapping[int, Repeat] = field(default_factory=dict)


def about(scheme: str | None = None, op: str | None = None, core: str | None = None) -> Subject:
    """The subject of something that has at most one scheme, op and core."""
    return Subject(*((name,) if name else () for name in (scheme, op, core)))


def all_of(subjects: Iterable[Subject]) -> Subject:
    """The subject that has every name of these."""
    fields = zip(*subjects, strict=True)
    return Subject(*(tuple(dict.fromkeys(name for names in each for name in names)) for each in fields))


def one_note(sentences: Iterable[str]) -> list[str]:
    """Joins the sentences on one subject into a note, each once. Without any there is no note."""
    text = " ".join(dict.fromkeys(filter(None, sentences)))
    return [text] if text else []


def number(value: float | None, marks: str = "", ratio: float | None = None, remark: str = "") -> Cell:
    """Makes the cell of a figure, or a dash if there is none."""
    return Cell("-" if value is None else digits(value), value, marks, ratio, remark)


def digits(value: float) -> str:
    """Writes a count in full, and anything else to at least three figures."""
    if isinstance(value, int) or value >= 100:
        return f"{round(value):,}"
    return f"{value:#.3g}".rstrip(".") if value >= 0.001 else f"{value:g}"


def times(ratio: float | None) -> str:
    """Writes a ratio with its multiplication sign."""
    return "" if ratio is None else f"{digits(ratio)}\N{MULTIPLICATION SIGN}"


def percent(old: float, new: float) -> Cell:
    """The change, with enough digits that it never reads as none."""
    if not old:
        return Cell("-")
    change = 100 * (new - old) / old
    places = next((places for places in range(1, 9) if round(change, places)), 1)
    return Cell(f"{change:+,.{places}f}%", change)


def percentage(value: float | None) -> Cell:
    """Makes the cell of a percentage, or a dash if there is none."""
    return Cell("-" if value is None else f"{value:z,.1f}%", value)


def breaks_between(keys: Sequence[object]) -> frozenset[int]:
    """Where a new group of rows starts, unless each row is a group of its own."""
    starts = frozenset(index for index in range(1, len(keys)) if keys[index] != keys[index - 1])
    return starts if len(starts) < len(keys) - 1 else frozenset()
