import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from nttbench import limits, outputs, seals
from nttbench.adopt.adopt import adopt
from nttbench.adopt.calling import Given
from nttbench.catalog.kernels.kernel import MANIFEST
from nttbench.catalog.kernels.loading import builtin_kernels
from nttbench.catalog.kernels.ring import read_arguments
from nttbench.catalog.manifest import inside
from nttbench.catalog.schemes import find_scheme
from nttbench.cli.console import say
from nttbench.cli.options import ProofSeconds, Texts, selecting, spelling
from nttbench.cli.single import ring_job
from nttbench.errors import Refusal, UsageError
from nttbench.records import RingJob
from nttbench.ring import formula
from nttbench.ring.contract import Element
from nttbench.ring.matrix import MATRIX_KINDS
from nttbench.sweep.batch import require_tools
from nttbench.sweep.plan import plan, proof_limit
from nttbench.sweep.selection import DEFAULT_OPS, Selection

# What a manifest cannot hold, and `bench` must be given again.
_SETTINGS_OF_A_RUN = ("core", "opt", "compiler", "accel", "vlen", "boom_sim", "chipyard", "board", "port", "max_cycles")


@selecting
def command(
    selection: Selection,
    out: Annotated[Path, Option(metavar="FOLDER", help="Where kernel.toml goes.")],
    args: Annotated[
        Texts, Option(metavar="LIST", help="Such as 'a,&zetas,q', one for each --symbol; the usual ones are tried.")
    ] = None,
    input_range: Annotated[
        Texts, Option(metavar="RANGE", help="Such as '[-q/2, q/2]', for all ops or one for each.")
    ] = None,
    prove: Annotated[bool, Option("--prove/--no-prove", help="Try to prove the result and the output range.")] = True,
    seconds: ProofSeconds = limits.PROOF_SECONDS,
) -> None:
    """Run your functions, work out what they compute, and write a kernel.toml for them.

    It finds the arguments, element type, layers, root, orders, scale and ranges. A function that is no transform or
    product gets no manifest.
    """
    path = out if out.suffix == ".toml" else out / MANIFEST
    outputs.claim(path, seals.TOML)
    jobs = _jobs(selection, path.resolve().parent.name)
    lists, ranges = _for_each("--args", args, jobs), _for_each("--input-range", input_range, jobs)
    given = {job.op.name: _given(job, *texts) for job, *texts in zip(jobs, lists, ranges, strict=True)}
    require_tools(jobs)
    try:
        adoption = adopt(jobs, given, outputs.followed(path), proof_limit(prove, seconds), say)
    except Refusal as refusal:
        raise Refusal(refusal.cause, f"no manifest: {refusal}") from None
    outputs.write_texts({path: adoption.text}, seals.TOML)
    for op, notes in adoption.notes.items():
        say("\n  ".join([f"\n{op}:", *notes]))
    say(f"\nMeasure it with\n  {_bench_command(selection, jobs, out)}")
    print(path)


def _jobs(selection: Selection, folder_name: str) -> list[RingJob]:
    """One job for each --symbol, in order. The kernel takes the folder's name, unless a built-in one has it."""
    if not selection.source or any(path.is_dir() or path.suffix == ".toml" for path in selection.source):
        raise UsageError("give the source files with --source, and each function with --symbol (docs/kernels.md)")
    ops = [op.lower() for op in selection.op or DEFAULT_OPS]
    if not set(ops).isdisjoint(MATRIX_KINDS):
        raise UsageError(
            "this command does not work out `dot` or `matvec`; write their keys as in docs/matrix-products.md"
        )
    if len(set(ops)) < len(ops):
        raise UsageError("a manifest has one function for each op; give each --op once")
    planned = plan(selection, beside_builtins=False)
    jobs = [ring_job(job, "manifest") for job in planned.jobs if not job.kernel.has_manifest]
    if len(jobs) != len(selection.symbol):
        raise UsageError("\n  ".join(["this command takes one core, scheme, compiler and -O level", *planned.skipped]))
    jobs.sort(key=lambda job: ops.index(job.op.name))
    taken = [kernel.name for kernel in builtin_kernels([find_scheme(jobs[0].kernel.scheme)])]
    name = selection.name or (jobs[0].kernel.name if folder_name in taken else folder_name)
    return [replace(job, kernel=replace(job.kernel, name=name)) for job in jobs]


def _for_each(option: str, texts: Texts, jobs: Sequence[RingJob]) -> Sequence[str | None]:
    """The value of an option for each job. A single one holds for all."""
    if not texts or len(texts) == 1:
        return [texts[0] if texts else None] * len(jobs)
    if len(texts) != len(jobs):
        raise UsageError(f"give {option} once, or once for each --symbol")
    return texts


def _given(job: RingJob, args: str | None, valid: str | None) -> Given:
    contract, given = job.op.contract, Given()
    if args is not None:
        with inside("--args"):
            given = replace(given, args=read_arguments([arg.strip() for arg in args.split(",")], contract))
    if valid is not None:
        with inside("--input-range"):
            bounds = formula.interval(valid, contract.ring)
            if 0 not in bounds or 1 not in bounds:
                raise UsageError(f"{valid} must hold 0 and 1, which the function is tried on")
            if not any(element.range.covers(bounds) for element in (contract.element, Element("int64_t"))):
                raise UsageError(f"{valid} fits no element type")
        given = replace(given, input=bounds)
    return given


def _bench_command(selection: Selection, jobs: Sequence[RingJob], source: Path) -> str:
    words = ["nttbench", "bench"]
    for name in _SETTINGS_OF_A_RUN:
        values = getattr(selection, name, None) or ()
        for value in values if isinstance(values, list | tuple) else [values]:
            words += [spelling(name), str(value)]
    ops = [word for job in jobs for word in ("--op", job.op.name)]
    return shlex.join([*words, "--source", str(source), *ops])
