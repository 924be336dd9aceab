"""Where the cycles of one measurement go."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from nttbench import outputs, seals
from nttbench.backends.registry import tracer_for
from nttbench.backends.verilate import WaveFormat
from nttbench.backends.verilator import Watch
from nttbench.errors import Refusal, UsageError
from nttbench.files import scratch_dir
from nttbench.image.build import build_image
from nttbench.image.places import Places
from nttbench.measure.calls import warm_up_and_timed
from nttbench.measure.costs import with_costs
from nttbench.measure.measure import measure
from nttbench.measure.runs import request_for
from nttbench.measure.stages import Progress, Stage, Status
from nttbench.records import Job
from nttbench.ring.inputs import TIMED_INPUT
from nttbench.toolchain import needs
from nttbench.toolchain.compiler import find_compiler
from nttbench.toolchain.fst import fst_needs
from nttbench.trace.findings import CallEdge, Cost, Profile
from nttbench.trace.observe import checked_observation
from nttbench.trace.prediction import prediction_for
from nttbench.trace.stalls import has_pipeline, lost_cycles, watching_stalls

_WAVE_FORMATS: dict[str, WaveFormat] = {".fst": "fst", ".vcd": "vcd"}
_MOST_PREDICTED = 200_000  # Instructions, which the model follows in under a second.


def profile(job: Job, waveform: Path | None = None, status: Status = lambda _: None) -> Profile:
    """Profiles the timed call. The `waveform` is written only if the profile succeeds."""
    if not waveform:
        return _profile(job, None, None, status)
    waves = _WAVE_FORMATS.get(waveform.suffix.lower())
    if not waves:
        raise UsageError(f"the waveform's name must end in .fst or .vcd, and is {waveform.name}")
    seal = seals.VCD if waves == "vcd" else seals.BINARY
    outputs.claim(waveform, seal)
    if waves == "fst":
        needs.require(fst_needs())
    with scratch_dir() as folder:
        draft = folder / f"call.{waves}"
        result = _profile(job, waves, draft, status)
        with draft.open("rb") as content:
            outputs.write(waveform, content, seal)
    return result


def _profile(job: Job, waves: WaveFormat | None, waveform: Path | None, status: Status) -> Profile:
    """Measures the job, with all its checks, and then watches the timed run again."""
    job = with_costs(job)
    measured = measure(job, status)
    status(Progress(Stage.RUNNING, "profiling"))
    image = build_image(job)
    places = Places(image, find_compiler(job.options.compiler))
    inputs = warm_up_and_timed(job)
    request = replace(request_for(job, *inputs), inspect=False)  # The measurement has scanned stack and guards.
    pipelined = has_pipeline(job.core)
    watch = Watch(listing=places.listing, waveform=waveform)
    if pipelined:
        watch = watching_stalls(job.core, watch)
    seen = checked_observation(job, image, tracer_for(job.system, waves), inputs, request, watch)
    lost = lost_cycles(job.core, image, places.listing, seen)
    result = Profile(
        job=str(job),
        input=TIMED_INPUT,
        warm=job.core.spec.caches,
        elf=image.elf,
        costs=tuple(Cost(places.at(pc), cycles, runs, lost.get(pc, Counter())) for pc, cycles, runs in seen.costs),
        calls=tuple(CallEdge(places.at(site), places.at(callee), *cost) for site, callee, *cost in seen.calls),
        pipelined=pipelined,
    )
    if (result.cycles, result.instructions) != (measured.cycles, measured.instret):
        raise Refusal(
            "clocks",
            f"the profile adds up to {result.cycles:,} cycles and {result.instructions:,} instructions, "
            f"and the measurement to {measured.cycles:,} and {measured.instret:,}",
        )
    if result.instructions > _MOST_PREDICTED:
        return result
    return replace(result, prediction=prediction_for(job, image, result.cycles))
