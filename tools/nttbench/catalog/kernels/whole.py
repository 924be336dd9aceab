"""The kernels of a whole scheme: implementations of ML-KEM, ML-DSA or Keccak."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from nttbench.catalog.kernels.common import check_argument, resolve_code
from nttbench.catalog.kernels.forms import FORMS, CallForm, FormArgument, check_arguments
from nttbench.catalog.kernels.kernel import Argument, Kernel, Op, Part
from nttbench.catalog.kernels.manifest import ADDRESS, Share, WholeOpSection, WholeSection
from nttbench.catalog.manifest import Formula, inside
from nttbench.catalog.sources import named_sources
from nttbench.catalog.whole_schemes import Caller, Standard
from nttbench.errors import UsageError
from nttbench.patterns import as_spelled
from nttbench.workloads.whole.base import Interface, WholeWorkload


@dataclass(frozen=True, kw_only=True)
class WholeOp(Op):
    """An operation of a standard. `symbol` is the implementation's function.

    If there is a `caller`, that gets the `args` and calls the function. `interface` says what is asked of it.
    Unless it `is_named`, a user's function may have any namespace. `given_args` are its own, if a manifest has them.
    The counts of an op that `varies_by_design` say nothing about leaks. `leak` leaves out the functions that are
    `usually_public`, as it does a kernel's own public ones.
    """

    caller: Caller | None
    is_named: bool
    given_args: tuple[FormArgument, ...]
    interface: Interface
    varies_by_design: bool
    usually_public: tuple[str, ...]

    def workload(self, scheme: str) -> WholeWorkload:
        return _workload(scheme, self.name, self.interface)

    @property
    def entry(self) -> str:
        return self.caller.symbol if self.caller else self.symbol


@dataclass(frozen=True)
class Swap:
    """The `name` of a transform that --ntt has linked in, and that of the one which it `replaced`."""

    name: str
    replaced: str
    is_users: bool


@dataclass(frozen=True, kw_only=True)
class WholeKernel(Kernel):
    """An implementation of one whole scheme. The timing of its `public` functions may depend on secrets.

    `breakdown` has the source files whose cycles count for each share.
    """

    ops: Mapping[str, WholeOp]
    public: tuple[str, ...]
    breakdown: Mapping[Share, tuple[Path, ...]]
    swap: Swap | None = None

    @property
    def ntt(self) -> str | None:
        """What results call the transform that is linked in, if one is."""
        return self.swap.name if self.swap else self.own_ntt

    @property
    def own_ntt(self) -> str | None:
        """The transform that the manifest names, if it names one."""
        if self.swap:
            return self.swap.replaced
        return next((part.kernel.id for part in self.parts if part.name == "ntt"), None)


def resolve_whole(
    section: WholeSection, standard: Standard, folder: Path, interface: Interface, parts: tuple[Part, ...] = ()
) -> WholeKernel:
    """The kernel of a manifest for one whole scheme. With no `ops`, it has them all, by their usual symbols."""
    declared = {as_spelled(name, standard.functions): op for name, op in section.ops.items()}
    if len(declared) < len(section.ops):
        raise UsageError("two ops differ only in their letter case")
    declared = declared or dict.fromkeys(standard.functions, WholeOpSection())
    ops = {name: _op(name, op, standard, folder, interface) for name, op in declared.items()}
    code = replace(resolve_code(section, standard.id, folder, ops, standard.stack_limit), parts=parts)
    return WholeKernel(**vars(code), public=tuple(section.public), breakdown=_breakdown(section, code, folder))


def _workload(scheme: str, op: str, interface: Interface) -> WholeWorkload:
    from nttbench.workloads.whole.registry import workload_for  # A sweep of rings starts sooner without it.

    return workload_for(scheme, op, interface)


def _breakdown(section: WholeSection, code: Kernel, folder: Path) -> dict[Share, tuple[Path, ...]]:
    """The files of each share. Each is one of the kernel's sources, and has one share."""
    compiled = {*code.sources, *(source for op in code.ops.values() for source in op.sources)}
    unassigned = {source.resolve() for source in compiled}
    with inside("breakdown"):
        shares = {share: named_sources(folder, names) for share, names in section.breakdown.items()}
        for source in (source for sources in shares.values() for source in sources):
            if source.resolve() not in unassigned:
                raise UsageError(f"{source.name} must be one of the kernel's sources, and have one share")
            unassigned.remove(source.resolve())
    return shares


def _op(name: str, section: WholeOpSection, standard: Standard, folder: Path, interface: Interface) -> WholeOp:
    if name not in standard.functions:
        raise standard.unknown_op(name)
    buffers = tuple(buffer.name for buffer in _workload(standard.id, name, interface).buffers)
    with inside(f"op {name}"):
        caller = standard.callers.get(name)
        args: tuple[Argument, ...] = buffers
        given_args: tuple[FormArgument, ...] = ()
        if section.args is not None and caller:
            given_args = _given_arguments(section.args, FORMS[caller.source.stem])
        elif section.args is not None:
            args = _arguments(section.args, buffers)
        return WholeOp(
            name=name,
            symbol=section.symbol or standard.functions[name],
            args=args,
            sources=named_sources(folder, section.sources),
            caller=caller,
            is_named=section.symbol is not None,
            given_args=given_args,
            interface=interface,
            varies_by_design=standard.varies_by_design,
            usually_public=standard.usually_public[name],
        )


def _given_arguments(declared: list[Formula], forms: tuple[CallForm, ...]) -> tuple[FormArgument, ...]:
    for arg in declared:
        if isinstance(arg, int):
            check_argument(arg, arg)
    check_arguments(tuple(declared), forms)
    return tuple(declared)


def _arguments(declared: list[Formula], buffers: tuple[str, ...]) -> tuple[Argument, ...]:
    listed = ", ".join(f'"{name}"' for name in buffers)
    for arg in declared:
        if isinstance(arg, int):
            check_argument(arg, arg)
        elif arg not in buffers and not re.fullmatch(ADDRESS, arg):
            raise UsageError(f"""an argument is {listed}, "&symbol" or an integer, not '{arg}'""")
    if not set(buffers) <= set(declared):
        raise UsageError(f"`args` must have {listed}")
    return tuple(declared)
