"""Finds the public functions of an image by their names."""

import functools
from collections.abc import Sequence
from fnmatch import fnmatchcase

from nttbench.image.objdump import inlined_functions
from nttbench.records import Image
from nttbench.toolchain.compiler import Compiler
from nttbench.trace.secrets.follower import PublicCode


def public_code(image: Image, compiler: Compiler, names: Sequence[str]) -> PublicCode:
    """The functions of these names, whether they stand alone or were inlined."""

    @functools.cache
    def is_public(function: str) -> bool:
        return any(is_named(function, name) for name in names)

    entries = {address: _plain(name) for address, name in image.symbols if address in image.code and is_public(name)}
    inlined = {}
    for address, functions in inlined_functions(compiler, image.elf).items() if names else ():
        if found := next(filter(is_public, functions), None):
            inlined[address] = _plain(found)
    return PublicCode(entries, inlined)


def is_named(function: str, name: str) -> bool:
    """Whether the function has this name or pattern, with or without a namespace before it."""
    return fnmatchcase(_plain(function), name) or fnmatchcase(_plain(function), f"*_{name}")


def _plain(function: str) -> str:
    """The name without the suffix that a compiler gives to a specialised copy, such as .constprop.0."""
    return function.partition(".")[0]
