"""Builds the simulator of a core: its RTL, our SoC and the harness in sim/."""

import functools
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from nttbench.cache import build_once
from nttbench.catalog.cores import Core
from nttbench.errors import Refusal
from nttbench.files import code_digest, digest, program_stamp, shipped
from nttbench.fpga.design import soc_design
from nttbench.toolchain import needs
from nttbench.toolchain.needs import Need
from nttbench.toolchain.process import excerpt, run
from nttbench.toolchain.rtl import Design, core_needs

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
_failed: dict[str, Refusal] = {}


def rtl_needs(core: Core) -> list[Need]:
    return [needs.VERILATOR, needs.CXX, needs.MAKE, *core_needs(core)]


def simulated_soc(core: Core) -> Design:
    """The core inside our SoC, under the top level that the harness drives."""
    soc = soc_design(core)
    return soc.under("sim_top", [shipped("sim", "sim_top.v")], **soc.parameters)


def build_simulator(core: Core, waves: WaveFormat | None = None) -> Path:
    trace = {None: [], "vcd": ["--trace"], "fst": ["--trace-fst"]}[waves]
    flags = [*core.spec.verilator_flags, *trace, *_QUICK_TO_BUILD * bool(core.unit)]
    return verilate(core.label, simulated_soc(core), shipped("sim", "main.cpp"), flags)


def verilate(name: str, design: Design, harness: Path, flags: list[str]) -> Path:
    """The program that `harness` makes of `design`, built once."""
    recipe = digest(design, harness, flags, _toolchain(), code_digest("backends/verilate"))
    folder_name = "simulators/" + "".join(c if c.isalnum() else "-" for c in name)
    build = functools.partial(_build, recipe, design, harness, flags)
    return build_once(folder_name, recipe, build, ["simulator"]) / "simulator"


@functools.cache
def verilator_version() -> str:
    return " ".join(needs.VERILATOR.version().split()[:2])


def verilator_arguments(design: Design, folder: Path) -> list[str]:
    """Sources are reached through links in `folder`, since make cannot take a path with a space."""
    homes = list(dict.fromkeys([*(source.parent for source in design.sources), *design.include]))
    for index, home in enumerate(homes):
        (folder / f"rtl{index}").symlink_to(home)
    return [
        *("--top-module", design.top),
        *(f"-G{name}={value}" for name, value in design.parameters.items()),
        *(f"-D{name}={value}" for name, value in design.defines.items()),
        *(f"-Irtl{index}" for index in range(len(homes))),
        *(f"rtl{homes.index(source.parent)}/{source.name}" for source in design.sources),
    ]


def _toolchain() -> list[str]:
    return [*(program_stamp(need.path()) for need in (needs.VERILATOR, needs.CXX)), verilator_version()]


def _build(recipe: str, design: Design, harness: Path, flags: list[str], folder: Path) -> list[Path]:
    """A build that failed is not tried again for each further job of the same run."""
    if recipe in _failed:
        raise _failed[recipe]

    def step(program: Need, *words: str) -> None:
        done = run([program.path(), *words], cwd=folder)
        if done.returncode:
            _failed[recipe] = Refusal("simulator", f"the simulator does not build{_errors(done.stderr, folder)}")
            raise _failed[recipe]

    (folder / "harness").symlink_to(harness.parent)
    arguments = [*_COMPILER, *_FAST, *_LENIENT, *flags, *verilator_arguments(design, folder), f"harness/{harness.name}"]
    step(needs.VERILATOR, "--cc", "--exe", "--no-MMD", "--Mdir", ".", "-o", "simulator", *arguments)
    # verilated.mk refuses to run if CURDIR has a space, though it uses only relative paths.
    make = functools.partial(step, needs.MAKE, f"-j{os.cpu_count()}", "-f", f"V{design.top}.mk", "CURDIR=.", *_LEVELS)
    _add_runtime(folder, flags, make)
    make()
    # Verilator's depfile does not escape spaces. This list of the files that it read quotes them.
    listed = (folder / f"V{design.top}__verFiles.dat").read_text(errors="surrogateescape")
    read = [(folder / path).resolve() for path in re.findall(r'^S .*"(.+)"$', listed, re.MULTILINE)]
    for file in folder.iterdir():
        if file.name != "simulator":
            file.unlink()
    return [*read, *design.sources, harness, *harness.parent.glob("*.h")]


def _add_runtime(folder: Path, flags: list[str], make: Callable[..., None]) -> None:
    """Verilator's own library takes longer to compile than a small core, so all simulators share one build of it."""

    def compile_into(shared: Path) -> list[Path]:
        make(*_RUNTIME)
        for name in _RUNTIME:
            (folder / name).rename(shared / name)
        return []

    recipe = digest(_toolchain(), _COMPILER, _LEVELS, [flag for flag in flags if "VL_" in flag])  # its options
    built = build_once("simulators/runtime", recipe, compile_into, _RUNTIME)
    for name in _RUNTIME:
        shutil.copyfile(built / name, folder / name)


def _errors(output: str, folder: Path) -> str:
    """Without the warnings ahead of them, and with the user's paths in place of our links."""
    errors = output[max(output.find("%Error"), 0) :]
    return excerpt(re.sub(r"\brtl\d+(?=/)", lambda link: str((folder / link[0]).resolve()), errors))
