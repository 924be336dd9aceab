"""What the prover's tests share."""

import pytest

from nttbench.backends.registry import backend_for
from nttbench.errors import Refusal
from nttbench.image.build import build_image
from nttbench.measure.single_input import check_input, unchecked_output
from nttbench.prove.adapter import claim_for
from nttbench.prove.claim import Witness
from nttbench.prove.prover import prove
from nttbench.ring.oracle import expected_output
from nttbench.riscv.hart import Hart, Trap
from nttbench.riscv.operands import A0, PRESERVED, RA, SP
from nttbench.workloads.workload import Input
from support import job, write

SECONDS = 60


def claim_of(job):
    return claim_for(job, build_image(job))


def verdict(job):
    return prove(claim_of(job), SECONDS)


def own_kernel(folder, source, manifest, op="ntt", core="spike-rv32im", **options):
    """The job of a function `f` in C. `manifest` ends with the keys of its op, after a line `[op]`."""
    head, _, keys = manifest.partition("[op]")
    files = {"kernel.toml": f'{head}\n[ops.{op}]\nsymbol = "f"\n{keys}', "f.c": f'#include "nttbench.h"\n{source}'}
    return job(core, source=write(folder, files), op=op, **options)


class Watched(Hart):
    """A concrete machine that traps where a call touches memory that is not its own, or reads what is unset."""

    def __init__(self, claim):
        end = max(array.stop for array in claim.arrays.values())
        super().__init__(claim.xlen, claim.base, claim.memory.ljust(end - claim.base, b"\0"))
        self.claim = claim
        self.writable = [claim.stack, *claim.variables.spans, *claim.arrays.values()]
        self.set = set()

    def read(self, address, size):
        given = (*self.claim.tables.spans, self.claim.code, *self.claim.variables.spans)
        is_given = any(address in span and address + size - 1 in span for span in given)
        if not is_given and not self.set.issuperset(range(address, address + size)):
            raise Trap(self.pc, "reads what is not set")
        return super().read(address, size)

    def write(self, address, size, value):
        if not any(address in span and address + size - 1 in span for span in self.writable):
            raise Trap(self.pc, "stray write")
        self.set.update(range(address, address + size))
        super().write(address, size, value)

    def call(self, values, rng, limit):
        """The output for this input. Registers that the call does not set start with random values."""
        claim, element, n = self.claim, self.claim.contract.element, self.claim.contract.ring.n
        self.set = set()
        for index, value in enumerate(values):
            array = claim.arrays["ab"[index // n]]
            self.write(array.start + index % n * element.size, element.size, value)
        start = [0, *(rng.getrandbits(claim.xlen) for _ in range(31))]
        start[RA], start[SP] = 0x100, claim.stack.stop
        start[A0 : A0 + len(claim.arguments)] = [argument % (1 << claim.xlen) for argument in claim.arguments]
        self.registers, self.pc = start.copy(), claim.entry
        self.run(0x100, limit)
        if any(self.registers[index] != start[index] for index in PRESERVED):
            raise Trap(self.pc, "a preserved register has changed")
        words = [self.read(address, element.size) for address in claim.output[:: element.size]]
        return element.unpack(b"".join(word.to_bytes(element.size, "little") for word in words))


def goes_wrong(machine, values, rng, bound=None, limit=1_000_000):
    """Whether a concrete call breaks the contract, or a tighter bound, on this input."""
    contract = machine.claim.contract
    try:
        output = machine.call(values, rng, limit)
    except Trap:
        return True
    if any(value not in interval for interval in (bound, contract.output) if interval for value in output):
        return True
    return tuple(value % contract.ring.q for value in output) != expected_output(contract, tuple(values))


def refuted(job):
    """The prover's candidate, which must be a valid input that the job's simulator refuses."""
    found = verdict(job)
    assert isinstance(found, Witness), found
    assert all(value in job.op.contract.input for value in found.values)
    run = job, build_image(job), backend_for(job.system, job.site), Input("witness", found.values)
    with pytest.raises(Refusal):
        check_input(*run, unchecked_output(*run))
    return found
