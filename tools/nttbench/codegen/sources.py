"""All the source code that is generated for one op of a kernel."""

from nttbench.catalog.kernels import Kernel, Op
from nttbench.codegen.tables import table_sources
from nttbench.isa import Isa


def generated_sources(kernel: Kernel, op: Op, isa: Isa) -> dict[str, str]:
    """Text by file name. The .c and .S files among them are compiled with the kernel's own."""
    return table_sources(kernel)
