"""What a `wrong-result` error says of a function that keeps another contract than the declared one."""

from collections.abc import Iterable
from dataclasses import replace

from nttbench.errors import Refusal
from nttbench.infer.differences import differences, has_stray_places
from nttbench.infer.manifest_text import changed_op_lines, changed_ring_lines, manifest_lines
from nttbench.infer.probe import RawCall
from nttbench.infer.ranges import FoundRange, in_widest_range, seen_output
from nttbench.infer.recognise import recognise
from nttbench.records import RingJob
from nttbench.ring.contract import Contract


def contract_hint(job: RingJob, call: RawCall) -> str | None:
    """Names the differences, and gives the manifest or the lines that declare them, once they pass every edge input."""
    kernel, declared = job.kernel, job.op.contract
    others_need_the_root = bool(len(kernel.ops) > 1 or kernel.tables or kernel.constants)
    try:
        found = recognise(kernel.scheme, declared, call, keep_root=others_need_the_root)
    except Refusal:
        return None
    if found is None or found == declared:
        return None
    if found.kind != declared.kind:
        return other_kind(declared, found)
    said = f"the output is right up to {' and '.join(differences(declared, found))}"
    try:
        finding = in_widest_range(found, lambda wider: FoundRange(seen_output(kernel.scheme, wider, call), "not tried"))
    except Refusal as refusal:
        return f"on random inputs {said}, but not on all:\n  {refusal}"
    if finding.narrowed:
        said += f", and only for inputs in [0, q):\n  {finding.narrowed}"
    if has_stray_places(declared, found):
        said += "\n  so few places usually mean a wrong index"
    return f"{said}\n  if that is meant, {_what_to_declare(job, finding.contract)}"


def other_kind(declared: Contract, found: Contract) -> str:
    """Says that the function is another op."""
    return f"the function computes `{found.kind}`, not `{declared.kind}`; give it with --op {found.kind}"


def _what_to_declare(job: RingJob, found: Contract) -> str:
    declared = job.op.contract
    if job.kernel.has_manifest:
        places = {
            "at its top": changed_ring_lines(declared.ring, found.ring),
            f"in its table [ops.{job.op.name}]": changed_op_lines(declared, found),
        }
        return "set in kernel.toml" + "".join(f"\n  {place}:{_block(keys)}" for place, keys in places.items() if keys)
    first = job.kernel.sources[0]
    lines = manifest_lines([replace(job, op=replace(job.op, contract=found))], first.parent, {})
    return (
        "run this command as `nttbench manifest` with --out FOLDER,\n"
        f"  or save this as kernel.toml beside {first.name}, and give --source that folder:{_block(lines)}"
    )


def _block(lines: Iterable[str]) -> str:
    return "".join(f"\n    {line}" for line in lines if line)
