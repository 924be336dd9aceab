"""What the headers of all exports share: the prefix of their names, prototypes and comments."""

import re

from nttbench.catalog.kernels.kernel import Kernel
from nttbench.codegen.assembler.assembly import wrapped
from nttbench.codegen.matrices.functions import describe_matrix
from nttbench.codegen.routines.functions import describe
from nttbench.errors import UsageError
from nttbench.ring.contract import Contract
from nttbench.ring.matrix import MatrixContract


def usual_prefix(kernel: Kernel) -> str:
    return re.sub(r"\W", "_", kernel.id, flags=re.ASCII)


def check_prefix(prefix: str) -> None:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", prefix):
        raise UsageError(f"--prefix must be a C identifier, such as my_kem, not '{prefix}'")


def prototype(symbol: str, contract: Contract, length: str, remark: str = "") -> str:
    """Declares a function under a comment with its contract. `length` is the macro for n."""
    terms = describe_matrix(contract) if isinstance(contract, MatrixContract) else describe(contract)
    comment = c_comment(f"{terms}\n{remark}")
    return f"{comment}\nvoid {symbol}({', '.join(_parameters(contract, length))});\n"


def c_comment(text: str) -> str:
    return "/* " + "\n * ".join(wrapped(text.replace("*/", "* /").replace("/*", "/ *"))) + " */"


def _parameters(contract: Contract, length: str) -> list[str]:
    """The arrays of a call, as C declares them. Those that it leaves as they are are const."""
    element = contract.element.name
    if isinstance(contract, MatrixContract):
        rows, columns = contract.shape
        # C before C23 does not convert an array of arrays to a const one, so these are flat.
        vector = "const " if contract.kind == "dot" else ""
        counts = {f"{element} c": rows, f"const {element} a": rows * columns, f"{vector}{element} b": columns}
        return [
            f"{array}[{count} * {length}]" if count > 1 else f"{array}[{length}]" for array, count in counts.items()
        ]
    if contract.operands == 1:
        return [f"{element} a[{length}]"]
    const = "const " if contract.kind == "pointwise" else ""
    return [f"{element} c[{length}]", f"{const}{element} a[{length}]", f"{const}{element} b[{length}]"]
