"""Runs a kernel on many inputs, and finds where each first departs from the baseline.

A run leaves three digests for each chunk of its trace. Only a chunk whose digests differ is run again
and read in full, so memory does not grow with the length of the call.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from nttbench.backends.registry import tracer_for
from nttbench.backends.verilator import Observation, Rows, Watch
from nttbench.errors import Refusal
from nttbench.image.build import build_image
from nttbench.image.places import DRIVER, Places
from nttbench.measure.costs import tuned_for_its_core
from nttbench.measure.proof import Unproved, prove_image
from nttbench.measure.runs import request_for
from nttbench.measure.stages import Progress, Stage, Status
from nttbench.prove.claim import Proved
from nttbench.records import Job
from nttbench.ring.inputs import TIMED_INPUT
from nttbench.toolchain.compiler import find_compiler
from nttbench.toolchain.parallel import in_parallel
from nttbench.trace.findings import Leak, LeakCheck, LeakKind
from nttbench.trace.observe import checked_observation
from nttbench.wording import plural
from nttbench.workloads.workload import Input

RANDOM_INPUTS = 32
CHUNK = 16384
# The columns of a chunk's digests, and of an excerpt's steps.
_PC, _ADDRESS, _CYCLES = range(3)
_CHUNK_CYCLES = 3
_KINDS: dict[int, LeakKind] = {_PC: "branch", _ADDRESS: "address", _CYCLES: "time"}


@dataclass(frozen=True, order=True)
class _Departure:
    """Where an input leaves the baseline.

    At instruction number `index`, which is at `pc`, one column is `seen` where the baseline has `expected`.
    """

    index: int
    column: int
    pc: int
    expected: int
    seen: int


def check_leaks(job: Job, random_count: int, workers: int | None = None, status: Status = lambda _: None) -> LeakCheck:
    """Compares the call's trace over many inputs. Raises Refusal if the output for any is wrong."""
    status(Progress(Stage.COMPILING, "building"))
    runs = _Runs(tuned_for_its_core(job))
    names = [*(f"random-{number}" for number in range(1, random_count + 1)), *runs.edges]
    status(Progress(Stage.RUNNING, f"input 1 of {len(names)}"))
    outcomes = {TIMED_INPUT: runs.compare(TIMED_INPUT)}
    for name, outcome in in_parallel(runs.compare, names[1:], workers):
        outcomes[name] = outcome
        status(Progress(Stage.RUNNING, f"input {len(outcomes)} of {len(names)}"))

    sites: defaultdict[tuple[int, int], dict[str, _Departure]] = defaultdict(dict)
    for name in names:
        for departure in outcomes[name][1]:
            sites[departure.column, departure.pc][name] = departure
    leaks = sorted(map(runs.describe, sites.values()), key=lambda leak: (leak.index, leak.kind))
    proof = None
    if job.proof_seconds and all(leak.kind == "time" for leak in leaks):
        status(Progress(Stage.PROVING))
        proof = runs.prove(job.proof_seconds)
    return LeakCheck(str(job), job.core.spec.caches, {name: outcomes[name][0] for name in names}, tuple(leaks), proof)


class _Runs:
    """One job's runs, each a single call on empty caches, which is where a miss shows."""

    def __init__(self, job: Job) -> None:
        self._job, self._image, self._simulator = job, build_image(job), tracer_for(job.system)
        self._places = Places(self._image, find_compiler(job.options.compiler))
        self.edges = {edge.name: edge for edge in job.workload.secret_edges(job.options.edges or job.kernel.edges)}
        self._baseline = functools.cache(lambda: self._checked_chunks(TIMED_INPUT))
        self._baseline_steps = functools.cache(lambda chunk: self._steps(TIMED_INPUT, self._baseline(), chunk))

    def compare(self, name: str) -> tuple[int, list[_Departure]]:
        """The input's cycles, and its first departure of each kind."""
        chunks = self._baseline() if name == TIMED_INPUT else self._checked_chunks(name)
        return sum(chunk[_CHUNK_CYCLES] for chunk in chunks), list(self._departures(name, chunks))

    def prove(self, seconds: int) -> Proved | Unproved:
        return prove_image(self._job, self._image, seconds, lambda: self._simulator)

    def describe(self, site: dict[str, _Departure]) -> Leak:
        inputs = sorted(site, key=lambda name: site[name].index)
        first = site[inputs[0]]
        # Up to its departure, every input has come the baseline's way.
        watch = Watch(listing=self._places.listing, callers_of=first.index)
        frames = self._replay(TIMED_INPUT, self._baseline(), first.index // CHUNK, watch).callers
        callers = (self._places.at(call) for call, _ in reversed(frames))
        show = {_PC: self._places.name, _ADDRESS: self._data_name, _CYCLES: _cycles_name}[first.column]
        return Leak(
            kind=_KINDS[first.column],
            place=self._places.at(first.pc),
            index=first.index,
            callers=tuple(caller for caller in callers if caller.function != DRIVER),
            inputs=tuple(inputs),
            expected=show(first.expected),
            seen=show(first.seen),
        )

    def _departures(self, name: str, chunks: Rows) -> Iterator[_Departure]:
        """The input's first departure of each kind.

        Once the PCs have parted, no later step has a counterpart. A branch's own time is no second leak.
        """
        steps = functools.cache(lambda chunk: self._steps(name, chunks, chunk))
        fork = None
        for column in _KINDS:
            chunk = _first_difference(self._baseline(), chunks, column)
            if chunk is None or (fork is not None and chunk * CHUNK >= fork):
                continue
            ours, theirs = self._baseline_steps(chunk), steps(chunk)
            step = _first_difference(ours, theirs, column)
            assert step is not None, "equal steps give equal digests"
            index = _excerpt(chunk).start + step
            if column == _PC:
                fork = index - 1
                goals = [
                    rows[step][_PC] if step < len(rows) else self._image.markers.returned for rows in (ours, theirs)
                ]
                yield _Departure(fork, column, ours[step - 1][_PC], *goals)
            elif fork is None or index < fork:
                yield _Departure(index, column, ours[step][_PC], ours[step][column], theirs[step][column])

    def _input(self, name: str) -> Input:
        """The input of this name, with the baseline's public data."""
        workload = self._job.workload
        given = self.edges.get(name) or workload.random_input(name)
        return workload.with_public_of(given, workload.random_input(TIMED_INPUT))

    def _checked_chunks(self, name: str) -> Rows:
        given, watch = self._input(name), Watch(chunk=CHUNK)
        request = request_for(self._job, given)
        chunks = checked_observation(self._job, self._image, self._simulator, [given], request, watch).chunks
        if not any(chunk[_ADDRESS] for chunk in chunks):  # The digest of nothing but zeros is zero.
            raise Refusal(
                "core",
                "the core's retirement port shows no data addresses, so they cannot be compared\n"
                "  drive o_retire_load, o_retire_store and o_retire_addr (docs/own-core.md)",
            )
        return chunks

    def _steps(self, name: str, chunks: Rows, chunk: int) -> Rows:
        return self._replay(name, chunks, chunk, Watch(excerpt=_excerpt(chunk))).excerpt

    def _replay(self, name: str, chunks: Rows, chunk: int, watch: Watch) -> Observation:
        """Runs as far as the end of the chunk. It has no output to check, but must match the run that had."""
        known = chunks[: chunk + 1]
        cycles = sum(row[_CHUNK_CYCLES] for row in known) if len(known) < len(chunks) else None
        watch = replace(watch, chunk=CHUNK, cut_short=cycles)
        seen = self._simulator.observe(self._image, request_for(self._job, self._input(name)), watch)
        if seen.chunks[: chunk + 1] != known:
            raise Refusal("simulator", f"two runs on input {name} differ, so the core's RTL is not deterministic")
        return seen

    def _data_name(self, address: int) -> str:
        for name, array in self._image.arrays.items():
            if address in array:
                return f"{name}[{(address - array.start) // self._job.workload.buffer(name).element.size}]"
        if address in self._image.stack:
            return f"{address:#010x} (the stack)"
        return self._image.locate(address)


def _cycles_name(count: int) -> str:
    return plural(count, "cycle")


def _excerpt(chunk: int) -> range:
    """The steps of a chunk, with the one before it, which may be the branch."""
    return range(max(chunk * CHUNK - 1, 0), (chunk + 1) * CHUNK)


def _first_difference(one: Rows, other: Rows, column: int) -> int | None:
    pairs = itertools.zip_longest((row[column] for row in one), (row[column] for row in other))
    return next((index for index, (left, right) in enumerate(pairs) if left != right), None)
