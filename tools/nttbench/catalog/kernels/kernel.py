"""What building and running need to know of any kernel, whatever it computes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from nttbench.ring.contract import Contract
from nttbench.ring.inputs import Edges
from nttbench.ring.matrix import MatrixShape
from nttbench.riscv.isa import Isa
from nttbench.workloads.workload import Workload

MANIFEST = "kernel.toml"
TRANSFORMS = ("ntt", "intt")  # The parts that --ntt swaps.

Argument = str | int  # The name of a buffer or of a side of the matrix, `&symbol[+bytes]`, or an integer.


@dataclass(frozen=True)
class Prepare:
    """A function that runs ahead of an op's own, in the same timed call, and fills its cache."""

    symbol: str
    args: tuple[Argument, ...]


@dataclass(frozen=True, kw_only=True)
class Op(ABC):
    """One function of a kernel. `sources` are files that it alone needs."""

    name: str
    symbol: str
    args: tuple[Argument, ...]
    sources: tuple[Path, ...] = ()
    prepare: Prepare | None = None

    @abstractmethod
    def workload(self, scheme: str) -> Workload:
        """What the call computes, with the inputs of this scheme."""

    @property
    def entry(self) -> str:
        """The function that gets `args`."""
        return self.symbol

    @property
    def call(self) -> str:
        """The call as messages show it, such as `ntt(a, &zetas)`."""
        return f"{self.symbol}({', '.join(map(str, self.args))})"

    @property
    def symbols(self) -> tuple[str, ...]:
        """The kernel's functions that one call runs, in order."""
        return (self.prepare.symbol, self.symbol) if self.prepare else (self.symbol,)

    @property
    def shape(self) -> MatrixShape | None:
        """That of the matrix among its arguments, if there is one."""
        return None

    @property
    def label(self) -> str:
        """The name, with any shape."""
        return f"{self.name} {self.shape}" if self.shape else self.name

    def passed(self, args: Iterable[Argument]) -> tuple[Argument, ...]:
        """The arguments with numbers for the sides of the matrix."""
        sides = self.shape._asdict() if self.shape else {}
        return tuple(sides.get(str(arg), arg) for arg in args)


@dataclass(frozen=True, kw_only=True)
class Kernel:
    """A kernel of one scheme.

    The fields are the keys of docs/kernel-manifest.md, with paths absolute and formulas evaluated.
    """

    scheme: str
    name: str
    description: str
    ops: Mapping[str, Op]
    sources: tuple[Path, ...]
    generator: str | None
    include: tuple[Path, ...]
    defines: tuple[str, ...]
    flags: tuple[str, ...]
    isa: Isa | None
    setup: str | None
    stack_limit: int
    edges: Edges
    data_indexed_tables: bool
    parts: tuple["Part", ...] = ()
    has_manifest: bool = True

    @property
    def id(self) -> str:
        return f"{self.scheme}/{self.name}"

    @property
    def is_tuned(self) -> bool:
        """Whether a generator writes its code, or that of a part, for the core."""
        return bool(self.generator) or any(part.kernel.generator for part in self.parts)


@dataclass(frozen=True)
class Part:
    """An op of another kernel that is linked in, and called by this `name`.

    If it was swapped in, `wanted` is the contract that its caller relies on, which may differ from the op's own.
    """

    name: str
    kernel: Kernel
    op: Op
    wanted: Contract | None = None
    is_named: bool = True  # If the manifest does not name it, only what nttbench supplies may call it.
