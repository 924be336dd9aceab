"""Measures a core's costs, with checked runs of the probes on its ordinary back end."""

from collections.abc import Sequence

from nttbench.backends.backend import Backend
from nttbench.cache import Cache
from nttbench.catalog.cores import Core
from nttbench.errors import Refusal
from nttbench.files import code_digest, digest, exclusive
from nttbench.image.build import build_image
from nttbench.measure.counts import count_calls
from nttbench.measure.faults import check_run
from nttbench.probes.probe import ProbeLoop, Times
from nttbench.probes.program import MOST_PROBES, OUTPUT_BYTES, probe_kernel, read_times
from nttbench.probes.survey import Survey, survey
from nttbench.records import Job, Options, Request, Site

_SURVEYS = Cache("costs", Survey)
_CYCLES_A_WAIT_STATE = 16_000_000  # Enough for a bit-serial core, and 255 wait states stay below 2^32.
_unsaved: dict[str, Survey] = {}  # Those of boards and scripts, which may hold another core tomorrow.


def probe_core(core: Core, site: Site, backend: Backend, compiler: str | None = None) -> Survey:
    """Measures the costs of a core with its memory, once. Raises Refusal if a probe does not run as it should."""
    spec = core.spec.model_copy(update={"costs": None})
    code = code_digest("probes", "timing", "measure/probing", "catalog/costs")
    key = digest(backend.cache_key or (site, core.name), spec, code)
    with exclusive(key):
        known = _SURVEYS.load(key) if backend.cache_key else _unsaved.get(key)
        if known:
            return known
        ram_bytes = min(spec.ram_bytes, site.board.spec.ram_bytes) if site.board else spec.ram_bytes
        try:
            found = survey(core, ram_bytes // 2, lambda probes: _time(core, site, backend, compiler, probes))
        except Refusal as refusal:
            raise Refusal(
                refusal.cause,
                f"{refusal.message}\n  that was in the probes that measure the core's costs; "
                "a [costs] table in core.toml replaces them (docs/costs.md)",
            ) from None
        if backend.cache_key:
            _SURVEYS.store(key, found)
        else:
            _unsaved[key] = found
        return found


def _time(core: Core, site: Site, backend: Backend, compiler: str | None, probes: Sequence[ProbeLoop]) -> Times:
    """Runs the probes in one image, or in as many as the memory asks for."""
    if not probes:
        return {}
    if len(probes) <= MOST_PROBES:
        kernel = probe_kernel(core, probes)
        options = Options(compiler=compiler, march=core.isa.standard)  # The compiler may not know its other extensions.
        try:
            return _run(Job(kernel, kernel.ops["ntt"], core, options, site=site), backend, probes)
        except Refusal as refusal:
            if refusal.cause != "too-large" or len(probes) == 1:
                raise
    halves = probes[: len(probes) // 2], probes[len(probes) // 2 :]
    return {name: timed for half in halves for name, timed in _time(core, site, backend, compiler, half).items()}


def _run(job: Job, backend: Backend, probes: Sequence[ProbeLoop]) -> Times:
    image = build_image(job)
    limit = _CYCLES_A_WAIT_STATE * (1 + job.core.most_wait_states)
    request = Request((bytes(OUTPUT_BYTES),), limit, inspect=False, reads_counters=True)
    run = backend.run(image, request)
    reply = check_run(job, image, ["all-zero"], request, run)
    (count,) = count_calls(job, run, reply, backend.counts_cycles)
    return read_times(image, probes, run.outputs[0], count.cycles)
