"""The report as one HTML page, its tables as Markdown, and its plot of speed-ups as SVG."""

import html
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from nttbench.errors import UsageError, unknown_name
from nttbench.patterns import as_spelled
from nttbench.report.page.faster_ntt import by_core, stacked_bars
from nttbench.report.page.sections import Block, Fold, ReportData, choices, sections, summary
from nttbench.report.study.area_time import Fpga
from nttbench.report.study.entries import Study
from nttbench.report.study.labels import host_labels, names_host
from nttbench.report.text.formats import markdown, markdown_text
from nttbench.report.text.grid import Table
from nttbench.report.text.templating import printable, render

TITLE = "The NTT on RISC-V cores"
_PLOT_WIDTH = 720
_PLOT_NOTE_WIDTH = 115


def gather(study: Study, fpga: Fpga, headline: str | None = None) -> ReportData:
    """Collects what the sections draw on. `headline` names the core to show first."""
    if not study.entries:
        raise UsageError("these files hold no measurement")
    labels = host_labels(study.hosts)
    headline = headline and as_spelled(headline, (host.core for host in labels))
    if headline is not None and not any(names_host(headline, *named) for named in labels.items()):
        raise unknown_name("core", headline, labels.values())
    return ReportData(study, fpga, headline)


def as_html(data: ReportData) -> str:
    return render(
        "report.html",
        title=TITLE,
        summary=summary(data),
        choices=choices(data),
        sections=sections(data, with_plots=True),
    )


def as_markdown(data: ReportData) -> str:
    parts = [f"# {TITLE}\n", f"{markdown_text(summary(data))} Written by `nttbench report`.\n"]
    for section in sections(data, with_plots=False):
        parts += [f"## {section.title}\n", *_markdown_blocks(section.blocks)]
    return "\n".join(parts)


def as_svg(data: ReportData) -> str:
    """Draws the speed-ups of the ring kernels or, without any, where the cycles of whole schemes go."""
    if data.rings.entries:
        panels = data.charts.reference_against_tuned(data.op, whole_width=_PLOT_WIDTH)
    else:
        core, entries = by_core(data.everything, data.headline)[0]
        panels = stacked_bars(entries, core, whole_width=_PLOT_WIDTH)
    if not panels.plots:
        raise UsageError("these files hold no count above zero to draw, of a ring kernel or of a breakdown")
    lines = [line for note in panels.notes for line in textwrap.wrap(note, _PLOT_NOTE_WIDTH, break_on_hyphens=False)]
    return render("plot.svg", panels=replace(panels, notes=lines), plot=panels.plots[0])


WRITERS: dict[str, Callable[[ReportData], str]] = {".html": as_html, ".md": as_markdown, ".svg": as_svg}


def _markdown_blocks(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Fold):
            yield f"<details><summary>{html.escape(printable(block.summary))}</summary>\n"
            yield from _markdown_blocks(block.blocks)
            yield "</details>\n"
        elif isinstance(block, Table):
            yield markdown(block)
        elif isinstance(block, str):
            yield markdown_text(block.strip()) + "\n"
