"""Which outside tools a piece of work needs."""

from collections.abc import Iterable, Sequence
from typing import Literal

from nttbench.backends.registry import helpful_needs, required_needs
from nttbench.catalog.accels import Accel, builtin_accels
from nttbench.catalog.boards import Board, builtin_boards
from nttbench.catalog.cores import Core, builtin_cores
from nttbench.errors import UsageError
from nttbench.fpga.area import area_needs
from nttbench.fpga.asic import ASIC_NEEDS
from nttbench.fpga.bitstream import bitstream_needs
from nttbench.fpga.families import FAMILIES
from nttbench.records import Job
from nttbench.rtl.core import core_needs
from nttbench.rtl.hls import hls_needs
from nttbench.toolchain import needs
from nttbench.toolchain.fpga_programs import PROGRAMMER, RECENT_YOSYS, YOSYS
from nttbench.toolchain.fst import fst_needs
from nttbench.toolchain.needs import Need

FpgaWork = Literal["bitstream", "flash", "synth"]


def required_tools(cores: Iterable[Core], compilers: Iterable[str | None]) -> list[Need]:
    """The tools without which these cores give no figure. A compiler that is given by its path needs none."""
    choices = set(compilers) or {None}
    tools = [needs.GCC] if choices & {None, "gcc", "clang"} else []
    if "clang" in choices:
        tools.append(needs.CLANG)
    return [*tools, *(need for core in cores for need in required_needs(core))]


def job_tools(jobs: Sequence[Job]) -> list[Need]:
    """What these jobs cannot do without: their compilers, their back ends, and what builds their accelerators."""
    tools = required_tools((), (job.options.compiler for job in jobs))
    for job in {job.system.label: job for job in jobs}.values():
        tools += required_needs(job.core, job.site)
        if job.accel:
            tools += hls_needs(job.accel)
    return tools


def accel_tools(accels: Iterable[Accel]) -> list[Need]:
    return [need for accel in accels for need in hls_needs(accel)]


def optional_tools(cores: list[Core], compilers: Iterable[str | None]) -> list[Need]:
    """What helps these cores, and the C library, unless the user has a toolchain already: that is used as it is."""
    libc = [needs.LIBC] if needs.GCC in needs.missing(required_tools(cores, compilers)) else []
    return [*libc, *(need for core in cores for need in helpful_needs(core))]


def fpga_tools(work: FpgaWork, cores: Iterable[Core], board: Board | None) -> list[Need]:
    """The tools that synthesise these cores, or build or load their bitstream for a board."""
    rtl = [need for core in cores for need in core_needs(core)]
    if work == "synth":
        return [*rtl, *area_needs(FAMILIES)]
    if not board:
        raise UsageError(f"--for {work} needs --board")
    programmer = [PROGRAMMER] if work == "flash" else []
    return [*rtl, *bitstream_needs(board), *programmer]


def optional_fpga_tools(work: FpgaWork, board: Board | None) -> list[Need]:
    """What only some of that work needs: the reader of SystemVerilog, and the cells of `synth --family asic`."""
    if work == "synth":
        return [*ASIC_NEEDS]
    return [RECENT_YOSYS] if board and YOSYS in bitstream_needs(board) else []


def basic_tools() -> list[Need]:
    """What compiles any kernel and builds any simulator. Each of the other tools serves only some of the work."""
    return [needs.GCC, needs.LIBC, needs.VERILATOR, needs.CXX, needs.MAKE]


def all_tools() -> list[Need]:
    """Every tool that nttbench can use, except Vivado, which only AMD hands out."""
    cores = [*builtin_cores().values()]
    tools = [*basic_tools(), *required_tools(cores, ["clang"]), *optional_tools(cores, ()), *fst_needs()]
    tools += [need for board in builtin_boards().values() for need in bitstream_needs(board) if need.pip]
    tools += [*ASIC_NEEDS, *accel_tools(builtin_accels().values()), PROGRAMMER, needs.CALLGRIND]
    return list({need.name: need for need in tools}.values())
