"""The whole schemes by name: their parameters, their ops, and the workload of each."""

from collections.abc import Callable

from nttbench.workloads.whole.base import STANDARD, Interface, WholeWorkload
from nttbench.workloads.whole.dsa import DsaKeygen
from nttbench.workloads.whole.dsa_oracle import Dsa, FoundSeeds, Q
from nttbench.workloads.whole.keccak import Permute
from nttbench.workloads.whole.kem import Decaps, Encaps, KemKeygen
from nttbench.workloads.whole.kem_oracle import Kem
from nttbench.workloads.whole.signing import Sign
from nttbench.workloads.whole.verifying import Verify

KEMS = {
    "ml-kem-512": Kem("ML_KEM_512", k=2, du=10, dv=4, long_sampling=1053, u_near_ties=4, v_near_ties=698),
    "ml-kem-768": Kem("ML_KEM_768", k=3, du=10, dv=4, long_sampling=16, u_near_ties=24, v_near_ties=7),
    "ml-kem-1024": Kem("ML_KEM_1024", k=4, du=11, dv=5, long_sampling=6, u_near_ties=14, v_near_ties=41),
}
DSAS = {
    "ml-dsa-44": Dsa(
        "ML_DSA_44",
        rows=4,
        columns=4,
        eta=2,
        tau=39,
        gamma1=2**17,
        gamma2=(Q - 1) // 88,
        omega=80,
        challenge_bytes=32,
        typical=6,
        found=FoundSeeds(
            candidate_q=2869,
            long_sampling=0,
            rounding_tie=1,
            warm_up=2,
            empty_message=2,
            long_message=3,
            long_context=6,
            z_at_bound=135,
            r0_at_bound=1441,
            hints_above_omega=19548,
            z_below_bound=494,
            r0_below_bound=217,
            hints_at_omega=957,
            block_less_one=1,
            whole_block=1,
            with_candidate_q=0,
            low_at_gamma2=783,
            low_at_minus_gamma2=383,
            zero_at_minus_gamma2=7804,
            largest_index=13,
            large_ct0=776,
        ),
    ),
    "ml-dsa-65": Dsa(
        "ML_DSA_65",
        rows=6,
        columns=5,
        eta=4,
        tau=49,
        gamma1=2**19,
        gamma2=(Q - 1) // 32,
        omega=55,
        challenge_bytes=48,
        typical=4,
        found=FoundSeeds(
            candidate_q=1836,
            long_sampling=10063,
            rounding_tie=1,
            warm_up=2,
            empty_message=1,
            long_message=3,
            long_context=1,
            z_at_bound=22933,
            r0_at_bound=4352,
            hints_above_omega=3860,
            z_below_bound=11288,
            r0_below_bound=1435,
            hints_at_omega=276,
            block_less_one=18,
            whole_block=8,
            with_candidate_q=12,
            low_at_gamma2=1292,
            low_at_minus_gamma2=143,
            zero_at_minus_gamma2=3914,
            largest_index=14,
            large_ct0=None,
        ),
    ),
    "ml-dsa-87": Dsa(
        "ML_DSA_87",
        rows=8,
        columns=7,
        eta=2,
        tau=60,
        gamma1=2**19,
        gamma2=(Q - 1) // 32,
        omega=75,
        challenge_bytes=64,
        typical=6,
        found=FoundSeeds(
            candidate_q=52,
            long_sampling=0,
            rounding_tie=1,
            warm_up=10,
            empty_message=1,
            long_message=7,
            long_context=0,
            z_at_bound=231,
            r0_at_bound=1480,
            hints_above_omega=1785,
            z_below_bound=332,
            r0_below_bound=196,
            hints_at_omega=274,
            block_less_one=3,
            whole_block=0,
            with_candidate_q=0,
            low_at_gamma2=968,
            low_at_minus_gamma2=652,
            zero_at_minus_gamma2=13765,
            largest_index=2,
            large_ct0=None,
        ),
    ),
}
_KEM_OPS: dict[str, Callable[[Interface, Kem], WholeWorkload]] = {
    "keygen": KemKeygen,
    "encaps": Encaps,
    "decaps": Decaps,
}
_DSA_OPS: dict[str, Callable[[Interface, Dsa], WholeWorkload]] = {"keygen": DsaKeygen, "sign": Sign, "verify": Verify}
OPS = {**dict.fromkeys(KEMS, tuple(_KEM_OPS)), **dict.fromkeys(DSAS, tuple(_DSA_OPS)), "keccak": ("permute",)}


def workload_for(scheme: str, op: str, interface: Interface = STANDARD) -> WholeWorkload:
    """The workload of one of the OPS."""
    if scheme in KEMS:
        return _KEM_OPS[op](interface, KEMS[scheme])
    if scheme in DSAS:
        return _DSA_OPS[op](interface, DSAS[scheme])
    return Permute()
