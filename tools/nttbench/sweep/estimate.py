"""A rough weight for each job, which orders a sweep's jobs and moves its progress bar. No figure depends on it."""

from collections.abc import Sequence

from nttbench.catalog.whole_schemes import standards
from nttbench.records import Job, RingJob, is_ring_job

_SECONDS_TO_BUILD = 0.5
_CYCLES_PER_BUTTERFLY = 1000  # Over all of a job's inputs.
_CYCLES_PER_INSTRUCTION = 4
_WHOLE_INPUTS = 6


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
    """A slow core runs only the warm-up input and the timed one."""
    calls = (2 if job.core.spec.slow else _WHOLE_INPUTS) + (job.options.messages or 0)
    return calls * _CYCLES_PER_INSTRUCTION * standards()[job.kernel.scheme].instructions


def longest_first(jobs: Sequence[Job]) -> list[int]:
    """The jobs' indices in the order to start them in, so that no long job is left to run alone."""
    return sorted(range(len(jobs)), key=lambda index: -weight(jobs[index]))
