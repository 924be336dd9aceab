"""Costs as text: a table to paste into a core.toml, and the model's predictions beside measurements."""

import json
import re
from collections.abc import Sequence

from nttbench.catalog.cores import Core
from nttbench.probes.survey import Survey
from nttbench.report.text.formats import aligned
from nttbench.results import MemoryTiming
from nttbench.trace.findings import Prediction

_HITS = "The model takes every access to hit the caches, and every branch to be predicted."


def survey_text(core: Core, heading: Sequence[str], found: Survey) -> str:
    """The table under these keys, after comments that say what it holds for."""
    keys = (key if re.fullmatch(r"[\w-]+", key, re.ASCII) else json.dumps(key, ensure_ascii=False) for key in heading)
    return "\n".join(
        [
            f"# {core.name}{_memory(core)}: costs {found.costs.fingerprint}",
            f"# From {found.probes} probes, whose cycles this table gives within {found.error:.1%} in all.",
            found.costs.as_toml(".".join(keys)),
        ]
    )


def comparison_table(rows: Sequence[tuple[str, Prediction]]) -> str:
    """The predicted and the measured cycles of each named job, and a line on each that has no prediction."""
    cells = [
        [name, f"{found.measured:,}", *((f"{found.cycles:,}", f"{found.error:+z.1%}") if found.cycles else ("", ""))]
        for name, found in rows
    ]
    notes = [f"{name}: {found.why_not}" for name, found in rows if not found.cycles]
    if any(found.assumes_hits for _, found in rows):
        notes.append(_HITS)
    return "\n\n".join(filter(None, [aligned(["job", "measured", "predicted", "error"], cells), "\n".join(notes)]))


def _memory(core: Core) -> str:
    if not core.has_rtl:
        return ""
    spec = core.spec
    ports = spec.memory_ports if core.is_pipelined else None
    return f", {MemoryTiming(spec.wait_states, ports, spec.fetch_wait_states if core.has_fetch_port else None)}"
