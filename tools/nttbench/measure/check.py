"""Has the workload check an output, and guesses why a wrong one is wrong."""

import math
from dataclasses import replace

from nttbench.errors import Refusal
from nttbench.image.block import PAINT
from nttbench.infer.hint import contract_hint
from nttbench.infer.probe import RawCall
from nttbench.records import Job, RingJob, is_ring_job
from nttbench.ring.inputs import TIMED_INPUT
from nttbench.ring.matrix import MatrixContract
from nttbench.ring.oracle import expected_output, wrong_places
from nttbench.workloads.workload import Input, Values


def check_output(job: Job, given: Input, output: Values, call: RawCall | None = None) -> None:
    """Raises Refusal unless the output is right for this input.

    With `call`, a wrong output leads to more calls, which look for another contract that the kernel keeps.
    """
    try:
        job.workload.check(given, output)
    except Refusal as refusal:
        if refusal.cause != "wrong-result" or not is_ring_job(job):  # Other workloads say all that is known.
            raise
        raise Refusal(refusal.cause, f"{refusal.message}\n  {_hint(job, given, output, call)}") from None


def _hint(job: RingJob, given: Input, output: Values, call: RawCall | None) -> str:
    """Guesses why the output is wrong. The timed input runs first, so a kernel that fails on another has passed it."""
    contract = job.op.contract
    first = wrong_places(contract, given.values, output)[0]
    if contract.element.pack([output[first]]) == PAINT * contract.element.size:
        return "that is the 0xa5 fill of unset memory, so the kernel never wrote this coefficient"
    if given.name != TIMED_INPUT:
        keys = "`input` or `matrix_input`" if job.op.shape else "`input`"
        return (
            "a kernel that fails only on some inputs usually overflows or lacks a reduction;\n"
            f"  if it is meant for a narrower range than {contract.input_text}, declare {keys} in kernel.toml"
        )
    if isinstance(contract, MatrixContract):
        return _matrix_hint(job, contract, given, output)
    if output == given.values[: len(output)]:
        return "the array is unchanged; a kernel that writes to a second array needs `args` in kernel.toml"
    if call and (hint := contract_hint(job, call)):
        return hint
    return (
        f"it was called as {job.op.call} on {contract.element} in {contract.input}, "
        "and no order, scale or root explains its output\n"
        "  `nttbench manifest` tries other arguments and types (docs/kernels.md)"
    )


def _matrix_hint(job: RingJob, contract: MatrixContract, given: Input, output: Values) -> str:
    """Names the scale that explains the output, if one does."""
    q, exact = contract.ring.q, expected_output(replace(contract, scale=1), given.values)
    ratios = (got * pow(want, -1, q) % q for got, want in zip(output, exact, strict=True) if math.gcd(want, q) == 1)
    scale = next(ratios, 0)
    if scale and not wrong_places(replace(contract, scale=scale), given.values, output):
        return (
            f"the output is right up to a constant factor; if that is meant, set `scale = {scale}`\n"
            f"  in the table [ops.{job.op.name}] of a kernel.toml (docs/matrix-products.md)"
        )
    return (
        f"it was called as {job.op.call} on a {contract.shape} matrix of {contract.element}, row by row\n"
        "  for another shape give --shape, and for other arguments or orders a kernel.toml (docs/matrix-products.md)"
    )
