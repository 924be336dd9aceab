"""What a library asks of an arithmetic back end, as firmware/libraries.toml states it."""

import functools
from dataclasses import dataclass, replace
from typing import Literal

from nttbench.catalog.kernels.ring import ARRAYS, RingOp
from nttbench.catalog.manifest import ManifestSection, inside, parse
from nttbench.catalog.schemes import Terms, find_scheme
from nttbench.catalog.toml import read_toml
from nttbench.errors import unknown_name
from nttbench.files import shipped
from nttbench.patterns import as_spelled
from nttbench.ring.contract import Kind
from nttbench.ring.matrix import MatrixShape


class CacheSection(ManifestSection):
    """A `parameter` with products made ahead, which our code ignores, and the function that fills `cache` from `a`."""

    parameter: str
    switch: str
    signature: str
    length: str


class HookSection(ManifestSection):
    """A function that the library calls if the macro `switch` is defined. It `passes` these arguments to our op.

    `bounds` names the library's macro for a range of the `terms`, which is an exclusive bound on the absolute value.
    `args` are the arrays that the op so gets, if they are not the usual ones. With `columns` there is one function
    for each of those lengths of a row, which stands for `{columns}` in the texts. Where versions of the library
    give a function two arguments or three, each form `overloads` its name, and is named with `_2` or `_3` after it.
    """

    op: Kind
    switch: str
    signature: str
    passes: str
    terms: Terms
    bounds: dict[Literal["input", "matrix_input", "output"], str]
    args: tuple[str, ...] | None = None
    columns: tuple[int, ...] = ()
    overloads: str | None = None
    cache: CacheSection | None = None


class LibrarySection(ManifestSection):
    """One library. `n` and `q` are its macros for those, and `folder` is the one in its tree that holds src/.

    A `reserved` prefix would give a file, a macro or a function one of the library's own names.
    """

    scheme: str
    read_from: str
    folder: str
    macro_prefix: str
    n: str
    q: str
    reserved: tuple[str, ...]
    hooks: dict[str, HookSection]


@dataclass(frozen=True)
class Hook:
    """One function that a library calls, and the op that serves it, under the library's contract.

    `name` tells it from the other hooks, as `dot3` does.
    """

    name: str
    spec: HookSection
    op: RingOp

    @property
    def switch(self) -> str:
        return self._filled(self.spec.switch)

    @property
    def signature(self) -> str:
        return self._filled(self.spec.signature)

    @property
    def as_called(self) -> RingOp:
        """The op with the arrays that the library gives it, of which two may be the same."""
        return replace(self.op, args=self.spec.args or self.op.args)

    def _filled(self, text: str) -> str:
        return text.format(columns=self.op.shape.columns) if self.op.shape else text


@dataclass(frozen=True)
class Library:
    """A library that takes an arithmetic back end."""

    name: str
    spec: LibrarySection

    @property
    def hooks(self) -> list[Hook]:
        """Every function of the library that a tuned kernel can serve."""
        scheme, hooks = find_scheme(self.spec.scheme), []
        for name, spec in self.spec.hooks.items():
            contract = scheme.contract(spec.op, scheme.ring, scheme.element, spec.terms)
            op = RingOp(name=spec.op, symbol=name, args=ARRAYS if contract.operands > 1 else ("a",), contract=contract)
            rows = [Hook(f"{name}{count}", spec, op.with_shape(MatrixShape(1, count))) for count in spec.columns]
            hooks += rows or [Hook(name, spec, op)]
        return hooks


@functools.cache
def libraries() -> dict[str, Library]:
    path = shipped("firmware", "libraries.toml")
    tables = read_toml(path)
    with inside(path):
        return {name: Library(name, parse(LibrarySection, table)) for name, table in tables.items()}


def libraries_of(scheme: str) -> list[Library]:
    return [library for library in libraries().values() if library.spec.scheme == scheme]


def find_library(name: str) -> Library:
    name = as_spelled(name, libraries())
    if name not in libraries():
        raise unknown_name("library", name, libraries())
    return libraries()[name]
