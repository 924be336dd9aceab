from typing import Annotated, Literal

import typer

from nttbench.catalog.accels import builtin_accels
from nttbench.catalog.cores import builtin_cores
from nttbench.catalog.kernels.loading import builtin_summaries
from nttbench.catalog.schemes import builtin_schemes
from nttbench.catalog.whole_schemes import standards
from nttbench.report.text.formats import aligned


def _cores() -> str:
    rows = [(core.name, str(core.isa), core.spec.description) for core in builtin_cores().values()]
    return aligned(("core", "isa", "description"), rows, left=3)


def _schemes() -> str:
    rows: list[tuple[str, ...]] = []
    for scheme in builtin_schemes().values():
        description = scheme.description if scheme.default else f"{scheme.description}; on request"
        rows.append((scheme.id, description, scheme.element.name, str(scheme.ring.n), str(scheme.ring.q)))
    rows += [(scheme.id, f"{scheme.description}; on request", "", "", "") for scheme in standards().values()]
    return aligned(("scheme", "description", "element", "n", "q"), rows, left=3)


def _kernels() -> str:
    rows = [(kernel.id, " ".join(kernel.ops), kernel.description) for kernel in builtin_summaries()]
    return aligned(("kernel", "ops", "description"), rows, left=3)


def _accels() -> str:
    rows = [(accel.name, accel.spec.port, accel.spec.description) for accel in builtin_accels().values()]
    return aligned(("accel", "port", "description"), rows, left=3)


def command(
    what: Annotated[Literal["cores", "schemes", "kernels", "accels"] | None, typer.Argument(help="Only these.")] = None,
) -> None:
    """Show the built-in cores, schemes, kernels and accelerators."""
    tables = {"cores": _cores, "schemes": _schemes, "kernels": _kernels, "accels": _accels}
    print("\n\n".join(table() for name, table in tables.items() if what in (None, name)))
