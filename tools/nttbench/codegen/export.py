"""A tuned kernel as an assembly file and a C header that need nothing else."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from nttbench import outputs, seals
from nttbench.catalog.cores import Core, typical_core
from nttbench.catalog.kernels.kernel import MANIFEST
from nttbench.catalog.kernels.loading import builtin_kernels, load_manifest
from nttbench.catalog.kernels.ring import RingKernel, RingOp, why_not_this_shape
from nttbench.catalog.schemes import builtin_schemes, find_scheme
from nttbench.codegen.declarations import c_comment, check_prefix, prototype, usual_prefix
from nttbench.codegen.destination import Destination
from nttbench.codegen.emit import SIGNATURE, caveats
from nttbench.codegen.libraries.guards import library_guards
from nttbench.codegen.tuned import routine_for, tuned_source
from nttbench.errors import UsageError, unknown_name
from nttbench.patterns import as_spelled
from nttbench.ring.matrix import MatrixShape
from nttbench.ring.ring import Ring
from nttbench.riscv.isa import Isa

# From an assembly file and its ops, by symbol, to a sentence on each function that is proved.
ExportProver = Callable[[str, Mapping[str, RingOp]], Mapping[str, str]]

_UNPROVED = "This function is not proved. Only the generator that wrote it is tested."


def find_destination(cores: Sequence[Core], isa_name: str | None, data_indexed_tables: bool) -> Destination:
    """What --core and --isa stand for. Data may index tables only if asked to, or if the core has no caches.

    Without a core, code is tuned for a typical one of the ISA. Of several variants, it is tuned for the first.
    """
    if not cores:
        if isa_name is None:
            raise UsageError("name your core, as in --core picorv32-im, or its instruction set, as in --isa rv32im")
        isa = Isa.parse(isa_name)
        return Destination(isa, typical_core(isa), data_indexed_tables)
    isa = cores[0].isa if isa_name is None else Isa.parse(isa_name)
    for core in cores:
        if isa_name is None and (core.isa.xlen, core.isa.has("m")) != (isa.xlen, isa.has("m")):
            raise UsageError(
                f"{cores[0].name} and {core.name} differ in their instruction set; choose one with --isa, "
                "or with --core FOLDER:VARIANT"
            )
        if core.isa.xlen != isa.xlen or (isa.has("m") and not core.isa.has("m")):
            raise UsageError(f"{core.name} is {core.isa}, and cannot run code for {isa}")
    return Destination(isa, cores[0], data_indexed_tables or all(map(_has_no_caches, cores)))


def _has_no_caches(core: Core) -> bool:
    """Whether the core is known to have none. Spike stands for any core, so it says nothing about caches."""
    return core.has_rtl and not core.may_have_caches


def forgoes_tables(kernel: RingKernel, destination: Destination) -> bool:
    """Whether the export differs from the kernel that `bench` measures, which lets data index its tables."""
    measured = Destination.of(destination.core, destination.isa)
    if destination.may_index_by_data or not measured.may_index_by_data:
        return False
    op = next(iter(kernel.ops.values()))
    return routine_for(op.symbol, kernel, op, measured).arithmetic.indexes_by_data


def find_tuned(name: str) -> RingKernel:
    """The tuned kernel with this id, or that of a manifest which names a generator."""
    path = Path(name) / MANIFEST if Path(name).is_dir() else Path(name)
    if path.suffix == ".toml":
        kernels = load_manifest(path, [*builtin_schemes().values()])
        if len(kernels) != 1 or not isinstance(kernels[0], RingKernel) or not kernels[0].generator:
            raise UsageError(f"{path} must have a `generator` and exactly one ring's scheme (docs/tuned-kernels.md)")
        return kernels[0]
    tuned = {k.id: k for k in builtin_kernels([find_scheme(name.partition("/")[0])]) if k.generator}
    if name not in tuned:
        hint = f"export {' or '.join(tuned)}" if tuned else "its scheme has none"
        raise UsageError(f"'{name}' is not a tuned kernel; {hint}")
    return tuned[name]


def exported_files(
    kernel: RingKernel,
    destination: Destination,
    op_names: Sequence[str],
    prefix: str | None,
    prove: ExportProver | None = None,
    shape: MatrixShape | None = None,
) -> dict[str, str]:
    """The text of both files, by name. The prefix names the files, and starts the name of each function.

    Matrix products are written only if they are named, or if the kernel has nothing else.
    """
    prefix = usual_prefix(kernel) if prefix is None else prefix
    check_prefix(prefix)
    op_names = [as_spelled(name, kernel.ops) for name in op_names]
    for name in op_names:
        if name not in kernel.ops:
            raise unknown_name("op", name, kernel.ops)
    usual = [name for name, op in kernel.ops.items() if not op.shape] or list(kernel.ops)
    ops = {f"{prefix}_{name}": _shaped(kernel, kernel.ops[name], shape) for name in op_names or usual}
    if shape and not any(op.shape for op in ops.values()):
        raise UsageError("--shape goes with --op dot or --op matvec")
    source = tuned_source(kernel, ops, destination)
    header = _header(kernel, ops, destination, prefix.upper(), prove(source, ops) if prove else {})
    return {f"{prefix}.S": source, f"{prefix}.h": header}


def _shaped(kernel: RingKernel, op: RingOp, shape: MatrixShape | None) -> RingOp:
    shaped = op.with_shape(shape or kernel.shape)
    if reason := why_not_this_shape(kernel, shaped):
        raise UsageError(f"{kernel.id} {shaped.label}: {reason}")
    return shaped


def claim_files(files: dict[str, str], folder: Path) -> None:
    """Refuses now what `write_files` would refuse after a long proof."""
    outputs.claim_texts(_placed(files, folder), seals.C_SOURCE)


def write_files(files: dict[str, str], folder: Path) -> list[Path]:
    """Writes the files into the folder, and returns their paths."""
    texts = _placed(files, folder)
    outputs.write_texts(texts, seals.C_SOURCE)
    return list(texts)


def _placed(files: dict[str, str], folder: Path) -> dict[Path, str]:
    for place in (folder, *folder.parents):
        if place.exists() and not place.is_dir():
            raise UsageError(f"--out names the folder for the two files, but {place} is a file")
    return {folder / name: text for name, text in files.items()}


def _header(
    kernel: RingKernel, ops: dict[str, RingOp], destination: Destination, macro: str, proofs: Mapping[str, str]
) -> str:
    target, ring = destination.target, kernel.ring
    arithmetics = [routine_for(symbol, kernel, op, destination).arithmetic for symbol, op in ops.items()]
    about = f"{kernel.id} for {target}, in Z_q[X]/(X^n + 1) with psi = {ring.psi}.\nIt is tuned for {destination}."
    prototypes = [
        prototype(symbol, op.contract, f"{macro}_N", proofs.get(symbol, _UNPROVED)) for symbol, op in ops.items()
    ]
    return "\n".join(
        [
            f"/* {SIGNATURE} */",
            c_comment(f"{about}\n{_slots(ring)}\n{caveats(arithmetics)}"),
            f"#ifndef {macro}_H\n#define {macro}_H\n\n#include <stdint.h>\n",
            *library_guards(kernel.scheme, [op.contract for op in ops.values()], macro),
            f"#define {macro}_N {ring.n}\n#define {macro}_Q {ring.q}\n",
            '#ifdef __cplusplus\nextern "C" {\n#endif\n',
            *prototypes,
            "#ifdef __cplusplus\n}\n#endif\n\n#endif\n",
        ]
    )


def _slots(ring: Ring) -> str:
    """Says which transform it is. Only a complete one can be in natural order."""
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
