"""The leak check of a whole scheme. docs/timing-leaks.md explains its two steps.

Traces can be compared only between inputs that share all their public data. A call that derives public values from its
secrets has no such inputs, so there only the core's costs tell which operands change the time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from nttbench.backends.registry import tracer_for
from nttbench.backends.verilator import Observation, Watch
from nttbench.errors import Refusal, UsageError
from nttbench.image.build import build_image
from nttbench.image.places import DRIVER, Place, Places, SourceLine
from nttbench.measure.costs import with_costs
from nttbench.measure.runs import request_for
from nttbench.measure.stages import Progress, Stage, Status
from nttbench.records import WholeJob
from nttbench.ring.inputs import TIMED_INPUT, WARM_UP_INPUT
from nttbench.riscv.hart import Trap
from nttbench.toolchain.compiler import find_compiler
from nttbench.trace.emulation import loaded_hart, run_to_call
from nttbench.trace.findings import LeakCheck
from nttbench.trace.leak import RANDOM_INPUTS, check_leaks
from nttbench.trace.observe import checked_observation
from nttbench.trace.secrets.follower import Followed, Follower, SecretUse, Use
from nttbench.trace.secrets.public_code import is_named, public_code
from nttbench.workloads.workload import Input

_RANDOM_LONG_CALLS = 3
_FURTHEST_READER = 16  # Instructions from a division to the one that waits for its result.


@dataclass(frozen=True)
class Dependence:
    """A line of source that used a secret so many `times` on an `input`, first as the call's instruction `index`.

    Of a division, `cycles` has what it took on the core, on average over each of several inputs.
    """

    use: Use
    place: Place
    index: int
    callers: tuple[Place, ...]
    input: str
    times: int
    cycles: dict[str, float]


@dataclass(frozen=True)
class SecretsCheck:
    """What the check of a whole scheme saw.

    `secrets` and `published` name the secret inputs, and the values derived from them that are public. `followed` has
    the instructions of each input that was followed, of which those in `left_out` were in public functions. An
    `obstacle` kept Python from running the job itself; any inputs were then followed with the transform `stand_in`.
    `absent` are the names of --public that no function has.
    """

    job: str
    secrets: tuple[str, ...]
    published: str | None
    followed: dict[str, int]
    left_out: Counter[str]
    absent: tuple[str, ...]
    obstacle: str | None
    stand_in: str | None
    dependences: tuple[Dependence, ...]
    comparison: LeakCheck | None

    @property
    def leaks(self) -> bool:
        return bool(self.dependences or (self.comparison and self.comparison.leaks))


def check_secrets(
    job: WholeJob,
    random_count: int | None = None,
    public: Sequence[str] = (),
    workers: int | None = None,
    status: Status = lambda _: None,
    unswapped: WholeJob | None = None,
) -> SecretsCheck:
    """Follows the secrets, and compares traces if it can. `public` names functions beside those of the manifest.

    If Python cannot run a transform that was swapped in, the secrets are followed through the `unswapped` job.
    """
    workload = job.op.workload(job.kernel.scheme)
    secrets = tuple(buffer.secret_text for buffer in workload.buffers if buffer.is_input and buffer.secret)
    if not secrets:
        raise UsageError(f"{job.op.name} has no secret input, so its time can leak none")
    status(Progress(Stage.COMPILING, "building"))
    job = replace(with_costs(job), proof_seconds=None)
    calls, stand_in = _Calls(job, public), None
    obstacle = calls.follow_all(random_count, status)
    if obstacle and unswapped:
        others = _Calls(with_costs(unswapped), public)
        if not others.follow_all(random_count, status):
            calls, stand_in = others, unswapped.kernel.ntt or "its own transform"
    if obstacle and not stand_in and workload.published:
        advice = "check it without an accelerator or custom instructions, and check those on their own"
        raise Refusal("trap", f"leak cannot follow the secrets through {obstacle}\n  {advice}")
    comparison = None
    if not workload.published and not any(followed.steered for followed in calls.followed.values()):
        usual = _RANDOM_LONG_CALLS if job.op.varies_by_design else RANDOM_INPUTS
        comparison = check_leaks(job, random_count or usual, workers, status)
    return SecretsCheck(
        job=str(job),
        secrets=secrets,
        published=workload.published,
        followed={name: followed.instructions for name, followed in calls.followed.items()},
        left_out=sum((followed.left_out for followed in calls.followed.values()), Counter()),
        absent=tuple(name for name in public if not calls.has_function(name)),
        obstacle=obstacle,
        stand_in=stand_in,
        dependences=tuple(calls.dependences()),
        comparison=comparison,
    )


def origin_of(place: Place) -> SourceLine | str:
    """What findings are told apart by: a line of source, or else a function, such as one of the compiler's library."""
    return place.source if place.source and place.source.text else place.function


def _inputs_to_follow(job: WholeJob, random_count: int | None) -> Iterator[Input]:
    """The timed input. Others can only take other public branches, so they run where they are asked for."""
    workload = job.op.workload(job.kernel.scheme)
    count = (random_count or 1) if workload.published else 1
    yield from (workload.random_input(f"random-{number}") for number in range(1, count + 1))
    if job.options.edges:
        yield from workload.edge_inputs(job.options.edges)


class _Calls:
    """One job's calls, each made first on the core, and then in Python."""

    def __init__(self, job: WholeJob, public: Sequence[str]) -> None:
        self._job, self._workload = job, job.op.workload(job.kernel.scheme)
        self._image, self._simulator = build_image(job), tracer_for(job.system)
        compiler = find_compiler(job.options.compiler)
        self._places = Places(self._image, compiler)
        self._public = public_code(self._image, compiler, [*job.kernel.public, *public, *job.op.usually_public])
        self.followed: dict[str, Followed] = {}
        self._observed: dict[str, Observation] = {}

    def follow_all(self, random_count: int | None, status: Status) -> str | None:
        """Follows each input. Returns what stopped that, if anything did."""
        try:
            for given in _inputs_to_follow(self._job, random_count):
                status(Progress(Stage.RUNNING, f"following the secrets of {given.name}"))
                self._follow(given)
        except Trap as trap:
            return f"{trap.reason}, at {self._image.locate(trap.pc)}"
        return None

    def _follow(self, given: Input) -> None:
        """Raises Refusal unless both calls are right and take the same way, and Trap if only the core can make it."""
        image, workload, run = self._image, self._workload, self._observe(given).run
        assert run.windows
        hart = loaded_hart(image, replace(request_for(self._job, given), inspect=False))
        run_to_call(image, hart)
        values = workload.published_values(given, workload.unpack(run.outputs[-1]))
        follower = Follower(hart, self._public, values, self._job.core.costs)
        for buffer in (buffer for buffer in workload.buffers if buffer.is_input):
            for place in buffer.secret_bytes:
                follower.mark(image.arrays[buffer.name].start + place.start, len(place))
        followed = follower.follow(image.markers.returned, run.windows[-1].instret)
        if followed.instructions != run.windows[-1].instret:
            raise Trap(hart.pc, "a call that takes another way than on the core")
        self.followed[given.name] = followed

    def has_function(self, name: str) -> bool:
        return any(is_named(found, name) for found in {*self._public.entries.values(), *self._public.inlined.values()})

    def dependences(self) -> Iterator[Dependence]:
        """The first use of each kind from each origin, in the order of the calls."""
        seen: set[tuple[Use, SourceLine | str]] = set()
        for name, followed in self.followed.items():
            alike: defaultdict[tuple[Use, SourceLine | str], list[SecretUse]] = defaultdict(list)
            for use in followed.uses:
                alike[use.use, origin_of(self._places.at(use.pc))].append(use)
            yield from (self._dependence(name, uses) for key, uses in alike.items() if key not in seen)
            seen |= alike.keys()

    def _dependence(self, name: str, uses: Sequence[SecretUse]) -> Dependence:
        first, times = uses[0], sum(use.times for use in uses)
        callers = tuple(place for place in map(self._places.at, first.callers) if place.function != DRIVER)
        cycles = self._cycles_of(first) if first.use == "division" else {}
        return Dependence(first.use, self._places.at(first.pc), first.index, callers, name, times, cycles)

    def _observe(self, given: Input) -> Observation:
        job, request = self._job, request_for(self._job, given)
        seen = checked_observation(job, self._image, self._simulator, [given], request, Watch())
        if given.name in (TIMED_INPUT, WARM_UP_INPUT):
            self._observed[given.name] = seen
        return seen

    def _cycles_of(self, use: SecretUse) -> dict[str, float]:
        """A division's mean cycles on two inputs. A core that goes on meanwhile charges them to a later instruction."""
        if WARM_UP_INPUT not in self._observed:
            self._observe(self._workload.random_input(WARM_UP_INPUT))
        divider, means = self._job.core.costs.div, {}
        addresses = list(self._until_read(use.pc)) if divider.interval > divider.cycles else [use.pc]
        for name, observation in self._observed.items():
            costs = {pc: cycles / times for pc, cycles, times in observation.costs if pc in addresses}
            if use.pc in costs:
                means[name] = sum(costs.values())
        return means

    def _until_read(self, pc: int) -> Iterator[int]:
        """The instruction at `pc`, and those after it up to the first that reads its result."""
        listing = self._places.listing
        result = listing[pc].destination
        yield pc
        for _ in range(_FURTHEST_READER):
            pc += listing[pc].size
            if pc not in listing or not (decoded := listing[pc].decoded):
                return
            yield pc
            if result in (decoded.rs1, decoded.rs2) or listing[pc].mnemonic in ("jal", "jalr"):
                return
