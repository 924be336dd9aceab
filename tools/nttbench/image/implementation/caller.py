"""Compiles what stands between the driver and an implementation: the op's caller, and the support that it lacks."""

from dataclasses import replace
from pathlib import Path

from nttbench.catalog.kernels.forms import FORMS, is_length
from nttbench.catalog.whole_schemes import Caller, standards
from nttbench.errors import Refusal
from nttbench.image.compile import KernelObject, compile_kernel, source_folders
from nttbench.image.implementation.find import Convention, FunctionFinder
from nttbench.image.support.compile import SUPPORT, compile_support
from nttbench.image.support.library import HEAP, lacking_support
from nttbench.image.support.names import global_names
from nttbench.image.support.randombytes import RANDOMBYTES, without_unfit_generators
from nttbench.image.support.shake import SHAKE
from nttbench.image.symbols import with_linker_names
from nttbench.records import Job, WholeJob
from nttbench.toolchain.compiler import Compiler


def compile_with_caller(
    job: WholeJob, caller: Caller, compiler: Compiler, folder: Path
) -> tuple[Job, list[KernelObject]]:
    """The job with the linker's names, and all its objects but those of its parts."""
    forms = FORMS[caller.source.stem]
    job = without_unfit_generators(job, compiler, folder)
    objects = _compile(job, compiler, folder)
    if not job.op.is_named and not job.op.interface.strict:
        symbol = FunctionFinder(job, forms, compiler, objects, folder).usual_symbol()
        job = replace(job, op=replace(job.op, symbol=symbol))
    named = with_linker_names(job, compiler, objects, folder)
    call = Convention(forms[0].args)
    if not job.op.interface.strict:  # Naming the function may have changed an object, so they are read again.
        call = FunctionFinder(job, forms, compiler, objects, folder).call_of(named.op.symbol)
    support = lacking_support(job, compiler, objects, folder)
    (folder / "nttbench-call.h").write_text(_header(job, named.op.symbol, call, support))
    calling = compile_support(job, compiler, caller.source, folder, ["-I.", f"-I{SUPPORT}"])
    if all(owner.source != SHAKE for owner in support):
        parts = tuple(part for part in named.kernel.parts if part.is_named)
        named = replace(named, kernel=replace(named.kernel, parts=parts))
    if not job.op.interface.strict:
        _check_parts_are_called(job, compiler, [*objects, *support], folder)
    return named, [calling, *objects, *support]


def _check_parts_are_called(job: WholeJob, compiler: Compiler, objects: list[KernelObject], folder: Path) -> None:
    """Refuses a part of the manifest that the link would leave out, since the result would name code that never ran.

    An op with sources of its own may do without any but the transform.
    """
    needed = [part for part in job.kernel.parts if part.is_named and (part.name == "ntt" or not job.op.sources)]
    called = global_names(compiler, objects, folder).lacking if needed else set()
    if unused := next((part for part in needed if part.name not in called), None):
        raise Refusal(
            "link",
            f"{unused.kernel.id} cannot be linked in: the sources define their own {unused.name}, or call none\n"
            f"  take {unused.name} out of `parts` in kernel.toml, or leave that function to the part",
        )


def _compile(job: WholeJob, compiler: Compiler, folder: Path) -> list[KernelObject]:
    """Compiles the sources. A library's folder may hold tests that are for another processor."""
    try:
        return compile_kernel(job, compiler, folder)
    except Refusal as refusal:
        if refusal.cause != "compile" or job.kernel.has_manifest or len(job.sources) == 1:
            raise
        hint = "if the scheme does not need this file, give --source for each file that it does need"
        if len(source_folders(job)) > 1:
            hint += "\n  all folders of --source make one implementation, and share their headers"
        raise Refusal(refusal.cause, f"{refusal.message}\n  {hint}") from None


def _header(job: WholeJob, symbol: str, call: Convention, support: list[KernelObject]) -> str:
    """The text of nttbench-call.h, which firmware/whole/calls/call.h explains."""
    returns_status = not call.prototype or call.prototype.returns_value
    sources = {owner.source for owner in support}
    macros: dict[str, object] = {
        "SYMBOL": f'"{symbol}"',
        "RESULT": "int" if returns_status else "void",
        "RETURNS_STATUS": int(returns_status),
        "PARAMETERS": ", ".join(_parameter_types(call)),
        "ARGUMENTS": ", ".join(map(str, call.args)),
        "HAS_RANDOMBYTES": int(RANDOMBYTES in sources),
        "HAS_HEAP": int(HEAP in sources),
    }
    macros |= {f"TAKES_{arg.removeprefix('&').upper()}": 1 for arg in call.args if isinstance(arg, str)}
    macros |= {f"{buffer.name.upper()}_BYTES": buffer.size for buffer in job.workload.buffers}
    if length := _signature_bytes(job):
        macros["FIXED_LENGTH"] = length
    return "".join(f"#define {name} {value}\n" for name, value in macros.items())


def _parameter_types(call: Convention) -> list[str]:
    """C types that are passed as the function's own are. NIST's interface has lengths of 64 bits, on RV32 too."""
    sizes = [each.size for each in call.prototype.parameters] if call.prototype else [0 for _ in call.args]
    types = []
    for arg, size in zip(call.args, sizes, strict=True):
        if isinstance(arg, int) or is_length(arg):
            types.append("int64_t" if size == 8 else "intptr_t")
        else:
            types.append("const void *")
    return types


def _signature_bytes(job: WholeJob) -> int | None:
    """The length of the scheme's signatures, if it has any. The buffer that verify gets is longer."""
    ops = standards()[job.kernel.scheme].functions
    buffers = [each for op in ops for each in replace(job.op, name=op).workload(job.kernel.scheme).buffers]
    return next((buffer.size for buffer in buffers if buffer.name == "signature" and buffer.is_output), None)
