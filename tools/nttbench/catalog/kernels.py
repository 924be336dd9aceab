"""Kernels: a manifest, resolved for one scheme."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from nttbench import limits
from nttbench.catalog.flags import anchored_flags
from nttbench.catalog.kernel_manifest import LINKER_NAME, MOST_ARGUMENTS, SYMBOL, KernelSection, OpSection, TableSection
from nttbench.catalog.manifest import Formula, check_name, inside, overlay, parse
from nttbench.catalog.schemes import Scheme, Terms, find_scheme, ring_scheme
from nttbench.catalog.sources import ASSEMBLY, CXX, PREBUILT, SUFFIXES, C, folder_sources, named_sources
from nttbench.catalog.toml import Toml, read_toml
from nttbench.errors import UsageError, unknown_name
from nttbench.files import shipped
from nttbench.patterns import as_spelled, matches_name
from nttbench.ring import formula
from nttbench.ring.contract import Contract, Element, Kind, Limbs
from nttbench.ring.inputs import Edges
from nttbench.ring.matrix import MatrixContract, MatrixShape, read_shape
from nttbench.ring.ring import MAX_N, Ring
from nttbench.riscv.isa import Isa
from nttbench.sorting import by_kernel_name
from nttbench.workloads.matrices import MatrixWorkload
from nttbench.workloads.polynomials import RingWorkload
from nttbench.workloads.workload import Workload

MANIFEST = "kernel.toml"
ARRAYS = ("out", "a", "b")
_CACHE = "cache"
_SIDES = MatrixShape._fields
_MOST_CACHE = 4 * limits.MATRIX_COEFFICIENTS

Argument = str | int  # The name of a buffer or of a side of the matrix, `&symbol[+bytes]`, or an integer.


@dataclass(frozen=True)
class Prepare:
    """A function that runs ahead of an op's own, in the same timed call, and fills its cache."""

    symbol: str
    args: tuple[Argument, ...]


@dataclass(frozen=True)
class Op:
    """One function of a kernel. `sources` are files that it alone needs. `cache` is the length of that buffer."""

    name: str
    symbol: str
    args: tuple[Argument, ...]
    contract: Contract
    sources: tuple[Path, ...] = ()
    prepare: Prepare | None = None
    cache: Formula = 0

    @property
    def call(self) -> str:
        """The call as messages show it, such as `ntt(a, &zetas)`."""
        return f"{self.symbol}({', '.join(map(str, self.args))})"

    @property
    def symbols(self) -> tuple[str, ...]:
        """The functions that one call runs, in order."""
        return (self.prepare.symbol, self.symbol) if self.prepare else (self.symbol,)

    @property
    def shape(self) -> MatrixShape | None:
        return self.contract.shape if isinstance(self.contract, MatrixContract) else None

    @property
    def label(self) -> str:
        """The name, with any shape."""
        return f"{self.name} {self.shape}" if self.shape else self.name

    def with_shape(self, shape: MatrixShape) -> "Op":
        """The op for a matrix of this shape. One that takes no matrix stays as it is."""
        if not isinstance(self.contract, MatrixContract):
            return self
        return replace(self, contract=self.contract.with_shape(shape))

    def passed(self, args: Iterable[Argument]) -> tuple[Argument, ...]:
        """The arguments with numbers for the sides of the matrix."""
        sides = self.shape._asdict() if self.shape else {}
        return tuple(sides.get(str(arg), arg) for arg in args)

    def workload(self, scheme: str) -> Workload:
        """What the call computes, with the inputs of this scheme."""
        contract = self.contract
        if not isinstance(contract, MatrixContract):
            return RingWorkload(scheme, contract, in_place="out" not in self.args)
        cache = formula.integer(self.cache, contract.ring, **contract.shape._asdict())
        if self.cache != 0 and not 1 <= cache <= _MOST_CACHE:
            raise UsageError(f"the `cache` of {self.label} must have from 1 to {_MOST_CACHE:,} elements, not {cache:,}")
        return MatrixWorkload(scheme, contract, in_place=False, cache=cache)


@dataclass(frozen=True)
class KernelTable:
    """A generated global array, whose entry k is the formula `value` mod q."""

    name: str
    element: Element
    length: int
    value: Formula
    centred: bool


@dataclass(frozen=True)
class Kernel:
    """A kernel of one scheme. `primes` are the scheme's.

    The fields are the keys of docs/kernel-manifest.md, with paths absolute and formulas evaluated. `shape` is the
    scheme's, unless `has_own_shape` says that the code is for no other.
    """

    scheme: str
    name: str
    description: str
    ring: Ring
    element: Element
    primes: tuple[int, ...]
    ops: dict[str, Op]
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
    constants: dict[str, int]
    tables: tuple[KernelTable, ...]
    shape: MatrixShape
    has_own_shape: bool
    has_manifest: bool = True

    @property
    def id(self) -> str:
        return f"{self.scheme}/{self.name}"


def builtin_kernels(schemes: Iterable[Scheme]) -> list[Kernel]:
    """Every built-in kernel of these schemes, scheme by scheme, the reference first. None takes limbs."""
    manifests = {path: read_toml(path) for path in sorted(shipped("firmware", "kernels").glob(f"*/{MANIFEST}"))}
    kernels = []
    for scheme in (scheme for scheme in schemes if not isinstance(scheme.element, Limbs)):
        found = [load_kernel(path, table, scheme) for path, table in manifests.items() if serves(table, scheme)]
        kernels += sorted(found, key=lambda kernel: by_kernel_name(kernel.name))
    return kernels


def load_manifest(path: Path, among: list[Scheme]) -> list[Kernel]:
    """The kernels of a user's manifest: one for each scheme that it names, or that its patterns find."""
    table = read_toml(path)
    with inside(path):
        section = parse(KernelSection, table)
        for pattern, changes in section.only.items():
            with inside(f"only.{pattern}"):
                parse(KernelSection, overlay(table, changes))
        if (section.ring is None) == (section.scheme is None):
            raise UsageError('give either `scheme = "ID"` or `ring = { n = N, q = Q }`')
        schemes = [ring_scheme(section.ring)] if section.ring else []
        for pattern in dict.fromkeys(_patterns(table)):
            found = [scheme for scheme in among if matches_name(scheme.id, pattern)]
            schemes += found if found or "*" in pattern else [find_scheme(pattern)]
    return [load_kernel(path, table, scheme) for scheme in {scheme.id: scheme for scheme in schemes}.values()]


def resolve(section: KernelSection, scheme: Scheme, folder: Path) -> Kernel:
    """The kernel of a manifest for one scheme. Relative paths start at `folder`, which also gives the default name."""
    ring = scheme.ring if section.layers is None else scheme.ring.with_layers(section.layers)
    if section.psi is not None:
        ring = ring.with_root(section.psi)
    element = Element(section.element) if section.element else scheme.element
    if section.shape is not None:
        with inside("shape"):
            scheme = replace(scheme, shape=read_shape(section.shape))
    name = section.name or folder.name
    check_name(name)
    if section.generator and not all(re.fullmatch(LINKER_NAME, op.symbol) for op in section.ops.values()):
        raise UsageError("a generated function's `symbol` must be a plain name")
    include = tuple(folder / path for path in section.include)
    for path in include:
        if not path.is_dir():
            raise UsageError(f"no include folder {path}")
    tables = tuple(_table(name, table, ring, element) for name, table in section.tables.items())
    check_entries(sum(table.length for table in tables))
    return Kernel(
        scheme=scheme.id,
        name=name,
        description=section.description,
        ring=ring,
        element=element,
        primes=scheme.primes,
        ops={name: _op(name, op, scheme, ring, element, folder) for name, op in _named_ops(section).items()},
        sources=_sources(section, folder),
        generator=section.generator,
        include=include,
        defines=tuple(f"{macro}={value}" for macro, value in section.defines.items()),
        flags=anchored_flags(section.flags, folder),
        isa=Isa.parse(section.isa) if section.isa else None,
        setup=section.setup,
        stack_limit=section.stack_limit,
        edges=section.edges,
        data_indexed_tables=section.data_indexed_tables,
        constants={name: formula.residue(value, ring, w=element.bits) for name, value in section.constants.items()},
        tables=tables,
        shape=scheme.shape,
        has_own_shape=section.shape is not None,
    )


def why_not_this_shape(kernel: Kernel, op: Op) -> str | None:
    """Why the kernel cannot run the op at its shape. Raises UsageError if that leaves it no valid cache."""
    if not op.shape:
        return None
    if kernel.has_own_shape and op.shape != op.with_shape(kernel.shape).shape:
        return f"the kernel is written for the shape {kernel.shape}"
    with inside(kernel.id):
        length = op.workload(kernel.scheme).buffer("a").length
    if length > limits.MATRIX_COEFFICIENTS:
        return f"the matrix has {length:,} coefficients, and the limit is {limits.MATRIX_COEFFICIENTS:,}"
    return None


def check_entries(count: int) -> None:
    """Refuses a manifest whose generated tables are too large together."""
    if count > limits.GENERATED_ENTRIES:
        raise UsageError(f"the tables have {count:,} entries together, and the limit is {limits.GENERATED_ENTRIES:,}")


def _patterns(table: Toml) -> list[str]:
    patterns = table.get("scheme", [])
    return [patterns] if isinstance(patterns, str) else patterns


def serves(table: Toml, scheme: Scheme) -> bool:
    """Whether a manifest's `scheme` key takes in this scheme."""
    return any(matches_name(scheme.id, pattern) for pattern in _patterns(table))


def load_kernel(path: Path, table: Toml, scheme: Scheme) -> Kernel:
    """The kernel of a manifest for one scheme, after the changes of each `only` table that matches."""
    with inside(path):
        for pattern, changes in table.get("only", {}).items():
            if "*" not in pattern:
                find_scheme(pattern)
            if matches_name(scheme.id, pattern):
                table = overlay(table, changes)
        return resolve(parse(KernelSection, table), scheme, path.resolve().parent)


def _sources(section: KernelSection, folder: Path) -> tuple[Path, ...]:
    """The files of `sources`, or else the folder's. C++ and objects beside C may be tests, or left from a build."""
    if section.sources is not None:
        sources = named_sources(folder, section.sources)
    else:
        sources = folder_sources(folder, (*C, *ASSEMBLY))
        if not sources and not section.generator:
            sources = folder_sources(folder, CXX) or folder_sources(folder, PREBUILT)
    if not sources and not section.generator:
        raise UsageError(f"no {', '.join(SUFFIXES)} file in {folder}")
    return sources


def _named_ops(section: KernelSection) -> dict[str, OpSection]:
    """The ops by name. NTT is `ntt`, unless it declares a `kind` and so is an op of the user's own."""
    ops = {name if op.kind else as_spelled(name, get_args(Kind)): op for name, op in section.ops.items()}
    if len(ops) < len(section.ops):
        raise UsageError("two ops differ only in their letter case")
    return ops


def _op(name: str, section: OpSection, scheme: Scheme, ring: Ring, element: Element, folder: Path) -> Op:
    with inside(f"op {name}"):
        kinds: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
        kind = section.kind or kinds.get(name)
        if kind is None:
            raise UsageError(f"{unknown_name('op', name, kinds)}\n  an op of your own needs a `kind` in kernel.toml")
        terms = Terms(**section.model_dump(include=set(Terms.model_fields)))
        contract = scheme.contract(kind, ring, element, terms)
        usual = ("a",) if contract.operands == 1 else (*ARRAYS, _CACHE) if section.prepare else ARRAYS
        args = read_arguments(usual if section.args is None else section.args, contract)
        op = Op(name, section.symbol, args, contract, named_sources(folder, section.sources))
        return _with_cache(op, section)


def _with_cache(op: Op, section: OpSection) -> Op:
    """Gives the op its cache, and the step that prepares it."""
    if not op.shape and (section.prepare or section.cache is not None):
        raise UsageError("only `dot` and `matvec` have a `cache` and a `prepare` step")
    if section.prepare:
        declared = (_CACHE, "b") if section.prepare.args is None else section.prepare.args
        with inside("prepare"):
            args = tuple(_argument(arg, op.contract) for arg in declared)
        op = replace(op, prepare=Prepare(section.prepare.symbol, args))
    if _CACHE in op.args or (op.prepare and _CACHE in op.prepare.args):
        return replace(op, cache="columns * n" if section.cache is None else str(section.cache))
    if section.cache is not None:
        raise UsageError(f'it has a `cache`, but "{_CACHE}" is not among its `args`')
    return op


def read_arguments(declared: Sequence[Formula], contract: Contract) -> tuple[Argument, ...]:
    """The arguments of a call, with formulas evaluated. They must have the contract's input arrays."""
    if len(declared) > MOST_ARGUMENTS:
        raise UsageError(f"a function takes at most {MOST_ARGUMENTS} arguments")
    args = tuple(_argument(arg, contract) for arg in declared)
    if isinstance(contract, MatrixContract):
        if "out" not in args:
            raise UsageError("`args` must have 'out', as a matrix product is never in place")
        return args
    operands = ARRAYS[1 : 1 + contract.operands]
    if tuple(array for array in ARRAYS[1:] if array in args) != operands:
        raise UsageError(f"the input arrays in `args` must be {' and '.join(map(repr, operands))}")
    return args


def _argument(arg: Formula, contract: Contract) -> Argument:
    names = (*ARRAYS, _CACHE, *_SIDES) if isinstance(contract, MatrixContract) else ARRAYS
    if isinstance(arg, str) and (arg in names or re.fullmatch(rf"&{SYMBOL}( *\+ *[0-9]{{1,10}})?", arg)):
        return arg
    listed = ", ".join(f'"{name}"' for name in sorted(names))
    with inside(f'an argument is {listed}, "&symbol" or an integer'):
        value = formula.integer(arg, contract.ring)
    if not -(1 << 31) <= value < 1 << 32:
        raise UsageError(f"the argument {arg} does not fit 32 bits; pass it through a C wrapper")
    return value


def _table(name: str, section: TableSection, ring: Ring, default: Element) -> KernelTable:
    with inside(f"table {name}"):
        element = Element(section.element or default.name)
        length = formula.integer(section.length, ring)
        if not 1 <= length <= 4 * MAX_N:
            raise UsageError(f"the length must be from 1 to {4 * MAX_N}, not {length}")
        low = -(ring.q // 2) if section.centred else 0
        if not element.range.covers(formula.Interval(low, low + ring.q - 1)):
            raise UsageError(f"{'centred ' if section.centred else ''}residues mod {ring.q} do not fit {element.name}")
        formula.residue(section.value, ring, k=length - 1, w=element.bits)
        return KernelTable(name, element, length, section.value, section.centred)
