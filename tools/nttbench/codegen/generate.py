"""All the source code that is generated for one op of a kernel."""

from dataclasses import replace

from nttbench.codegen.bounds import NoPlan
from nttbench.codegen.destination import Destination
from nttbench.codegen.tables import table_sources
from nttbench.codegen.tuned import routine_for, suitable_arithmetics, tuned_source
from nttbench.records import Job, is_ring_job


def generated_sources(job: Job) -> dict[str, str]:
    """The text of each generated file, by name. The .c and .S files are compiled with the kernel's own."""
    if not is_ring_job(job):
        return {"tuned.S": _permutation(job)} if job.kernel.generator else {}
    kernel, op = job.kernel, job.op
    tuned = {"tuned.S": tuned_source(kernel, {op.symbol: op}, _destination(job))} if kernel.generator else {}
    return table_sources(replace(kernel, shape=op.shape or kernel.shape)) | tuned


def why_not_generated(job: Job) -> str | None:
    """Why a tuned kernel cannot be written. Only code for register pairs can be too large, so only that is tried."""
    if not job.kernel.generator:
        return None
    try:
        if not is_ring_job(job):
            from nttbench.codegen.keccak.source import check_permutation

            check_permutation(job.kernel, job.op)
        elif all(each.limbs > 1 for each in suitable_arithmetics(job.kernel, job.op, _destination(job))):
            routine_for(job.op.symbol, job.kernel, job.op, _destination(job))
    except NoPlan as refusal:
        return refusal.message
    return None


def indexes_tables_by_data(job: Job) -> bool:
    """Whether data indexes a table, by the manifest or by a tuned kernel's arithmetic on this core."""
    if job.kernel.data_indexed_tables or not job.kernel.generator or not is_ring_job(job):
        return job.kernel.data_indexed_tables
    return routine_for(job.op.symbol, job.kernel, job.op, _destination(job)).arithmetic.indexes_by_data


def _permutation(job: Job) -> str:
    from nttbench.codegen.keccak.source import keccak_source  # A sweep of rings starts sooner without it.

    return keccak_source(job.kernel, job.op.symbol, _destination(job))


def _destination(job: Job) -> Destination:
    return Destination.of(job.core, job.march)
