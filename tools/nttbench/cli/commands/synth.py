from pathlib import Path
from typing import Annotated

from typer import Option

from nttbench.catalog.system import System
from nttbench.cli.board_options import Seed
from nttbench.cli.console import say, show
from nttbench.cli.options import BuildDir, Texts
from nttbench.errors import UsageError
from nttbench.fpga.area import accel_area, area_needs, area_sources, core_area
from nttbench.fpga.families import AreaFamily, family_of, find_families
from nttbench.fpga.synthesis import DEFAULT_SEED
from nttbench.report.tables.syntheses import synthesis_tables
from nttbench.report.text.formats import write
from nttbench.results import Results
from nttbench.sweep import saving
from nttbench.sweep.requirements import accel_tools
from nttbench.sweep.select_accels import fitted_accels
from nttbench.sweep.select_cores import named_cores
from nttbench.toolchain import needs


def command(
    core: Annotated[Texts, Option(metavar="NAME", help="A core of `nttbench list`, or the folder of your own.")] = None,
    accel: Annotated[
        Texts, Option(metavar="NAME[:K=V,...]", help="An accelerator: beside each core, or alone.")
    ] = None,
    scheme: Annotated[Texts, Option(metavar="ID", help="The scheme that --accel is built for.")] = None,
    family: Annotated[
        list[str] | None, Option(metavar="NAME", help="xc7, ice40, ecp5 (these three by default), or asic.")
    ] = None,
    device: Annotated[str | None, Option(metavar="NAME", help="up5k, or an ECP5: 25k (the default), 45k, 85k.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE.json", help="Save the results.")] = None,
    seed: Seed = DEFAULT_SEED,
    build_dir: BuildDir = None,
) -> None:
    """Measure the area and clock rate of cores and accelerators, with no SoC. Their options and --family may repeat."""
    if out:
        saving.claim(out)
    cores = named_cores(core or ())
    families: list[AreaFamily] = [family_of(device, family)] if device else find_families(family)
    accels = fitted_accels(accel or (), scheme or ())
    if not cores and not accels:
        raise UsageError("name a core, as in --core picorv32-im, or an accelerator with --accel and --scheme")
    alone = [] if cores else accels
    systems = [System(each, attached) for each in cores for attached in accels] if accels else [*map(System, cores)]
    for each in systems:
        area_sources(each)  # Refuses now what it would refuse after minutes of work on the others.
    needs.require([*area_needs(families), *accel_tools(accels)])
    syntheses = tuple(core_area(each, name, say, seed, device) for each in systems for name in families)
    syntheses += tuple(accel_area(each, name, say, seed, device) for each in alone for name in families)
    try:
        note = saving.save(Results(measurements=(), syntheses=syntheses), out, "syntheses") if out else None
    finally:
        show(write(synthesis_tables(syntheses), "terminal").removesuffix("\n"), out)
    if note:
        say(f"\n{note}")
