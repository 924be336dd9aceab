"""One measurement: build, run, check, count."""

from collections.abc import Callable
from dataclasses import asdict, replace

from nttbench.backends.backend import Backend
from nttbench.backends.registry import backend_for, edge_checker
from nttbench.bench.check import check_output
from nttbench.bench.counts import count_calls, spread
from nttbench.bench.faults import check_run
from nttbench.cache import Cache
from nttbench.catalog.cores import MAX_CYCLES, Core
from nttbench.codegen.sources import indexes_tables_by_data
from nttbench.files import code_digest, digest
from nttbench.image.block import read_output, read_reply
from nttbench.image.build import build_image
from nttbench.records import Image, Job, Request, Run
from nttbench.results import Measurement, Setup, without_paths
from nttbench.ring.contract import Coefficients, Contract
from nttbench.ring.inputs import TIMED_INPUT, edge_inputs, random_input
from nttbench.toolchain.accel_rtl import describe_unit
from nttbench.toolchain.compiler import find_compiler

Status = Callable[[str], None]
Backends = Callable[[Core], Backend]
PREPARING = "preparing the simulator"

_RUNS = Cache("runs", Run)
_LEAST_LIMIT = 100_000_000  # Lets a schoolbook transform of 256 points finish.
_LIMIT_PER_BUTTERFLY = 40_000  # qTESLA on RV32I at -Os takes 16,000.
_LIMIT_SHARE_WITH_DMA = 40  # Such a call is short, and large hardware is slow to simulate.
_LIMIT_PER_INSTRUCTION = 200  # Where Spike has counted them.


def measure(job: Job, status: Status = lambda _: None, backends: Backends = backend_for) -> Measurement:
    """Raises Refusal rather than return a figure that it could not check."""
    status("compiling")
    image = build_image(job)
    status(PREPARING)
    backend = backends(job.core)
    checker = edge_checker(job.core) or backend
    contract = job.op.contract
    inputs = {TIMED_INPUT: random_input(job.kernel.scheme, contract)}
    inputs |= edge_inputs(job.kernel.scheme, contract, job.options.edges or job.kernel.edges)

    runs = {}
    for index, (name, values) in enumerate(inputs.items(), 1):
        status(f"input {index} of {len(inputs)}")
        runs[name] = checked_run(job, image, checker, name, request_for(job, values))
    checked = {checker.name: tuple(runs)}
    stack_bytes = max(_stack_bytes(image, run) for run in runs.values())
    if checker is not backend:
        runs = {TIMED_INPUT: _run_on_slow_core(job, image, backend, inputs[TIMED_INPUT], runs[TIMED_INPUT], status)}
        checked[backend.name] = tuple(runs)

    timed = runs[TIMED_INPUT]
    *cold, warm = count_calls(job, timed, backend.counts_cycles)
    return Measurement(
        kernel=job.kernel.id,
        op=job.op.name,
        core=job.core.name,
        accel=job.core.accel,
        accel_cycles=read_reply(timed.record).accel_cycles if job.core.unit else None,
        accel_rtl=describe_unit(job.core.unit) if job.core.unit else None,
        cycles=warm.cycles if backend.counts_cycles else None,
        cold_cycles=cold[0].cycles if cold and backend.counts_cycles else None,
        instret=warm.instret,
        **asdict(replace(image.footprint, stack_bytes=stack_bytes)),
        spread=spread(job, list(runs.values()), backend.counts_cycles),
        data_indexed_tables=indexes_tables_by_data(job.kernel, job.op, job.march),
        clock="counters" if timed.windows is None else "markers",
        ring=asdict(contract.ring),
        contract=_terms(contract),
        butterflies=contract.butterflies,
        array_bytes=sum(map(len, image.arrays.values())),
        input=TIMED_INPUT,
        checked=checked,
        setup=_setup(job, image, backend),
        image_sha256=image.sha256,
    )


def unchecked_output(job: Job, name: str, values: Coefficients) -> Coefficients:
    """What the kernel returns for this input, right or wrong, provided that the run ended cleanly."""
    image, request = build_image(job), request_for(job, values)
    run = cached_run(job, image, backend_for(job.core), request)
    check_run(job, image, name, request, run)
    return read_output(job, run.record)


def request_for(job: Job, values: Coefficients) -> Request:
    spec, contract = job.core.spec, job.op.contract
    usual = max(_LEAST_LIMIT, _LIMIT_PER_BUTTERFLY * (contract.butterflies or contract.ring.n))
    if job.core.has_dma:
        usual //= _LIMIT_SHARE_WITH_DMA
    limit = job.options.max_cycles or spec.max_cycles or usual * max(1, spec.wait_states)
    return Request(values, min(limit, MAX_CYCLES), calls=2 if spec.caches else 1)


def checked_run(job: Job, image: Image, backend: Backend, name: str, request: Request) -> Run:
    """The run may come from the cache. The checks never do."""
    run = cached_run(job, image, backend, request)
    check(job, image, backend, name, request, run)
    return run


def check(job: Job, image: Image, backend: Backend, name: str, request: Request, run: Run) -> None:
    check_run(job, image, name, request, run)
    check_output(job, name, request.values, read_output(job, run.record))
    count_calls(job, run, backend.counts_cycles)


def cached_run(job: Job, image: Image, backend: Backend, request: Request) -> Run:
    """Only a run that reached its end marker is kept: any other may have been cut short from outside."""
    if backend.cache_key is None:
        return backend.run(job, image, request)
    key = digest(
        (image.sha256, image.symbols, job.op.contract.element, job.isa, request, backend.cache_key),
        code_digest("backends", "image/block", "records"),
    )
    run = _RUNS.load(key)
    if run is None:
        run = backend.run(job, image, request)
        if len(run.record) == len(image.record) and read_reply(run.record).complete:
            _RUNS.store(key, run)
    return run


def _run_on_slow_core(
    job: Job, image: Image, backend: Backend, values: Coefficients, rehearsal: Run, status: Status
) -> Run:
    """The two calls and the read-out, and no scan of the stack: Spike has done that on this image."""
    instret = sum(count.instret for count in count_calls(job, rehearsal, counts_cycles=False))
    status(f"{instret:,} instructions to simulate")
    limit = job.options.max_cycles or min(_LIMIT_PER_INSTRUCTION * instret, MAX_CYCLES)
    return checked_run(
        job, image, backend, TIMED_INPUT, replace(request_for(job, values), max_cycles=limit, inspect=False)
    )


def _stack_bytes(image: Image, run: Run) -> int:
    deepest = read_reply(run.record).deepest_write or image.stack.end
    return max(image.footprint.stack_bytes, image.stack.end - deepest)


def _terms(contract: Contract) -> dict[str, str | int]:
    """What the output was checked against, since a manifest can declare less than its scheme asks."""
    return {
        "element": str(contract.element),
        "input": str(contract.input),
        "output": str(contract.output or "any"),
        "input_order": contract.input_order,
        "output_order": contract.output_order,
        "scale": contract.scale,
        "wrap": "cyclic" if contract.cyclic else "negacyclic",
    }


def _setup(job: Job, image: Image, backend: Backend) -> Setup:
    return Setup.model_validate(
        {
            "isa": str(job.isa),
            "compiler": find_compiler(job.options.compiler).version,
            "flags": [without_paths(flag) for flag in image.flags],
            **backend.setup,
        }
    )
