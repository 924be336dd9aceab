from dataclasses import replace

from nttbench.sweep.estimate import longest_first
from support import job


def test_a_software_multiplier_and_a_wide_modulus_start_first():
    ranked = [("picorv32-im", "ml-kem"), ("picorv32-i", "falcon-1024"), ("picorv32-i", "qtesla-p1")]
    assert longest_first([job(core, kernel=f"{scheme}/ref") for core, scheme in ranked]) == [2, 1, 0]


def test_a_core_whose_manifest_says_that_it_simulates_slowly_starts_first():
    usual = job(kernel="ml-kem/ref")
    slow_core = replace(usual.core, spec=usual.core.spec.model_copy(update={"cycles_per_second": 1000}))
    assert longest_first([usual, replace(usual, core=slow_core), usual]) == [1, 0, 2]


def test_a_whole_scheme_starts_before_a_transform_and_keccak():
    ranked = [("keccak", "permute"), ("ml-dsa", "ntt"), ("ml-kem-512", "keygen"), ("ml-dsa-87", "sign")]
    assert longest_first([job(kernel=f"{scheme}/ref", op=op) for scheme, op in ranked]) == [3, 2, 1, 0]


def test_signing_many_messages_starts_before_signing_one():
    one = job(kernel="ml-dsa-44/ref", op="sign")
    assert longest_first([one, replace(one, options=replace(one.options, messages=64))]) == [1, 0]
