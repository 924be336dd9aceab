"""Which calls a measurement makes. docs/method.md gives the reasons.

Every run has two calls on two inputs, so a kernel that is right only once is found. The figure is that of a later
call on the timed input, after one on the warm-up input.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nttbench.backends.backend import Backend
from nttbench.catalog.cores import MAX_CYCLES
from nttbench.measure.runs import CheckedCall, checked_calls, request_for
from nttbench.measure.stages import Progress, Stage, Status
from nttbench.records import Image, Job, Request
from nttbench.ring.inputs import TIMED_INPUT, WARM_UP_INPUT
from nttbench.workloads.workload import Input

_LIMIT_PER_INSTRUCTION = 200  # Where Spike has counted them.
# What shows a multiplier that ends early, or a branch on the data: the smallest operands, and then the widest.
_CONTRASTS = (("all-zero", "all-min"), ("random-wide", "all-max", "all-q-minus-1"))


@dataclass(frozen=True)
class Calls:
    """What one back end gave. `timed` gives the figure, and `first` is a first call on its input, if one was made.

    The counts of the `comparable` calls differ by nothing but their data. `every` has a call on each input that ran.
    """

    first: CheckedCall | None
    timed: CheckedCall
    comparable: tuple[CheckedCall, ...]
    every: tuple[CheckedCall, ...]

    @property
    def checked(self) -> tuple[str, ...]:
        """The names of the inputs that ran."""
        return tuple(dict.fromkeys(call.input for call in self.every))

    @property
    def stack_bytes(self) -> int:
        return max(call.stack_bytes for call in self.every)


def warm_up_and_timed(job: Job) -> tuple[Input, Input]:
    """The two inputs of the run that gives the figure."""
    return job.workload.random_input(WARM_UP_INPUT), job.workload.random_input(TIMED_INPUT)


def edges_of(job: Job) -> list[Input]:
    """The edge inputs that the job's options, or else its kernel, ask for."""
    return job.workload.edge_inputs(job.options.edges or job.kernel.edges)


def call_on_every_input(job: Job, image: Image, backend: Backend, status: Status) -> Calls:
    """Checks the timed input and every edge input.

    Where a first call is like any other, each input runs once, two to a run. Elsewhere each runs as a first call and
    as a later one, and only the later ones are compared.
    """
    inputs = job.workload.inputs(job.options.edges or job.kernel.edges)
    timed, warm_up, chain = inputs[0], inputs[-1], list(itertools.pairwise(inputs))
    runs: dict[tuple[str, str], tuple[CheckedCall, ...]] = {}

    def run(pairs: Sequence[tuple[Input, Input]]) -> list[tuple[CheckedCall, ...]]:
        for index, pair in enumerate(pairs, 1):
            if _names(pair) not in runs:
                status(Progress(Stage.RUNNING, f"run {index} of {len(pairs)}"))
                runs[_names(pair)] = checked_calls(job, image, backend, pair, request_for(job, *pair))
        return [runs[_names(pair)] for pair in pairs]

    comparable = [call for calls in run(chain[::2]) for call in calls]
    first = later = comparable[0]
    keeps_state = job.core.spec.caches or bool(image.variables)
    if keeps_state or any(call.count != first.count for call in comparable):
        ((_, later),) = run([(warm_up, timed)])
    if keeps_state or later.count != first.count:
        comparable = [later, *(second for _, second in run(chain[:-1]))]
    return Calls(first, later, tuple(comparable), tuple(call for calls in runs.values() for call in calls))


def call_on_slow_core(job: Job, image: Image, backend: Backend, rehearsal: Calls, status: Status) -> Calls:
    """Times a few inputs, after Spike has checked them all on this image, and scanned its stack and guards.

    The contrasting inputs run until one shows that the count depends on the data.
    """

    def run(*inputs: Input) -> tuple[CheckedCall, ...]:
        return checked_calls(job, image, backend, inputs, rehearsed_request(job, inputs, rehearsal.every))

    status(Progress(Stage.RUNNING, f"{rehearsal.timed.count.instret:,} instructions a call"))
    warm_up, timed = warm_up_and_timed(job)
    warming, later = run(warm_up, timed)
    comparable = [later]
    for contrast in _contrasts(job, rehearsal) or [warm_up]:
        first, second = run(timed, contrast)
        comparable.append(second)
        if second.count != later.count:
            break
    return Calls(first, later, tuple(comparable), (*comparable, warming))


def rehearsed_request(job: Job, inputs: Sequence[Input], rehearsed: Sequence[CheckedCall]) -> Request:
    """Asks for a run with no scan of stack and guards. Its cycle limit follows from the `rehearsed` calls."""
    most = max(call.count.instret for call in rehearsed)
    limit = job.options.max_cycles or min(2 * _LIMIT_PER_INSTRUCTION * most, MAX_CYCLES)
    return replace(request_for(job, *inputs), max_cycles=limit, inspect=False)


def _contrasts(job: Job, rehearsal: Calls) -> list[Input]:
    """The edge inputs that are most likely to take another time than the timed one."""
    edges = {edge.name: edge for edge in edges_of(job)}
    apart = {call.input: abs(call.count.instret - rehearsal.timed.count.instret) for call in rehearsal.comparable}
    furthest = max(edges, key=lambda name: apart[name])
    if apart[furthest]:
        return [edges[furthest]]
    present = ([name for name in names if name in edges] for names in _CONTRASTS)
    return [edges[names[0]] for names in present if names]


def _names(pair: tuple[Input, Input]) -> tuple[str, str]:
    return pair[0].name, pair[1].name
