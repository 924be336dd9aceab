"""One pass over the array: its rows of twiddles, the groups that share a row, and the body of its loop."""

import functools
from dataclasses import dataclass

from nttbench.codegen import bounds
from nttbench.codegen.arithmetic.base import Arithmetic
from nttbench.codegen.assembler.allocate import Scope
from nttbench.codegen.assembler.assembly import DataTable
from nttbench.codegen.routines.body import Body, Twiddle
from nttbench.codegen.routines.loops import twiddle_table
from nttbench.codegen.routines.transform import butterflies
from nttbench.codegen.routines.transform.data_cache import overflow
from nttbench.ring.contract import Contract
from nttbench.ring.formula import Interval
from nttbench.ring.ring import bit_reverse

ARRAY, GROUPS_END, TABLE, TABLE_END = "a0", "a1", "a2", "a3"


@dataclass(frozen=True)
class Transform:
    """A forward or inverse transform that is to be split into passes.

    `mirrored` means that coefficient j stands at position rev(j), and so the transform is in natural order.
    """

    arithmetic: Arithmetic
    contract: Contract
    mirrored: bool

    @property
    def inverse(self) -> bool:
        return self.contract.kind == "intt"

    @functools.cached_property
    def derives(self) -> bool:
        """Whether a product makes the second word of each twiddle that serves only one group.

        That pays where a product is cheaper than a load, or as cheap while the twiddles crowd the cache.
        """
        arithmetic, contract, target = self.arithmetic, self.contract, self.arithmetic.target
        if arithmetic.word_factor is None or contract.ring.degree > 1:
            return False
        saved = target.price("constant") - target.price("mul")
        crowded = overflow(target, contract.array_bytes, contract.ring.slots * arithmetic.twiddle_bytes) > 0
        return saved > 0 or (saved == 0 and crowded)

    @property
    def twiddle_bytes(self) -> int:
        """The size of all its tables, roughly."""
        return self.contract.ring.slots * self.arithmetic.twiddle_bytes // (2 if self.derives else 1)


@dataclass(frozen=True)
class Pass:
    """`depth` layers, of which the one with the largest distance is layer `top` of the forward transform.

    It reads values in `source` and writes them inside `goal`. If it is `inlined`, each row has its own code,
    with the twiddles as constants.
    """

    transform: Transform
    top: int
    depth: int
    inlined: bool
    source: Interval
    goal: Interval

    @property
    def rows(self) -> int:
        return 1 << self.top

    @property
    def groups(self) -> int:
        return self.transform.contract.ring.n >> (self.top + self.depth)

    @property
    def last(self) -> bool:
        return self.top == 0 if self.transform.inverse else self.top + self.depth == self.transform.contract.ring.layers

    @property
    def sampled_row(self) -> int:
        return self.rows * 2 // 3

    @property
    def sample(self) -> Body:
        """The body of one group, which stands for all, since rows differ in their constants alone. Raises NoPlan."""
        return _sample(self)

    @functools.cached_property
    def result(self) -> Interval:
        """The range of the values that the pass stores."""
        return bounds.hull(*self.sample.stored)

    @functools.cached_property
    def row_bytes(self) -> int:
        """The size of a row of its table."""
        return len(self.sample.columns) * self.sample.twiddle_bytes

    def rows_in(self, unroll: int) -> int:
        """How many rows an iteration of so many groups reaches into."""
        return max(1, unroll // self.groups)

    def table(self, name: str) -> DataTable | None:
        """Its twiddles, unless they are in the code."""
        if self.inlined:
            return None
        columns = self.sample.columns
        rows = [[self.twiddle(row, node) for node in columns] for row in range(self.rows)]
        return twiddle_table(name, self.transform.arithmetic, columns, rows, self._derives)

    @property
    def _derives(self) -> bool:
        return self.transform.derives and self.groups == 1 and not self.inlined

    def strides(self) -> tuple[int, int, int]:
        """The bytes between rows, between the coefficients of a group, and between the groups of a row."""
        size = self.transform.contract.element.size
        if self.transform.mirrored:
            return size, self.rows * size, (self.rows << self.depth) * size
        return (self.groups << self.depth) * size, self.groups * size, size

    def twiddle(self, row: int, node: int) -> int:
        """The value of a twiddle. The inverse of psi^e is -psi^(slots - e); its butterfly takes y - x for the sign."""
        ring, level = self.transform.contract.ring, node.bit_length() - 1
        block = bit_reverse(row, self.top) if self.transform.mirrored else row
        exponent = bit_reverse(((self.rows + block - 1) << level) + node, ring.layers)
        if not self.transform.inverse:
            return pow(ring.psi, exponent, ring.q)
        w = pow(ring.psi, ring.slots - exponent, ring.q)
        if node == 1:
            return w * self._scale() % ring.q
        return ring.q - w if node % 2 == 0 and butterflies.negates(self.transform.arithmetic) else w

    def _scale(self) -> int:
        contract = self.transform.contract
        return contract.scale * pow(contract.ring.slots, -1, contract.ring.q) % contract.ring.q if self.last else 1

    def body(self, row: int, unroll: int) -> Body:
        """The steps of an iteration that takes `unroll` groups. Only an inlined one depends on the row."""
        body = Body(self.transform.arithmetic, self.transform.contract.element, TABLE, self._derives)
        row_stride, _, group_stride = self.strides()
        for index in range(unroll):
            rows_on, groups_on = divmod(index, self.groups)
            if unroll > 1:
                body.start_repetition(f"Group {index + 1} of {unroll}.")
            self._group(body, row, rows_on, rows_on * row_stride + groups_on * group_stride)
        return body

    def _group(self, body: Body, row: int, rows_on: int, start: int) -> None:
        """Adds a group that lies `start` bytes after the iteration's first, and `rows_on` rows after its row."""
        transform, stride, size = self.transform, self.strides()[1], 1 << self.depth
        offsets = [start + stride * (bit_reverse(i, self.depth) if transform.mirrored else i) for i in range(size)]
        known = {1} if transform.inverse and self.last and self.depth > 1 else set()  # Scaled: no power of psi.
        group = butterflies.Group(
            size=size,
            load=lambda i: body.load(ARRAY, offsets[i], self.source, f"x{i}"),
            store=lambda i, value: body.store(value, ARRAY, offsets[i], self.goal, f"x{i}", whole=self.last),
            twiddle=lambda node: self.twiddle(row, node) if self.inlined or node in known else Twiddle(node, rows_on),
            goal=self.goal,
        )
        if transform.inverse:
            butterflies.inverse(body, group, self._scale())
        else:
            butterflies.forward(body, group)

    def repeats(self, unroll: int) -> list[Scope]:
        """The scopes that last for more than one iteration."""
        if self.groups > unroll:
            return ["loop", "row"]
        return ["loop"] if self.rows > self.rows_in(unroll) and not self.inlined else []

    def pointers(self, unroll: int) -> dict[str, str]:
        """The registers that the loops need, with what each points at."""
        roles = {ARRAY: "group"}
        if self.groups > unroll:
            roles[GROUPS_END] = "end of the row's groups"
        if not self.inlined:
            roles[TABLE] = "row of twiddles"
            if self.rows > self.rows_in(unroll):
                roles[TABLE_END] = "end of the twiddles"
        return roles


@functools.lru_cache(maxsize=4)  # Many bodies would keep the garbage collector busy.
def _sample(each: Pass) -> Body:
    return each.body(each.sampled_row, 1)
