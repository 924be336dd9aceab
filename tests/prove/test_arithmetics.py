"""The prover on each of the generator's arithmetics with a multiplier, whether or not a built-in core chooses it."""

from dataclasses import replace

import pytest

from nttbench.codegen.arithmetic.barrett import Barrett
from nttbench.codegen.arithmetic.fractions import Fractions, LongFractions, ShortFractions, TruncatedFractions
from nttbench.codegen.arithmetic.pair_shoup import PairShoup
from nttbench.codegen.choice import encoded
from nttbench.codegen.emit import listing
from nttbench.codegen.routines.functions import functions_for
from nttbench.prove.claim import Proved, Witness
from nttbench.prove.prover import prove
from nttbench.ring.formula import Interval
from nttbench.ring.ring import make_ring
from proofs import claim_of, verdict
from support import job, target, write

KEM, DSA, TESLA, HE = 3329, 8380417, 856145921, 1152921504606830593
CORES = {"rv32im": "spike-rv32im", "rv64im": "spike-rv64gc"}


def arithmetic_of(kind, q, isa, *chained):
    return kind(make_ring(16, q), target(isa), *chained)


def written_with(arithmetic, op, folder, edit=None, output="[0, q)"):
    """The job of an op that the generator has written with this arithmetic. `edit` replaces a piece of its text."""
    core, bits = CORES[f"rv{arithmetic.target.xlen}im"], 64 if arithmetic.q >> 32 else 32
    manifest = f"""ring = {{ n = 16, q = {arithmetic.q} }}
        element = "int{bits}_t"
        ops.{op} = {{ symbol = "f", input = "[0, q)", output = "{output}" }}"""
    contract = job(core, source=write(folder, {"kernel.toml": manifest, "f.S": ""}), op=op).op.contract
    text = listing("f", core, [encoded(arithmetic, functions_for("f", arithmetic, contract, 4096), 0)])
    if edit:
        assert edit[0] in text
        text = text.replace(*edit)
    return job(core, source=write(folder, {"f.S": text}), op=op)


@pytest.mark.parametrize("op", ["ntt", "intt", "pointwise"])
@pytest.mark.parametrize(
    "way",
    [
        (TruncatedFractions, KEM, "rv32im", False),
        (TruncatedFractions, 12289, "rv32im", True),
        (ShortFractions, KEM, "rv64im", True),
        (LongFractions, DSA, "rv64im", True),
        (Fractions, TESLA, "rv64im"),
        (Barrett, DSA, "rv32im", True),
        (Barrett, TESLA, "rv32im", False),
        (Barrett, HE, "rv64im", True),
        (PairShoup, HE, "rv32im"),
    ],
    ids=lambda way: "-".join([way[0].__name__, *map(str, way[1:])]),
)
def test_each_arithmetic_is_proved(way, op, tmp_path):
    found = verdict(written_with(arithmetic_of(*way), op, tmp_path))
    assert isinstance(found, Proved), found
    assert found.oblivious


def is_proved(planted):
    return isinstance(prove(claim_of(planted), 1), Proved)


@pytest.mark.parametrize(
    "way", [(TruncatedFractions, KEM, "rv32im"), (Fractions, DSA, "rv64im")], ids=lambda way: way[0].__name__
)
def test_a_fraction_that_is_rounded_the_wrong_way_is_refuted(way, tmp_path):
    arithmetic = arithmetic_of(*way)
    right, step = arithmetic.words, 1 if way[0] is TruncatedFractions else -1
    arithmetic.words = lambda w: (right(w)[0] + step,)
    assert isinstance(verdict(written_with(arithmetic, "ntt", tmp_path)), Witness)


@pytest.mark.parametrize("error", [0, 1])
def test_a_quotient_that_is_off_by_one_is_not_proved_to_keep_a_tight_bound(error, tmp_path):
    arithmetic = arithmetic_of(Barrett, DSA, "rv32im")
    forms = arithmetic.last_forms

    def rounded_up(w):
        operation = next(form for form in forms(w) if form.macro.name == "mulup")
        return (replace(operation, constants=(w, operation.constants[1] - error)),)

    arithmetic.last_forms = rounded_up
    assert is_proved(written_with(arithmetic, "intt", tmp_path, output="(-q, q)")) == (error == 0)


@pytest.mark.parametrize("way", [(Barrett, TESLA, "rv32im"), (PairShoup, HE, "rv32im")], ids=["word", "pair"])
def test_a_transform_that_leaves_out_reductions_is_not_proved(way, tmp_path):
    arithmetic = arithmetic_of(*way)
    arithmetic.times = (replace(arithmetic.times[0], gives=Interval(0, arithmetic.q // 8)),)
    assert not is_proved(written_with(arithmetic, "ntt", tmp_path))


@pytest.mark.parametrize(
    ("op", "edit"),
    [
        ("ntt", (r"sltu    T, \a0, \r0", "li T, 0")),  # The borrow of Shoup's product.
        ("pointwise", (r"snez    \r0, \r0", r"li \r0, 1")),  # Montgomery's carry, which is wrong once in 2^32.
        ("pointwise", (r"sltu    \s, \r0, T", r"li \s, 0")),
    ],
)
def test_a_product_of_pairs_that_loses_a_carry_is_not_proved(op, edit, tmp_path):
    assert not is_proved(written_with(arithmetic_of(PairShoup, HE, "rv32im"), op, tmp_path, edit))


@pytest.mark.slow
@pytest.mark.parametrize("core", ["cv32e40p", "ibex-small", "picorv32-im-serial"])
def test_the_product_of_the_widest_inputs_is_proved_where_mulh_is_slow(core):
    assert isinstance(verdict(job(core, kernel="qtesla-p1/fast", op="pointwise")), Proved)
