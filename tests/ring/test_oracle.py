"""The oracle against the definitions, written out as plain sums."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nttbench.errors import UsageError
from nttbench.ring import formula
from nttbench.ring.contract import Contract, Element
from nttbench.ring.inputs import edge_inputs, random_input
from nttbench.ring.oracle import expected_output
from nttbench.ring.ring import bit_reverse, make_ring, nearest_moduli


@st.composite
def rings(draw):
    log_n = draw(st.integers(3, 5))
    layers = draw(st.integers(1, log_n))
    q = nearest_moduli(draw(st.integers(2, 1 << draw(st.integers(2, 62)))), 2 << layers)[0]
    return make_ring(1 << log_n, q, layers=layers)


def contract(ring, kind, valid="[0, q)"):
    orders = {"ntt": "nb", "intt": "bn", "pointwise": "bb", "polymul": "nn"}[kind]
    orders = [{"n": "natural", "b": "bit-reversed"}[letter] for letter in orders]
    return Contract(ring, kind, Element("int64_t"), formula.interval(valid, ring), None, *orders, scale=1)


def apply(ring, kind, values):
    return expected_output(contract(ring, kind), values)


@given(rings())
def test_the_forward_transform_evaluates_at_the_odd_powers_of_psi(ring):
    a = random_input("test", contract(ring, "ntt"))
    roots = [pow(ring.psi, 2 * bit_reverse(k, ring.layers) + 1, ring.q) for k in range(ring.slots)]
    sums = [
        sum(c * pow(root, j, ring.q) for j, c in enumerate(a[r :: ring.degree])) % ring.q
        for root in roots
        for r in range(ring.degree)
    ]
    assert apply(ring, "ntt", a) == tuple(sums)
    assert apply(ring, "intt", tuple(sums)) == a


@given(rings())
def test_both_products_equal_the_schoolbook_one(ring):
    both, n = random_input("test", contract(ring, "polymul")), ring.n
    a, b = both[:n], both[n:]
    product = tuple(sum(a[j] * b[k - j] * (1 if j <= k else -1) for j in range(n)) % ring.q for k in range(n))
    assert apply(ring, "polymul", both) == product
    assert apply(ring, "pointwise", apply(ring, "ntt", a) + apply(ring, "ntt", b)) == apply(ring, "ntt", product)


@given(rings(), st.sampled_from(["ntt", "intt", "polymul"]), st.sampled_from(["[0, q)", "(-q, q)", "[-1, 1]"]))
def test_edge_inputs_stay_in_the_range_and_touch_both_its_ends(ring, kind, valid):
    terms = contract(ring, kind, valid)
    values = [value for case in edge_inputs("test", terms, "all").values() for value in case]
    assert (min(values), max(values)) == (terms.input.low, terms.input.high)


@pytest.mark.parametrize(
    ("ring", "words"),
    [
        ((4, 17), "from 8 to 32768"),
        ((65536, 786433), "from 8 to 32768"),
        ((100, 401), "power of two"),
        ((256, 3329), "try q = 7681"),
        ((256, 7680), "not prime"),
        ((256, 1 << 64), "below 2^62; for n = 256 try q = 46116860184273"),
        ((256, 7681, 3), "62 does"),
    ],
)
def test_a_ring_beyond_the_limits_is_refused_with_a_valid_one(ring, words):
    with pytest.raises(UsageError) as caught:
        make_ring(*ring)
    assert words in str(caught.value)


@pytest.mark.parametrize("text", ["__import__('os')", "2^2^2^2^2^2", "1/0", "q +", "k"])
def test_a_formula_is_arithmetic_and_nothing_else(text):
    with pytest.raises(UsageError, match="cannot evaluate"):
        formula.integer(text, make_ring(8, 17))
