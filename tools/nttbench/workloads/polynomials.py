"""A ring's contract as a workload: a transform, or a product of two polynomials."""

from dataclasses import dataclass

from nttbench.errors import Refusal
from nttbench.ring.contract import Contract
from nttbench.ring.inputs import Edges, edge_inputs, random_input
from nttbench.ring.oracle import mismatch
from nttbench.workloads.workload import Buffer, Input, Values, Workload

_LEAST_LIMIT = 100_000_000  # Lets a schoolbook transform of 256 points finish.
_LIMIT_PER_STEP = 40_000  # A butterfly of qTESLA on RV32I at -Os takes 16,000.


@dataclass(frozen=True)
class RingWorkload(Workload):
    """The scheme's name seeds the inputs. If the call is `in_place`, its output replaces the first operand."""

    scheme: str
    contract: Contract
    in_place: bool

    @property
    def buffers(self) -> tuple[Buffer, ...]:
        element, n = self.contract.element, self.contract.ring.n
        buffers = [Buffer("a", element, n, "in-out" if self.in_place else "in")]
        if not self.in_place:
            buffers.insert(0, Buffer("out", element, n, "out"))
        if self.contract.operands == 2:
            buffers.append(Buffer("b", element, n, "in"))
        return tuple(buffers)

    @property
    def cycle_limit(self) -> int:
        return max(_LEAST_LIMIT, _LIMIT_PER_STEP * self.contract.steps)

    def random_input(self, name: str) -> Input:
        return Input(name, random_input(self.scheme, self.contract, name))

    def edge_inputs(self, edges: Edges) -> list[Input]:
        return [Input(name, values) for name, values in edge_inputs(self.scheme, self.contract, edges).items()]

    def check(self, given: Input, outputs: Values) -> None:
        if wrong := mismatch(self.contract, given.values, outputs):
            raise Refusal("wrong-result", f"wrong result for input {given.name}\n  {wrong}")
        bound = self.contract.output
        if bound and not (min(outputs) in bound and max(outputs) in bound):
            index = next(index for index, value in enumerate(outputs) if value not in bound)
            raise Refusal(
                "out-of-bounds",
                f"the output for input {given.name} is right mod q, but breaks its declared bound\n"
                f"  coefficient {index} is {outputs[index]}, outside {bound}; "
                "reduce it, or widen `output` in kernel.toml",
            )
