import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from figures import CLANG, measured, results, saved, synthesised
from nttbench.cli.commands import synth
from nttbench.errors import UsageError
from nttbench.results import Failure, load_results
from nttbench.sweep import saving
from support import NTTBENCH, ROOT, nttbench

FAILURE = Failure(kernel="s/ref", op="ntt", core="small", cause="wrong-result", message="")
SMALL = ("--core", "spike-rv32im", "--ring", "16,97", "--kernel", "*/ref", "--op", "ntt")


def bench(out, *records):
    return saving.save(results(*records), out, "measurements")


def held(path):
    found = load_results(path)
    return [*found.measurements, *found.syntheses]


def test_measurements_and_syntheses_share_a_file(tmp_path):
    out = saved(tmp_path / "r.json", measured(), FAILURE)
    assert saving.save(results(synthesised()), out, "syntheses") is None
    assert load_results(out).failures == (FAILURE,)
    assert bench(out, measured(image_sha256="another runtime")) is None
    assert held(out) == [measured(image_sha256="another runtime"), synthesised()]
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize(
    "change",
    [{"level": "-Os"}, {"compiler": CLANG}, {"wait_states": 0}, {"board": "ulx3s"}, {"rtl": "v2"}, {"cycles": 5}],
)
def test_a_figure_that_the_run_does_not_repeat_stays_beside_the_file(tmp_path, change):
    out = saved(tmp_path / "r.json", measured(**change))
    assert bench(out, measured()).endswith(f"{out}.earlier")
    bench(out, FAILURE)
    assert (held(out), held(f"{out}.earlier")) == ([], [measured(**change), measured()])


def test_an_area_that_the_run_does_not_repeat_stays_beside_the_file(tmp_path):
    out = saved(tmp_path / "r.json", synthesised(family="xc7"))
    saving.save(results(synthesised()), out, "syntheses")
    assert held(f"{out}.earlier") == [synthesised(family="xc7")]


def test_unknown_fields_are_kept(tmp_path):
    out = saved(tmp_path / "r.json", measured(energy=3))
    out.write_text(json.dumps(json.loads(out.read_text()) | {"comment": ["mine"]}))
    assert bench(out, measured()) is None
    assert (load_results(out).comment, held(out)) == (["mine"], [measured(energy=3)])


def test_a_file_of_the_first_release_is_ours(tmp_path):
    out = tmp_path / "r.json"
    shutil.copyfile(ROOT / "tests/data/format-1.json", out)
    before = load_results(out).measurements
    saving.claim(out)
    bench(out, measured())
    assert load_results(f"{out}.earlier").measurements == before


def test_foreign_files_with_the_names_of_our_side_files_stay(tmp_path):
    out = saved(tmp_path / "r.json", measured("s/old"))
    theirs = [tmp_path / "r.json.earlier", tmp_path / "r.json.partial"]
    for path in theirs:
        path.write_text("mine")
    assert saving.save_partial(results(measured()), out).name == "r.json.partial-2"
    assert bench(out, measured()).endswith("r.json.earlier-2")
    saving.drop_partial(results(measured()), out)
    assert [path.read_text() for path in theirs] == ["mine", "mine"]
    assert not (tmp_path / "r.json.partial-2").exists()


def test_a_stopped_sweep_keeps_the_figures_of_another_until_they_are_repeated(tmp_path):
    out = tmp_path / "r.json"
    saving.save_partial(results(measured(level="-Os")), out)
    partial = saving.save_partial(results(measured()), out)
    saving.drop_partial(results(measured()), out)
    assert held(partial) == [measured(level="-Os"), measured()]


def test_a_file_that_turns_foreign_stays_and_the_figures_go_beside_it(tmp_path):
    saving.claim(out := tmp_path / "r.json")
    out.write_text("mine")
    with pytest.raises(UsageError, match="changed during the run"):
        bench(out, measured())
    assert (out.read_text(), held(f"{out}.new")) == ("mine", [measured()])


def test_concurrent_runs_lose_nothing(tmp_path):
    out, records = tmp_path / "r.json", [measured(f"s/{number}") for number in range(16)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda record: bench(out, record), records))
    assert {m.kernel for m in held(out) + held(f"{out}.earlier")} == {m.kernel for m in records}


def test_merge_replaces_a_figure_in_its_place_and_keeps_the_others(tmp_path):
    out = saved(tmp_path / "r.json", measured(), measured(level="-Os"), synthesised(), FAILURE)
    new = saved(tmp_path / "new.json", measured("s/new"), measured(cycles=5, rtl="v2"))
    nttbench("merge", new, "--into", out)
    assert held(out) == [measured(cycles=5, rtl="v2"), measured(level="-Os"), measured("s/new"), synthesised()]
    assert not load_results(out).failures


def test_bench_says_where_the_other_level_went(tmp_path):
    out = tmp_path / "r.json"
    nttbench("bench", *SMALL, "-Os", "--out", out)
    before = held(out)
    assert "earlier" not in nttbench("bench", *SMALL, "-Os", "--out", out).stderr
    assert f"kept in {out}.earlier" in nttbench("bench", *SMALL, "--out", out).stderr
    assert held(f"{out}.earlier") == before


def test_synth_keeps_the_measurements(tmp_path, monkeypatch):
    monkeypatch.setattr(synth, "area_needs", lambda families: [])
    monkeypatch.setattr(synth, "core_area", lambda *_: synthesised())
    out = saved(tmp_path / "r.json", measured())
    synth.command(core=["picorv32-i"], family=["ecp5"], out=out)
    assert held(out) == [measured(), synthesised()]


def test_results_on_standard_output_are_json_alone():
    assert len(json.loads(nttbench("bench", *SMALL, "--out", "/dev/stdout").stdout)["measurements"]) == 1
    assert "ring-16-97/ref" in nttbench("bench", *SMALL, "--out", "/dev/null").stdout


def test_make_drops_nothing_from_the_committed_figures(tmp_path):
    shutil.copytree(ROOT / "make", tmp_path / "make")
    shutil.copy(ROOT / "Makefile", tmp_path)
    (tmp_path / "bin").symlink_to(NTTBENCH.parent)
    (tmp_path / "results").mkdir()
    out = saved(tmp_path / "results/spike-rv32i.json", measured())
    target = ["make", "measure-spike-rv32i", "BIN=bin", "READY=", "DEV_READY=unused", "ARGS=--kernel=ml-kem/ref"]
    subprocess.run(target, cwd=tmp_path, check=True)
    assert [m.kernel for m in held(out)] == ["s/ref", "ml-kem/ref", "ml-kem/ref"]
    assert list(out.parent.iterdir()) == [out]


def test_rows_that_differ_in_their_transform_are_different_jobs(tmp_path):
    own, swapped = (measured("ml-kem-512/ref", op="keygen", ntt=ntt) for ntt in ("ml-kem/ref", "ml-kem/fast"))
    failed = Failure(kernel=own.kernel, op=own.op, core=own.core, ntt="modmul", cause="trap", message="")
    out = saved(tmp_path / "r.json", own, failed)
    saving.merge([results(swapped)], out)
    assert (held(out), load_results(out).failures) == ([own, swapped], (failed,))
    assert "NTT ml-kem/fast" in bench(out, own)


def test_a_run_with_more_figures_of_a_whole_scheme_repeats_one_with_fewer(tmp_path):
    many = {"count": 8, "mean": 5, "min": 2, "max": 9}
    fewer, more = (measured(op="sign", whole={"rounds": 4, "over_messages": over}) for over in (None, many))
    out = saved(tmp_path / "r.json", fewer)
    assert bench(out, more) is None
    bench(out, fewer)
    assert held(f"{out}.earlier") == [more]
