"""Whole schemes run only on request."""

import re
import subprocess
import sys

import pytest

from nttbench.errors import UsageError
from nttbench.records import is_whole_job
from nttbench.sweep.plan import plan
from nttbench.sweep.selection import Selection
from support import ROOT, nttbench, write

KEM, DSA = ["keygen", "encaps", "decaps"], ["keygen", "sign", "verify"]
KECCAK = ROOT / "firmware" / "whole" / "keccak" / "keccak.c"
NTT_FOLDER = ROOT / "examples" / "asm-kernel"
LOOSE_NTT = {"source": [NTT_FOLDER / "ntt.S"], "symbol": ["ntt"]}


def planned(**options):
    return plan(Selection(core=["spike-rv32im"], **options))


def ops_by_kernel(**options):
    found = {}
    for job in planned(**options).jobs:
        found.setdefault(job.kernel.id, []).append(job.op.name)
    return found


@pytest.mark.parametrize("kernel", [[], ["*"], ["*/ref"], ["ml-*"], ["ml-kem*"], ["ml-kem"], ["*-512"], ["k*"]])
@pytest.mark.parametrize("op", [[], ["pointwise"]])
def test_a_pattern_that_fits_a_ring_brings_no_whole_scheme(kernel, op):
    chosen = planned(kernel=kernel, op=op)
    assert not any(map(is_whole_job, chosen.jobs))
    assert not chosen.skipped


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"kernel": ["ML-KEM-768"]}, {"ml-kem-768/ref": KEM, "ml-kem-768/fast": KEM}),
        ({"scheme": ["keccak"]}, {"keccak/ref": ["permute"], "keccak/fast": ["permute"]}),
        ({"kernel": ["ml-dsa-*/ref"]}, {f"ml-dsa-{size}/ref": DSA for size in (44, 65, 87)}),
        ({"kernel": ["ml-*/ref"], "op": ["Sign"]}, {f"ml-dsa-{size}/ref": ["sign"] for size in (44, 65, 87)}),
        ({"kernel": ["*/ref"], "op": ["permute"]}, {"keccak/ref": ["permute"]}),
        ({"kernel": ["ml-kem/ref", "ml-kem-512/ref"]}, {"ml-kem/ref": ["ntt", "intt"], "ml-kem-512/ref": KEM}),
        ({"kernel": ["k*/ref"], "op": ["ntt", "permute"]}, {"kyber-r1/ref": ["ntt"], "keccak/ref": ["permute"]}),
    ],
)
def test_a_whole_scheme_is_chosen_by_its_name_or_its_op(options, expected):
    assert ops_by_kernel(**options) == expected


def test_a_whole_scheme_that_lacks_the_op_is_said_to_be_skipped():
    chosen = planned(kernel=["ml-kem/ref", "keccak/ref"], op=["ntt"])
    assert chosen.skipped == ["keccak/ref has no ntt, only permute"]


def test_a_ring_kernel_that_lacks_the_op_is_said_to_be_skipped_if_it_was_named():
    (line,) = planned(kernel=["ML-KEM/fast", "ml-kem-512/fast"], op=["keygen"]).skipped
    assert line.startswith("ml-kem/fast has no keygen, only ntt, intt, ")
    assert not planned(kernel=["ml-kem*/fast"], op=["keygen"]).skipped


@pytest.mark.parametrize(
    ("options", "ring"),
    [
        ({"kernel": ["ml-kem/*", "keccak"]}, "ml-kem"),
        ({"scheme": ["ml-kem", "keccak"]}, "ml-kem"),
        ({"scheme": ["keccak"], "ring": ["8,17"]}, "ring-8-17"),
    ],
)
def test_every_way_of_naming_a_ring_says_that_it_is_skipped(options, ring):
    lines = planned(op=["permute"], **options).skipped
    assert any(line.startswith(f"{ring}/ref has no permute") for line in lines)


def test_a_manifest_for_every_scheme_stays_one_for_rings(tmp_path):
    write(tmp_path, {"kernel.toml": 'scheme = "ml-*"\nname = "mine"\nops.ntt.symbol = "f"', "f.c": ""})
    assert [kernel.id for kernel in planned(source=[tmp_path]).own] == ["ml-kem/mine", "ml-dsa/mine"]


@pytest.mark.parametrize("prove", [None, True])
def test_no_whole_scheme_is_given_to_the_prover(prove):
    chosen = planned(scheme=["keccak"], source=[KECCAK], symbol=["keccak_permute"])
    assert {job.proof_seconds for job in chosen.proving(prove, None)} == {None}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": ["ml-kem"], "op": ["keygen"]}, "a whole scheme such as ml-kem-512"),
        ({"kernel": ["ml-kem-768"], "op": ["encap"]}, "did you mean encaps"),
        ({"scheme": ["ml-dsa-65"], "op": ["ntt"]}, "its ring is the scheme ml-dsa"),
        ({"kernel": ["ml-kem-769"]}, "ml-kem-768/ref"),
        ({"kernel": ["Kyber768/fast"]}, "did you mean ml-kem/fast, ml-kem-768/fast"),
        ({"scheme": ["kecak"]}, "did you mean keccak"),
        ({"kernel": ["ml-kem-768"], "shape": ["2x2"]}, "--shape goes with --op dot"),
        ({"op": ["keygn"]}, "did you mean keygen"),
        ({"scheme": ["ml-kem-768"], "kernel": ["ml-dsa-44"]}, "the other options choose ml-kem-768$"),
        ({"scheme": ["ml-kem-768"], "source": [ROOT / "examples"]}, "its subfolders are not searched"),
        ({"source": [KECCAK]}, "a whole implementation needs only its scheme"),
        ({"scheme": ["ml-kem-768"], "source": [KECCAK], "symbol": ["my_dec"]}, "give --op for each --symbol"),
    ],
)
def test_a_wrong_choice_is_told_what_would_work(options, message):
    with pytest.raises(UsageError, match=message):
        planned(**options)


@pytest.mark.parametrize(
    "options",
    [
        {"kernel": ["ml-kem-768/ref"], "source": [NTT_FOLDER]},
        {"scheme": ["ml-kem-768"], "source": [NTT_FOLDER]},
        {"kernel": ["ml-kem-768/ref"], **LOOSE_NTT},
        {"kernel": ["ml-kem-768/ref"], "scheme": ["ml-kem"], **LOOSE_NTT},
        {"scheme": ["ml-kem-768"], **LOOSE_NTT},
        {"kernel": ["ml-kem-768/ref"], "ntt": [str(NTT_FOLDER / "ntt.S")], "symbol": ["ntt"]},
    ],
)
def test_a_transform_that_is_given_to_a_whole_scheme_as_a_kernel_is_pointed_to_the_swap(options):
    with pytest.raises(UsageError, match="give its folder as --ntt"):
        planned(**options)


@pytest.mark.parametrize(
    "words",
    [
        "prove --core spike-rv32im --kernel keccak/ref",
        "run --core spike-rv32im --kernel keccak/ref --input none.txt",
        f"manifest --core spike-rv32im --scheme keccak --source {KECCAK.name} --symbol keccak_permute --out OUT",
        "synth --accel parametric --scheme ml-kem-768",
    ],
    ids=lambda words: words.split()[0],
)
def test_a_command_for_rings_says_so(words, tmp_path):
    arguments = [tmp_path if word == "OUT" else word for word in words.split()]
    assert "is a whole scheme" in nttbench(*arguments, status=2, cwd=KECCAK.parent).stderr


def test_a_sweep_of_rings_imports_no_oracle_and_no_generator_of_keccak():
    script = "import sys, nttbench.cli.commands.bench; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "nttbench.sweep.plan" in imported
    assert not re.findall(r"kyber_py|dilithium_py|_oracle|codegen\.keccak", imported)
