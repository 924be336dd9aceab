"""One measurement: build, run, check, count, prove."""

import functools
from collections.abc import Callable
from dataclasses import asdict, replace
from importlib.metadata import version

from nttbench.backends.backend import Backend
from nttbench.backends.registry import backend_for, edge_checker
from nttbench.catalog.system import System
from nttbench.image.build import build_image
from nttbench.measure.calls import Calls, call_on_every_input, call_on_slow_core
from nttbench.measure.costs import tuned_for_its_core
from nttbench.measure.prepare import count_prepare
from nttbench.measure.ring_record import with_contract
from nttbench.measure.runs import CheckedCall
from nttbench.measure.stages import Progress, Stage, Status
from nttbench.measure.whole.breakdown import with_breakdown
from nttbench.measure.whole.calls import call_once_on_each, time_on_slow_core
from nttbench.measure.whole.messages import with_messages
from nttbench.measure.whole.record import with_whole_scheme
from nttbench.measure.whole.swapped import check_swapped_alone, with_swap
from nttbench.records import Image, Job, Site, is_ring_job, is_whole_job
from nttbench.results import FirstCall, Measurement, Setup, SourceFile, Spread, without_paths

Backends = Callable[[System, Site], Backend]


def measure(job: Job, status: Status = lambda _: None, backends: Backends = backend_for) -> Measurement:
    """Builds, runs, checks, counts, and proves if the job says so. Raises Refusal rather than give a false figure."""
    swapped = check_swapped_alone(job, functools.partial(measure, status=status, backends=backends))
    status(Progress(Stage.COMPILING))
    get_backend = functools.partial(backends, job.system, job.site)
    job = tuned_for_its_core(job, get_backend)
    image = build_image(job)
    status(Progress(Stage.PREPARING))
    backend = get_backend()
    checker = edge_checker(job.system, job.site) or backend
    varies = is_whole_job(job) and job.op.varies_by_design
    calls = complete = (call_once_on_each if varies else call_on_every_input)(job, image, checker, status)
    checked = {checker.name: complete.checked}
    if checker is not backend:
        calls = (time_on_slow_core if varies else call_on_slow_core)(job, image, backend, complete, status)
        checked[backend.name] = calls.checked

    measurement = _record(job, image, backend, calls, checked, complete.stack_bytes)
    if is_ring_job(job):
        measurement = with_contract(measurement, job.op.contract, complete)
    elif is_whole_job(job):
        measurement = with_whole_scheme(measurement, job, image, complete)
        measurement = with_swap(measurement, job, swapped)
        measurement = with_breakdown(measurement, job, image, calls.timed.call_tree)
        measurement = with_messages(measurement, job, image, backend, calls.timed, status)
    if not job.proof_seconds or is_whole_job(job):
        return measurement
    from nttbench.measure.proof import prove_image, with_verdict  # A sweep with no proof starts sooner without it.

    status(Progress(Stage.PROVING))
    return with_verdict(measurement, prove_image(job, image, job.proof_seconds, lambda: checker))


def _record(
    job: Job, image: Image, backend: Backend, calls: Calls, checked: dict[str, tuple[str, ...]], stack_bytes: int
) -> Measurement:
    """What a measurement says of any kernel. `calls` are those of the core itself."""
    timed = calls.timed
    is_cold = job.core.spec.caches and backend.counts_cycles
    prepare = count_prepare(job, backend)
    return Measurement(
        kernel=job.kernel.id,
        op=job.op.name,
        shape=str(job.op.shape) if job.op.shape else None,
        core=job.core.name,
        accel=job.system.accel_name,
        accel_cycles=timed.accel_cycles if job.accel else None,
        accel_rtl=backend.accel_rtl,
        accel_port=job.accel.spec.port if job.accel else None,
        board_family=job.site.board.spec.family if job.site.board else None,
        cycles=timed.count.cycles if backend.counts_cycles else None,
        cold_cycles=calls.first.count.cycles if calls.first and is_cold else None,
        instret=timed.count.instret,
        prepare_cycles=prepare.cycles if prepare and backend.counts_cycles else None,
        prepare_instret=prepare.instret if prepare else None,
        **asdict(replace(image.footprint, stack_bytes=max(image.footprint.stack_bytes, stack_bytes))),
        first_call=_first_call(job, calls, backend.counts_cycles),
        spread=_spread(calls, backend.counts_cycles),
        data_indexed_tables=image.data_indexed_tables,
        ran_vectors=timed.ran_vectors if any(each.march.has_vectors for each in job.with_its_parts) else None,
        clock="markers" if backend.has_trace else "counters",
        array_bytes=sum(map(len, image.arrays.values())),
        input=timed.input,
        checked=checked,
        setup=_setup(image, backend, timed.vlen),
        costs=job.core.costs.fingerprint if _has_tuned_code(job, image) else None,
        image_sha256=image.sha256,
        symbol=image.symbol,
        sources=tuple(SourceFile(name=name, sha256=sha256) for name, sha256 in image.origin.sources.items()),
        nttbench=version("nttbench"),
    )


def _has_tuned_code(job: Job, image: Image) -> bool:
    """Whether a generator wrote the kernel, or one of the parts that the op calls."""
    linked = {part.name for part in image.parts}
    return bool(job.kernel.generator) or any(part.kernel.generator for part in job.kernel.parts if part.name in linked)


def _first_call(job: Job, calls: Calls, counts_cycles: bool) -> FirstCall | None:
    """The first call's counts, if it does other work than the timed one. Cache misses are no other work."""
    if not calls.first:
        return None
    first, timed = calls.first.count, calls.timed.count
    if first.instret == timed.instret and (job.core.spec.caches or first.cycles == timed.cycles):
        return None
    return FirstCall(cycles=first.cycles if counts_cycles else None, instret=first.instret)


def _spread(calls: Calls, counts_cycles: bool) -> Spread | None:
    """How the count varies with the input, if it does: cycles, or else instructions."""

    def figure(call: CheckedCall) -> int:
        return call.count.cycles if counts_cycles else call.count.instret

    least, most = min(calls.comparable, key=figure), max(calls.comparable, key=figure)
    if figure(least) == figure(most):
        return None
    names = sorted({*least.by_function, *most.by_function})
    gaps = {name: abs(least.by_function.get(name, 0) - most.by_function.get(name, 0)) for name in names}
    functions = sorted((name for name in names if gaps[name]), key=lambda name: -gaps[name])
    return Spread(min=figure(least), max=figure(most), functions=tuple(functions))


def _setup(image: Image, backend: Backend, vlen: int | None) -> Setup:
    return Setup.model_validate(
        {
            "isa": str(image.isa),
            "compiler": image.origin.compiler,
            "flags": [without_paths(flag) for flag in image.origin.flags],
            "prebuilt": image.origin.prebuilt,
            "vlen": vlen,
            **backend.setup,
        }
    )
