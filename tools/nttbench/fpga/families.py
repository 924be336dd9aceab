"""All that differs between FPGA families."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from nttbench.catalog.boards import FamilyName
from nttbench.errors import UsageError, unknown_name
from nttbench.results import ASIC
from nttbench.toolchain import fpga_programs
from nttbench.toolchain.needs import Need

AreaFamily = FamilyName | Literal["asic"]


@dataclass(frozen=True)
class Router:
    """nextpnr for a family, and the program that packs its output. Area is reported on `device`, or one of `larger`."""

    nextpnr: Need
    packer: Need
    pins_flag: str
    output_flag: str
    suffix: str
    device: str
    package: str
    larger: tuple[str, ...] = ()


@dataclass(frozen=True)
class Family:
    """An FPGA family.

    `luts` and the rest map patterns of Yosys's cell names to how many of that resource one cell takes.

    `uncounted` are the cells that take none of the four. `primitives` are Yosys's files that declare all the cells.
    """

    synth: str
    primitives: tuple[str, ...]
    luts: dict[str, int]
    flip_flops: dict[str, int]
    dsps: dict[str, int]
    block_rams: dict[str, int]
    block_ram_bytes: int
    uncounted: tuple[str, ...]
    router: Router | None = None

    @property
    def cells(self) -> list[str]:
        """The patterns of all cells whose area is known."""
        return [*self.luts, *self.flip_flops, *self.dsps, *self.block_rams, *self.uncounted]


FAMILIES: dict[FamilyName, Family] = {
    "xc7": Family(
        "synth_xilinx -family xc7 -flatten -noiopad",
        primitives=("+/xilinx/cells_sim.v", "+/xilinx/cells_xtra.v"),
        # As Vivado's "Slice LUTs", with those that serve as memory. An INV is a LUT1 by another name.
        luts={
            "LUT[1-6]": 1,
            "LUT6_2": 1,
            "CFGLUT5": 1,
            "INV": 1,
            "SRL*": 1,
            "RAM32M": 4,
            "RAM64M": 4,
            "RAM[36][24]X1S": 1,
            "RAM[36][24]X1D": 2,
            "RAM128X1S": 2,
            "RAM128X1D": 4,
            "RAM256X1S": 4,
        },
        flip_flops={"FD*": 1, "LD[CP]*": 1},
        dsps={"DSP48E1": 1},
        block_rams={"RAMB18E1": 1, "RAMB36E1": 2},
        block_ram_bytes=2048,
        uncounted=("CARRY4", "MUXF[78]", "BUFG*", "IBUF*", "OBUF*", "IOBUF*", "PLL*", "MMCM*", "VCC", "GND"),
    ),
    "ice40": Family(
        "synth_ice40 -dsp -spram",
        primitives=("+/ice40/cells_sim.v",),
        luts={"SB_LUT4": 1},
        flip_flops={"SB_DFF*": 1},
        dsps={"SB_MAC16": 1},
        block_rams={"SB_RAM40_4K*": 1, "SB_SPRAM256KA": 64},
        block_ram_bytes=512,
        uncounted=("SB_CARRY", "SB_GB*", "SB_IO*", "SB_PLL*"),
        router=Router(fpga_programs.NEXTPNR_ICE40, fpga_programs.ICEPACK, "--pcf", "--asc", ".bin", "up5k", "sg48"),
    ),
    "ecp5": Family(
        "synth_ecp5",
        primitives=("+/lattice/cells_sim_ecp5.v", "+/lattice/cells_bb_ecp5.v"),
        # A carry cell is two LUTs. A 16x4 RAM is four, and two more for its write port.
        luts={"LUT4": 1, "INV": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6},
        flip_flops={"TRELLIS_FF": 1},
        dsps={"MULT18X18D": 1},
        block_rams={"DP16KD": 1, "PDPW16KD": 1},
        block_ram_bytes=2048,
        uncounted=("PFUMX", "L6MUX21", "TRELLIS_IO", "DCCA", "EHXPLLL", "VHI", "VLO"),
        router=Router(
            fpga_programs.NEXTPNR_ECP5,
            fpga_programs.ECPPACK,
            "--lpf",
            "--textcfg",
            ".bit",
            "25k",
            "CABGA381",
            ("45k", "85k"),
        ),
    ),
}


def find_families(names: Sequence[str] | None) -> list[AreaFamily]:
    """The families of these names, or those of all FPGAs if none is named."""
    known: list[AreaFamily] = [*FAMILIES, ASIC]
    for name in names or ():
        if name not in known:
            raise unknown_name("family", name, known)
    return [name for name in known if name in (names or FAMILIES)]


def family_of(device: str, asked: Sequence[str] | None) -> FamilyName:
    """The family of a device. `asked` are the families that were named beside it."""
    routers = {name: family.router for name, family in FAMILIES.items() if family.router}
    homes = {each: name for name, router in routers.items() for each in (router.device, *router.larger)}
    if device not in homes:
        raise unknown_name("device", device, homes)
    if asked and find_families(asked) != [homes[device]]:
        raise UsageError(f"the {device} is of the family {homes[device]}; leave out --family")
    return homes[device]
