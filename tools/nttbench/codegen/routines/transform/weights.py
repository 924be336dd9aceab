"""The cycles and the bytes of a pass before it is scheduled, by which plans are ranked and loops unrolled."""

import functools
from dataclasses import replace

from nttbench.codegen.assembler.allocate import allocate
from nttbench.codegen.assembler.assembly import Line
from nttbench.codegen.assembler.encoding import code_bytes
from nttbench.codegen.assembler.estimate import loop_misses, throughput
from nttbench.codegen.routines.transform.data_cache import Accesses, data_misses
from nttbench.codegen.routines.transform.passes import Pass

_LOOP_BYTES = 32  # At most, for a loop's set-up, step and branch.
_TABLE_REACH = 2047  # Of an offset, and of a step.
_MOST_UNROLLED_BYTES = 4000  # A branch reaches no further.
_LEAST_GAIN_PER_BYTE = 0.001 / 1024  # Unrolling must save a thousandth of the transform's cycles for each KiB.


class Weights:
    """Estimates for a pass in which no instruction waits for a result. `unroll` counts the groups of an iteration."""

    def __init__(self, each: Pass) -> None:
        arithmetic, contract = each.transform.arithmetic, each.transform.contract
        self._pass, self._target = each, arithmetic.target
        self.result = each.result
        free = arithmetic.free_registers(*each.pointers(1))
        lines = allocate(each.sample.steps, free, self._target, each.repeats(1)).lines
        self._cycles = {scope: throughput(lines[scope], self._target, arithmetic.registers) for scope in lines}
        self._bytes = {scope: code_bytes(lines[scope]) for scope in lines}
        self._unsampled = 0  # What the products of all rows take beyond those of the sample.
        if each.inlined and arithmetic.inlines:
            rows = _product_cycles(replace(each, source=contract.input, goal=contract.input))
            self._unsampled = each.groups * (sum(rows) - each.rows * rows[each.sampled_row])

        stride = each.strides()[1]
        reloads = sum(line.reads_table for line in lines["iteration"]) if each.groups > 1 else 0
        reread = reloads * arithmetic.word_bits // 8
        table_bytes = each.rows * each.row_bytes
        accesses = Accesses(
            contract.array_bytes, contract.element.size, stride, stride << each.depth, table_bytes, reread
        )
        self.miss_cycles = data_misses(self._target, accesses, each.transform.twiddle_bytes)

    def cycles(self, unroll: int) -> int:
        each, target, alu = self._pass, self._target, self._target.price("alu")
        each_turn = alu + target.price("taken") + loop_misses(target, unroll * self._bytes["iteration"])
        each_row = self._cycles["row"] + each.groups * self._cycles["iteration"]
        if unroll < each.groups:
            each_row += 2 * alu + target.price("branch") if each.rows > 1 else 0
        elif each.rows > 1 and not each.inlined:
            each_turn += alu
        set_up = self._cycles["loop"] * (each.rows if each.inlined else 1) + self._unsampled
        return set_up + each.rows * each_row + each.rows * each.groups // unroll * each_turn + self.miss_cycles

    def size(self, unroll: int) -> int:
        each, known = self._pass, self._bytes
        size = known["loop"] + each.rows_in(unroll) * known["row"] + unroll * known["iteration"] + _LOOP_BYTES
        return size * each.rows if each.inlined else size + _LOOP_BYTES

    @functools.cached_property
    def unrollings(self) -> list[int]:
        """The numbers of groups that are worth taking in one iteration."""
        each = self._pass
        most = each.groups if each.inlined else each.groups * min(each.rows, _TABLE_REACH // each.row_bytes)
        worth = self.cycles(1) * each.transform.contract.ring.layers / each.depth * _LEAST_GAIN_PER_BYTE
        found = [1]
        while (twice := 2 * found[-1]) <= most and twice * self._bytes["iteration"] <= _MOST_UNROLLED_BYTES:
            if self.cycles(found[-1]) - self.cycles(twice) < worth * (self.size(twice) - self.size(found[-1])):
                break
            found.append(twice)
        return found


@functools.lru_cache(maxsize=64)
def _product_cycles(each: Pass) -> list[int]:
    """For each row, the cycles of a group's products, if each twiddle has code of its own."""
    arithmetic = each.transform.arithmetic

    def of_node(row: int, node: int) -> int:
        product = Line(arithmetic.times_constant(each.twiddle(row, node))[0].macro)
        return arithmetic.target.cycles([product]) << (each.depth - node.bit_length())

    return [sum(of_node(row, node) for node in range(1, 1 << each.depth)) for row in range(each.rows)]


weights = functools.lru_cache(maxsize=2048)(Weights)
