"""The marks that qualify a figure. Each has one sign and one note, in every table."""

from collections.abc import Iterable, Sequence

from nttbench.report.study.twins import FIRST, SECOND
from nttbench.report.text.grid import Cell, one_note

SPREAD = "*"
SPREAD_UNKNOWN = "?"
FIRST_CALL = "^"
INDEXED = "#"
AT_LEAST = "+"
OTHER_SETTING = "!"
ESTIMATE = "~"
SAME_CODE = "="
PROVED = "p"
NO_VECTORS = "&"
UNCHECKED = "u"
ADAPTED = "a"
OUR_SHAKE = "s"

NOTES = {
    PROVED: f"{PROVED} Proved right for every input. A kernel without this mark is only tested.",
    SPREAD: f"{SPREAD} The count depends on the data; this is that of the timed input.",
    SPREAD_UNKNOWN: f"{SPREAD_UNKNOWN} The core timed only one input, so the count may depend on the data.",
    FIRST_CALL: f"{FIRST_CALL} The first call does other work than the later one that is shown.",
    INDEXED: f"{INDEXED} A table index depends on the data, which is safe only without a cache.",
    AT_LEAST: f"{AT_LEAST} At least: the kernel recurses, or computes sp or a jump, so it may use more stack.",
    OTHER_SETTING: f"{OTHER_SETTING} The baseline was built with another compiler or other flags.",
    ESTIMATE: f"{ESTIMATE} An estimate from synthesis alone, which no place and route has confirmed.",
    NO_VECTORS: f"{NO_VECTORS} Built for vectors, but the call used none. A vector kernel may want another --vlen.",
    SAME_CODE: f"{SAME_CODE} On this core, {SECOND} is the same code as {FIRST}.",
    UNCHECKED: f"{UNCHECKED} The code accepts invalid keys, so it skips input checks that the standard asks for.",
    ADAPTED: f"{ADAPTED} The transform has another contract, and is adapted inside the timed call.",
    OUR_SHAKE: f"{OUR_SHAKE} The code has no SHAKE, and runs on nttbench's.",
}


ONLY_TESTED = "These kernels are tested on chosen inputs, and not proved."


def mark_notes(rows: Iterable[Sequence[Cell]]) -> list[str]:
    """Explains the marks that these cells carry, all in one note."""
    used = {mark for row in rows for cell in row for mark in cell.marks}
    return one_note(note for mark, note in NOTES.items() if mark in used)
