"""The kernels of a ring: transforms and products, each with its contract."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from nttbench import limits
from nttbench.catalog.kernels.common import check_argument, resolve_code
from nttbench.catalog.kernels.kernel import Argument, Kernel, Op, Prepare
from nttbench.catalog.kernels.manifest import ADDRESS, MOST_ARGUMENTS, KernelSection, OpSection, TableSection
from nttbench.catalog.manifest import Formula, inside
from nttbench.catalog.schemes import Scheme, Terms
from nttbench.catalog.sources import named_sources
from nttbench.errors import UsageError, unknown_name
from nttbench.patterns import as_spelled
from nttbench.ring import formula
from nttbench.ring.contract import Contract, Element, Kind
from nttbench.ring.matrix import MatrixContract, MatrixShape, read_shape
from nttbench.ring.ring import MAX_N, Ring
from nttbench.workloads.matrices import MatrixWorkload
from nttbench.workloads.polynomials import RingWorkload
from nttbench.workloads.workload import Workload

ARRAYS = ("out", "a", "b")
_CACHE = "cache"
_SIDES = MatrixShape._fields
_MOST_CACHE = 4 * limits.MATRIX_COEFFICIENTS
_USUAL_STACK = 32768


@dataclass(frozen=True, kw_only=True)
class RingOp(Op):
    """A function with a contract. `cache` is the length of that buffer."""

    contract: Contract
    cache: Formula = 0

    @property
    def shape(self) -> MatrixShape | None:
        return self.contract.shape if isinstance(self.contract, MatrixContract) else None

    def with_shape(self, shape: MatrixShape) -> "RingOp":
        """The op for a matrix of this shape. One that takes no matrix stays as it is."""
        if not isinstance(self.contract, MatrixContract):
            return self
        return replace(self, contract=self.contract.with_shape(shape))

    def workload(self, scheme: str) -> Workload:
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


@dataclass(frozen=True, kw_only=True)
class RingKernel(Kernel):
    """A kernel of one ring. `primes` are the scheme's.

    `shape` is the scheme's too, unless `has_own_shape` says that the code is for no other.
    """

    ops: Mapping[str, RingOp]
    ring: Ring
    element: Element
    primes: tuple[int, ...]
    constants: dict[str, int]
    tables: tuple[KernelTable, ...]
    shape: MatrixShape
    has_own_shape: bool


def resolve(section: KernelSection, scheme: Scheme, folder: Path) -> RingKernel:
    """The kernel of a manifest for one scheme. Relative paths start at `folder`, which also gives the default name."""
    ring = scheme.ring if section.layers is None else scheme.ring.with_layers(section.layers)
    if section.psi is not None:
        ring = ring.with_root(section.psi)
    element = Element(section.element) if section.element else scheme.element
    if section.shape is not None:
        with inside("shape"):
            scheme = replace(scheme, shape=read_shape(section.shape))
    tables = tuple(_table(name, table, ring, element) for name, table in section.tables.items())
    check_entries(sum(table.length for table in tables))
    ops = {name: _op(name, op, scheme, ring, element, folder) for name, op in _named_ops(section).items()}
    return RingKernel(
        **vars(resolve_code(section, scheme.id, folder, ops, _USUAL_STACK)),
        ring=ring,
        element=element,
        primes=scheme.primes,
        constants={name: formula.residue(value, ring, w=element.bits) for name, value in section.constants.items()},
        tables=tables,
        shape=scheme.shape,
        has_own_shape=section.shape is not None,
    )


def why_not_this_shape(kernel: RingKernel, op: RingOp) -> str | None:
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


def _named_ops(section: KernelSection) -> dict[str, OpSection]:
    """The ops by name. NTT is `ntt`, unless it declares a `kind` and so is an op of the user's own."""
    ops = {name if op.kind else as_spelled(name, get_args(Kind)): op for name, op in section.ops.items()}
    if len(ops) < len(section.ops):
        raise UsageError("two ops differ only in their letter case")
    return ops


def _op(name: str, section: OpSection, scheme: Scheme, ring: Ring, element: Element, folder: Path) -> RingOp:
    with inside(f"op {name}"):
        kinds: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
        kind = section.kind or kinds.get(name)
        if kind is None:
            raise UsageError(f"{unknown_name('op', name, kinds)}\n  an op of your own needs a `kind` in kernel.toml")
        terms = Terms(**section.model_dump(include=set(Terms.model_fields)))
        contract = scheme.contract(kind, ring, element, terms)
        usual = ("a",) if contract.operands == 1 else (*ARRAYS, _CACHE) if section.prepare else ARRAYS
        args = read_arguments(usual if section.args is None else section.args, contract)
        sources = named_sources(folder, section.sources)
        op = RingOp(name=name, symbol=section.symbol, args=args, sources=sources, contract=contract)
        return _with_cache(op, section)


def _with_cache(op: RingOp, section: OpSection) -> RingOp:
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
    if isinstance(arg, str) and (arg in names or re.fullmatch(ADDRESS, arg)):
        return arg
    listed = ", ".join(f'"{name}"' for name in sorted(names))
    with inside(f'an argument is {listed}, "&symbol" or an integer'):
        value = formula.integer(arg, contract.ring)
    check_argument(arg, value)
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
