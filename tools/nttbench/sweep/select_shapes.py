"""The shapes at which a matrix product runs."""

from collections.abc import Sequence

from nttbench import limits
from nttbench.catalog.kernels import Kernel, Op
from nttbench.catalog.manifest import inside
from nttbench.errors import UsageError
from nttbench.records import Job
from nttbench.ring.matrix import read_shape


def at_each_shape(kernel: Kernel, op: Op, asked: Sequence[str], own: Sequence[Kernel]) -> list[Op]:
    """The op at each shape of --shape. Without that, built-in software takes the shapes of the user's kernels."""
    with inside("--shape"):
        shapes = [read_shape(text) for text in asked]
    if not shapes and kernel not in own:
        shapes = [other.shape for other in own if other.scheme == kernel.scheme and op.name in other.ops]
    return list(dict.fromkeys(op.with_shape(shape) for shape in shapes or [kernel.shape]))


def why_not_this_shape(job: Job) -> str | None:
    """Why the job cannot run at its shape. Raises UsageError if its manifest gives no valid cache for that."""
    if not (shape := job.op.shape):
        return None
    if job.kernel.has_own_shape and shape != job.op.with_shape(job.kernel.shape).shape:
        return f"the kernel is written for the shape {job.kernel.shape}"
    with inside(job.kernel.id):
        length = job.workload.buffer("a").length
    if length > limits.MATRIX_COEFFICIENTS:
        return f"the matrix has {length:,} coefficients, and the limit is {limits.MATRIX_COEFFICIENTS:,}"
    return None


def check_shape_is_used(asked: Sequence[str], jobs: Sequence[Job]) -> None:
    if asked and not any(job.op.shape for job in jobs):
        raise UsageError("--shape goes with --op dot or --op matvec")
