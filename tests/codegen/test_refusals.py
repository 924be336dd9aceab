"""What the generator cannot do safely, it does not do."""

import pickle

import pytest

from nttbench.codegen.arithmetic.fractions import Fractions
from nttbench.codegen.bounds import NoPlan
from nttbench.codegen.routines.body import Body, Bounded
from nttbench.codegen.routines.functions import functions_for
from nttbench.errors import UsageError
from nttbench.ring.contract import Contract, Element
from nttbench.ring.formula import Interval
from nttbench.ring.ring import make_ring
from support import job, target, write

Q = 12289


@pytest.fixture
def body():
    return Body(Fractions(make_ring(8, Q), target("rv32im")), Element("uint16_t"), "a2")


def ops(body):
    return [getattr(step.op, "name", step.op) for step in body.steps]


@pytest.mark.parametrize(
    ("source", "steps"),
    [
        (Interval(0, 5 * Q), ["lhu", "sh"]),
        (Interval(-Q, Q), ["lh", "add", "sh"]),
        (Interval(0, 6 * Q), ["lhu", "mulmodu", "sh"]),
    ],
)
def test_a_value_is_reduced_only_if_no_multiple_of_q_makes_it_fit(body, source, steps):
    body.store(body.load("a0", 0, source, "x"), "a0", 0, Interval(0, 65535), "x", whole=True)
    assert ops(body) == steps


def test_an_operand_that_could_overflow_a_product_is_refused(body):
    limbs = body.load("a0", 0, Interval(0, Q - 1), "x").limbs
    with pytest.raises(NoPlan, match=r"a value in \[0, 20q\] cannot be brought into") as caught:
        body.times(Bounded(limbs, Interval(0, 20 * Q)), 5)
    assert pickle.loads(pickle.dumps(caught.value)).message == caught.value.message


@pytest.mark.parametrize(
    ("keys", "op", "message"),
    [
        ("", 'ntt = { symbol = "f", output = "[0, q - 1)" }', r"RV32IM .* bring the output of ntt into \[0, 12287\]"),
        ('element = "uint64_t"', 'ntt = { symbol = "f", input = "[0, 2^40)" }', r"take the input of ntt in \[0, 1099"),
        ("", 'ntt = { symbol = "f", cyclic = true }', "does not write ntt with `cyclic`"),
        ("", 'ntt = { symbol = "f", scale = 2 }', "does not write ntt with a `scale`"),
        ("", 'ntt = { symbol = "f", args = ["out", "a"] }', "does not write ntt with `args`"),
        ("layers = 7", 'ntt = { symbol = "f", output_order = "natural" }', "this order of coefficients"),
        ("layers = 5", 'polymul = { symbol = "f" }', "slots of more than 4 coefficients"),
    ],
)
def test_a_contract_that_the_generator_cannot_keep_is_skipped_with_the_reason(keys, op, message, tmp_path):
    write(tmp_path, {"kernel.toml": f'generator = "fast"\nring = {{ n = 256, q = {Q} }}\n{keys}\nops.{op}\n'})
    with pytest.raises(UsageError, match=message):
        job(source=tmp_path, op=op.split()[0])


@pytest.mark.parametrize(
    ("output", "room", "message"),
    [(Interval(0, Q - 1), 16, "fits its limit on code"), (Interval(0, 9), 4096, "no safe plan .* cannot be brought")],
)
def test_an_empty_search_blames_the_size_only_if_a_plan_was_safe(body, output, room, message):
    ring, element = body.arithmetic.ring, Element("uint16_t")
    contract = Contract(ring, "ntt", element, Interval(0, Q - 1), output, "natural", "bit-reversed", 1)
    with pytest.raises(NoPlan, match=message):
        functions_for("f", body.arithmetic, contract, room)


def test_a_mistyped_generator_is_named(tmp_path):
    write(tmp_path, {"kernel.toml": 'generator = "fsat"\nscheme = "ml-kem"\nops.ntt.symbol = "f"\n'})
    with pytest.raises(UsageError, match="unknown generator 'fsat'; did you mean fast"):
        job(source=tmp_path)
