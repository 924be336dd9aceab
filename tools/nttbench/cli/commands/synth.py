from pathlib import Path
from typing import Annotated

from typer import Option

from nttbench.catalog.cores import find_cores
from nttbench.cli.board_options import Seed
from nttbench.cli.console import say
from nttbench.cli.options import BuildDir, writable
from nttbench.fpga.area import area_needs, bare_core, core_area
from nttbench.fpga.families import find_families
from nttbench.fpga.flow import DEFAULT_SEED
from nttbench.report.area import dsp_notes
from nttbench.report.terminal import columns
from nttbench.results import Results, Synthesis, save_results
from nttbench.toolchain import needs


def command(
    core: Annotated[list[str], Option(metavar="NAME", help="A core of `nttbench list`, or the folder of your own.")],
    family: Annotated[list[str] | None, Option(metavar="NAME", help="xc7, ice40 or ecp5; all by default.")] = None,
    out: Annotated[Path | None, Option(callback=writable, metavar="FILE.json", help="Save the results.")] = None,
    seed: Seed = DEFAULT_SEED,
    build_dir: BuildDir = None,
) -> None:
    """Measure the area and clock rate of bare cores. --core and --family may repeat."""
    cores, families = [found for name in dict.fromkeys(core) for found in find_cores(name)], find_families(family)
    for each in cores:
        bare_core(each)  # Refuses now what it would refuse after minutes of work on the others.
    needs.require(area_needs(families))
    syntheses = tuple(core_area(each, name, say, seed) for each in cores for name in families)
    print(_table(syntheses))
    if out:
        save_results(Results(measurements=(), syntheses=syntheses), out)


def _table(syntheses: tuple[Synthesis, ...]) -> str:
    rows = [
        (
            s.core,
            s.family + " *" * s.estimate,
            s.device or "-",
            *(f"{count:,}" for count in (s.luts, s.flip_flops, s.dsps, s.block_rams)),
            f"{s.fmax_mhz:.1f}" if s.fmax_mhz else "-" if s.fits else "does not fit",
        )
        for s in syntheses
    ]
    notes = [f"{s.family}: {s.tools}" + f", seed {s.seed}" * (s.seed is not None) for s in syntheses]
    notes += ["* Yosys's estimate: no place and route has confirmed it." for s in syntheses if s.estimate]
    header = ("core", "family", "device", "LUTs", "flip-flops", "DSPs", "block RAMs", "Fmax/MHz")
    return "\n".join([columns(header, rows, left=3), "", *dict.fromkeys(notes), *dsp_notes(syntheses)])
