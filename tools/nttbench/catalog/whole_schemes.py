"""Whole schemes: the parameter sets of ML-KEM and ML-DSA, and Keccak."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from pydantic import Field

from nttbench.catalog.manifest import ManifestSection, inside, parse
from nttbench.catalog.toml import read_toml
from nttbench.errors import UsageError, unknown_name
from nttbench.files import shipped
from nttbench.ring.contract import Kind
from nttbench.ring.matrix import MatrixShape, read_shape
from nttbench.sorting import by_scheme


class FunctionSection(ManifestSection):
    """An op of a family in firmware/whole/schemes.toml."""

    symbol: str
    caller: str | None = None
    public: tuple[str, ...] = ()


class PartSection(ManifestSection):
    """A function that a family's kernels may have linked in: this op of a kernel of this scheme."""

    scheme: str
    op: str
    supplied: str | None = None


class MemberSection(ManifestSection):
    """One parameter set of a family."""

    description: str
    old_name: str | None = None
    shape: str | None = None
    instructions: int


class FamilySection(ManifestSection):
    """One table of firmware/whole/schemes.toml."""

    stack_limit: int
    varies_by_design: bool
    ring: str | None = None
    ops: dict[str, FunctionSection]
    parts: dict[str, PartSection] = Field(default_factory=dict)
    schemes: dict[str, MemberSection]


@dataclass(frozen=True)
class Caller:
    """A function of ours that stands between the driver and an implementation, and the file that has it."""

    symbol: str
    source: Path


@dataclass(frozen=True)
class Standard:
    """A whole scheme. Its keys are explained in firmware/whole/schemes.toml.

    `functions` has the usual symbol of each op, and `callers` what calls it, unless the driver does.
    """

    id: str
    description: str
    old_name: str | None
    ring: str | None
    shape: MatrixShape | None
    stack_limit: int
    varies_by_design: bool
    instructions: int
    functions: dict[str, str]
    callers: dict[str, Caller]
    usually_public: dict[str, tuple[str, ...]]
    parts: dict[str, PartSection]

    def unknown_op(self, name: str) -> UsageError:
        """The error for an op that it lacks. That may be an op of its ring."""
        if self.ring and name.lower() in get_args(Kind):
            return UsageError(f"{self.id} is a whole scheme, and has no op {name}; its ring is the scheme {self.ring}")
        return unknown_name(f"op of {self.id}", name, self.functions)


@functools.cache
def standards() -> dict[str, Standard]:
    """Every whole scheme, by its id."""
    path = shipped("firmware", "whole", "schemes.toml")
    with inside(path):
        families = [parse(FamilySection, table) for table in read_toml(path).values()]
    found = {name: _standard(name, family, path.parent) for family in families for name in family.schemes}
    return {name: found[name] for name in sorted(found, key=by_scheme)}


def _standard(name: str, family: FamilySection, folder: Path) -> Standard:
    member = family.schemes[name]
    return Standard(
        id=name,
        description=member.description,
        old_name=member.old_name,
        shape=read_shape(member.shape) if member.shape else None,
        ring=family.ring,
        stack_limit=family.stack_limit,
        varies_by_design=family.varies_by_design,
        instructions=member.instructions,
        functions={op: function.symbol for op, function in family.ops.items()},
        callers={
            op: Caller(f"nttbench_{function.caller}", folder / "calls" / f"{function.caller}.c")
            for op, function in family.ops.items()
            if function.caller
        },
        usually_public={op: function.public for op, function in family.ops.items()},
        parts=family.parts,
    )
