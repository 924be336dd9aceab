"""A tuned kernel as an assembly file and a C header that need nothing else."""

import re
from collections.abc import Sequence
from pathlib import Path

from nttbench.catalog.kernels import MANIFEST, Kernel, Op, builtin_kernels, load_manifest
from nttbench.catalog.schemes import builtin_schemes, find_scheme
from nttbench.codegen.assembly import wrapped
from nttbench.codegen.functions import describe
from nttbench.codegen.listing import SIGNATURE, caveats
from nttbench.codegen.machine import Machine
from nttbench.codegen.tuned import arithmetic_for, tuned_source
from nttbench.errors import UsageError, unknown_name
from nttbench.files import write_atomically
from nttbench.isa import Isa
from nttbench.ring.ring import Ring


def find_tuned(name: str) -> Kernel:
    """By its id, or by the path of a manifest that names a generator."""
    path = Path(name) / MANIFEST if Path(name).is_dir() else Path(name)
    if path.suffix == ".toml":
        kernels = load_manifest(path, [*builtin_schemes().values()])
        if len(kernels) != 1 or not kernels[0].generator:
            raise UsageError(f"{path} must have a `generator` and exactly one scheme (docs/tuned-kernels.md)")
        return kernels[0]
    tuned = {k.id: k for k in builtin_kernels([find_scheme(name.partition("/")[0])]) if k.generator}
    if name not in tuned:
        hint = f"export {' or '.join(tuned)}" if tuned else "its scheme has none"
        raise UsageError(f"'{name}' is not a tuned kernel; {hint}")
    return tuned[name]


def exported_files(kernel: Kernel, isa: Isa, op_names: Sequence[str], prefix: str | None) -> dict[str, str]:
    """Text by file name. The prefix names the files, and starts the name of each function."""
    prefix = re.sub(r"\W", "_", kernel.id, flags=re.ASCII) if prefix is None else prefix
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", prefix):
        raise UsageError(f"--prefix must be a C identifier, such as my_kem, not '{prefix}'")
    for name in op_names:
        if name not in kernel.ops:
            raise unknown_name("op", name, kernel.ops)
    ops = {f"{prefix}_{name}": kernel.ops[name] for name in op_names or kernel.ops}
    return {f"{prefix}.S": tuned_source(kernel, ops, isa), f"{prefix}.h": _header(kernel, ops, isa, prefix.upper())}


def write_files(files: dict[str, str], folder: Path) -> list[Path]:
    """Replaces only files that an export wrote."""
    for place in (folder, *folder.parents):
        if place.exists() and not place.is_dir():
            raise UsageError(f"--out names the folder for the two files, but {place} is a file")
    paths = [folder / name for name in files]
    for path in paths:
        if path.exists() and (path.is_dir() or SIGNATURE.encode() not in path.read_bytes()):
            raise UsageError(f"{path} exists, and nttbench did not write it; choose another --out or --prefix")
    for path in paths:
        write_atomically(path, files[path.name].encode())
    return paths


def _header(kernel: Kernel, ops: dict[str, Op], isa: Isa, macro: str) -> str:
    machine, ring, element = Machine.of(isa), kernel.ring, kernel.element.name
    about = f"{kernel.id} for {machine}, in Z_q[X]/(X^n + 1) with psi = {ring.psi}."
    prototypes = []
    for symbol, op in ops.items():
        const = "const " * (op.contract.kind == "pointwise")
        arrays = [f"{element} c", f"{const}{element} a", f"{const}{element} b"] if "b" in op.args else [f"{element} a"]
        parameters = ", ".join(f"{array}[{macro}_N]" for array in arrays)
        prototypes.append(f"{_comment(describe(op.contract))}\nvoid {symbol}({parameters});\n")
    return "\n".join(
        [
            f"/* {SIGNATURE} */",
            _comment(f"{about}\n{_slots(ring)}\n{caveats(arithmetic_for(kernel, machine))}"),
            f"#ifndef {macro}_H\n#define {macro}_H\n\n#include <stdint.h>\n",
            f"#define {macro}_N {ring.n}\n#define {macro}_Q {ring.q}\n",
            '#ifdef __cplusplus\nextern "C" {\n#endif\n',
            *prototypes,
            "#ifdef __cplusplus\n}\n#endif\n\n#endif\n",
        ]
    )


def _slots(ring: Ring) -> str:
    """Which transform it is. Only a complete one can be in natural order."""
    degree, layers, rev = ring.degree, ring.layers, f"rev{ring.layers}"
    about = f"The transform has {layers} layers, and psi has order {2 * ring.slots}. {rev} reverses {layers} bits."
    if degree == 1:
        return (
            f"{about}\nEntry i is a(psi^(2 {rev}(i) + 1)) in bit-reversed order, and a(psi^(2i + 1)) in natural order."
        )
    return (
        f"{about}\nSlot i is a mod X^{degree} - psi^(2 {rev}(i) + 1), "
        f"in entries {degree}i to {degree}i + {degree - 1}, with the constant term first."
    )


def _comment(text: str) -> str:
    return "/* " + "\n * ".join(wrapped(text.replace("*/", "* /"))) + " */"
