"""The two files of a library's back end, and what a build must add to use them."""

import shlex
from pathlib import Path

from nttbench.codegen.declarations import c_comment, prototype
from nttbench.codegen.destination import Destination
from nttbench.codegen.emit import SIGNATURE, caveats
from nttbench.codegen.libraries.back_end import BackEnd
from nttbench.codegen.libraries.interface import CacheSection, Hook, LibrarySection
from nttbench.codegen.tuned import routine_for, tuned_source

_API = "src/native/api.h"


def assembly(back_end: BackEnd, destination: Destination) -> str:
    """The assembly file. It includes nothing, so no setting of the library changes the code that is proved."""
    return tuned_source(back_end.kernel, {symbol: hook.op for symbol, hook in back_end.hooks.items()}, destination)


def header(back_end: BackEnd, destination: Destination) -> str:
    """The header that the library includes, also from its assembly files. It says that every function is proved."""
    library, hooks, macro = back_end.library.spec, back_end.hooks, back_end.prefix.upper()
    caches = list(dict.fromkeys(hook.spec.cache for hook in hooks.values() if hook.spec.cache))
    overloaded = dict.fromkeys(hook.spec.overloads for hook in hooks.values() if hook.spec.overloads)
    switches = dict.fromkeys([*(hook.switch for hook in hooks.values()), *(cache.switch for cache in caches)])
    return "\n".join(
        [
            f"/* {SIGNATURE} */",
            c_comment(_about(back_end, destination)),
            f"#ifndef {macro}_H\n#define {macro}_H\n",
            "".join(f"#define {switch}\n" for switch in switches),
            "#ifndef __ASSEMBLER__\n",
            *(_overloaded(name, macro) for name in overloaded),
            f'#ifndef {macro}_API\n#define {macro}_API "{_API}"\n#endif\n#include {macro}_API\n',
            _checks(back_end),
            '#ifdef __cplusplus\nextern "C" {\n#endif\n',
            *(prototype(symbol, hook.op.contract, library.n) for symbol, hook in hooks.items()),
            "#ifdef __cplusplus\n}\n#endif\n",
            *(_wrapper(library, symbol, hook) for symbol, hook in hooks.items()),
            *(_cleared_cache(library, cache) for cache in caches),
            "#endif\n#endif\n",
        ]
    )


def instructions(back_end: BackEnd, folder: Path) -> str:
    """What to add to the library's build, with the files in this folder."""
    library, source = back_end.library, shlex.quote(str(folder / f"{back_end.prefix}.S"))
    flags = [*_defines(back_end), f"-I {shlex.quote(str(folder))}", f"-I {library.name}/{library.spec.folder}"]
    return (
        f"Add {source} to your build, once for all parameter sets, and compile every source of {library.name} with\n"
        f"  {' '.join(flags)}\n"
        "The last folder stands for the one that holds the library's src/."
    )


def _defines(back_end: BackEnd) -> list[str]:
    config = f"{back_end.library.spec.macro_prefix}_CONFIG"
    return [f"-D{config}_USE_NATIVE_BACKEND_ARITH", f"-D{config}_ARITH_BACKEND_FILE='\"{back_end.prefix}.h\"'"]


def _about(back_end: BackEnd, destination: Destination) -> str:
    library, kernel, prefix = back_end.library, back_end.kernel, back_end.prefix
    routines = [routine_for(symbol, kernel, hook.op, destination) for symbol, hook in back_end.hooks.items()]
    return "\n".join(
        [
            f"An arithmetic back end for {library.name}: {kernel.id} for {destination.target}.",
            f"It is tuned for {destination}.",
            f"Its contracts are the library's, as read from {library.spec.read_from}. nttbench has proved the machine "
            f"code of {prefix}.S for {destination.isa} right for every input that they allow.",
            caveats([routine.arithmetic for routine in routines]),
            f"Add {prefix}.S to your build once, and compile every source of the library with",
            *_defines(back_end),
            f"This file includes the library's {_API}. If the include path does not lead there, "
            f"define {prefix.upper()}_API as its path, in quotes.",
        ]
    )


def _checks(back_end: BackEnd) -> str:
    """Stops the build where the library may pass more, or expects less, than what was proved."""
    name, library, ring = back_end.library.name, back_end.library.spec, back_end.kernel.ring
    ours, theirs = back_end.prefix.upper(), library.macro_prefix
    errors = {
        f"!defined({theirs}_NATIVE_API_H)": f"define {ours}_API as the path of {name}'s native/api.h, in quotes",
        f"!defined({theirs}_NATIVE_FUNC_SUCCESS)": f"this {name} is too old: its back ends return no status",
        f"{library.n} != {ring.n} || {library.q} != {ring.q}": f"this back end is for n = {ring.n} and q = {ring.q}",
    }
    for hook in back_end.hooks.values():
        for key, macro in hook.spec.bounds.items():
            proved = getattr(hook.op.contract, key)
            if key == "output":
                condition, fault = f"{macro} < {max(-proved.low, proved.high) + 1}", "expects smaller outputs"
            else:
                condition, fault = f"{macro} > {proved.high + 1}", "may pass larger inputs"
            errors[f"!defined({macro}) || {condition}"] = f"by {macro}, this {name} {fault} than were proved"
    branches = (f'{condition}\n#error "{message}"\n' for condition, message in errors.items())
    return f"#if {'#elif '.join(branches)}#endif\n"


def _overloaded(name: str, macro: str) -> str:
    """A macro that picks a function by the count of its arguments, both in the library's calls and in its api.h."""
    return (
        "/* Versions of the library give this function two arguments or three. */\n"
        '#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored "-Wvariadic-macros"\n'
        f"#define {macro}_FOURTH(first, second, third, fourth, ...) fourth\n"
        f"#define {name}(...) {macro}_FOURTH( \\\n    __VA_ARGS__, {name}_3, {name}_2, none)(__VA_ARGS__)\n"
        "#pragma GCC diagnostic pop\n"
    )


def _wrapper(library: LibrarySection, symbol: str, hook: Hook) -> str:
    unused = [f"(void){hook.spec.cache.parameter};"] if hook.spec.cache else []
    return _function(library, hook.signature, [*unused, f"{symbol}({hook.spec.passes});"])


def _cleared_cache(library: LibrarySection, cache: CacheSection) -> str:
    why = c_comment("The products above need no cache. It is cleared, since the library's contract bounds its entries.")
    body = ["unsigned i;", "(void)a;", f"for (i = 0; i < {cache.length}; i++)", "    cache[i] = 0;"]
    return f"{why}\n{_function(library, cache.signature, body)}"


def _function(library: LibrarySection, signature: str, body: list[str]) -> str:
    lines = "".join(f"    {line}\n" for line in [*body, f"return {library.macro_prefix}_NATIVE_FUNC_SUCCESS;"])
    return f"static {library.macro_prefix}_INLINE int {signature}\n{{\n{lines}}}\n"
