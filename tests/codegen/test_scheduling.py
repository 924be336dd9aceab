"""Whatever a core's costs make of the order and the registers, the code stays right."""

import re
from dataclasses import replace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from nttbench.catalog.costs import Costs
from nttbench.codegen.assembler.assembly import parse
from nttbench.codegen.assembler.dependences import dependences
from nttbench.codegen.assembler.rename import renamed
from nttbench.codegen.assembler.scheduler import best_order
from nttbench.codegen.assembler.target import Target
from nttbench.codegen.generate import generated_sources
from nttbench.measure.measure import measure
from nttbench.riscv.isa import Isa
from support import job

SLOW_LOADS = Costs.model_validate({"load": {"latency": 4}})
POOL = ["t0", "t1", "t2", "t3"]


def scheduled(text, pool=POOL, costs=SLOW_LOADS):
    target = Target.of(Isa.parse("rv32im"), costs)
    order = best_order(dependences(parse(text), pool, "a2", target, {}), len(pool), target)
    return [f"{line.op} {', '.join(line.operands)}" for line in renamed(order.nodes, pool, rotates=False)], order


def with_costs(tuned, costs):
    return replace(tuned, core=replace(tuned.core, spec=tuned.core.spec.model_copy(update={"costs": costs})))


COPIES = "; ".join(f"lw t0, {4 * k}(a1); sw t0, {4 * k}(a0)" for k in range(4))


@pytest.mark.parametrize(("registers", "stalls"), [(1, 12), (2, 4), (4, 0)])
def test_loads_move_ahead_as_far_as_there_are_registers(registers, stalls):
    lines, order = scheduled(COPIES, POOL[:registers])
    assert order.stalls == stalls
    assert set(re.findall(r"t\d", " ".join(lines))) == set(POOL[:registers])


@pytest.mark.parametrize(("offset", "passes"), [(0, False), (2, False), (4, True)])
def test_a_store_passes_a_load_only_if_their_offsets_do_not_meet(offset, passes):
    lines, _ = scheduled(f"lw t0, 8(a3); add t0, t0, a1; lw t1, 0(t0); sw t1, 16(a0); sh zero, {offset}(a0)")
    mnemonics = [line.split()[0] for line in lines]
    assert (mnemonics.index("sh") < mnemonics.index("add")) is passes


def test_a_register_outside_the_pool_is_read_before_it_is_written_again():
    lines, _ = scheduled("lw T, 0(a1); sw T, 0(a0); lw T, 4(a1); sw T, 4(a0)")
    assert [line.split()[0] for line in lines] == ["lw", "sw", "lw", "sw"]


def kind(**keys):
    return st.fixed_dictionaries(keys)


CACHES = st.none() | st.fixed_dictionaries(
    {"bytes": st.sampled_from([512, 4096]), "line": st.just(32), "miss": st.just(20)}
)
ANY_COSTS = st.fixed_dictionaries(
    {
        "width": st.integers(1, 2),
        "shift_right": kind(latency=st.integers(1, 3)),
        "mul": kind(latency=st.integers(1, 8), interval=st.integers(0, 6)),
        "mulh": kind(latency=st.integers(1, 8), interval=st.integers(0, 6), cycles=st.sampled_from([1, 5, 30])),
        "load": kind(latency=st.integers(2, 5), cycles=st.integers(1, 2)),
        "store": kind(interval=st.integers(0, 4)),
        "taken": kind(cycles=st.integers(1, 12)),
        "icache": CACHES,
        "dcache": CACHES,
    }
).map(Costs.model_validate)
KERNELS = [
    "ml-kem/fast",
    "ml-dsa/fast",
    "kyber-r1/compact",
    "ring-64-343576577/fast",
    "ring-16-1152921504606830593/fast",
]


@settings(max_examples=6, phases=[Phase.generate])
@given(ANY_COSTS, st.sampled_from(KERNELS), st.sampled_from(["spike-rv32im", "spike-rv64gc"]))
def test_a_product_that_is_tuned_for_any_costs_is_right(costs, kernel, core):
    assert measure(with_costs(job(core, kernel=kernel, op="polymul", edges="basic"), costs)).instret > 0


@pytest.mark.parametrize(("operand", "pattern"), [(1, r"mulh? +\\r, (Q|\\w), "), (2, r"mulh? +\\r, \\\w, (Q|\\w)$")])
def test_the_public_factor_stands_where_the_multiplier_ends_early(operand, pattern):
    early = {"cycles": 4, "early_exit": {"operand": operand, "bits": 8, "most": 3}}
    tuned = with_costs(job("spike-rv32im", kernel="ml-kem/compact", op="ntt"), Costs(mul=early, mulh=early))
    products = re.findall(r"^ +mulh? .*", generated_sources(tuned)["tuned.S"], re.MULTILINE)
    assert products
    assert all(re.search(pattern, product) for product in products), products
    assert measure(tuned).instret > 0
