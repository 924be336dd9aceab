"""From the jobs of a user's functions to the text of a manifest that has been checked. Start reading here."""

import functools
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from nttbench import limits
from nttbench.adopt.calling import Given, find_call, with_call
from nttbench.adopt.examine import examine
from nttbench.backends.backend import Backend
from nttbench.backends.registry import backend_for, edge_checker
from nttbench.catalog.kernels.loading import load_kernel
from nttbench.catalog.schemes import find_scheme
from nttbench.errors import Refusal, UsageError
from nttbench.image.build import build_image
from nttbench.infer.differences import differences, has_stray_places
from nttbench.infer.hint import other_kind
from nttbench.infer.manifest_text import manifest_lines, range_text
from nttbench.infer.ranges import Finding, in_widest_range, safe_bound
from nttbench.measure.calls import call_on_every_input
from nttbench.records import RingJob
from nttbench.results import without_paths
from nttbench.ring.contract import TAKES_SLOTS, Contract, Kind
from nttbench.ring.order import Permutation


@dataclass(frozen=True)
class Adoption:
    """The text of a manifest, and what its comments say of each op."""

    text: str
    notes: dict[str, list[str]]


def adopt(
    jobs: Sequence[RingJob],
    given: Mapping[str, Given],
    path: Path,
    proof_seconds: int | None,
    status: Callable[[str], None],
) -> Adoption:
    """Makes the manifest that is to lie at `path`. The jobs differ only in their op. Raises Refusal."""
    first = jobs[0]
    backend = edge_checker(first.system, first.site) or backend_for(first.system, first.site)
    adopted: list[RingJob] = []
    notes = {}
    for job in sorted(jobs, key=lambda job: get_args(Kind).index(job.op.contract.kind)):
        status(f"{job.op.name}: running {job.op.symbol}")
        start, settled = job, given[job.op.name]
        if adopted:
            start, settled = _like_earlier(job, adopted[0].op.contract), replace(settled, shared=True)
        done, finding = _adopt_op(start, backend, settled, proof_seconds)
        adopted.append(done)
        notes[job.op.name] = _notes(job.op.contract, finding)
    text = "\n".join(manifest_lines(adopted, path.parent, notes)) + "\n"
    status("checking the manifest")
    _verify(text, path, first, backend)
    return Adoption(text, notes)


def _like_earlier(job: RingJob, earlier: Contract) -> RingJob:
    """The job with the ring and type of an earlier op. Where it takes slots, the order of that op is tried first."""
    contract = replace(job.op.contract, ring=earlier.ring, element=earlier.element)
    slots = earlier.input_order if earlier.kind in TAKES_SLOTS else earlier.output_order
    if contract.kind in TAKES_SLOTS and isinstance(slots, Permutation):
        contract = replace(contract, input_order=slots)
    return with_call(job, job.op.args, contract)


def _adopt_op(job: RingJob, backend: Backend, given: Given, proof_seconds: int | None) -> tuple[RingJob, Finding]:
    recognised = find_call(job, backend, given)
    op, declared = recognised.job.op, job.op.contract
    if op.contract.kind != declared.kind:
        raise Refusal("wrong-result", f"{op.symbol}: {other_kind(declared, op.contract)}")
    if given.shared and op.contract.ring != declared.ring:
        raise Refusal(
            "wrong-result",
            f"{op.symbol} has {op.contract.ring.layers} layers, and the other ops have {declared.ring.layers}\n"
            "  a kernel has one number of layers, so make a manifest for each",
        )
    check = functools.partial(examine, recognised, backend, proof_seconds)
    try:
        finding = Finding(op.contract, check(op.contract)) if given.input else in_widest_range(op.contract, check)
    except Refusal as refusal:
        raise Refusal(
            refusal.cause,
            f"{op.symbol} computes {op.name} on random inputs, but not on all\n  {refusal}\n"
            "  that is usually an overflow or a missing reduction; if it is meant, give --input-range",
        ) from None
    bounded = replace(finding.contract, output=safe_bound(finding.contract, finding.output))
    return with_call(job, op.args, bounded), finding


def _notes(usual: Contract, finding: Finding) -> list[str]:
    found, notes = finding.contract, []
    if departures := differences(usual, found):
        notes.append(f"It is the scheme's {found.kind} up to {' and '.join(departures)}.")
    if has_stray_places(usual, found):
        notes.append("Check that order: so few places usually mean a wrong index.")
    if finding.narrowed:
        wider = range_text(usual.input, found.ring.q)
        notes.append(f"It needs inputs in [0, q). In the scheme's {wider}, {finding.narrowed}.")
    if not finding.output.not_proved:
        return [*notes, "The result and the output range are proved for every input."]
    return [
        *notes,
        f"The output range is not proved: tests saw {finding.output.bounds}, which is rounded outwards.",
        f"There is no proof, as {without_paths(finding.output.not_proved)}.",
    ]


def _verify(text: str, path: Path, job: RingJob, backend: Backend) -> None:
    """Loads the text as `bench` will, with none of the options that it replaces, and checks each op as `bench` does."""
    if len(text.encode()) > limits.MANIFEST_BYTES:
        raise UsageError(f"the manifest would take more than {limits.MANIFEST_BYTES:,} bytes; make one for each op")
    options = replace(job.options, cflags=(), march=None, edges="all")
    with _standing(path.parent):
        kernel = load_kernel(path, tomllib.loads(text), find_scheme(job.kernel.scheme))
        for op in kernel.ops.values():
            loaded = replace(job, kernel=kernel, op=op, options=options)
            try:
                call_on_every_input(loaded, build_image(loaded), backend, lambda _: None)
            except Refusal as refusal:
                raise Refusal(refusal.cause, f"{op.symbol} fails with the manifest for it: {refusal}") from None


@contextmanager
def _standing(folder: Path) -> Iterator[None]:
    """Makes a missing folder for the while, since the paths of a manifest lead through its own."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        for path in missing:
            with suppress(OSError):
                path.rmdir()
