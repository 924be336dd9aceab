"""Which outside tools a piece of work needs."""

from collections.abc import Iterable

from nttbench.backends.registry import helpful_needs, required_needs
from nttbench.catalog.cores import Core, builtin_cores
from nttbench.toolchain import needs
from nttbench.toolchain.needs import Need


def required_tools(cores: Iterable[Core], compilers: Iterable[str | None]) -> list[Need]:
    """Without these there is no figure. A compiler that is given by its path needs nothing of ours."""
    choices = set(compilers) or {None}
    return [
        *[needs.GCC] * bool(choices & {None, "gcc", "clang"}),
        *[needs.CLANG] * ("clang" in choices),
        *(need for core in cores for need in required_needs(core)),
    ]


def useful_tools(cores: list[Core], compilers: Iterable[str | None]) -> list[Need]:
    """With the C library, unless the user has a toolchain already: then it is used as it is."""
    tools = required_tools(cores, compilers)
    libc = [needs.LIBC] * (needs.GCC in needs.missing(tools))
    return [*tools, *libc, *(need for core in cores for need in helpful_needs(core))]


def all_tools() -> list[Need]:
    tools = [needs.GCC, needs.LIBC, *useful_tools([*builtin_cores().values()], ["clang"]), needs.ZLIB]
    return list({need.name: need for need in tools}.values())
