"""The outside programs and packages that nttbench uses: how to find each, and where it comes from."""

import functools
import importlib.util
import shlex
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from nttbench.errors import NttbenchError
from nttbench.toolchain.process import run

GCC_PREFIXES = ("riscv64-unknown-elf-", "riscv32-unknown-elf-", "riscv-none-elf-")
POLYPHONY_VERSION = "0.3.6"  # As in pyproject.toml.


@dataclass(frozen=True)
class Need:
    """`apt` is the Debian package that provides it, or else `pip` the Python package."""

    name: str
    purpose: str
    find: Callable[[], Path | None]
    apt: str | None = None
    pip: str | None = None
    version_flag: str | None = "--version"

    def path(self) -> Path:
        if found := self.find():
            return found
        raise NttbenchError(advice([self]))

    def version(self) -> str:
        """The first line of what the program says of itself, or the version of the package."""
        if self.version_flag is None:
            return _package_version(self.pip) if self.pip else ""
        said = run([self.path(), self.version_flag])
        return (said.stdout + said.stderr).strip().partition("\n")[0]


_package_version = functools.cache(metadata.version)


def on_path(*names: str) -> Callable[[], Path | None]:
    return lambda: next((Path(found).absolute() for name in names if (found := shutil.which(name))), None)


def package_folder(module: str) -> Path | None:
    spec = importlib.util.find_spec(module) if module.isidentifier() else None
    return Path(next(iter(spec.submodule_search_locations))) if spec and spec.submodule_search_locations else None


def python_package(name: str, purpose: str) -> Need:
    return Need(name, purpose, lambda: package_folder(name.replace("-", "_")), pip=name, version_flag=None)


def missing(needs: Iterable[Need]) -> list[Need]:
    return [need for need in {need.name: need for need in needs}.values() if not need.find()]


def require(needs: Iterable[Need]) -> None:
    if absent := missing(needs):
        raise NttbenchError(advice(absent))


def advice(absent: list[Need]) -> str:
    """One message that says all that is missing, and how to get it."""
    lines = ["not found:", *(f"  {need.name}, which {need.purpose}" for need in absent)]
    if packages := [need.apt for need in absent if need.apt]:
        lines.append(f"on Debian or Ubuntu: apt-get install {' '.join(packages)}")
    if packages := [requirement(need.pip) for need in absent if need.pip]:
        lines.append(f"in nttbench's Python environment: pip install {shlex.join(packages)}")
    return "\n".join(lines)


def requirement(package: str) -> str:
    """The package with the version that nttbench's own metadata asks for, if it asks for one."""
    for line in metadata.requires("nttbench") or ():
        wanted = line.partition(";")[0].strip()
        if wanted.startswith(tuple(package + sign for sign in "=><[")):
            return wanted
    return package


def gcc_file(gcc: Path, name: str) -> Path | None:
    """A file on GCC's own search path."""
    found = Path(run([gcc, f"-print-file-name={name}"]).stdout.strip())
    return found if found.is_absolute() else None


def _find_libc() -> Path | None:
    gcc = GCC.find()
    return gcc and (gcc_file(gcc, "picolibc.specs") or gcc_file(gcc, "libc.a"))


def _find_spike() -> Path | None:
    """The wheel's `spike` command starts Python first, so its binary is called directly."""
    folder, command = package_folder("riscv"), on_path("spike")()
    binary = folder / "data" / "bin" / "spike" if folder else None
    if binary and binary.is_file() and (command is None or command.with_name("pyspike").exists()):
        return binary
    return command


def _find_polyphony() -> Path | None:
    """Another version would make other hardware, so it counts as none."""
    versions = [package.version for package in metadata.distributions(name="polyphony")]
    return package_folder("polyphony") if versions[:1] == [POLYPHONY_VERSION] else None


def _find_zlib() -> Path | None:
    compiler = CXX.find()
    return compiler and gcc_file(compiler, "libz.so")


GCC = Need(
    "RISC-V GCC",
    "cross-compiles the kernels",
    on_path(*(f"{prefix}gcc" for prefix in GCC_PREFIXES)),
    apt="gcc-riscv64-unknown-elf",
)
LIBC = Need(
    "RISC-V C library",
    "gives kernels <string.h>",
    _find_libc,
    apt="picolibc-riscv64-unknown-elf",
    version_flag=None,
)
CLANG = Need("clang", "is the other compiler", on_path("clang"), apt="clang")
VERILATOR = Need("verilator", "turns a core's RTL into a simulator", on_path("verilator"), apt="verilator")
CXX = Need("g++", "compiles that simulator", on_path("g++"), apt="g++")
MAKE = Need("make", "runs Verilator's build", on_path("make"), apt="make")
ZLIB = Need("zlib", "compresses FST waveforms", _find_zlib, apt="zlib1g-dev", version_flag=None)
SPIKE = Need("spike", "counts instructions and checks inputs fast", _find_spike, pip="spike", version_flag="--help")
DTC = Need("dtc", "Spike needs to start", on_path("dtc"), apt="device-tree-compiler")
POLYPHONY = Need(
    "polyphony", "compiles a design's Python into Verilog", _find_polyphony, pip="polyphony", version_flag=None
)
CALLGRIND = Need("callgrind_annotate", "reads a profile in a terminal", on_path("callgrind_annotate"), apt="valgrind")
