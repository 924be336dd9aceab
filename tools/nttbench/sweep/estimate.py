"""A rough weight for each job, which orders a sweep's jobs and moves its progress bar. No figure depends on it."""

from collections.abc import Sequence

from nttbench.catalog.whole_schemes import standards
from nttbench.records import Job, RingJob, is_ring_job

_SECONDS_TO_BUILD = 0.5
_CYCLES_PER_BUTTERFLY = 1000  # Over all of a job's inputs.
_CYCLES_PER_INSTRUCTION = 50  # Of one call of a whole scheme, over all of its inputs.
_SHARE_ON_SLOW_CORE = 15  # Such a core runs two of the inputs, and at about an instruction a cycle.


def weight(job: Job) -> float:
    """Guesses a job's seconds, to an order of magnitude."""
    cycles = _ring_cycles(job) if is_ring_job(job) else _whole_cycles(job)
    return _SECONDS_TO_BUILD + cycles * job.core.slowness / job.core.spec.cycles_per_second


def _ring_cycles(job: RingJob) -> int:
    """A product in software takes a step for each bit of q."""
    contract = job.op.contract
    cycles = _CYCLES_PER_BUTTERFLY * contract.steps
    return cycles if job.isa.has("m") or job.accel else cycles * contract.ring.q.bit_length()


def _whole_cycles(job: Job) -> int:
    cycles = _CYCLES_PER_INSTRUCTION * standards()[job.kernel.scheme].instructions
    return cycles // _SHARE_ON_SLOW_CORE if job.core.spec.slow else cycles


def longest_first(jobs: Sequence[Job]) -> list[int]:
    """The jobs' indices in the order to start them in, so that no long job is left to run alone."""
    return sorted(range(len(jobs)), key=lambda index: -weight(jobs[index]))
