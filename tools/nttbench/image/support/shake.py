"""Supplies SHAKE and SHA-3 to an implementation that calls them and has none.

The code was compiled with our fips202.h or with its own. That header decides how a state is kept.
"""

import re
from pathlib import Path

from nttbench.errors import Refusal
from nttbench.files import shipped
from nttbench.image.compile import KernelObject, compile_command, files_read, objcopy, source_folders
from nttbench.image.support.compile import SUPPORT, compile_support
from nttbench.records import Job
from nttbench.toolchain.compiler import Compiler
from nttbench.toolchain.process import run

SHAKE = SUPPORT / "fips202.c"
_HEADER = "fips202.h"
_STEPS = "(?:inc_)?(?:init|absorb|finalize|squeeze|ctx_clone|ctx_release)|absorb_once|squeezeblocks"
# pq-crystals puts a namespace ahead, such as pqcrystals_kyber_fips202_ref_.
_FUNCTION = re.compile(rf"(?:\w*fips202_(?:ref_)?)?(shake128|shake256|sha3_256|sha3_384|sha3_512)(?:_({_STEPS}))?")
_ONLY_IN_CRYSTALS = ("init", "finalize", "squeeze", "absorb_once")
_LANES_BYTES, _SPONGE_BYTES = 200, 208


def supply_shake(job: Job, compiler: Compiler, lacking: set[str], folder: Path) -> tuple[list[KernelObject], bool]:
    """Our object with just the functions that are lacking, if any are, and whether it needs the heap."""
    wanted = {name: (found[1], found[2] or "") for name in sorted(lacking) if (found := _FUNCTION.fullmatch(name))}
    if not wanted:
        return [], False
    calls = set(wanted.values())
    is_on_heap = _is_state_on_heap(job, compiler, calls, folder)
    owner = compile_support(job, compiler, SHAKE, folder, [f"-DSTATE_ON_HEAP={int(is_on_heap)}"])
    theirs = {_our_name(*call, calls): name for name, call in wanted.items()}
    # Our shakeN_absorb makes way for an incremental one of that name.
    renamed = {ours: name for ours, name in theirs.items() if ours != name}
    renamed |= {name: f"{name}.unused" for name in renamed.values() if name not in theirs}
    options = [f"--redefine-sym={old}={new}" for old, new in renamed.items()]
    objcopy(compiler, owner, [*options, *(f"--keep-global-symbol={name}" for name in wanted)], folder)
    return [owner], is_on_heap


def _our_name(function: str, step: str, calls: set[tuple[str, str]]) -> str:
    """The function of fips202.c that does this step. pq-crystals has other names for the incremental ones."""
    if step in ("init", "finalize", "squeeze") or (step == "absorb" and (function, "init") in calls):
        return f"{function}_inc_{step}"
    return f"{function}_{step}" if step else function


def _state_types(calls: set[tuple[str, str]]) -> dict[str, int]:
    """The types of the states in these calls, each with the bytes that we keep in it."""
    in_crystals = {function for function, step in calls if step in _ONLY_IN_CRYSTALS}
    types = {}
    for function, step in calls:
        if step.startswith("inc_"):
            types[f"{function}incctx"] = _SPONGE_BYTES
        elif step and function in in_crystals:
            types["keccak_state"] = _SPONGE_BYTES
        elif step:
            types[f"{function}ctx"] = _LANES_BYTES
    return types


def _is_state_on_heap(job: Job, compiler: Compiler, calls: set[tuple[str, str]], folder: Path) -> bool:
    """Whether a state is only a pointer, as in PQClean. Refuses one that is neither that nor large enough."""
    types = _state_types(calls)
    if not types:
        return False
    read = [path for path in files_read(job, folder) if path.name == _HEADER]
    on_path = [path / _HEADER for path in (*job.kernel.include, *source_folders(job)) if (path / _HEADER).is_file()]
    headers = list(dict.fromkeys(path.resolve() for path in read or on_path[:1]))
    if headers and all(shipped("firmware").resolve() in header.parents for header in headers):
        return False
    fits = [f"sizeof({name}) >= {size} && _Alignof({name}) >= 8" for name, size in types.items()]
    points = [f"sizeof({name}) == sizeof(void *)" for name in types]
    for is_on_heap, conditions in ((False, fits), (True, points)):
        if headers and all(_holds(job, compiler, header, conditions, folder) for header in headers):
            return is_on_heap
    raise Refusal(
        "link",
        f"no source defines SHAKE, and nttbench's cannot stand in, "
        f"as no {_HEADER} shows a known {' or '.join(sorted(types))}\n"
        f"  give the code's own SHAKE with --source or, for prebuilt code, the folder of its {_HEADER} with --include",
    )


def _holds(job: Job, compiler: Compiler, header: Path, conditions: list[str], folder: Path) -> bool:
    """Whether these conditions of C hold after this header."""
    source = Path("state-types.c")
    (folder / source).write_text("".join(f'_Static_assert({condition}, "");\n' for condition in conditions))
    command = compile_command(job, compiler, source, folder)
    return run([*command, "-w", "-fsyntax-only", "-include", header, source], cwd=folder).returncode == 0
