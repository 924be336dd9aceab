"""Chooses what goes into a library's back end, and refuses options that do not suit the library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from nttbench.catalog.kernels.loading import builtin_kernels
from nttbench.catalog.kernels.ring import RingKernel
from nttbench.catalog.schemes import find_scheme
from nttbench.codegen import bounds
from nttbench.codegen.assembler.target import Target
from nttbench.codegen.declarations import check_prefix, usual_prefix
from nttbench.codegen.libraries.interface import Hook, Library, libraries_of
from nttbench.errors import UsageError
from nttbench.patterns import as_spelled, matches_name
from nttbench.ring.matrix import MatrixContract


@dataclass(frozen=True)
class BackEnd:
    """A tuned kernel under a library's contracts. `hooks` are by the symbol of our function."""

    library: Library
    kernel: RingKernel
    prefix: str
    hooks: Mapping[str, Hook]


def plan_back_end(library: Library, kernel_name: str, op_names: Sequence[str], prefix: str | None) -> BackEnd:
    """The back end with these ops, or with all that the library takes."""
    kernel = _kernel(library, kernel_name)
    prefix = f"{usual_prefix(kernel)}_backend" if prefix is None else prefix
    check_prefix(prefix)
    if any(matches_name(prefix, pattern) for pattern in library.spec.reserved):
        raise UsageError(
            f"--prefix {prefix} clashes with {library.name}'s own files or names; choose another, or leave it out"
        )
    offered = dict.fromkeys(hook.op.name for hook in library.hooks)
    op_names = [as_spelled(name, offered) for name in op_names]
    for name in op_names:
        if name not in offered:
            raise UsageError(f"{library.name} takes no op '{name}' from a back end; choose from {', '.join(offered)}")
    hooks = [hook for hook in library.hooks if not op_names or hook.op.name in op_names]
    return BackEnd(library, kernel, prefix, {f"{prefix}_{hook.name}": hook for hook in hooks})


def suited_to(back_end: BackEnd, target: Target) -> BackEnd:
    """The back end with contracts that can be proved on this target. Each still takes all of the library's inputs.

    For a multiplier that ends early, a vector gets a multiple of q. The prover then overrates a sum of products, and
    only code that allows for a negative sum leaves it room. So there a matrix may have either sign.
    """
    hooks = dict(back_end.hooks)
    for symbol, hook in back_end.hooks.items():
        if target.ends_early and isinstance(contract := hook.op.contract, MatrixContract):
            either_sign = bounds.hull(contract.matrix_input, bounds.symmetric(contract.matrix_input.high))
            hooks[symbol] = replace(hook, op=replace(hook.op, contract=replace(contract, matrix_input=either_sign)))
    return replace(back_end, hooks=hooks)


def _kernel(library: Library, name: str) -> RingKernel:
    """Only a built-in tuned kernel will do, since a manifest would bring a contract of its own."""
    tuned = {k.id: k for k in builtin_kernels([find_scheme(library.spec.scheme)]) if k.generator}
    name = as_spelled(name, tuned)
    if name in tuned:
        return tuned[name]
    message = f"--for {library.name} takes {' or '.join(tuned)}, which serve every parameter set, and not '{name}'"
    for other in libraries_of(name.partition("/")[0].lower()):
        if other.name != library.name:
            message += f"; that one goes with --for {other.name}"
    raise UsageError(message)
