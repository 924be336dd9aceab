"""ML-DSA's inputs have the properties that their names promise, and its check takes nothing but the right bytes."""

import hashlib
import struct

import pytest

from nttbench.errors import Refusal
from nttbench.workloads.whole import dsa_oracle
from nttbench.workloads.whole.base import Interface
from nttbench.workloads.whole.buffers import flipped
from nttbench.workloads.whole.dsa import NO_CONTEXT, REFUSED, numbered_message
from nttbench.workloads.whole.registry import DSAS, workload_for

SCHEME = "ml-dsa-44"
EACH_SET = [SCHEME, *(pytest.param(scheme, marks=pytest.mark.slow) for scheme in DSAS if scheme != SCHEME)]
Q = 8380417
LAX = Interface(strict=False)
VALID = {
    *("random-1", "random-2", "empty-message", "long-message", "long-context"),
    *("z-below-bound", "hints-at-omega", "hints-on-zero"),
    *("block-less-one", "whole-block", "candidate-q", "largest-index", "rounding-tie", "rounding-wrap"),
}
# Each malformed signature, and the one rule that it breaks.
BROKEN_RULES = {
    "hints-unordered": "order",
    "hints-unordered-last": "order",
    "hint-repeated": "repetition",
    "hint-padding": "padding",
    "hint-padding-last": "padding",
    "hint-count-falls": "falling count",
    "hints-above-omega": "omega",
    "z-at-bound": "norm",
    "z-at-minus-bound": "norm",
    "damaged-challenge-first": "first byte",
    "damaged-challenge-last": "last byte",
    "short-signature": "length",
    "long-signature": "length",
    "context-too-long": "context",
}


def inputs(scheme, op):
    """The contents of each input by name, with the message and the context cut to their lengths."""
    workload, found = workload_for(scheme, op), {}
    for given in workload.inputs("all"):
        parts = found[given.name] = workload.contents(given)
        if "lengths" in parts:
            message, context, parts["length"] = struct.unpack("<3I", parts["lengths"])
            parts["message"], parts["context"] = parts["message"][:message], parts["context"][:context]
    return found


def signature(scheme, parts, rnd=None):
    return dsa_oracle.signed(DSAS[scheme], parts["sk"], parts["message"], parts["context"], rnd or parts["coins"])


def coefficients(vector):
    return [(c + Q // 2) % Q - Q // 2 for row in vector._data for polynomial in row for c in polynomial.coeffs]


def norm(vector):
    return max(map(abs, coefficients(vector)))


def first_vectors(scheme, parts):
    """y, w, c s1, c s2 and c t0 of the first round."""
    with dsa_oracle.oracle_of(DSAS[scheme]) as o:
        rho, key, tr, *secrets = o._unpack_sk(parts["sk"])
        mu = o._h(tr + bytes(2) + parts["message"], 64)
        y = o._expand_mask_vector(o._h(key + parts["coins"] + mu, 64), 0)
        w = (o._expand_matrix_from_seed(rho) @ y.to_ntt()).from_ntt()
        c = o.R.sample_in_ball(signature(scheme, parts).challenges[0], o.tau).to_ntt()
        return y, w, *(secret.to_ntt().scale(c).from_ntt() for secret in secrets)


def first_round(scheme, parts):
    """By how much each checked quantity of the first round exceeds the most that is allowed."""
    y, w, cs1, cs2, ct0 = first_vectors(scheme, parts)
    with dsa_oracle.oracle_of(DSAS[scheme]) as o:
        return {
            "z": norm(y + cs1) - (o.gamma_1 - o.beta - 1),
            "r0": norm((w - cs2).low_bits(2 * o.gamma_2)) - (o.gamma_2 - o.beta - 1),
            "ct0": norm(ct0) - (o.gamma_2 - 1),
            "hints": (-ct0).make_hint(w - cs2 + ct0, 2 * o.gamma_2).sum_hint() - o.omega,
        }


def broken_rules(scheme, parts):
    """Verifies as FIPS 204 does, but goes on past each check that fails, and names those."""
    with dsa_oracle.oracle_of(DSAS[scheme]) as o:
        data, context = parts["signature"][: o._sig_size()], parts["context"]
        challenge, packed = data[: o.c_tilde_bytes], data[-o.omega - o.k :]
        z = o.M.bit_unpack_z(data[len(challenge) : -len(packed)], o.l, o.gamma_1)
        counts, rows, used = list(packed[o.omega :]), [], 0
        for count in counts:
            rows.append(list(packed[used:count]))
            used = max(used, count)
        hints = o.M.vector([o.R([int(index in row) for index in range(256)]) for row in rows])
        rho, t1 = o._unpack_pk(parts["pk"])
        c = o.R.sample_in_ball(challenge, o.tau).to_ntt()
        w = (o._expand_matrix_from_seed(rho) @ z.to_ntt() - t1.scale(1 << 13).to_ntt().scale(c)).from_ntt()
        mu = o._h(o._h(parts["pk"], 64) + bytes([0, len(context) % 256]) + context + parts["message"], 64)
        expected = o._h(mu + hints.use_hint(w, 2 * o.gamma_2).bit_pack_w(o.gamma_2), len(challenge))
        rules = {
            "order": any(row != sorted(row) for row in rows),
            "repetition": any(len(set(row)) < len(row) for row in rows),
            "padding": any(packed[used : o.omega]),
            "falling count": counts != sorted(counts),
            "omega": used > o.omega,
            "norm": norm(z) >= o.gamma_1 - o.beta,
            "first byte": challenge[0] != expected[0],
            "middle bytes": challenge[1:-1] != expected[1:-1],
            "last byte": challenge[-1] != expected[-1],
            "length": parts["length"] != len(data),
            "context": len(context) > 255,
        }
    return [rule for rule, is_broken in rules.items() if is_broken]


@pytest.mark.parametrize(("scheme", "first", "rounds"), [("ml-dsa-44", 6, 4), ("ml-dsa-65", 4, 6), ("ml-dsa-87", 6, 4)])
def test_the_timed_signature_is_of_a_typical_message(scheme, first, rounds):
    sign, timed = workload_for(scheme, "sign"), inputs(scheme, "sign")["random-1"]
    with dsa_oracle.oracle_of(DSAS[scheme]) as oracle:
        _, sk = oracle.key_derive(bytes(range(32)))
        expected = oracle.sign(sk, bytes([first, *range(1, 32)]), deterministic=True)
    assert (timed["sk"], signature(scheme, timed).data) == (sk, expected)
    assert inputs(scheme, "verify")["random-1"]["signature"] == expected + bytes(8)
    assert sign.facts([(sign.random_input("random-1"), (0, 32, 0, len(expected), *expected))]).rounds == rounds


def test_numbered_messages_differ_beyond_the_first_byte():
    assert numbered_message(255) == bytes([255, *range(1, 32)])
    assert len({numbered_message(number) for number in range(1000)}) == 1000


@pytest.mark.parametrize("scheme", DSAS)
def test_the_seeds_of_keygen_are_as_rare_as_their_names_say(scheme):
    dsa, seeds = DSAS[scheme], {name: parts["coins"] for name, parts in inputs(scheme, "keygen").items()}
    rho = dsa_oracle.key_pair(dsa, seeds["candidate-q"])[0][:32]
    places = [bytes([column, row]) for row in range(dsa.rows) for column in range(dsa.columns)]
    stream = b"".join(hashlib.shake_128(rho + place).digest(3 * 256) for place in places)
    assert Q in {int.from_bytes(stream[at : at + 3], "little") % 2**23 for at in range(0, len(stream), 3)}

    seed = hashlib.shake_256(seeds["long-sampling"] + bytes([dsa.rows, dsa.columns])).digest(96)[32:]
    blocks, bound = {2: (1, 15), 4: (2, 9)}[dsa.eta]
    streams = [hashlib.shake_256(seed + bytes([i, 0])).hexdigest(136 * blocks) for i in range(dsa.rows + dsa.columns)]
    assert min(sum(int(digit, 16) < bound for digit in stream) for stream in streams) < 256

    with dsa_oracle.oracle_of(dsa) as oracle:
        assert 2**12 in coefficients(oracle._unpack_sk(dsa_oracle.key_pair(dsa, seeds["rounding-tie"])[1])[-1])


@pytest.mark.parametrize("scheme", EACH_SET)
def test_each_check_of_a_round_decides_alone_on_both_sides_of_its_bound(scheme):
    found = inputs(scheme, "sign")
    for check, above, below in [
        ("z", "z-at-bound", "z-below-bound"),
        ("r0", "r0-at-bound", "r0-below-bound"),
        ("hints", "hints-above-omega", "hints-at-omega"),
    ]:
        for name, excess in [(above, 1), (below, 0)]:
            excesses = first_round(scheme, found[name])
            assert excesses.pop(check) == excess
            assert max(excesses.values()) <= 0
            assert signature(scheme, found[name]).rounds == 1 + excess
    cheap = (
        "random-2",
        "empty-message",
        "long-message",
        "long-context",
        "block-less-one",
        "whole-block",
        "candidate-q",
    )
    assert {signature(scheme, found[name]).rounds for name in cheap} == {1}
    assert any(found["random-2"]["coins"])


@pytest.mark.parametrize("scheme", EACH_SET)
def test_a_signature_meets_each_edge_of_make_hint(scheme):
    found, gamma2 = inputs(scheme, "sign"), DSAS[scheme].gamma2
    for name, low, has_high_part in [
        ("low-at-gamma2", gamma2, True),
        ("low-at-minus-gamma2", -gamma2, True),
        ("zero-at-minus-gamma2", -gamma2, False),
    ]:
        _, w, _, cs2, ct0 = first_vectors(scheme, found[name])
        w1, w0 = w.decompose(2 * gamma2)
        assert (has_high_part, low) in zip(map(bool, coefficients(w1)), coefficients(w0 - cs2 + ct0), strict=True)
        assert signature(scheme, found[name]).rounds == 1


@pytest.mark.parametrize("scheme", EACH_SET)
def test_verify_meets_the_ties_of_decompose(scheme):
    found = inputs(scheme, "verify")
    with dsa_oracle.oracle_of(DSAS[scheme]) as o:
        for name, value in [("rounding-tie", o.gamma_2), ("rounding-wrap", -o.gamma_2)]:
            _, z, _ = o._unpack_sig(found[name]["signature"][: o._sig_size()])
            assert value in coefficients((o._expand_matrix_from_seed(found[name]["pk"][:32]) @ z.to_ntt()).from_ntt())


@pytest.mark.parametrize("scheme", EACH_SET)
def test_a_challenge_draws_the_largest_index_that_it_may(scheme):
    dsa, data = DSAS[scheme], inputs(scheme, "verify")["largest-index"]["signature"]
    stream = iter(hashlib.shake_256(data[: dsa.challenge_bytes]).digest(500)[8:])
    assert any(next(j for j in stream if j <= i) == i for i in range(256 - dsa.tau, 256))


def test_ct0_alone_rejects_a_round_in_the_one_set_where_it_can():
    excesses = first_round(SCHEME, inputs(SCHEME, "sign")["large-ct0"])
    assert [check for check, excess in excesses.items() if excess > 0] == ["ct0"]
    for dsa in DSAS.values():
        with dsa_oracle.oracle_of(dsa) as oracle:
            assert (dsa.tau << 12 >= oracle.gamma_2) == (dsa.found.large_ct0 is not None)


@pytest.mark.parametrize("scheme", EACH_SET)
def test_a_malformed_signature_passes_every_check_but_one(scheme):
    found = inputs(scheme, "verify")
    assert {name: broken_rules(scheme, found[name]) for name in BROKEN_RULES} == {
        name: [rule] for name, rule in BROKEN_RULES.items()
    }


@pytest.mark.parametrize("scheme", EACH_SET)
def test_verify_must_accept_the_valid_signatures_and_no_other(scheme):
    verify = workload_for(scheme, "verify")
    for given in verify.inputs("all"):
        right, wrong = (0, 1) if given.name in VALID else (1, 0)
        verify.check(given, (right, 0, 0, 0))
        with pytest.raises(Refusal, match=f"input {given.name}\n  the call returned {wrong}"):
            verify.check(given, (wrong, 0, 0, 0))


def test_a_wrong_signature_is_named_by_its_field_or_its_length():
    sign, data = workload_for(SCHEME, "sign"), signature(SCHEME, inputs(SCHEME, "sign")["random-1"]).data
    given = sign.random_input("random-1")
    with pytest.raises(Refusal, match=r"byte 40 of signature \(byte 8 of z\)"):
        sign.check(given, (0, 32, 0, len(data), *flipped(data, 40)))
    with pytest.raises(Refusal, match="gave 0 as the signature's length, expected 2420"):
        sign.check(given, (0, 32, 0, 0, *data))


def test_only_a_users_signer_may_do_without_random_bytes():
    data = signature(SCHEME, inputs(SCHEME, "sign")["random-2"], rnd=bytes(32)).data
    strict, lax = workload_for(SCHEME, "sign"), workload_for(SCHEME, "sign", LAX)
    given = strict.random_input("random-2")
    lax.check(given, (0, 0, 0, len(data), *data))
    for workload, drawn in [(strict, 0), (lax, 32)]:
        with pytest.raises(Refusal, match="of signature"):
            workload.check(given, (0, drawn, 0, len(data), *data))


def test_a_length_that_never_reached_the_code_does_not_count_as_checked():
    lax = workload_for(SCHEME, "verify", LAX)
    calls = [(given, (REFUSED % 2**32, 0, 0, 0)) for given in lax.inputs("basic")]
    assert lax.facts(calls).skipped == ("short-signature", "long-signature", "context-too-long")
    with pytest.raises(Refusal, match="expected 0 for success"):
        lax.check(*calls[0])


def test_code_that_takes_no_context_is_excused_only_from_inputs_that_have_one():
    strict, lax = workload_for(SCHEME, "verify"), workload_for(SCHEME, "verify", LAX)
    given, excuse = {given.name: given for given in lax.inputs("all")}, (NO_CONTEXT, 0, 0, 0)
    lax.check(given["long-context"], excuse)
    assert lax.facts([(given["random-1"], (0, 0, 0, 0)), (given["long-context"], excuse)]).skipped == ("long-context",)
    for workload, name in [(strict, "long-context"), (lax, "random-1")]:
        with pytest.raises(Refusal):
            workload.check(given[name], excuse)
