"""The permutation as an assembly file and a C header that need nothing else."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nttbench.catalog.cores import Core
from nttbench.catalog.kernels.kernel import Kernel
from nttbench.catalog.kernels.loading import builtin_whole_kernels
from nttbench.catalog.whole_schemes import standards
from nttbench.codegen.declarations import c_comment, check_prefix, usual_prefix
from nttbench.codegen.destination import Destination
from nttbench.codegen.emit import SIGNATURE
from nttbench.codegen.keccak.source import keccak_source, permutation_for, summary
from nttbench.errors import UsageError, unknown_name
from nttbench.patterns import as_spelled
from nttbench.riscv.isa import Isa

_CONTRACT = (
    "Applies Keccak-f[1600] in place. Lane (x, y) is state[x + 5y], and bit z of a lane has weight 2^z. "
    "What it leaves on the stack and in registers gives the state away, and is not wiped."
)


def find_permutation(name: str) -> Kernel | None:
    """The generated kernel with this id, or None if the name is of no whole scheme."""
    scheme = as_spelled(name.partition("/")[0], standards())
    if scheme not in standards() or Path(name).exists():
        return None
    kernels = {kernel.id: kernel for kernel in builtin_whole_kernels([standards()[scheme]]) if kernel.generator}
    if found := kernels.get(as_spelled(name, kernels)):
        return found
    hint = f"export {' or '.join(kernels) or f'its transforms, as in {standards()[scheme].ring}/fast'}"
    raise UsageError(f"'{name}' is not a tuned kernel; {hint}")


def safe_destination(destination: Destination, named: Sequence[Core]) -> Destination:
    """The destination without its multiplier, unless its costs are those of the one core that was named.

    Another core's multiplier may end early, and Keccak loses little without one.
    """
    if [core.name for core in named] == [destination.core.name]:
        return destination
    isa = destination.isa
    return replace(destination, isa=Isa(isa.xlen, tuple(name for name in isa.extensions if name != "m")))


def permutation_files(
    kernel: Kernel, destination: Destination, op_names: Sequence[str], prefix: str | None
) -> dict[str, str]:
    """The text of both files, by name. The prefix names the files, and starts the name of the function."""
    prefix = usual_prefix(kernel) if prefix is None else prefix
    check_prefix(prefix)
    for name in op_names:
        if as_spelled(name, kernel.ops) not in kernel.ops:
            raise unknown_name("op", name, kernel.ops)
    symbol, guard = f"{prefix}_permute", f"{prefix.upper()}_H"
    header = [
        f"/* {SIGNATURE} */",
        c_comment(summary(kernel, permutation_for(symbol, destination), destination)),
        f"#ifndef {guard}\n#define {guard}\n\n#include <stdint.h>\n",
        '#ifdef __cplusplus\nextern "C" {\n#endif\n',
        f"{c_comment(_CONTRACT)}\nvoid {symbol}(uint64_t state[25]);\n",
        "#ifdef __cplusplus\n}\n#endif\n\n#endif\n",
    ]
    return {f"{prefix}.S": keccak_source(kernel, symbol, destination), f"{prefix}.h": "\n".join(header)}
