"""The order in which a design's sources are read. A package or a macro must be read before its use."""

from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from nttbench.rtl.dependencies import is_file, search_folders
from nttbench.rtl.design import RtlDesign
from nttbench.rtl.scan import Scan, scan_file


def in_reading_order(design: RtlDesign) -> RtlDesign:
    """The design, with each source put off until the packages and macros that it takes from later ones are read.

    Sources that can be read as listed stay so, and none gets ahead of a macro that its `ifdef would have seen.
    Verilator's .vlt files come first, as they apply only to what follows.
    """
    homes = search_folders(design)
    scans = {source: _with_headers(source, homes) for source in design.sources}
    declares = {source: {name for scan in scans[source] for name in scan.declares} for source in scans}
    unread = {name for names in declares.values() for name in names} - {f"`{name}" for name in design.defines}
    requires = {
        source: {name for scan in scans[source] for name in scan.requires} - declares[source] for source in scans
    }

    def can_be_read(source: Path) -> bool:
        passed = takewhile(lambda other: other != source, waiting)
        return requires[source].isdisjoint(unread) and not any(_switches(scans[o], scans[source]) for o in passed)

    waiting = sorted(scans, key=lambda source: source.suffix != ".vlt")
    ordered = []
    while waiting:
        # Sources that need each other are left as listed, for the tool to judge.
        source = next(filter(can_be_read, waiting), waiting[0])
        waiting.remove(source)
        ordered.append(source)
        unread -= declares[source]
    return replace(design, sources=tuple(ordered))


def _switches(earlier: list[Scan], later: list[Scan]) -> bool:
    """Whether the later source tests for a macro of the earlier one, other than those of headers that it reads too."""
    return any(not scan.declares.isdisjoint(each.tests) for scan in earlier if scan not in later for each in later)


def _with_headers(source: Path, homes: tuple[Path, ...]) -> list[Scan]:
    """The scans of a source and of all that it includes."""
    files = [source.resolve()]
    for file in files:
        for name in scan_file(file).includes:
            header = next(filter(is_file, (home / name for home in (*homes, file.parent))), None)
            if header and header.resolve() not in files:
                files.append(header.resolve())
    return [scan_file(file) for file in files]
