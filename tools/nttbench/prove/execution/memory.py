"""The memory that a call may use, and what it has stored there."""

from dataclasses import dataclass
from typing import NamedTuple

from nttbench.prove.claim import Claim, Violation
from nttbench.prove.symbolic.algebra import Algebra
from nttbench.prove.symbolic.forms import Form, constant
from nttbench.prove.symbolic.naming import Naming

_SIZES = (1, 2, 4, 8)
_SPILLED_TERMS = 8


@dataclass(frozen=True, eq=False)
class Unset:
    """What the caller left in a register. It may be moved, saved and restored, and nothing else."""

    description: str


UNSET = Unset("a register that is not set on every path")
BLANK = Unset("memory that is not set on every path")  # It may not even be loaded.
Value = int | Form | Unset


class MemoryCell(NamedTuple):
    """`size` aligned bytes that are congruent to `value` mod 2^(8 size), stored at `pc`."""

    size: int
    value: Value
    pc: int
    named: bool = False


Cells = dict[int, MemoryCell]  # By address. No two overlap.


class Packed(NamedTuple):
    """A loaded `value` of `size` bytes, and the narrower cells that it was put together from, by their offsets.

    If it is stored unchanged, as by memcpy, so are they. To take a sum apart again would lose their residues.
    """

    value: Form
    size: int
    cells: Cells


class Memory:
    """Reads and writes `Cells`, which lie over `image`: the bytes at the start of the call.

    The addresses in `stale` are variables that an earlier call left depending on its data. `inherited` collects the
    addresses of variables that were read from the image.
    """

    def __init__(self, claim: Claim, image: bytes, stale: frozenset[int], algebra: Algebra, naming: Naming) -> None:
        self._claim, self.image, self._stale, self._algebra, self._naming = claim, image, stale, algebra, naming
        self._writable = [claim.stack, *claim.variables.spans]
        self.inherited: set[int] = set()

    def allow(self, *spans: range) -> None:
        self._writable[:0] = spans

    def load(self, cells: Cells, address: int, size: int) -> Value:
        """A value that is congruent to these bytes, and is unsigned if it is an integer. A form gets a name."""
        cell = cells.get(address)
        if cell and cell.size == size and (cell.named or not isinstance(cell.value, Form)):
            return cell.value
        if self._is_constant(address, size) and not address % size:
            return self._from_image(address, size)
        self._check(address, size, "reads")
        self._name(cells, address, size)
        return self.read(cells, address, size)

    def store(self, cells: Cells, address: int, size: int, value: Value, named: bool = False) -> None:
        old = cells.get(address)
        if not old or old.size != size:
            self._check(address, size, "writes")
            self._clear(cells, address, size)
        if isinstance(value, int):
            value &= (1 << 8 * size) - 1
        elif isinstance(value, Unset) and 8 * size != self._claim.xlen:
            value = BLANK
        cells[address] = MemoryCell(size, value, self._algebra.pc, named)

    def store_packed(self, cells: Cells, address: int, packed: Packed) -> None:
        self._check(address, packed.size, "writes")
        self._clear(cells, address, packed.size)
        cells.update({address + offset: cell for offset, cell in packed.cells.items()})

    def read(self, cells: Cells, address: int, size: int) -> Value:
        """As `load`, for an address that has been checked, and with no naming."""
        if found := _covering(cells, address, size):
            start, cell = found
            return cell.value if cell.size == size else self._part(cell.value, address - start, size)
        if size == 1:
            if address not in self._claim.variables or address in self._stale:
                return BLANK
            self.inherited.add(address)
            return self._from_image(address, 1)
        half = size // 2
        low, high = self.read(cells, address, half), self.read(cells, address + half, half)
        if isinstance(low, Unset) or isinstance(high, Unset):
            return BLANK
        if isinstance(low, int) and isinstance(high, int):
            return low | high << 8 * half
        return self._algebra.wrapped(as_form(low), 8 * half, signed=False).plus(as_form(high), 1 << 8 * half)

    def is_table(self, cells: Cells, span: range) -> bool:
        """Whether all these bytes are those of the image: constants, or variables that this call has not written."""
        size = span.stop - span.start  # On RV64 this may be more than len() can give.
        if self._is_constant(span.start, size):
            return True
        if not self._claim.variables.hold(span.start, size):
            return False
        self.inherited.update(span)
        written = any(start < span.stop and span.start < start + cell.size for start, cell in cells.items())
        return not written and self._stale.isdisjoint(span)

    def name_pair(self, cells: Cells, address: int) -> None:
        """Names an element of two words as a whole, if a store to this address has just completed it."""
        start = address & -8
        halves = [cells.get(start), cells.get(start + 4)]
        if not all(cell and cell.size == 4 and not cell.named for cell in halves):
            return
        if start in self._claim.stack or not any(start in span and start + 7 in span for span in self._writable):
            return
        whole = self.read(cells, start, 8)
        if isinstance(whole, Form) and (found := self._naming.pair(whole)):
            self.store(cells, start, 8, found, named=True)

    def _name(self, cells: Cells, address: int, size: int) -> None:
        """Names the value that is about to be read, unless it is a spilled register, half-way through a step."""
        cell = cells.get(address)
        if not (cell and cell.size == size and isinstance(cell.value, Form)):
            return
        if address in self._claim.stack and 8 * size == self._claim.xlen and len(cell.value.terms) <= _SPILLED_TERMS:
            return
        pc, self._algebra.pc = self._algebra.pc, cell.pc
        self.store(cells, address, size, self._naming.stored(cell.value, 8 * size), named=True)
        self._algebra.pc = pc

    def _clear(self, cells: Cells, address: int, size: int) -> None:
        """Halves a cell that holds more than these bytes until none does, and then drops those within them."""
        while (found := _covering(cells, address, size)) and found[1].size > size:
            start, cell = found
            half = cell.size // 2
            for offset in (0, half):
                cells[start + offset] = MemoryCell(half, self._part(cell.value, offset, half), cell.pc, cell.named)
        for inside in range(address, address + size):
            cells.pop(inside, None)

    def _part(self, value: Value, offset: int, size: int) -> Value:
        if isinstance(value, Form):
            return self._algebra.floor(value, 1 << 8 * offset)
        return value >> 8 * offset & ((1 << 8 * size) - 1) if isinstance(value, int) else BLANK

    def _check(self, address: int, size: int, verb: str) -> None:
        if address % size:
            raise Violation(f"it {verb} {size} bytes at {address:#x}, which is misaligned")
        if not any(span.start <= address <= span.stop - size for span in self._writable):
            raise Violation(f"it {verb} {address:#x}, outside its arrays, variables and stack")

    def _is_constant(self, address: int, size: int) -> bool:
        code = self._claim.code
        return self._claim.tables.hold(address, size) or code.start <= address <= code.stop - size

    def _from_image(self, address: int, size: int) -> int:
        offset = address - self._claim.base
        return int.from_bytes(self.image[offset : offset + size], "little")


def as_form(value: int | Form) -> Form:
    return constant(value) if isinstance(value, int) else value


def narrower_cells(cells: Cells, address: int, size: int) -> Cells:
    """The cells that fill these bytes, by their offsets, or none unless there are several."""
    found, offset = {}, 0
    while offset < size:
        cell = cells.get(address + offset)
        if not cell or cell.size >= size:
            return {}
        found[offset] = cell
        offset += cell.size
    return found


def _covering(cells: Cells, address: int, size: int) -> tuple[int, MemoryCell] | None:
    """The cell that holds all of these aligned bytes, and its address."""
    for width in _SIZES:
        if width >= size and (cell := cells.get(address & -width)) and cell.size == width:
            return address & -width, cell
    return None
