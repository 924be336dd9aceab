"""ML-KEM's inputs have the properties that their names promise, and its check takes nothing but the right bytes."""

import hashlib

import pytest

from nttbench.errors import Refusal
from nttbench.workloads.whole import kem_oracle
from nttbench.workloads.whole.base import Interface
from nttbench.workloads.whole.buffers import flipped
from nttbench.workloads.whole.registry import KEMS, workload_for

SCHEME = "ml-kem-512"
KEM = KEMS[SCHEME]
LAX = Interface(strict=False)
FAILED = 2**32 - 1


def named(workload, name):
    return next(given for given in workload.inputs("all") if given.name == name)


def contents(scheme, op, name):
    workload = workload_for(scheme, op)
    return workload.contents(named(workload, name))


def outputs(*buffers, returned=0, drawn=0, heap=0):
    return (returned, drawn, heap, 0, *b"".join(buffers))


@pytest.mark.parametrize("scheme", KEMS)
def test_the_timed_inputs_count_up_from_zero(scheme):
    oracle = kem_oracle.oracle_of(KEMS[scheme])
    ek, dk = oracle.key_derive(bytes(range(64)))
    _, ct = oracle._encaps_internal(ek, bytes(range(64, 96)))
    assert contents(scheme, "keygen", "random-1") == {"coins": bytes(range(64))}
    assert contents(scheme, "encaps", "random-1") == {"ek": ek, "coins": bytes(range(64, 96))}
    assert contents(scheme, "decaps", "random-1") == {"ct": ct, "dk": dk}


@pytest.mark.parametrize("scheme", KEMS)
def test_long_sampling_needs_a_fourth_block_and_meets_both_sides_of_q(scheme):
    rho, k = contents(scheme, "encaps", "long-sampling")["ek"][-32:], KEMS[scheme].k
    streams = [hashlib.shake_128(rho + bytes([i, j])).digest(3 * 168) for i in range(k) for j in range(k)]
    entries = [[int.from_bytes(stream, "little") >> 12 * t & 0xFFF for t in range(336)] for stream in streams]
    assert min(sum(candidate < 3329 for candidate in entry) for entry in entries) < 256
    assert {3328, 3329} <= {candidate for entry in entries for candidate in entry[:256]}


@pytest.mark.parametrize("scheme", KEMS)
@pytest.mark.parametrize(("name", "place"), [("damaged-ct-first", 0), ("damaged-ct-last", -1)])
def test_only_the_comparison_of_one_byte_shows_a_damaged_ciphertext(scheme, name, place):
    kem, good, bad = KEMS[scheme], contents(scheme, "decaps", "random-1"), contents(scheme, "decaps", name)
    places = range(len(bad["ct"]))
    assert [index for index in places if good["ct"][index] != bad["ct"][index]] == [places[place]]
    message = kem_oracle.oracle_of(kem)._k_pke_decrypt(bad["dk"][: kem.vector_bytes], bad["ct"])
    assert message == bytes(range(64, 96))
    rejection = hashlib.shake_256(bytes(range(32, 64)) + bad["ct"]).digest(32)
    assert kem_oracle.decapsulated(kem, bad["dk"], bad["ct"]) == rejection


@pytest.mark.parametrize("scheme", KEMS)
def test_no_damaged_ciphertext_changes_the_message(scheme):
    kem, decaps = KEMS[scheme], workload_for(scheme, "decaps")
    for parts in (decaps.contents(given) for given in decaps.inputs("all") if given.name.startswith("damaged")):
        message = kem_oracle.oracle_of(kem)._k_pke_decrypt(parts["dk"][: kem.vector_bytes], parts["ct"])
        assert message == bytes(range(64, 96))


@pytest.mark.parametrize("scheme", KEMS)
@pytest.mark.parametrize("part", ["u", "v"])
def test_compress_meets_the_nearest_value_on_each_side_of_a_tie(scheme, part, monkeypatch):
    oracle, parts = kem_oracle.oracle_of(KEMS[scheme]), contents(scheme, "encaps", f"{part}-near-ties")
    compress, remainders = oracle.R.element.compress, set()

    def noted(polynomial, d):
        remainders.update((d, (coefficient << d) % 3329) for coefficient in polynomial.coeffs)
        return compress(polynomial, d)

    monkeypatch.setattr(oracle.R.element, "compress", noted)
    _, ct = oracle._encaps_internal(parts["ek"], parts["coins"])
    d = {"u": oracle.du, "v": oracle.dv}[part]
    assert {(d, 1664), (d, 1665)} <= remainders
    assert contents(scheme, "decaps", f"{part}-near-ties")["ct"] == ct


@pytest.mark.parametrize("scheme", KEMS)
@pytest.mark.parametrize("op", ["encaps", "decaps"])
def test_kyber_py_refuses_just_the_keys_that_are_called_invalid(scheme, op):
    workload, oracle, refused = workload_for(scheme, op), kem_oracle.oracle_of(KEMS[scheme]), []
    for given in workload.inputs("all"):
        parts = workload.contents(given)
        try:
            oracle.encaps(parts["ek"]) if op == "encaps" else oracle.decaps(parts["dk"], parts["ct"])
        except ValueError:
            refused.append(given.name)
    assert len(refused) == 3
    assert refused == [given.name for given in workload.inputs("all") if given.name.startswith("invalid")]


def test_a_wrong_byte_is_named_with_its_buffer_and_field():
    keygen = workload_for(SCHEME, "keygen")
    given, (ek, dk) = keygen.random_input("random-1"), kem_oracle.key_pair(KEM, bytes(range(64)))
    keygen.check(given, outputs(ek, dk, drawn=64))
    with pytest.raises(Refusal, match=r"byte 1631 of dk \(byte 31 of z\) is 0x3e, expected 0x3f; 1 of 1632 differ"):
        keygen.check(given, outputs(ek, flipped(dk, -1), drawn=64))
    with pytest.raises(Refusal, match="returned -1, expected 0"):
        keygen.check(given, outputs(ek, dk, drawn=64, returned=FAILED))


def test_only_a_users_code_may_draw_more_random_bytes():
    given = workload_for(SCHEME, "keygen").random_input("random-1")
    result = outputs(*kem_oracle.key_pair(KEM, bytes(range(64))), drawn=96)
    workload_for(SCHEME, "keygen", LAX).check(given, result)
    with pytest.raises(Refusal, match="drew 96 random bytes, where the standard draws 64"):
        workload_for(SCHEME, "keygen").check(given, result)


def test_only_a_users_code_may_take_an_invalid_key_and_its_facts_then_say_so():
    strict, lax = workload_for(SCHEME, "encaps"), workload_for(SCHEME, "encaps", LAX)
    given = named(strict, "invalid-ek-last")
    ct, ss = kem_oracle.encapsulated(KEM, *strict.contents(given).values())
    taken, refused = outputs(ct, ss, drawn=32, heap=7), outputs(bytes(len(ct + ss)), returned=FAILED)
    strict.check(given, refused)
    lax.check(given, taken)
    with pytest.raises(Refusal, match="must fail: ek fails the modulus check"):
        strict.check(given, taken)
    with pytest.raises(Refusal, match="byte 0 of ss"):
        lax.check(given, outputs(ct, flipped(ss, 0), drawn=32))
    assert lax.facts([(given, refused)]).checks_inputs is True
    mixed = lax.facts([(given, refused), (given, taken)])
    assert (mixed.checks_inputs, mixed.heap_bytes) == (False, 7)


def test_other_secrets_under_the_same_public_data_turn_acceptance_into_rejection():
    decaps = workload_for(SCHEME, "decaps")
    timed, other = decaps.random_input("random-1"), decaps.random_input("random-2")
    mixed, ours, theirs = map(decaps.contents, (decaps.with_public_of(other, timed), timed, other))
    size = KEM.vector_bytes
    assert mixed == {"ct": ours["ct"], "dk": theirs["dk"][:size] + ours["dk"][size:-32] + theirs["dk"][-32:]}
    rejection = hashlib.shake_256(mixed["dk"][-32:] + mixed["ct"]).digest(32)
    assert kem_oracle.decapsulated(KEM, mixed["dk"], mixed["ct"]) == rejection
