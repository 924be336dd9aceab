"""From what the user asked for to a list of jobs. Wrong usage is found here, before anything runs."""

import itertools
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from nttbench import limits
from nttbench.catalog.accels import Unsuited
from nttbench.catalog.cores import Core
from nttbench.catalog.flags import anchored_flags
from nttbench.catalog.kernels.kernel import Kernel
from nttbench.catalog.kernels.ring import RingKernel, why_not_this_shape
from nttbench.catalog.system import System
from nttbench.catalog.whole_schemes import standards
from nttbench.codegen.generate import why_not_generated
from nttbench.errors import UsageError, unknown_name
from nttbench.patterns import as_spelled
from nttbench.records import Job, Options, Site, is_ring_job, is_whole_job
from nttbench.riscv.isa import Isa
from nttbench.sorting import by_op
from nttbench.sweep.select_accels import attach
from nttbench.sweep.select_cores import select_cores
from nttbench.sweep.select_kernels import Candidate, ChosenKernels, select_kernels
from nttbench.sweep.select_shapes import at_each_shape, check_shape_is_used
from nttbench.sweep.select_vectors import at_each_vlen, check_vlen_is_used, why_no_vectors
from nttbench.sweep.selection import DEFAULT_OPS, Selection
from nttbench.wording import first_few

_LEVELS = ("0", "1", "2", "3", "s", "z", "g", "fast")
_MOST_REASONS = 4


@dataclass(frozen=True)
class SweepPlan:
    """The jobs to run. `skipped` gives once each reason for which some were left out.

    `own` are the user's kernels.
    """

    jobs: list[Job]
    skipped: list[str]
    own: list[Kernel]

    def signing(self, messages: int | None) -> "SweepPlan":
        """The plan, in which each job that signs does so for that many further messages."""
        if not messages:
            return self
        from nttbench.workloads.whole.signing import Sign  # Other sweeps start sooner without it.

        if not any(isinstance(job.workload, Sign) for job in self.jobs):
            raise UsageError("--messages is for signing, and no job here signs; try --kernel ml-dsa-44 --op sign")
        jobs = [
            replace(job, options=replace(job.options, messages=messages)) if isinstance(job.workload, Sign) else job
            for job in self.jobs
        ]
        return replace(self, jobs=jobs)

    def proving(self, prove: bool | None, seconds: int | None) -> list[Job]:
        """The jobs with a proof for all, for none, or else for the user's kernels.

        Of a whole scheme, only a transform that was swapped in is proved.
        """
        limit = proof_limit(prove, seconds)

        def is_proved(job: Job) -> bool:
            if is_whole_job(job):
                return job.kernel.swap is not None and bool(prove or job.kernel.swap.is_users)
            return bool(prove) or job.kernel in self.own

        return [replace(job, proof_seconds=limit) if is_proved(job) else job for job in self.jobs]


class _Skip(NamedTuple):
    """Why something is left out. Without a `job`, the reason itself names what."""

    reason: str
    job: str = ""


def proof_limit(prove: bool | None, seconds: int | None) -> int | None:
    """The CPU time of a proof, or None for no proof. One that was not asked for gets less."""
    if prove is False:
        return None
    return seconds or (limits.PROOF_SECONDS if prove else limits.UNASKED_PROOF_SECONDS)


def plan(selection: Selection, beside_builtins: bool = True) -> SweepPlan:
    """Lists every kernel and op on every core, with every compiler, -O level and memory.

    Without `beside_builtins`, a user's kernel or an accelerator brings no built-in software along for comparison.
    """
    cores, options = select_cores(selection), _options(selection)
    kernels = select_kernels(selection, beside_builtins)
    ops = _ops(selection.op, kernels)

    jobs, has_own_job, has_swap = [], False, False
    skipped = [*kernels.skipped, *_without_any(ops, kernels)]
    left_out: dict[str, dict[str, None]] = {}
    for (core, site), option, candidate in itertools.product(cores, options, kernels.candidates):
        for job_or_reason in _jobs_of(candidate, ops, core, site, option, selection, kernels.own):
            if isinstance(job_or_reason, Job):
                jobs.append(job_or_reason)
                has_own_job = has_own_job or candidate.kernel in kernels.own
                has_swap = has_swap or candidate in kernels.swaps
            else:
                left_out.setdefault(job_or_reason.reason, {})[job_or_reason.job] = None
    skipped += [_skipped_line(reason, [name for name in names if name]) for reason, names in left_out.items()]

    lacks_own = kernels.own and not has_own_job
    lacks_accel = selection.accel and not any(job.accel for job in jobs)
    lacks_swap = selection.ntt and not has_swap
    if not jobs or lacks_own or lacks_accel or lacks_swap:
        raise UsageError("\n  ".join(["nothing to measure", *skipped[-_MOST_REASONS:]]))
    check_vlen_is_used(selection.vlen, jobs)
    check_shape_is_used(selection.shape, jobs)
    return SweepPlan(jobs, list(dict.fromkeys(skipped)), kernels.own)


def plan_one(selection: Selection) -> Job:
    """Finds the job of a command that looks at a single one. A ring's op is `ntt` unless another is named."""
    jobs = plan(selection, beside_builtins=False).jobs
    if not selection.op:
        jobs = [job for job in jobs if job.op.name == "ntt" or not is_ring_job(job)] or jobs
    if len(jobs) > 1:
        some = first_few([str(job) for job in jobs])
        raise UsageError(f"this command takes one kernel, op and core, and {len(jobs)} match: {some}")
    return jobs[0]


def _options(selection: Selection) -> list[Options]:
    """One set of options for each compiler and -O level."""
    try:
        cflags = tuple(word for flags in selection.cflags for word in shlex.split(flags))
    except ValueError as error:
        raise UsageError(f"--cflags: {error}") from None
    cflags = anchored_flags(cflags, Path.cwd())
    levels = [level.removeprefix("-").removeprefix("O") for level in selection.opt] or ["2"]
    for level in levels:
        if level not in _LEVELS:
            raise UsageError(f"unknown -O level '{level}'; choose from {', '.join(f'-O{x}' for x in _LEVELS)}")
    march = Isa.parse(selection.march) if selection.march else None
    compilers: list[str | None] = [*dict.fromkeys(selection.compiler)] or [None]
    return [
        Options(f"-O{level}", cflags, march, compiler, selection.edges, selection.max_cycles)
        for compiler in compilers
        for level in dict.fromkeys(levels)
    ]


def _ops(asked: Sequence[str], kernels: ChosenKernels) -> list[str]:
    """The names of the ops to measure. A user's kernel decides which exist, and built-in ones stand beside it."""
    deciding = kernels.own or [candidate.kernel for candidate in kernels.candidates]
    if not deciding:
        return []
    offered = list(dict.fromkeys(name for kernel in deciding for name in kernel.ops))
    asked = [as_spelled(name, offered) for name in asked]
    for name in asked:
        if name not in offered:
            raise _unknown_op(name, offered, deciding, bool(kernels.own))
    of_rings = [name for name in offered if any(isinstance(k, RingKernel) and name in k.ops for k in deciding)]
    of_whole_schemes = [name for kernel in deciding if not isinstance(kernel, RingKernel) for name in kernel.ops]
    return sorted(set(asked or [*(_usual_ops(of_rings, kernels) or of_rings), *of_whole_schemes]), key=by_op)


def _unknown_op(name: str, offered: list[str], kernels: list[Kernel], has_own: bool) -> UsageError:
    """Names a whole scheme or a ring that has the op, unless the user's kernel is meant to."""
    owner = next((scheme.id for scheme in standards().values() if name.lower() in scheme.functions), None)
    if owner and not has_own:
        return UsageError(f"none of these kernels has the op {name.lower()}; a whole scheme such as {owner} does")
    if not has_own and not any(isinstance(kernel, RingKernel) for kernel in kernels):
        return standards()[kernels[0].scheme].unknown_op(name)
    on_request = [] if has_own else [op for scheme in standards().values() for op in scheme.functions]
    return unknown_name("op", name, [*offered, *on_request])


def _usual_ops(offered: list[str], kernels: ChosenKernels) -> list[str]:
    """The two transforms, and the ops of each accelerator that has neither. If no accelerator has one, only theirs."""
    transforms = [name for name in DEFAULT_OPS if name in offered]
    others = [driver.kernel for driver in kernels.drivers if driver.kernel.ops.keys().isdisjoint(DEFAULT_OPS)]
    if kernels.own or not others:
        return transforms
    their_ops = [name for kernel in others for name in kernel.ops]
    return their_ops if len(others) == len(kernels.drivers) else transforms + their_ops


def _without_any(ops: list[str], kernels: ChosenKernels) -> list[str]:
    """A line for each accelerator and kernel that has none of these ops, unless only a wildcard chose its ring."""
    named = [(accel.name, driver) for driver, accel in kernels.drivers if accel]
    for kernel, accel in kernels.candidates:
        is_asked_for = not accel and kernel.scheme in kernels.named_schemes
        if is_asked_for or not isinstance(kernel, RingKernel):
            named.append((kernel.id, kernel))
    return [
        f"{name} has no {' or '.join(ops)}, only {', '.join(kernel.ops)}"
        for name, kernel in named
        if kernel.ops.keys().isdisjoint(ops)
    ]


def _jobs_of(
    candidate: Candidate,
    ops: list[str],
    core: Core,
    site: Site,
    options: Options,
    selection: Selection,
    own: list[Kernel],
) -> Iterator[Job | _Skip]:
    """Yields a job for each of these ops that the kernel has, or else the reason why it cannot run on this core."""
    kernel, system = candidate.kernel, System(core)
    if candidate.accel:
        try:
            kernel, system = attach(core, candidate.accel, kernel)
        except Unsuited as unsuited:
            yield _Skip(str(unsuited))
            return
    for name in (name for name in ops if name in kernel.ops):
        for op in at_each_shape(kernel, name, selection.shape, own):
            for job in at_each_vlen(Job(kernel, op, core, options, system.accel, site), selection.vlen):
                reason = _why_not_run(job)
                yield _Skip(reason, str(job)) if reason else job


def _skipped_line(reason: str, jobs: list[str]) -> str:
    """Gives a reason once for all its jobs."""
    if len(jobs) > 1:
        return f"{len(jobs)} jobs ({first_few(jobs)}): {reason}"
    return ": ".join([*jobs, reason])


def _why_not_run(job: Job) -> str | None:
    needed = job.kernel.isa
    if job.march.xlen != job.isa.xlen:
        return f"--march {job.options.march} does not suit a {job.isa} core"
    if needed and (needed.xlen != job.isa.xlen or not all(map(job.isa.has, needed.extensions))):
        return f"the kernel needs {needed}, and the core is {job.isa}"
    misshapen = why_not_this_shape(job.kernel, job.op) if is_ring_job(job) else None
    of_parts = (_why_not_run(job.of_part(part)) for part in job.kernel.parts if part.wanted)
    return why_no_vectors(job) or misshapen or why_not_generated(job) or next(filter(None, of_parts), None)
