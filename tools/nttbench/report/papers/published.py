"""Loads what the papers print and claim. Each paper has one TOML file in this folder."""

import functools
import tomllib
from collections.abc import Mapping
from importlib import resources

from pydantic import BaseModel, ConfigDict

Figures = dict[str, int | float]

_PAPERS = ("thanawala", "l-ntt", "imran", "tan", "mert")  # In the order that the report cites them.


class _Published(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class PublishedDesign(_Published):
    """One core or accelerator of a paper. Figures are named `cycles`, `mhz` and so on, or as in figures_of_merit.py."""

    figures: dict[str, Figures] = {}  # By scheme or, in a table of architectures, by "n, bits of q".
    area: Figures = {}  # Where it is the same for every ring.
    name: str = ""  # The paper's name for it.
    pe: int = 1  # Processing elements.
    notes: dict[str, str] = {}  # By scheme, the letter of the note on that cell.
    note: str = ""  # The letter of the note on all other cells.


class PublishedRow(_Published):
    """A row of a paper's table: its size as printed, and our scheme and op for it."""

    scheme: str
    size: str
    op: str


class PublishedTable(_Published):
    """Figures that a paper measured in one way."""

    source: str  # How the report cites them. The loader fills in {authors} and {title}.
    platform: str
    designs: dict[str, PublishedDesign]  # By our name for the core or accelerator.
    counts: str = ""  # What a reader must know of the way that the paper counts.
    layers: int | None = None  # Of the transform, if not log n.
    rows: list[PublishedRow] = []
    notes: dict[str, str] = {}  # By letter.


class PaperClaim(_Published):
    """The `winners` have a better mean figure of merit than the `loser`, by the factor that the paper's tables give."""

    text: str
    winners: list[str]
    loser: str
    figure_of_merit: str
    note: str = ""


class Paper(_Published):
    """One TOML file: a paper's citation, its tables by topic, and its claims."""

    authors: str
    title: str
    link: str = ""
    tables: dict[str, PublishedTable]
    claims: list[PaperClaim] = []


@functools.cache
def load_paper(name: str) -> Paper:
    data = tomllib.loads(resources.files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))
    for table in data["tables"].values():
        table["source"] = table["source"].format_map(data)
    return Paper.model_validate(data)


def papers() -> list[Paper]:
    return [load_paper(name) for name in _PAPERS]


def published_architectures() -> list[PublishedTable]:
    """Each paper's table of the accelerators that the report compares on equal terms."""
    return [paper.tables["architectures"] for paper in papers()]


def published_figures(accel: str, ring: Mapping[str, int]) -> Figures:
    """What its paper prints for an architecture, if anything. `ring` is as a measurement has it."""
    n, bits = ring["n"], ring["q"].bit_length()
    for table in published_architectures():
        if accel in table.designs and ring.get("layers") == (table.layers or n.bit_length() - 1):
            return table.designs[accel].figures.get(f"{n}, {bits}", {})
    return {}
