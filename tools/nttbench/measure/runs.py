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
from nttbench.records import CallTree, Count, Image, Job, Origin, Request, Run, is_ring_job
from nttbench.ring.contract import Coefficients
from nttbench.workloads.workload import Input, Values

KERNEL_FAULTS = ("wrong-result", "out-of-bounds", "stray-write", "stack-overflow", "trap", "register", "heap", "exit")
_RUNS = Cache("runs", Run)
_PROBE = "probe"
_LIMIT_FACTOR_WITHOUT_M = 4  # Products in software bring ML-DSA's signing to 600 million cycles on PicoRV32.
_LIMIT_SHARE_WITH_DMA = 40  # Such a call is short, and large hardware is slow to simulate.


@dataclass(frozen=True)
class CheckedCall:
    """A call whose output was right. `stack_bytes` is the deepest write in its run, if the firmware looked."""

    given: Input
    count: Count
    accel_cycles: int
    by_function: Mapping[str, int]
    call_tree: CallTree
    stack_bytes: int
    output: Values
    vlen: int | None
    ran_vectors: bool

    @property
    def input(self) -> str:
        """The name of its input."""
        return self.given.name


def request_for(job: Job, *inputs: Input) -> Request:
    """The request that calls the kernel on each of these inputs, within the job's cycle limit."""
    limit = job.options.max_cycles or _usual_limit(job)
    return Request(tuple(map(job.workload.pack, inputs)), min(limit, MAX_CYCLES), vlen=job.options.vlen)


def _usual_limit(job: Job) -> int:
    """The cycle limit of a call. A core's own is chosen for transforms, and never cuts a whole scheme's short."""
    core = job.core
    usual = job.workload.cycle_limit * max(1, core.most_wait_states)
    if not is_ring_job(job):
        slowness = core.slowness if job.march.has("m") else core.slowness * _LIMIT_FACTOR_WITHOUT_M
        return max(usual * slowness, core.spec.max_cycles or 0)
    return core.spec.max_cycles or (usual // _LIMIT_SHARE_WITH_DMA if job.system.has_dma else usual)


def checked_calls(
    job: Job, image: Image, backend: Backend, inputs: Sequence[Input], request: Request
) -> tuple[CheckedCall, ...]:
    """The one or two calls of a run. The run may come from the cache; the checks never do.

    If a pair is refused, each input runs alone, which tells a fault of one input from one of a later call.
    """
    run = cached_run(image, backend, request)
    try:
        return check(job, image, backend, inputs, request, run)
    except Refusal as refusal:
        if refusal.cause not in KERNEL_FAULTS or len(inputs) == 1:
            raise
        for given, operands in zip(inputs, request.inputs, strict=True):
            alone = replace(request, inputs=(operands,))
            check(job, image, backend, [given], alone, cached_run(image, backend, alone))
        raise _only_in_a_later_call(refusal, inputs) from None


def check(
    job: Job, image: Image, backend: Backend, inputs: Sequence[Input], request: Request, run: Run
) -> tuple[CheckedCall, ...]:
    """The calls of a run that ended cleanly, with every output right and the clocks in agreement."""
    reply = check_run(job, image, [given.name for given in inputs], request, run)
    explainer = raw_call(job, image, backend) if len(inputs) == 1 else None  # A pair that fails is run again, singly.
    outputs = [job.workload.unpack(data) for data in run.outputs]
    for given, output in zip(inputs, outputs, strict=True):
        check_output(job, given, output, explainer)
    counts = count_calls(job, run, reply, backend.counts_cycles)
    accel_cycles = (reply.first_accel_cycles, reply.accel_cycles)[-len(inputs) :]
    by_function = run.by_function or tuple({} for _ in inputs)
    stack_bytes = image.stack.end - (reply.deepest_write or image.stack.end)
    vlen = 8 * reply.vector_bytes or None
    if request.vlen and request.vlen != vlen:
        raise Refusal("simulator", f"--vlen is {request.vlen}, and the simulator ran with VLEN {vlen}")
    return tuple(
        CheckedCall(
            given,
            counts[index],
            accel_cycles[index],
            by_function[index],
            run.call_trees[index] if run.call_trees else (),
            stack_bytes,
            outputs[index],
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


def _only_in_a_later_call(refusal: Refusal, pair: Sequence[Input]) -> Refusal:
    what = "\n".join(refusal.message.split("\n")[:2])
    return Refusal(
        refusal.cause,
        f"{what}\n  that is in a second call, after one on {pair[0].name}; as a first call, {pair[1].name} is right\n"
        "  look for a variable that keeps its value between calls, or a register that is read before it is set",
    )
