"""Builds the simulator of a core: its RTL, our SoC and the harness in sim/."""

import functools
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from nttbench.backends.crashes import build_crash
from nttbench.backends.data_files import with_data
from nttbench.backends.verilator_inputs import (
    HOW_TO_NAME,
    check_verilog_read,
    design_layout,
    headers_read,
    verilator_arguments,
    with_own_paths,
)
from nttbench.cache import build_once
from nttbench.catalog.cores import Core
from nttbench.catalog.system import System
from nttbench.errors import Refusal
from nttbench.files import code_digest, digest, file_digest, program_stamp, shipped
from nttbench.rtl.core import core_needs
from nttbench.rtl.dependencies import DesignFiles, design_files
from nttbench.rtl.design import RtlDesign
from nttbench.rtl.soc import soc_design
from nttbench.toolchain import needs
from nttbench.toolchain.needs import Need
from nttbench.toolchain.process import excerpt, run

WaveFormat = Literal["fst", "vcd"]

_FAST = ["-O3", "--x-assign", "fast", "--x-initial", "fast", "--noassert", "--no-timing"]
# `make lint` is the strict one.
_LENIENT = ["-Wno-fatal", "-Wno-lint", "-Wno-style", "--timescale", "1ns/1ps"]
# The -O level goes ahead of a core's own -CFLAGS, rather than into OPT_FAST, so that a large core can lower it.
_COMPILER = ["-CFLAGS", "-std=c++17 -O3"]
_LEVELS = ["OPT_FAST=", "OPT_SLOW=-O0", "OPT_GLOBAL=-O1"]
_RUNTIME = ["verilated.o", "verilated_dpi.o", "verilated_threads.o"]
# An accelerator needs a simulator for each ring, and its runs are short.
_QUICK_TO_BUILD = ["-CFLAGS", "-O1", "--output-split", "1000000", "--output-split-cfuncs", "500"]
_DATA_FILES = "nttbench_data_files.cpp"
_HINTS = {
    "Cannot find": f"if the file is there, {HOW_TO_NAME}",
    "Parameter pin not found": "`parameters` and a file list's -G options go to the wrapper; declare it there, "
    'or give [file_list] the key exclude = ["-G*"]',
    "undefined reference": "the C++ files of a file list are left out; name those with DPI code in `verilator_flags`",
}
_failed: dict[str, Refusal] = {}


def rtl_needs(core: Core) -> list[Need]:
    """The tools and packages that build this core's simulator."""
    return [needs.VERILATOR, needs.CXX, needs.MAKE, *core_needs(core)]


def simulated_soc(system: System) -> RtlDesign:
    """The core inside our SoC, under the top level that the harness drives."""
    soc = soc_design(system)
    return soc.under("sim_top", [shipped("sim", "sim_top.v")], **soc.parameters)


def build_simulator(system: System, waves: WaveFormat | None = None) -> Path:
    """The simulator of a system in our SoC, built once. With `waves` it can write a waveform."""
    trace = {None: [], "vcd": ["--trace"], "fst": ["--trace-fst"]}[waves]
    flags = [*trace, *_QUICK_TO_BUILD] if system.accel else trace
    return verilate(system.label, simulated_soc(system), shipped("sim", "main.cpp"), flags)


def verilate(name: str, design: RtlDesign, harness: Path, flags: list[str]) -> Path:
    """The program that `harness` makes of `design`, built once. `flags` follow the design's own."""
    files = design_files(design)
    ours = [harness, shipped("sim", "data_files.cpp"), *sorted(harness.parent.glob("*.h"))]
    contents = [(path.name, file_digest(path)) for path in (*files.compiled, *ours)]
    code = code_digest("backends/verilate", "backends/verilator_inputs")
    recipe = digest(design_layout(design, files), contents, flags, _toolchain(), code)
    folder_name = "simulators/" + "".join(c if c.isalnum() else "-" for c in name)

    def build(folder: Path) -> list[Path]:
        """A build that failed is not tried again for each further job of the same run."""
        if recipe in _failed:
            raise _failed[recipe]
        try:
            return [*_build(design, files, harness, flags, folder), *files.compiled, *ours]
        except Refusal as refusal:
            _failed[recipe] = refusal
            raise

    return with_data(folder_name, build_once(folder_name, recipe, build, ["simulator"]) / "simulator", files)


@functools.cache
def verilator_version() -> str:
    return " ".join(needs.VERILATOR.version().split()[:2])


def _toolchain() -> list[str]:
    return [*(program_stamp(need.path()) for need in (needs.VERILATOR, needs.CXX)), verilator_version()]


def _build(design: RtlDesign, files: DesignFiles, harness: Path, flags: list[str], folder: Path) -> list[Path]:
    """Builds the simulator, and leaves only it in `folder`. Returns the files of the tools that went into it."""

    def step(program: Need, *words: str) -> None:
        done = run([program.path(), *words], cwd=folder)
        if done.returncode:
            done.stderr = with_own_paths(done.stderr, folder)
            rejection = Refusal("simulator", f"the simulator does not build{_errors(done.stderr)}")
            raise build_crash(done, program.name) or rejection

    (folder / "harness").symlink_to(harness.parent)
    shutil.copyfile(shipped("sim", "data_files.cpp"), folder / _DATA_FILES)
    arguments = [*_COMPILER, *_FAST, *_LENIENT, *verilator_arguments(design, folder, files), *flags]
    arguments += [f"harness/{harness.name}", _DATA_FILES]
    step(needs.VERILATOR, "--cc", "--exe", "--no-MMD", "--Mdir", ".", "-o", "simulator", *arguments)
    read = check_verilog_read(design.top, folder, files)
    # verilated.mk refuses to run if CURDIR has a space, though it uses only relative paths.
    make = functools.partial(step, needs.MAKE, f"-j{os.cpu_count()}", "-f", f"V{design.top}.mk", "CURDIR=.", *_LEVELS)
    _add_runtime(folder, arguments, make)
    make()
    read += headers_read(folder)
    for file in folder.iterdir():
        if file.is_dir() and not file.is_symlink():
            shutil.rmtree(file)
        elif file.name != "simulator":
            file.unlink()
    return read


def _add_runtime(folder: Path, flags: list[str], make: Callable[..., None]) -> None:
    """Copies in Verilator's own library, which all simulators share: it compiles more slowly than a small core."""

    def compile_into(shared: Path) -> list[Path]:
        make(*_RUNTIME)
        for name in _RUNTIME:
            (folder / name).rename(shared / name)
        return []

    recipe = digest(_toolchain(), _COMPILER, _LEVELS, [flag for flag in flags if "VL_" in flag])  # its options
    built = build_once("simulators/runtime", recipe, compile_into, _RUNTIME)
    for name in _RUNTIME:
        shutil.copyfile(built / name, folder / name)


def _errors(output: str) -> str:
    """The errors of a build, without the warnings ahead of them, and with advice on those that we know."""
    errors = output[max(output.find("%Error"), 0) :]
    return excerpt(errors) + "".join(f"\n  {hint}" for words, hint in _HINTS.items() if words in errors)
