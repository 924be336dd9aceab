"""`nttbench export keccak/fast`."""

import re

import pytest

from nttbench.measure.measure import measure
from support import job, nttbench, refusal, write

CALLER = '#include "keccak_fast.h"\nvoid mine(uint64_t *state) { keccak_fast_permute(state); }\n'


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    done = nttbench("export", "keccak/fast", "--core", "picorv32-im", "--out", folder)
    assert done.stdout.splitlines() == [str(folder / "keccak_fast.S"), str(folder / "keccak_fast.h")]
    return folder


def test_the_file_takes_the_cycles_of_the_built_in_kernel(exported):
    ours = measure(job(scheme="keccak", source=exported / "keccak_fast.S", symbol="keccak_fast_permute", edges="basic"))
    assert ours.cycles == measure(job(kernel="keccak/fast")).cycles


def test_c_code_calls_it_through_the_header(exported, tmp_path):
    sources = [write(tmp_path, {"caller.c": CALLER}) / "caller.c", exported / "keccak_fast.S"]
    options = {"scheme": "keccak", "symbol": "mine", "cflags": "-Wall -Werror", "edges": "basic"}
    assert measure(job("spike-rv32im", source=sources, include=exported, **options)).instret > 0


@pytest.mark.parametrize("name", ["keccak_fast.S", "keccak_fast.h"])
def test_both_files_say_what_is_not_proved_and_what_is_assumed(exported, name):
    text = (exported / name).read_text()
    assert "tested, not proved" in text
    assert "assumes that a multiplication takes the same time" in text


@pytest.mark.parametrize("core", ["spike-rv32i", "spike-rv64gc"])
def test_the_file_does_not_build_for_another_target(exported, core):
    wrong = job(core, scheme="keccak", source=exported / "keccak_fast.S", symbol="keccak_fast_permute")
    assert "this file is for RV32IM" in str(refusal(wrong))


def test_code_for_an_unnamed_core_does_not_multiply_secrets(tmp_path):
    nttbench("export", "keccak/fast", "--isa", "rv32im", "--prefix", "k", cwd=tmp_path)
    assert not re.search(r"^ +mul", (tmp_path / "k.S").read_text(), re.MULTILINE)
    assert measure(job("spike-rv32i", scheme="keccak", source=tmp_path / "k.S", symbol="k_permute", edges="basic"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["keccak/ref"], "'keccak/ref' is not a tuned kernel; export keccak/fast"),
        (["ml-kem-768/fast"], "export its transforms, as in ml-kem/fast"),
        (["keccak/fast", "--op", "ntt"], "unknown op 'ntt'"),
        (["keccak/fast", "--shape", "2x2"], "--shape goes with --op dot"),
    ],
)
def test_what_cannot_be_exported_is_refused_and_nothing_is_written(arguments, message, tmp_path):
    assert message in nttbench("export", *arguments, "--isa", "rv32im", cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())
