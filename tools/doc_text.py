"""What doc_figures.py and doc_whole_figures.py share: where the results are, and how they are put into Markdown."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from nttbench import Measurement

RESULTS = Path("results")
WHOLE_SCHEMES = RESULTS / "whole-schemes.json"
MAIN_CORE = "picorv32-im"


def cycles_of(measurement: Measurement) -> int:
    if measurement.cycles is None:
        raise ValueError(f"{measurement.core} counts no cycles")
    return measurement.cycles


def core_name(measurement: Measurement) -> str:
    """The core, or its configuration where one core has several."""
    return str(measurement.setup.parameters.get("config", measurement.core)).removesuffix("Config")


def peer_link(peer: Measurement) -> str:
    """The name of the peer's repository, as a link to the commit that was measured."""
    fields = peer.model_dump()
    return f"[{fields['repository'].rpartition('/')[2]}]({fields['repository']}/tree/{fields['commit'][:8]})"


def paragraph(*lines: str) -> str:
    return "".join(f"{line}\n" for line in lines)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], text: int = 1) -> str:
    """A Markdown table. The first `text` columns are aligned left, and the figures right."""
    rule = "".join("|---" if column < text else "|--:" for column in range(len(header))) + "|"
    head, *body = (f"| {' | '.join(row)} |" for row in (header, *rows))
    return paragraph("", head, rule, *body, "")
