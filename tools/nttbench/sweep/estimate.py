"""A rough weight for each job, which orders a sweep's jobs and moves its progress bar. No figure depends on it."""

from collections.abc import Sequence

from nttbench.records import Job

_SECONDS_TO_BUILD = 0.5
_CYCLES_PER_BUTTERFLY = 1000  # Over all of a job's inputs.
_CYCLES_PER_INSTRUCTION = 4  # That guess is for a core that takes no more.


def weight(job: Job) -> float:
    """Guesses a job's seconds, to an order of magnitude. A product in software takes a step for each bit of q."""
    contract = job.op.contract
    cycles = _CYCLES_PER_BUTTERFLY * contract.steps
    if not job.isa.has("m") and not job.accel:
        cycles *= contract.ring.q.bit_length()
    cycles *= max(1, job.core.costs.alu.cycles // _CYCLES_PER_INSTRUCTION)
    return _SECONDS_TO_BUILD + cycles / job.core.spec.cycles_per_second


def longest_first(jobs: Sequence[Job]) -> list[int]:
    """The jobs' indices in the order to start them in, so that no long job is left to run alone."""
    return sorted(range(len(jobs)), key=lambda index: -weight(jobs[index]))
