"""Products of two variables: each way keeps its ranges, and none lets the multiplier's time show a factor."""

import random
from dataclasses import replace

import pytest

from interpreter import Interpreter
from nttbench.catalog.costs import Costs, EarlyExit, KindCost
from nttbench.codegen.arithmetic.choose import candidates
from nttbench.codegen.arithmetic.folds import products
from nttbench.ring.formula import Interval
from nttbench.ring.inputs import edge_inputs
from nttbench.ring.ring import make_ring
from nttbench.trace.leak import check_leaks
from operations import product_faults
from proofs import Watched, claim_of, goes_wrong
from support import job, target

MODULI = [17, 3329, 12289, 65537, 8380417, 856145921]


@pytest.mark.parametrize("isa", ["rv32im", "rv64im"])
@pytest.mark.parametrize("q", MODULI)
def test_every_fold_keeps_its_range_and_its_factor(q, isa):
    arithmetic, rng = next(candidates(make_ring(8, q), target(isa), table_room=0)), random.Random(q)
    for bound, signs in [(Interval(0, q - 1), (1, 0)), (Interval(1 - q, q - 1), (1, 1)), (Interval(-q, 2 * q), (3, 0))]:
        for product in products(arithmetic, bound, bound, signs, scale=5):
            assert list(product_faults(arithmetic, product, Interpreter(arithmetic), rng)) == []


class Timed(Watched):
    """Notes the cycles that each multiplication saves on a core with this early exit."""

    def __init__(self, claim, early_exit):
        super().__init__(claim)
        self.early_exit, self.saved = early_exit, []

    def execute(self, instruction):
        if instruction.mnemonic.startswith("mul"):
            operand = self.registers[instruction.rs1 if self.early_exit.operand == 1 else instruction.rs2]
            self.saved.append(self.early_exit.saved(self.xlen - operand.bit_length()))
        super().execute(instruction)


def timings(ring, core, op, early_exit, tuned_for):
    """The distinct timings of a kernel for the multiplier `tuned_for`, on one with this early exit."""
    tuned = job(core, ring=ring, kernel="*/fast", op=op)
    multiplier = KindCost(cycles=early_exit.most + 1, early_exit=tuned_for)
    spec = tuned.core.spec.model_copy(update={"costs": Costs(mul=multiplier, mulh=multiplier, mulw=multiplier)})
    claim, found = claim_of(replace(tuned, core=replace(tuned.core, spec=spec))), set()
    for values in edge_inputs("timing", claim.contract, "all").values():
        machine = Timed(claim, early_exit)
        assert not goes_wrong(machine, values, random.Random(0))
        found.add(tuple(machine.saved))
    return found


BYTES = EarlyExit(operand=1, bits=8, most=2)
BITS = EarlyExit(operand=2, bits=1, most=3)


@pytest.mark.parametrize("q", [3329, 8380417, 2013265921, 1152921504606830593])
@pytest.mark.parametrize(
    ("core", "op", "early_exit"),
    [("spike-rv32im", "pointwise", BYTES), ("spike-rv32im", "pointwise", BITS), ("spike-rv64gc", "polymul", BYTES)],
)
def test_a_multiplier_that_ends_early_takes_the_same_time_for_every_input(q, core, op, early_exit):
    assert len(timings(f"8,{q}", core, op, early_exit, tuned_for=early_exit)) == 1


@pytest.mark.parametrize("most", [6, 5])
def test_a_short_factor_stays_steady_on_rockets_multiplier_even_if_the_costs_miss_its_last_step(most):
    rockets = EarlyExit(operand=1, bits=8, after=8, most=6)
    tuned_for = rockets.model_copy(update={"most": most})
    assert len(timings("8,3329", "spike-rv64gc", "pointwise", rockets, tuned_for)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["ml-kem", "ml-dsa"])
def test_pointwise_shows_no_leak_on_rocket(scheme):
    tuned = job("rocket", kernel=f"{scheme}/fast", op="pointwise", edges="basic")
    assert not check_leaks(tuned, random_count=2, workers=1).leaks


def test_code_for_a_steady_multiplier_shows_its_factors_on_one_that_ends_early():
    assert len(timings("8,8380417", "spike-rv32im", "pointwise", BYTES, tuned_for=None)) > 1
