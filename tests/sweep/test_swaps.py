"""--ntt: which jobs it plans, what it refuses, and a whole scheme on a transform of the user's."""

import shutil
from dataclasses import replace

import pytest

from nttbench.errors import UsageError
from nttbench.measure.measure import measure
from nttbench.measure.whole.swapped import adaptations, not_swapped
from nttbench.sweep.batch import attempt
from nttbench.sweep.plan import plan
from nttbench.sweep.selection import Selection
from support import ROOT, job, nttbench, write

SPIKE = "spike-rv32im"
KEYGEN = {"kernel": "ml-kem-512/ref", "op": "keygen"}
EXAMPLE = ROOT / "examples" / "asm-kernel"
# ML-KEM's reference transforms behind another contract in every respect but the root.
ODD = """#include <stdint.h>
void ntt(int16_t *), intt(int16_t *);
const int16_t step = 1;
static int reversed(int k) {
    int r = k & 1;
    for (int bit = 1; bit < 8; bit++)
        r |= (k >> bit & 1) << (8 - bit);
    return r;
}
void forward(uint32_t *out, const uint32_t *a, const int16_t *one, int q) {
    int16_t copy[256];
    for (int k = 0; k < 256; k++)
        copy[k] = a[k];
    ntt(copy);
    for (int k = 0; k < 256; k++)
        out[reversed(k)] = 2 * (copy[k] + 8 * q) * *one FAULT;
}
void backward(uint32_t *a) {
    int16_t copy[256];
    for (int k = 0; k < 256; k++)
        copy[k] = a[reversed(k)];
    intt(copy);
    for (int k = 0; k < 256; k++)
        a[k] = copy[k] + 3329;
}
"""
ODD_MANIFEST = """name = "odd"
scheme = "ml-kem"
element = "uint32_t"
edges = "basic"
sources = ["odd.c", "ntt.c"]
tables.zetas = { length = 128, value = "2^16 * psi^rev(k)", centred = true, element = "int16_t" }
[ops.ntt]
symbol = "forward"
args = ["out", "a", "&step", "q"]
input = "[0, q)"
output_order = "natural"
scale = 2
[ops.intt]
symbol = "backward"
input = "[0, q)"
input_order = "natural"
output = "(0, 2q)"
"""


def odd_kernel(folder, fault=""):
    for name in ("ntt.c", "reduce.h"):
        shutil.copy(ROOT / "firmware" / "kernels" / "ml-kem" / name, folder)
    return str(write(folder, {"kernel.toml": ODD_MANIFEST, "odd.c": ODD.replace("FAULT", fault)}))


def planned(core="picorv32-im", kernel=("ml-kem-512/ref",), op=("keygen",), **options):
    return plan(Selection(core=[core], kernel=kernel, op=op, **options))


def rows(**options):
    return [(job.kernel.ntt, job.system.accel_name) for job in planned(**options).jobs]


def manifest(folder, keys, op="ntt", terms=""):
    return str(write(folder, {"kernel.toml": f'{keys}\n[ops.{op}]\nsymbol = "f"\n{terms}', "f.c": ""}))


def test_each_transform_gives_a_row_beside_the_schemes_own():
    assert rows(ntt=["fast", "ML-KEM/Fast", "ref", str(EXAMPLE), "modmul", "parametric:pe=8"]) == [
        ("ml-kem/ref", None),
        ("ml-kem/fast", None),
        ("ml-kem/my-asm", None),
        ("modmul", "modmul"),
        ("parametric:pe=8", "parametric:pe=8"),
    ]


def test_a_plain_name_suits_each_scheme_and_leaves_other_kernels_alone():
    jobs = planned(
        kernel=["ml-kem-512/ref", "ml-dsa-44/ref", "keccak/ref"], op=["keygen", "permute"], ntt=["fast"]
    ).jobs
    assert {job.kernel.ntt for job in jobs} == {"ml-kem/ref", "ml-kem/fast", "ml-dsa/ref", "ml-dsa/fast", None}


def test_a_command_for_one_job_takes_only_the_swap():
    assert str(job(**KEYGEN, ntt="fast")) == "ml-kem-512/ref keygen on picorv32-im, NTT ml-kem/fast"
    assert str(job(**KEYGEN, accel="modmul")) == "ml-kem-512/ref keygen on picorv32-im with modmul"
    assert job(**KEYGEN, ntt="ref") == job(**KEYGEN)


def test_an_accelerator_brings_its_driver_and_stands_beside_a_users_transform():
    assert rows(accel=["modmul"]) == rows(ntt=["modmul"])
    assert rows(accel=["modmul"], ntt=[str(EXAMPLE / "kernel.toml"), "fast"]) == [
        ("ml-kem/ref", None),
        ("ml-kem/fast", None),
        ("ml-kem/my-asm", "modmul"),
        ("modmul", "modmul"),
    ]


def test_only_a_users_transform_is_proved_unasked():
    sweep = planned(ntt=["fast", str(EXAMPLE)])
    assert [bool(job.proof_seconds) for job in sweep.proving(None, None)] == [False, False, True]
    assert [bool(job.proof_seconds) for job in sweep.proving(True, None)] == [False, True, True]


def test_a_kernel_with_one_transform_swaps_that_one():
    swapped = job(**KEYGEN, ntt=str(EXAMPLE)).kernel
    assert (adaptations(swapped), not_swapped(swapped)) == (("ntt (arguments)",), ("intt",))
    assert swapped.own_ntt == "ml-kem/ref"


@pytest.mark.parametrize(
    ("keys", "op", "terms", "reason"),
    [
        ('scheme = "kyber-r1"', "ntt", "", "its ntt has n = 256 and q = 7681, and the scheme has n = 256 and q = 3329"),
        ('scheme = "ml-kem"\nlayers = 6', "intt", "", "its intt has 6 layers, and the scheme's products need 7"),
        ('scheme = "ml-kem"', "ntt", "cyclic = true", "its ntt is cyclic"),
        ('scheme = "ml-kem"', "polymul", "", "it has no ntt and no intt, only polymul"),
        ('scheme = "falcon-*"', "ntt", "", "has no kernel for ml-kem"),
        ('scheme = "ml-kem"\nisa = "rv64gc"', "ntt", "", "the kernel needs rv64gc"),
        ('scheme = "ml-kem"\nname = "ref"', "ntt", "", "a built-in kernel is called ml-kem/ref too"),
        ('scheme = "ml-kem-512"', "keygen", "", "is of a whole scheme"),
    ],
)
def test_a_kernel_that_cannot_serve_is_refused_with_the_reason(tmp_path, keys, op, terms, reason):
    with pytest.raises(UsageError, match=reason):
        planned(ntt=[manifest(tmp_path, keys, op, terms)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ntt": ["fats"]}, "unknown transform 'fats'; did you mean fast"),
        ({"ntt": ["kernels/mine"]}, "no such folder or file"),
        ({"ntt": ["parametric:pe=3"]}, "--ntt parametric:pe=3: pe must be a power of two"),
        ({"ntt": [""]}, "unknown transform ''"),
        ({"ntt": ["ml-dsa/fast"]}, "ml-dsa/fast cannot be the transform of ml-kem-512"),
        ({"ntt": ["modmul"], "core": SPIKE}, "modmul cannot be attached to spike-rv32im"),
        ({"ntt": [str(EXAMPLE / "ntt.S")]}, "`nttbench manifest` writes one"),
        ({"ntt": ["fast"], "kernel": ["ml-kem"], "op": []}, "name one, as in --kernel ml-kem-768/ref"),
        ({"ntt": ["fast"], "kernel": ["keccak"], "op": []}, "swaps the transform of ML-KEM or ML-DSA"),
    ],
)
def test_wrong_usage_says_what_to_do(options, message):
    with pytest.raises(UsageError, match=message):
        planned(**options)


def test_a_transform_for_one_of_two_schemes_is_skipped_for_the_other():
    sweep = planned(kernel=["ml-kem-512/ref", "ml-dsa-44/ref"], ntt=[str(EXAMPLE)])
    assert len(sweep.jobs) == 3
    assert "cannot be the transform of ml-dsa-44" in sweep.skipped[0]


def test_two_transforms_cannot_share_a_name(tmp_path):
    folders = [manifest(tmp_path / side / "mine", 'scheme = "ml-kem"') for side in ("old", "new")]
    with pytest.raises(UsageError, match="two different transforms are called ml-kem/mine"):
        planned(ntt=folders)


def test_a_users_implementation_is_pointed_to_export(tmp_path):
    manifest(tmp_path, 'scheme = "ml-kem-512"', "keygen")
    with pytest.raises(UsageError, match="export KERNEL --for"):
        planned(kernel=(), source=[tmp_path], ntt=["fast"])


def test_a_scheme_runs_on_a_transform_with_another_contract(tmp_path):
    swapped = measure(job(SPIKE, kernel="ml-kem-512/ref", op="encaps", ntt=odd_kernel(tmp_path)))
    assert (swapped.ntt, swapped.whole.own_ntt, swapped.proved) == ("ml-kem/odd", "ml-kem/ref", None)
    assert swapped.whole.adapted == (
        "ntt (element type uint32_t, input range, output range, output order, scale, out of place, arguments)",
        "intt (element type uint32_t, input range, output range, input order)",
    )
    assert (swapped.whole.ntt_flags, swapped.whole.ntt_proved) == ((), None)
    assert {each.name for each in swapped.sources} == {"odd.c", "ntt.c", "reduce.h"}


def test_a_result_names_the_flags_of_its_transform_and_whether_that_was_proved(tmp_path):
    folder = odd_kernel(tmp_path)
    write(tmp_path, {"kernel.toml": f'isa = "rv32im_zbb"\ndefines = {{ WIDE = 2 }}\nflags = ["-O1"]\n{ODD_MANIFEST}'})
    swapped = measure(replace(job(SPIKE, **KEYGEN, ntt=folder), proof_seconds=20))
    assert (swapped.whole.ntt_flags, swapped.whole.ntt_proved) == (("-march=rv32im_zbb", "-DWIDE=2", "-O1"), True)
    assert set(swapped.setup.flags).isdisjoint(swapped.whole.ntt_flags)


def test_a_fault_that_no_input_of_the_scheme_reaches_gives_no_figure(tmp_path):
    folder = odd_kernel(tmp_path, fault="+ (a[0] + a[1] + a[2] + a[3] + a[4] + a[5] + a[6] + a[7] == 8 * 3328)")
    failure = attempt(job(SPIKE, **KEYGEN, ntt=folder))
    assert (failure.cause, failure.ntt) == ("wrong-result", "ml-kem/odd")
    assert failure.message.startswith("the ntt of ml-kem/odd fails alone: wrong result for input all-")


@pytest.mark.slow
def test_a_fault_that_only_the_prover_finds_gives_no_figure(tmp_path):
    options = ["bench", "--core", SPIKE, "--kernel", "ml-kem-512/ref", "--op", "keygen", "--ntt"]
    folder = odd_kernel(tmp_path, fault="+ (a[k] == 1234 && k == 7)")
    assert "the prover found this input" in nttbench(*options, folder, status=1).stderr
    nttbench(*options, folder, "--no-prove")


@pytest.mark.slow
@pytest.mark.parametrize("accel", ["modmul", "parametric:pe=8"])
def test_an_accelerator_makes_the_scheme_faster(accel):
    plain, swapped = (measure(each) for each in planned(op=["encaps"], ntt=[accel]).jobs)
    assert (swapped.ntt, swapped.accel, swapped.whole.adapted) == (accel, accel, ())
    assert swapped.cycles < plain.cycles
