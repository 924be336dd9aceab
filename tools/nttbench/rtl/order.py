"""The order in which a design's sources are read. A package or a macro must be read before its use."""

from dataclasses import replace
from pathlib import Path

from nttbench.rtl.dependencies import is_file, search_folders
from nttbench.rtl.design import RtlDesign
from nttbench.rtl.scan import Scan, scan_file


def in_reading_order(design: RtlDesign) -> RtlDesign:
    """The design, with each source put off until the packages and macros that it takes from later ones are read.

    Sources that can be read as listed stay so. Verilator's .vlt files come first, as they apply only to what follows.
    """
    homes = search_folders(design)
    scans = {source: _with_headers(source, homes) for source in design.sources}
    declares = {source: {name for scan in scans[source] for name in scan.declares} for source in scans}
    unread = {name for names in declares.values() for name in names} - {f"`{name}" for name in design.defines}
    requires = {
        source: {name for scan in scans[source] for name in scan.requires} - declares[source] for source in scans
    }

    waiting = sorted(scans, key=lambda source: source.suffix != ".vlt")
    ordered = []
    while waiting:
        # Sources that need each other are left as listed, for the tool to judge.
        source = next((source for source in waiting if requires[source].isdisjoint(unread)), waiting[0])
        waiting.remove(source)
        ordered.append(source)
        unread -= declares[source]
    return replace(design, sources=tuple(ordered))


def _with_headers(source: Path, homes: tuple[Path, ...]) -> list[Scan]:
    """The scans of a source and of all that it includes."""
    files = [source.resolve()]
    for file in files:
        for name in scan_file(file).includes:
            header = next(filter(is_file, (home / name for home in (*homes, file.parent))), None)
            if header and header.resolve() not in files:
                files.append(header.resolve())
    return [scan_file(file) for file in files]
