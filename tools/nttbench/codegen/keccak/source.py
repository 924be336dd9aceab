"""The permutation as the text of an assembly file."""

from nttbench.catalog.kernels.kernel import Kernel, Op
from nttbench.codegen.bounds import NoPlan
from nttbench.codegen.destination import Destination
from nttbench.codegen.emit import SIGNATURE, comment_text, function_text, table_text
from nttbench.codegen.keccak.machine import KeccakTarget
from nttbench.codegen.keccak.permutation import TunedPermutation, fastest_permutation
from nttbench.errors import unknown_name

_GENERATOR = "keccak"
_NAMES = (
    "A[x,y] is the lane in column x and row y, C[x] the parity of a column, D[x] what theta adds to it, "
    "and B[x,y] a lane on its way into chi. A comment names the value that its instruction completes."
)


def check_permutation(kernel: Kernel, op: Op) -> None:
    """Raises NoPlan if a whole scheme's manifest asks its generator for anything but the permutation of one state."""
    if kernel.generator != _GENERATOR:
        raise unknown_name(f"generator for {kernel.scheme}", str(kernel.generator), [_GENERATOR])
    if op.name != "permute":
        raise NoPlan(f"the generator writes only Keccak's permute, and not {op.name}")
    if len(op.args) > 1:
        raise NoPlan("the generator does not write permute with `args`")


def permutation_for(symbol: str, destination: Destination) -> TunedPermutation:
    """The fastest function that the generator finds."""
    return fastest_permutation(symbol, KeccakTarget.of(destination.target, destination.isa))


def keccak_source(kernel: Kernel, symbol: str, destination: Destination) -> str:
    """One assembly file that defines the symbol. It refuses to build without the instructions that it needs."""
    target, code = destination.target, permutation_for(symbol, destination)
    wrong_target = f"__riscv_xlen != {target.xlen} || defined(__riscv_{target.xlen}e)"
    if code.multiplies:
        wrong_target += " || !defined(__riscv_mul)"
    if KeccakTarget.of(target, destination.isa).has_bit_instructions:
        wrong_target += " || !(defined(__riscv_zbb) || defined(__riscv_zbkb))"
    parts = [
        f"// {SIGNATURE}\n" + comment_text(f"{summary(kernel, code, destination)}\n{_NAMES}"),
        f'#if {wrong_target}\n#error "this file is for {_needs(code, destination)}"\n#endif\n',
        function_text(code.function, code.function.lines, target, code.compressed),
        *map(table_text, code.function.tables),
    ]
    return "\n".join(parts)


def summary(kernel: Kernel, code: TunedPermutation, destination: Destination) -> str:
    """Says what the code needs, what it is tuned for, what its timing rests on, and how it is checked."""
    text = (
        f"{kernel.id} for {_needs(code, destination)}: Keccak-f[1600] of FIPS 202.\n"
        f"It is tuned for {destination}.\nNo branch and no address depends on data."
    )
    if code.multiplies:
        text += "\nIt rotates by multiplying, and assumes that a multiplication takes the same time for all operands."
    return f"{text}\nIt is tested, not proved: the generator's tests run such code for each kind of core."


def _needs(code: TunedPermutation, destination: Destination) -> str:
    isa = f"RV{destination.isa.xlen}{'IM' if code.multiplies else 'I'}"
    return (
        f"{isa} with Zbb or Zbkb" if KeccakTarget.of(destination.target, destination.isa).has_bit_instructions else isa
    )
