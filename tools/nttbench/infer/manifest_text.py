"""Writes a kernel and its contracts as the lines of a kernel.toml."""

import json
import os
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from nttbench.catalog.kernels.manifest import KernelSection
from nttbench.catalog.kernels.ring import RingOp
from nttbench.catalog.schemes import find_scheme
from nttbench.records import RingJob
from nttbench.ring.contract import Contract, Limbs
from nttbench.ring.formula import Interval
from nttbench.ring.order import Order, Permutation, bits_of
from nttbench.ring.ring import Ring

_WIDTH = 112
_CONTROL = re.compile("[\x00-\x1f\x7f]")  # TOML allows none in a comment.
_LARGEST_MULTIPLE = 1 << 12  # Of q, in a range.


def manifest_lines(jobs: Sequence[RingJob], folder: Path, comments: Mapping[str, Sequence[str]]) -> list[str]:
    """The manifest in this folder for jobs that differ only in their op. `comments` go above an op, by its name."""
    lines = _lines(_kernel_keys(jobs[0], folder))
    for op in (job.op for job in jobs):
        remarks = (
            line for text in comments.get(op.name, ()) for line in textwrap.wrap(_CONTROL.sub(" ", text), _WIDTH)
        )
        lines += ["", *(f"# {line}" for line in remarks), f"[ops.{op.name}]", *_lines(_op_keys(op))]
    return lines


def changed_ring_lines(declared: Ring, found: Ring) -> list[str]:
    """The lines at the top of a manifest that make one ring the other."""
    return _lines(_ring_keys(declared, found))


def changed_op_lines(declared: Contract, found: Contract) -> list[str]:
    """The lines in an op's table that make one contract the other."""
    before = _contract_keys(declared)
    return _lines({key: value for key, value in _contract_keys(found).items() if value != before.get(key)})


def range_text(bounds: Interval, q: int) -> str:
    """The range as a manifest writes it, with multiples of q where it has them."""

    def multiple(value: int) -> str | None:
        count, rest = divmod(value, q)
        if rest or not 0 < abs(count) <= _LARGEST_MULTIPLE:
            return None
        return {1: "q", -1: "-q"}.get(count, f"{count}q")

    below, above = multiple(bounds.low - 1), multiple(bounds.high + 1)
    return (f"({below}, " if below else f"[{bounds.low}, ") + (f"{above})" if above else f"{bounds.high}]")


def _kernel_keys(job: RingJob, folder: Path) -> dict[str, str]:
    kernel, contract = job.kernel, job.op.contract
    keys = {"name": _string(kernel.name), "scheme": _string(kernel.scheme)}
    keys |= _ring_keys(find_scheme(kernel.scheme).ring, contract.ring)
    if not isinstance(contract.element, Limbs):
        keys["element"] = _string(contract.element.name)
    if job.options.march:
        keys["isa"] = _string(str(job.options.march))
    keys["sources"] = _list(_path(source, folder) for source in kernel.sources)
    if kernel.include:
        keys["include"] = _list(_path(path, folder) for path in kernel.include)
    flags = [*job.options.cflags]
    for define in kernel.defines:
        name, has_value, value = define.partition("=")
        if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            keys[f"defines.{name}"] = _string(value if has_value else "1")
        else:  # A macro with parameters is no key.
            flags.insert(0, f"-D{define}")
    if flags:
        keys["flags"] = _list(map(_string, flags))
    if kernel.stack_limit != KernelSection.model_fields["stack_limit"].default:
        keys["stack_limit"] = str(kernel.stack_limit)
    return keys


def _ring_keys(declared: Ring, found: Ring) -> dict[str, str]:
    keys = {}
    if found.layers != declared.layers:
        keys["layers"] = str(found.layers)
    if found != declared.with_layers(found.layers):
        keys["psi"] = str(found.psi)
    return keys


def _op_keys(op: RingOp) -> dict[str, str]:
    args = _list(_string(arg) if isinstance(arg, str) else str(arg) for arg in op.args)
    return {"symbol": _string(op.symbol), "args": args, **_contract_keys(op.contract)}


def _contract_keys(contract: Contract) -> dict[str, str]:
    q = contract.ring.q
    keys = {"input": _string(range_text(contract.input, q))}
    if contract.output:
        keys["output"] = _string(range_text(contract.output, q))
    return keys | {
        "input_order": _order(contract.input_order),
        "output_order": _order(contract.output_order),
        "scale": f"{contract.scale}{_as_power_of_two(contract.scale, q)}",
        "cyclic": json.dumps(contract.cyclic),
    }


def _order(order: Order) -> str:
    if not isinstance(order, Permutation):
        return _string(order)
    if bits := bits_of(order.entries):
        return f"{{ bits = {[*bits]} }}"
    rows = textwrap.wrap(", ".join(map(str, order.entries)), _WIDTH)
    return f"[{rows[0]}]" if len(rows) == 1 else "\n".join(["[", *(f"  {row}" for row in rows), "]"])


def _as_power_of_two(value: int, q: int) -> str:
    exponents = sorted(range(-80, 81), key=abs) if value > 1 else []
    return next((f"  # 2^{exponent} mod q" for exponent in exponents if pow(2, exponent, q) == value), "")


def _path(path: Path, folder: Path) -> str:
    """The way from the folder to the path, or the whole path if the two share only the root.

    A link to a file stays, since the compiler looks for headers beside the link.
    """
    real, start = path.resolve() if path.is_dir() else path.parent.resolve() / path.name, folder.resolve()
    is_near = os.path.commonpath([real, start]) != real.anchor
    return _string(os.path.relpath(real, start) if is_near else str(real))


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _list(items: Iterable[str]) -> str:
    listed = list(items)
    line = f"[{', '.join(listed)}]"
    return line if len(line) <= _WIDTH else "\n".join(["[", *(f"  {item}," for item in listed), "]"])


def _lines(keys: Mapping[str, str]) -> list[str]:
    return [line for key, value in keys.items() for line in f"{key} = {value}".split("\n")]
