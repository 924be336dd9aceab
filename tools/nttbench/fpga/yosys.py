"""Runs Yosys on a design, with the front end that can read it."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from nttbench.cache import build_once
from nttbench.errors import NttbenchError
from nttbench.files import digest
from nttbench.fpga.primitives import declarations
from nttbench.rtl.bundle import ROOT_FILE, Bundle
from nttbench.rtl.design import verilog_literal
from nttbench.toolchain.fpga_programs import RECENT_YOSYS, YOSYS
from nttbench.toolchain.needs import Need
from nttbench.toolchain.process import excerpt, prerequisites, run

Say = Callable[[str], None]

NETLIST = "netlist.json"
_LOG = "yosys.log"
_READ = "yosys.d"
_SLANG_OPTIONS = (
    "-j 1",  # YoWASP has no threads.
    "--empty-blackboxes",  # Else an empty stub drives nothing, and the logic around it vanishes.
    "--ignore-assertions --ignore-timing --timescale 1ns/1ps",
    # Verilator takes all of these too.
    "--allow-use-before-declare --allow-hierarchical-const --relax-enum-conversions",
    "-Wno-index-oob -Wno-range-oob -Wno-range-width-oob",
    "--unroll-limit 1048576",
    "-Wnone",  # Warnings would crowd the cause out of an error message.
)
_PRIMITIVES = "primitives.v"
# The declaration starts its line and holds no slash, so no match reaches into a comment or out of one.
_UNUSED_VARIABLE = re.compile(
    rb"^([ \t]*logic\s+(?:\[[^\]/]*\]\s*)?(unused\w*)\s*)=((?:[^;,{/]|\{[^;{}/]*\})*);", re.MULTILINE
)
_CHECK_LIVE_LOGIC = ("proc", "delete t:$print t:$check", "flatten", "opt_clean", "check")
_HIERARCHICAL_NAME = re.compile(r"Identifier `\\(\S+\.\S+)' is implicitly declared")


@dataclass(frozen=True)
class Netlist:
    """A netlist in Yosys's JSON, and the version of the Yosys that made it."""

    file: Path
    tools: str

    @property
    def log(self) -> str:
        return self.file.with_name(_LOG).read_text(errors="replace")


@dataclass(frozen=True)
class Flow:
    """What Yosys does with a design once it is read: first the commands that `prune` its ports, and then `commands`.

    `primitives` are Yosys's files of the cells that the design may instantiate. `yosys` runs read_verilog.
    """

    prune: Sequence[str]
    commands: Sequence[str]
    primitives: Sequence[str] = ()
    yosys: Need = YOSYS


def synthesise(name: str, sources: Bundle, flow: Flow, say: Say) -> Netlist:
    """Reads a design and takes it through a flow.

    A design with a .sv file goes to read_slang, and any other to read_verilog. The suffix does not bind the language,
    so what one front end cannot read goes to the other.
    """
    front_ends = [_with_read_verilog, _with_read_slang]
    if any(file.endswith(".sv") for file in sources.files if file != ROOT_FILE):
        front_ends.reverse()
    message = f"Yosys cannot synthesise {name}"
    for front_end in front_ends:
        try:
            return front_end(name, sources, flow, say)
        except NttbenchError as error:
            message += "\n" + textwrap.indent(str(error), "  ")
    raise NttbenchError(message)


def run_script(
    name: str, yosys: Need, commands: Sequence[str], files: Mapping[str, bytes], say: Say, failure: str
) -> Netlist:
    """Runs Yosys in a folder of these files, once for the same input. An error starts with `failure`."""
    script = [*commands, f"write_json {NETLIST}"]

    def build(folder: Path) -> list[Path]:
        say(f"{name}: synthesising with Yosys")
        for file, content in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content)
        (folder / "synth.ys").write_text("".join(f"{line}\n" for line in script))
        call(yosys, ["-q", "-l", _LOG, "-E", _READ, "synth.ys"], folder, failure)
        return prerequisites(folder / _READ)  # A computed name may have led it out of the bundle.

    recipe = digest(dict(files), script, yosys.version())
    return Netlist(build_once(folder_name("netlists", name), recipe, build, [NETLIST, _LOG]) / NETLIST, yosys.version())


def call(tool: Need, arguments: Sequence[str], folder: Path, failure: str) -> None:
    """Runs a tool in `folder`. If it fails, raises an error of `failure` and the tool's own words."""
    done = run([tool.path(), *arguments], cwd=folder)
    if done.returncode:
        raise NttbenchError(failure + excerpt(done.stdout + done.stderr, 6))


def folder_name(kind: str, name: str) -> str:
    """Where in the build folder a product of this kind and name is kept."""
    return f"fpga/{kind}/" + re.sub(r"[^\w-]+", "-", name)[:80]


def _with_read_verilog(name: str, sources: Bundle, flow: Flow, say: Say) -> Netlist:
    """Refuses a netlist that has lost logic: read_verilog takes a name such as cpu.stall for a new, undriven wire."""
    reading = [
        " ".join(["read_verilog -sv -defer", *_include_options(sources), ROOT_FILE]),
        " ".join([f"hierarchy -top {sources.top}", *(f"-chparam {k} {v}" for k, v in sources.parameters.items())]),
        f"rename -top {sources.top}",
        *flow.prune,
    ]
    failure = "with read_verilog:"
    netlist = run_script(name, flow.yosys, [*reading, *flow.commands], sources.files, say, failure)
    if found := _HIERARCHICAL_NAME.search(netlist.log):
        checked = run_script(f"{name}, names", flow.yosys, [*reading, *_CHECK_LIVE_LOGIC], sources.files, say, failure)
        if "is used but has no driver" in checked.log:
            raise NttbenchError(f"{failure}\n  it cannot follow the hierarchical name {found[1]}")
    return netlist


def _with_read_slang(name: str, sources: Bundle, flow: Flow, say: Say) -> Netlist:
    files = {file: _without_unused_initial_values(text) for file, text in sources.files.items()}
    parameters = (f"-G {parameter}={verilog_literal(value)}" for parameter, value in sources.parameters.items())
    options = [*_SLANG_OPTIONS, *_include_options(sources), f"--top {sources.top}", *parameters]
    if flow.primitives:
        reading = [" ".join(["read_verilog -lib -nowb", *flow.primitives])]
        library = run_script("the FPGA's cells", RECENT_YOSYS, reading, {}, say, "Yosys cannot read its own cells")
        files[_PRIMITIVES] = declarations(library.file, sources.files.values()).encode()
        options.append(f"--allow-lib-module-redef --libfile {_PRIMITIVES}")
    script = [" ".join(["read_slang", *options, ROOT_FILE]), "delete t:$print", *flow.prune, *flow.commands]
    return run_script(name, RECENT_YOSYS, script, files, say, "with read_slang:")


def _include_options(sources: Bundle) -> list[str]:
    return [f"-I{place}" for place in sources.include]


def _without_unused_initial_values(text: bytes) -> bytes:
    """Drops the value of each `logic unused... = signals;` that nothing reads, and keeps the numbers of the lines.

    Such a line only quiets a linter, and ibex_top has one. slang refuses it, as an initial value that is not constant.
    """

    def rewrite(found: re.Match[bytes]) -> bytes:
        declaration, variable, value = found.groups()
        is_read = len(re.findall(rb"\b" + variable + rb"\b", text)) > 1
        return found[0] if is_read else declaration + b";" + re.sub(rb"[^\n]", b"", value)

    return _UNUSED_VARIABLE.sub(rewrite, text)
