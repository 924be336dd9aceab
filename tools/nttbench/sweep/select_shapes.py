"""The shapes at which a matrix product runs."""

from collections.abc import Sequence

from nttbench.catalog.kernels.kernel import Kernel, Op
from nttbench.catalog.kernels.ring import RingKernel
from nttbench.catalog.manifest import inside
from nttbench.errors import UsageError
from nttbench.records import Job
from nttbench.ring.matrix import read_shape


def at_each_shape(kernel: Kernel, name: str, asked: Sequence[str], own: Sequence[Kernel]) -> Sequence[Op]:
    """The op at each shape of --shape. Without that, built-in software takes the shapes of the user's kernels."""
    with inside("--shape"):
        shapes = [read_shape(text) for text in asked]
    if not isinstance(kernel, RingKernel):
        return [kernel.ops[name]]
    if not shapes and kernel not in own:
        rivals = (other for other in own if isinstance(other, RingKernel))
        shapes = [other.shape for other in rivals if other.scheme == kernel.scheme and name in other.ops]
    return list(dict.fromkeys(kernel.ops[name].with_shape(shape) for shape in shapes or [kernel.shape]))


def check_shape_is_used(asked: Sequence[str], jobs: Sequence[Job]) -> None:
    if asked and not any(job.op.shape for job in jobs):
        raise UsageError("--shape goes with --op dot or --op matvec")
