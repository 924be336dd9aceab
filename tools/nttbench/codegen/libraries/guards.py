"""Keeps a plain export out of a library that may pass it more than it takes."""

from collections.abc import Sequence

from nttbench.codegen.declarations import c_comment
from nttbench.codegen.libraries.interface import libraries_of
from nttbench.ring.contract import Contract


def library_guards(scheme: str, contracts: Sequence[Contract], macro: str) -> list[str]:
    """Lines for a header. They stop a build in which a library's back end could overflow one of these functions."""
    guards = []
    for library in libraries_of(scheme):
        hooks = [hook for hook in library.hooks if any(_takes_less(ours, hook.op.contract) for ours in contracts)]
        if not hooks:
            continue
        switches = " || \\\n    ".join(dict.fromkeys(f"defined({hook.switch})" for hook in hooks))
        about = (
            f"{library.name} may pass larger inputs than these functions take. `nttbench export --for {library.name}` "
            f"writes a back end for it. If one of your own keeps the ranges below, define {macro}_RANGES_KEPT."
        )
        guards.append(
            f"{c_comment(about)}\n#if !defined({macro}_RANGES_KEPT) && ({switches})\n"
            f'#error "{library.name} may pass larger inputs than this file takes; export with --for {library.name}"\n'
            "#endif\n"
        )
    return guards


def _takes_less(ours: Contract, theirs: Contract) -> bool:
    """Whether our op could serve the library's, as `pointwise` can in a `dot`, but not for all of its inputs."""
    if ours.kind != theirs.kind and (ours.kind, theirs.kind) != ("pointwise", "dot"):
        return False
    return not all(ours.input_ranges[end].covers(theirs.input_ranges[end]) for end in (0, -1))
