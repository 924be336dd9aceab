"""The generated code of a part. It is kept, since the same part goes into the images of many ops and schemes."""

from dataclasses import dataclass

from nttbench.cache import Cache
from nttbench.codegen.destination import Destination
from nttbench.codegen.generate import generated_sources, indexes_tables_by_data
from nttbench.files import code_digest, digest, exclusive
from nttbench.records import Job


@dataclass(frozen=True)
class GeneratedCode:
    """The text of each generated file by name, and whether data indexes a table of the kernel."""

    files: dict[str, str]
    data_indexed_tables: bool


_TUNED = Cache("tuned", GeneratedCode)


def generated_code(job: Job) -> GeneratedCode:
    """What is generated for this job. Only tuned code is worth looking up."""
    if not job.kernel.generator:
        return _generate(job)
    code = code_digest("codegen", "ring", "riscv", "timing")
    key = digest(job.kernel, job.op, Destination.of(job.core, job.march).key, code)
    with exclusive(key):
        known = _TUNED.load(key)
        if known is None:
            known = _generate(job)
            _TUNED.store(key, known)
        return known


def _generate(job: Job) -> GeneratedCode:
    return GeneratedCode(generated_sources(job), indexes_tables_by_data(job))
