"""What the user asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from nttbench.catalog.cores import MAX_CYCLES
from nttbench.limits import STACK_BYTES
from nttbench.ring.inputs import Edges

DEFAULT_OPS = ("ntt", "intt")

Texts = Sequence[str]
Paths = Sequence[Path]


@dataclass(frozen=True)
class Flag:
    """How a field of Selection appears on the command line. `least` and `most` bound a number."""

    metavar: str | None
    help: str
    short: str | None = None
    least: int | None = None
    most: int | None = None


@dataclass(frozen=True)
class Selection:
    """The options that choose jobs. Each field is one option of the command line, which may repeat for a sequence."""

    core: Annotated[Texts, Flag("NAME", "A core of `nttbench list`, or your FOLDER[:VARIANT].")] = ()
    kernel: Annotated[Texts, Flag("GLOB", "Kernels, such as ml-kem/ref, 'falcon-*', ml-kem-768 or yours.")] = ()
    op: Annotated[Texts, Flag("NAME", "Such as polymul or sign; by default ntt, intt or a whole scheme's.")] = ()
    shape: Annotated[Texts, Flag("ROWSxCOLUMNS", "The matrix of dot and matvec; the scheme's by default.")] = ()
    accel: Annotated[Texts, Flag("NAME[:K=V,...]", "Hardware for SCHEME/accel and for --source.")] = ()
    ntt: Annotated[Texts, Flag("TRANSFORM", "Swap into a whole scheme: a kernel, a folder or an accelerator.")] = ()
    scheme: Annotated[Texts, Flag("ID", "The scheme of --source; alone, all its kernels.")] = ()
    ring: Annotated[Texts, Flag("N,Q[,PSI]", "Any NTT-friendly ring, in place of a scheme.")] = ()
    source: Annotated[Paths, Flag("PATH", "Your C, C++, assembly, .o or .a file, a glob, or a kernel's folder.")] = ()
    symbol: Annotated[Texts, Flag("NAME", "The function in --source; one for each --op.")] = ()
    name: Annotated[str | None, Flag("TEXT", "Your kernel's name in tables.")] = None
    include: Annotated[Paths, Flag("FOLDER", "Headers for --source.", short="-I")] = ()
    define: Annotated[Texts, Flag("NAME[=VALUE]", "A macro for --source.", short="-D")] = ()
    stack_limit: Annotated[int | None, Flag("BYTES", "For --source; 32768 for a ring.", least=0, most=STACK_BYTES)] = (
        None
    )
    opt: Annotated[Texts, Flag("LEVEL", "The -O level; -O2 by default.", short="-O")] = ()
    cflags: Annotated[Texts, Flag("FLAGS", "More compiler flags, for every kernel.")] = ()
    march: Annotated[str | None, Flag("ISA", "What to compile for; the core's ISA by default.")] = None
    compiler: Annotated[Texts, Flag("NAME", "gcc (the default), clang, or the path of either.")] = ()
    wait_states: Annotated[Sequence[int], Flag("N", "Of the simulated RAM; by default 1, or 0 on an OBI core.")] = ()
    fetch_wait_states: Annotated[Sequence[int], Flag("N", "Of a flash for code and constants; 0 is none.")] = ()
    memory_ports: Annotated[Texts, Flag("KIND", "separate or shared: a port each for code and data, or one.")] = ()
    vlen: Annotated[Sequence[int], Flag("BITS", "Spike's vector length; by default the least of the ISA.")] = ()
    boom_sim: Annotated[Paths, Flag("PATH", "Your Chipyard simulator, for --core boom.")] = ()
    chipyard: Annotated[Path | None, Flag("FOLDER", "Use every BOOM simulator built there.")] = None
    sim_arg: Annotated[Texts, Flag("+ARG", "An argument for that simulator, such as +dramsim.")] = ()
    board: Annotated[str | None, Flag("NAME", "Run on this FPGA board, or the folder of your own.")] = None
    port: Annotated[str | None, Flag("DEVICE", "The board's serial port, such as /dev/ttyUSB0.")] = None
    edges: Annotated[Edges | None, Flag(None, "The edge inputs to check; by default as the kernel says.")] = None
    max_cycles: Annotated[int | None, Flag("N", "The limit for one call.", least=1, most=MAX_CYCLES)] = None
