"""Whole calls against the concrete machine, on random programs with branches, loops, memory and tables.

Where the symbolic run ends, all that it says of the outputs, the variables and the trace must hold for every sample.
"""

import random

import pytest

from nttbench.prove.claim import Claim, CpuClock, Regions, Stuck
from nttbench.prove.execution import branches, fetch, routines
from nttbench.prove.execution.call import Call, Legacy
from nttbench.prove.execution.memory import Memory
from nttbench.prove.symbolic.bounds import tighten
from nttbench.prove.symbolic.forms import InputAtom, NameAtom, cone, evaluate
from nttbench.prove.symbolic.naming import Habit
from nttbench.ring.contract import Contract, Element
from nttbench.ring.formula import Interval
from nttbench.ring.ring import make_ring
from nttbench.riscv import hart
from nttbench.riscv.isa import Isa
from nttbench.riscv.operands import A0, RA, SP, Decoded, Kind
from nttbench.riscv.semantics import ACCESSES, conditions, operations
from proofs import Watched

N, Q = 8, 17
CODE, TABLE, VARIABLES = range(0x1000, 0x1800), range(0x1800, 0x1880), range(0x1880, 0x1890)
STACK, ARRAY = range(0x18A0, 0x18B0), 0x18C0
DATA, ADDRESS, COUNTER = (5, 6, 7, 28, 29), 30, 31
COMMON = ["add", "sub", "add", "sub", "mul", "and", "xor", "slt", "sltu"]
RETURN = Decoded("jalr", Kind.JALR, rs1=RA)


def immediate(name, rd, rs1, imm):
    return Decoded(name, Kind.IMMEDIATE, rd=rd, rs1=rs1, imm=imm)


class Writer:
    """Makes lists of instructions. a0 points to the array, a1 to the variables and a2 to the table."""

    def __init__(self, rng, xlen):
        self.rng, self.xlen = rng, xlen
        self.accesses = [name for name, (size, _) in ACCESSES.items() if xlen == 64 or (size < 8 and name != "lwu")]

    def program(self):
        stack = [Decoded("sw", Kind.STORE, rs1=SP, imm=offset) for offset in (-4, -8, -12)]
        loads = [self.access("l", register) for register in DATA]
        return [*stack, *loads, *self.block(8, 0), *(self.access("s", register, A0) for register in DATA), RETURN]

    def block(self, length, depth):
        return [instruction for _ in range(length) for instruction in self.statement(depth)]

    def statement(self, depth):
        rng, (x, y, z) = self.rng, self.rng.choices(DATA, k=3)
        match rng.randrange(12 if depth < 2 else 8):
            case 0 | 1:
                name = rng.choice(rng.choice([COMMON, list(operations(self.xlen))]))
                return [Decoded(name, Kind.REGISTER, rd=x, rs1=y, rs2=rng.choice([0, z, z]))]
            case 2:
                name = rng.choice(["addi", "addi", "andi", "slli", "srai", "srli", "remu", "rem"])
                return [immediate(name, x, rng.choice([0, y, y]), rng.choice([0, 1, 3, 8, 15, 16, Q, 31]))]
            case 3 | 4:
                return [self.access("l", x)]
            case 5:
                return [self.access("s", x)]
            case 6:
                return self.copy(x)
            case 7:
                return self.look_up(x, y)
            case 8 if not depth:
                body = [*self.block(2, 1), immediate("addi", COUNTER, COUNTER, -1)]
                back = Decoded("bne", Kind.BRANCH, rs1=COUNTER, imm=-4 * len(body))
                return [immediate("addi", COUNTER, 0, 2), *body, back]
        first, second = self.block(rng.randrange(3), depth + 1), self.block(rng.randrange(3), depth + 1)
        first.append(RETURN if rng.random() < 0.1 else Decoded("jal", Kind.JAL, imm=4 + 4 * len(second)))
        name = rng.choice(list(conditions(self.xlen)))
        return [Decoded(name, Kind.BRANCH, rs1=x, rs2=rng.choice([0, y]), imm=4 + 4 * len(first)), *first, *second]

    def access(self, letter, register, base=None):
        name = self.rng.choice([name for name in self.accesses if name.startswith(letter)])
        base, size = base or self.rng.choice([A0, A0, A0, A0 + 1, SP]), ACCESSES[name].size
        offset = self.rng.randrange(-8, 0, size) if base == SP else self.rng.randrange(0, 16, size)
        if letter == "l":
            return Decoded(name, Kind.LOAD, rd=register, rs1=base, imm=offset)
        return Decoded(name, Kind.STORE, rs1=base, rs2=register, imm=offset)

    def copy(self, register):
        """A load, and a store of the same width."""
        load = store = self.access("l", register)
        while store.kind is Kind.LOAD or ACCESSES[store.mnemonic].size != ACCESSES[load.mnemonic].size:
            store = self.access("s", register)
        return [load, store]

    def look_up(self, register, index):
        name, shift = self.rng.choice([("lb", 0), ("lbu", 0), ("lh", 1), ("lhu", 1), ("lw", 2)])
        base, mask = self.rng.choice([(A0 + 2, 31), (A0 + 2, 6), (A0 + 2, 1), (A0 + 1, 3)])
        return [
            immediate("andi", ADDRESS, index, mask),
            immediate("slli", ADDRESS, ADDRESS, shift),
            Decoded("add", Kind.REGISTER, rd=ADDRESS, rs1=ADDRESS, rs2=base),
            Decoded(name, Kind.LOAD, rd=register, rs1=ADDRESS),
        ]


def random_claim(rng, xlen):
    element = Element(rng.choice(["int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t"]))
    valid = rng.choice([Interval(0, 1), Interval(0, Q - 1), Interval(-3 if element.signed else 1, 3), element.range])
    table = rng.choice([rng.randbytes(len(TABLE)), bytes(k * 3 % Q for k in range(len(TABLE)))])
    return Claim(
        contract=Contract(make_ring(N, Q), "ntt", element, valid, None, "natural", "natural", 1),
        isa=Isa.parse(f"rv{xlen}im_zba_zbb"),
        base=CODE.start,
        memory=b"".ljust(len(CODE), b"\xff") + table + rng.randbytes(len(VARIABLES)),
        entry=CODE.start,
        arguments=(ARRAY, VARIABLES.start, TABLE.start),
        setup=(),
        stack=STACK,
        code=CODE,
        tables=Regions((TABLE,)),
        variables=Regions((VARIABLES,)),
        unset=(),
        arrays={"a": range(ARRAY, ARRAY + N * element.size)},
    )


class Traced(Watched):
    def __init__(self, claim):
        super().__init__(claim)
        self.trace = []

    def read(self, address, size):
        self.trace.append(address)
        return super().read(address, size)

    def step(self):
        self.trace.append(self.pc)
        super().step()


def operands_and_residue(atom):
    return (*atom.operands, atom.residue) if isinstance(atom, NameAtom) else atom.operands


def check_program(seed, monkeypatch):
    """Whether the symbolic run came to an end, and so was checked."""
    rng = random.Random(seed)
    xlen = rng.choice([32, 64])
    claim, program = random_claim(rng, xlen), Writer(rng, xlen).program()
    for module in (fetch, routines, hart):
        monkeypatch.setattr(module, "decode_at", lambda _, offset, __: program[offset // 4])
    valid = claim.contract.input
    inputs = [InputAtom(k, valid.low, valid.high) for k in range(N)]
    call = Call(claim, Legacy(claim.memory), CpuClock(5), rng.choice(list(Habit)))
    try:
        forms = [tighten(output.form) for output in call.outputs([atom.form() for atom in inputs])]
    except Stuck:
        return False
    derived = [atom for atom in cone(forms, operands_and_residue) if not isinstance(atom, InputAtom)]
    legacy, traces = call.legacy(), set()
    for _ in range(12):
        values = [rng.choice([valid.low, valid.high, 1, rng.randint(valid.low, valid.high)]) for _ in inputs]
        machine = Traced(claim)
        output, known = machine.call(values, rng, 1000), evaluate(derived, dict(zip(inputs, values, strict=True)))
        assert tuple(form.value(known) for form in forms) == output, seed
        assert all(form.low <= value <= form.high for form, value in zip(forms, output, strict=True)), seed
        for atom in derived:
            assert atom.low <= known[atom] <= atom.high, seed
            assert not isinstance(atom, NameAtom) or (known[atom] - atom.residue.value(known)) % Q == 0, seed
        settled = [address - claim.base for address in VARIABLES if address not in legacy.stale]
        assert all(legacy.image[offset] == machine.memory[offset] for offset in settled), seed
        traces.add(tuple(machine.trace))
        if call.repeats():
            assert machine.call(values, rng, 1000) == output, seed
    assert len(traces) == 1 or not call.machine.oblivious, seed
    return True


def count_checked(seeds, monkeypatch):
    return sum(check_program(seed, monkeypatch) for seed in seeds)


@pytest.mark.parametrize("seeds", [range(150), pytest.param(range(150, 4000), marks=pytest.mark.slow)])
def test_a_symbolic_call_agrees_with_concrete_ones(seeds, monkeypatch):
    assert count_checked(seeds, monkeypatch) > len(seeds) // 2


def test_a_join_that_forgets_the_stores_of_one_way_is_caught(monkeypatch):
    monkeypatch.setattr(branches.Paths, "_joined_cells", lambda _self, _fork, taken, _other: taken)
    with pytest.raises(AssertionError):
        count_checked(range(150), monkeypatch)


def test_a_copy_that_exchanges_the_parts_of_a_word_is_caught(monkeypatch):
    store = Memory.store_packed

    def exchanging(self, cells, address, packed):
        store(
            self,
            cells,
            address,
            packed._replace(cells=dict(zip(packed.cells, reversed(packed.cells.values()), strict=True))),
        )

    monkeypatch.setattr(Memory, "store_packed", exchanging)
    with pytest.raises(AssertionError):
        count_checked(range(150), monkeypatch)
