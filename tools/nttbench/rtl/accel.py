"""Finds the RTL of an accelerator: its own, the socket's, the arithmetic library, and what is generated for it."""

from dataclasses import replace
from pathlib import Path

from nttbench.cache import build_once
from nttbench.catalog.accels import FittedAccel
from nttbench.catalog.manifest import find_rtl
from nttbench.catalog.system import System
from nttbench.files import code_digest, digest, shipped
from nttbench.results import BUILT_IN
from nttbench.ring.contract import LIMB_BITS, Limbs
from nttbench.rtl.core import RTL_SUFFIXES, core_design, rtl_digest
from nttbench.rtl.design import RtlDesign, assignments
from nttbench.rtl.hls import compiled_module, hls_needs
from nttbench.rtl.order import in_reading_order
from nttbench.rtl.roms import rom_modules


def system_design(system: System) -> RtlDesign:
    """The core's RTL, with the sources and macros of its OBI bridge and its accelerator, if it has them."""
    core = system.core
    design, wait_states = core_design(core), core.spec.wait_states
    if core.is_pipelined:
        bridge = sorted(shipped("cores", "soc", "obi").glob("*.v"))
        design = replace(design, sources=(*design.sources, *bridge), defines=design.defines | {"CORE_OBI": 1})
        wait_states += 1  # The DMA engine waits for each word, which comes one cycle after its request is taken.
    if not system.accel:
        return design
    more = accel_design(system.accel, wait_states)
    sources, include = (*design.sources, *more.sources), (*design.include, *more.include)
    defines, folders = design.defines | more.defines, (*design.folders, *more.folders)
    return replace(design, sources=sources, include=include, defines=defines, folders=folders)


def describe_accel(accel: FittedAccel) -> str:
    """A result's `accel_rtl`: a hash of the accelerator's Verilog, tables and parameters, and of the socket.

    An HLS tool stands in front, with its version. The hash takes in the Verilog that it wrote, and no .h file: those
    are C.
    """
    design = accel_design(accel)
    tools = "".join(f"{need.name} {need.version()}, " for need in hls_needs(accel))
    whose = BUILT_IN if accel.is_builtin else "sources"
    return f"{tools}{whose} {digest(rtl_digest(design, RTL_SUFFIXES), design.defines)[:12]}"


def accel_design(accel: FittedAccel, wait_states: int = 1) -> RtlDesign:
    """An accelerator's RTL in its socket. The macros tell the SoC which socket to make, and its parameters."""
    spec, ring = accel.spec, accel.ring
    arith, socket = shipped("cores", "accel", "arith"), shipped("cores", "accel", "socket")
    shared = (path for base in accel.bases for path in sorted(base.glob("*.v")))
    sources = [*find_rtl(accel.folder, spec.sources), *shared, *_roms(accel)]
    if accel.hls:
        sources.append(compiled_module(accel.hls))
    sources += sorted([*arith.glob("*.v" if spec.arith else "mod_fold.v"), *socket.glob(f"{spec.port}_*.v")])
    shape = {"N": ring.n, "LAYERS": ring.layers, "WIDTH": ring.q.bit_length(), "Q": ring.q}
    if isinstance(accel.element, Limbs):  # The socket moves limbs, and with Q = 0 it reduces none.
        shape |= {"WIDTH": LIMB_BITS, "Q": 0}
    shape |= {"ELEMENT_BITS": accel.element.bits, "SIGNED": int(accel.element.signed), "WAIT_STATES": wait_states}
    shape = shape if spec.port == "dma" else {}
    defines: dict[str, int | str] = {
        f"ACCEL_{spec.port.upper()}": 1,
        "ACCEL_PARAMETERS": assignments(accel.parameters),
        "ACCEL_SOCKET_PARAMETERS": assignments(shape),
    }
    include = (*(accel.folder / path for path in spec.include), *accel.bases, arith)
    return in_reading_order(RtlDesign(f"{spec.port}_socket", tuple(sources), include, defines, shape, (accel.folder,)))


def _roms(accel: FittedAccel) -> list[Path]:
    names = [f"{rom.name}.v" for rom in accel.roms]

    def write(folder: Path) -> list[Path]:
        for name, rom in zip(names, accel.roms, strict=True):
            (folder / name).write_text(rom_modules(rom, accel.ring, accel.primes))
        return []

    recipe = digest(accel.roms, accel.ring, accel.primes, code_digest("rtl/roms", "ring"))
    folder = build_once("roms/tables", recipe, write, names)
    return [folder / name for name in names]
