"""The area and clock rate of a design by itself, with no SoC and no pins."""

from collections.abc import Iterable

from nttbench.catalog.accels import FittedAccel
from nttbench.catalog.system import System
from nttbench.errors import UsageError
from nttbench.files import shipped
from nttbench.fpga import synthesis
from nttbench.fpga.asic import ASIC_NEEDS, asic_area
from nttbench.fpga.families import FAMILIES, AreaFamily
from nttbench.fpga.netlists import check_cells, count_cells, total
from nttbench.fpga.synthesis import DEFAULT_SEED
from nttbench.fpga.yosys import Say
from nttbench.results import Synthesis
from nttbench.rtl.accel import accel_design, describe_accel, system_design
from nttbench.rtl.bundle import Bundle, synthesisable
from nttbench.rtl.core import core_design, describe_rtl
from nttbench.toolchain.fpga_programs import YOSYS
from nttbench.toolchain.needs import Need

_CLOCK = "i_clk"
# Only the harness uses the retirement port, so the logic behind it is not the core's.
_OBSERVERS = ("o_retire*", "o_trap")


def area_needs(families: Iterable[AreaFamily]) -> list[Need]:
    """The tools that measure area on these families."""
    tools: list[Need] = []
    for name in families:
        if name == "asic":
            tools += ASIC_NEEDS
        else:
            router = FAMILIES[name].router
            tools += [YOSYS, router.nextpnr] if router else [YOSYS]
    return tools


def area_sources(system: System) -> Bundle:
    """The files of a core and of its accelerator, if it has one, without the SoC."""
    core = system.core
    if not core.has_rtl:
        raise UsageError(f"{core.name} has no RTL here, so it cannot be synthesised")
    if system.accel:
        holder = [shipped("cores", "soc", "equipped_core.v")]
        return synthesisable(system.label, system_design(system).under("equipped_core", holder))
    return synthesisable(core.name, core_design(core))


def core_area(
    system: System, family: AreaFamily, say: Say, seed: int = DEFAULT_SEED, device: str | None = None
) -> Synthesis:
    """The area of a core, with its accelerator if it has one."""
    core = system.core
    about: dict[str, object] = {"rtl": describe_rtl(core), "parameters": core.spec.parameters | core.spec.defines}
    about |= {"core": core.name} | (_about(system.accel) if system.accel else {})
    return area(system.label, area_sources(system), family, say, seed, device).model_copy(update=about)


def accel_area(
    accel: FittedAccel, family: AreaFamily, say: Say, seed: int = DEFAULT_SEED, device: str | None = None
) -> Synthesis:
    """The area of an accelerator in its socket, with no core."""
    name = f"{accel.name} of {accel.scheme}"
    return area(name, synthesisable(name, accel_design(accel)), family, say, seed, device).model_copy(
        update={"core": ""} | _about(accel)
    )


def _about(accel: FittedAccel) -> dict[str, object]:
    return {"accel": accel.name, "accel_rtl": describe_accel(accel), "scheme": accel.scheme}


def area(
    name: str, sources: Bundle, family_name: AreaFamily, say: Say, seed: int = DEFAULT_SEED, device: str | None = None
) -> Synthesis:
    """The area of any design whose clock is i_clk.

    On an FPGA, its other ports are cut off after synthesis, as no package has pins for them all. So the clock rate
    is that of the paths from register to register.
    """
    top = sources.top
    before = [f"delete -output {top}/w:{port}" for port in _OBSERVERS]
    if family_name == "asic":
        return asic_area(name, sources, say, before)
    family, title = FAMILIES[family_name], f"{name} for {family_name}"
    after = [f"delete -port {top}/x:* {top}/w:{_CLOCK} %d"]
    netlist = synthesis.synthesise(title, sources, family, say, before, after)
    cells = count_cells(netlist.file, top)
    check_cells(title, cells, family.cells)
    counted = Synthesis(
        core=name,
        family=family_name,
        luts=total(cells, family.luts),
        flip_flops=total(cells, family.flip_flops),
        dsps=total(cells, family.dsps),
        block_rams=total(cells, family.block_rams),
        block_ram_bytes=family.block_ram_bytes,
        estimate=True,
        tools=netlist.tools,
    )
    if not (router := family.router):
        return counted
    device = device or router.device
    options = synthesis.device_options(device, router.package, seed)
    placement = synthesis.place_and_route(title, netlist.file, router, options, say)
    if placement.lacking:
        say(f"{title} does not fit the {device}: it needs {' and '.join(map(str, placement.lacking))}")
    placed = {
        "device": device,
        "fmax_mhz": min((round(clock.reached_mhz, 2) for clock in placement.clocks), default=None),
        "fits": not placement.lacking,
        "estimate": bool(placement.lacking),
        "tools": f"{counted.tools}, {router.nextpnr.version()}",
        "seed": seed,
    }
    return counted.model_copy(update=placed)
