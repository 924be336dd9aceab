"""One checked run of an image: a call, or two in a row on two inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nttbench.backends.backend import Backend
from nttbench.cache import Cache
from nttbench.catalog.cores import MAX_CYCLES
from nttbench.errors import Refusal
from nttbench.files import code_digest, digest
from nttbench.infer.probe import RawCall
from nttbench.measure.check import check_output
from nttbench.measure.counts import count_calls
from nttbench.measure.faults import check_run
from nttbench.records import Count, Image, Job, Origin, Request, Run
from nttbench.ring.contract import Coefficients
from nttbench.ring.formula import Interval
from nttbench.workloads.workload import Input

KERNEL_FAULTS = ("wrong-result", "out-of-bounds", "stray-write", "stack-overflow", "trap", "register")
_RUNS = Cache("runs", Run)
_PROBE = "probe"
_LIMIT_SHARE_WITH_DMA = 40  # Such a call is short, and large hardware is slow to simulate.


@dataclass(frozen=True)
class CheckedCall:
    """A call whose output was right. `stack_bytes` is the deepest write in its run, if the firmware looked.

    `output` runs from its least coefficient to its greatest.
    """

    input: str
    count: Count
    accel_cycles: int
    by_function: Mapping[str, int]
    stack_bytes: int
    output: Interval
    vlen: int | None
    ran_vectors: bool


def request_for(job: Job, *inputs: Input) -> Request:
    """The request that calls the kernel on each of these inputs, within the job's cycle limit."""
    spec, workload = job.core.spec, job.workload
    usual = workload.cycle_limit
    if job.system.has_dma:
        usual //= _LIMIT_SHARE_WITH_DMA
    limit = job.options.max_cycles or spec.max_cycles or usual * max(1, job.core.most_wait_states)
    return Request(tuple(map(workload.pack, inputs)), min(limit, MAX_CYCLES), vlen=job.options.vlen)


def checked_pair(
    job: Job, image: Image, backend: Backend, pair: tuple[Input, Input], request: Request
) -> tuple[CheckedCall, ...]:
    """Both calls of one run. The run may come from the cache; the checks never do.

    If the pair is refused, each input runs alone, which tells a fault of one input from one of a later call.
    """
    run = cached_run(image, backend, request)
    try:
        return check(job, image, backend, pair, request, run)
    except Refusal as refusal:
        if refusal.cause not in KERNEL_FAULTS:
            raise
        for given, operands in zip(pair, request.inputs, strict=True):
            alone = replace(request, inputs=(operands,))
            check(job, image, backend, [given], alone, cached_run(image, backend, alone))
        raise _only_in_a_later_call(refusal, pair) from None


def check(
    job: Job, image: Image, backend: Backend, inputs: Sequence[Input], request: Request, run: Run
) -> tuple[CheckedCall, ...]:
    """The calls of a run that ended cleanly, with every output right and the clocks in agreement."""
    reply = check_run(job, image, [given.name for given in inputs], request, run)
    explainer = raw_call(job, image, backend) if len(inputs) == 1 else None  # A pair that fails is run again, singly.
    outputs = [job.workload.unpack(data) for data in run.outputs]
    for given, output in zip(inputs, outputs, strict=True):
        check_output(job, given, output, explainer)
    spans = [Interval(min(values), max(values)) for values in outputs]
    counts = count_calls(job, run, reply, backend.counts_cycles)
    accel_cycles = (reply.first_accel_cycles, reply.accel_cycles)[-len(inputs) :]
    by_function = run.by_function or tuple({} for _ in inputs)
    stack_bytes = image.stack.end - (reply.deepest_write or image.stack.end)
    vlen = 8 * reply.vector_bytes or None
    if request.vlen and request.vlen != vlen:
        raise Refusal("simulator", f"--vlen is {request.vlen}, and the simulator ran with VLEN {vlen}")
    return tuple(
        CheckedCall(
            given.name,
            counts[index],
            accel_cycles[index],
            by_function[index],
            stack_bytes,
            spans[index],
            vlen,
            bool(reply.vector_calls >> index & 1),
        )
        for index, given in enumerate(inputs)
    )


def raw_call(job: Job, image: Image, backend: Backend) -> RawCall:
    """The kernel as a function, right or wrong. It raises Refusal unless a run ends cleanly."""

    def call(values: Coefficients) -> Coefficients:
        request = request_for(job, Input(_PROBE, values))
        run = cached_run(image, backend, request)
        check_run(job, image, [_PROBE], request, run)
        return job.workload.unpack(run.outputs[-1])

    return call


def cached_run(image: Image, backend: Backend, request: Request) -> Run:
    """Runs the image, unless that run is in the cache. Its key holds the linked bytes, not what they were built from.

    Only a run that reached its end marker is kept: any other may have been cut short from outside.
    """
    if backend.cache_key is None:
        return backend.run(image, request)
    code = code_digest("backends", "image/block", "image/access", "records")
    key = digest(replace(image, folder=Path(), origin=Origin()), request, backend.cache_key, code)
    run = _RUNS.load(key)
    if run is None:
        run = backend.run(image, request)
        if run.reply:
            _RUNS.store(key, run)
    return run


def _only_in_a_later_call(refusal: Refusal, pair: tuple[Input, Input]) -> Refusal:
    what = "\n".join(refusal.message.split("\n")[:2])
    return Refusal(
        refusal.cause,
        f"{what}\n  that is in a second call, after one on {pair[0].name}; as a first call, {pair[1].name} is right\n"
        "  look for a variable that keeps its value between calls, or a register that is read before it is set",
    )
