import pytest

from nttbench.measure.whole.function_names import share_by_name

NAMES = {
    "keccak": "KeccakF1600_StatePermute keccakf1600x4_permute shake128x4_absorb_once sha3_256 kyber_shake256_prf "
    "keccak_inc_squeeze.constprop.0",
    "ntt": "ntt poly_invntt_tomont polyveck_ntt intt_native ntt_layer InvNTT _ZN4ring3nttEPs",
    "products": "basemul polyvec_basemul_acc_montgomery poly_mulcache_compute MultiplyNTTs basemul_ntt "
    "polyvec_matrix_pointwise_montgomery ml_kem_fast_backend_dot3",
    "sampling": "rej_uniform poly_getnoise_eta1_4x poly_cbd2 gen_matrix polyvec_matrix_expand poly_uniform_gamma1 "
    "poly_challenge SampleNTT rej_ntt_poly",
    None: "montgomery_reduce fqmul __mulsi3 memcpy poly_tomont polyvec_permute_bitrev_to_custom indcpa_enc "
    "shared_secret nttbench_kem_encaps keygen_attempt randombytes poly_shiftl",
}
NAMESPACES = ("", "PQCLEAN_MLKEM768_CLEAN_", "PQCP_MLKEM_NATIVE_MLKEM768_", "pqcrystals_dilithium2_ref_")


@pytest.mark.parametrize("namespace", [*NAMESPACES, "FAST_NTT_", "kyber_shake_"])
def test_a_name_gives_its_share_in_any_namespace(namespace):
    expected = {name: share for share, names in NAMES.items() for name in names.split()}
    assert {name: share_by_name(namespace + name, f"{namespace}crypto_kem_enc") for name in expected} == expected


def test_a_static_function_needs_no_namespace():
    assert share_by_name("ntt", "FAST_NTT_crypto_kem_enc") == "ntt"
