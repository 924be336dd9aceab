"""The keys of a kernel.toml. docs/kernel-manifest.md explains each."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from nttbench import limits
from nttbench.catalog.manifest import Formula, Identifier, Line, Macro, ManifestSection, RelativePath
from nttbench.catalog.schemes import RingSection, Terms
from nttbench.catalog.toml import Toml
from nttbench.ring.contract import ElementName, Kind
from nttbench.ring.inputs import Edges

LINKER_NAME = r"[A-Za-z_.$][A-Za-z0-9_.$]*"
# A linker's name, or one of C++ such as `ns::ntt<256>(int*)`. The name of its source file and a colon may come first.
SYMBOL = rf"(?:[A-Za-z0-9_.-]+:)?(?:::)?{LINKER_NAME}(?:(?:::|[<(])[A-Za-z0-9_:<>(),*&\[\] -]*)?"
Symbol = Annotated[str, StringConstraints(pattern=f"^{SYMBOL}$")]
ADDRESS = rf"&{SYMBOL}( *\+ *[0-9]{{1,10}})?"  # As an argument
MOST_ARGUMENTS = 8
Arguments = Annotated[list[Formula], Field(max_length=MOST_ARGUMENTS)]
Share = Literal["keccak", "ntt", "products", "sampling", "rest"]  # Of a whole scheme's cycles


class TableSection(ManifestSection):
    """A generated global array: entry k is `value` mod q."""

    length: Formula
    value: Formula
    centred: bool = False
    element: ElementName | None = None


class PrepareSection(ManifestSection):
    """The function that fills an op's cache."""

    symbol: Symbol
    args: Arguments | None = None


class OpSection(Terms):
    """One `[ops.NAME]` table: the function, its arguments and its contract."""

    symbol: Symbol
    kind: Kind | None = None
    args: Arguments | None = None
    sources: list[RelativePath] = Field(default_factory=list)
    prepare: PrepareSection | None = None
    cache: Formula | None = None


class CodeSection(ManifestSection):
    """The keys at the top level of every kernel.toml."""

    name: str | None = None
    description: str = ""
    scheme: str | list[str] | None = None
    sources: list[RelativePath] | None = None
    generator: str | None = None
    include: list[RelativePath] = Field(default_factory=list)
    defines: dict[Identifier, Macro] = Field(default_factory=dict)
    flags: list[Line] = Field(default_factory=list)
    isa: str | None = None
    setup: Symbol | None = None
    stack_limit: Annotated[int, Field(ge=0, le=limits.STACK_BYTES)] | None = None
    edges: Edges = "all"
    data_indexed_tables: bool = False
    only: dict[str, Toml] = Field(default_factory=dict)


class KernelSection(CodeSection):
    """The top level of the kernel.toml of a ring."""

    ring: RingSection | None = None
    element: ElementName | None = None
    layers: int | None = None
    psi: int | None = None
    shape: str | int | None = None
    constants: dict[Identifier, Formula] = Field(default_factory=dict)
    tables: dict[Identifier, TableSection] = Field(default_factory=dict)
    ops: dict[Identifier, OpSection] = Field(min_length=1)


class WholeOpSection(ManifestSection):
    """One `[ops.NAME]` table of a whole scheme."""

    symbol: Symbol | None = None
    args: Arguments | None = None
    sources: list[RelativePath] = Field(default_factory=list)


class WholeSection(CodeSection):
    """The top level of the kernel.toml of a whole scheme."""

    ops: dict[Identifier, WholeOpSection] = Field(default_factory=dict)
    parts: dict[Identifier, str] = Field(default_factory=dict)
    public: list[Symbol] = Field(default_factory=list)
    breakdown: dict[Share, list[RelativePath]] = Field(default_factory=dict)
