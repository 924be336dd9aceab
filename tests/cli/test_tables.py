import pytest

from figures import measured, parsed, saved, synthesised
from support import nttbench


@pytest.fixture
def files(tmp_path):
    small = saved(tmp_path / "small core.json", measured(), measured("s/fast", 250), measured("t/ref", op="intt"))
    return small, saved(tmp_path / "big.json", measured(cycles=100, core="big"), synthesised())


def test_table_merges_files_and_keeps_notes_out_of_the_csv(files):
    done = nttbench("table", *files, "--format", "csv", "--baseline", "small")
    assert [row["big speed-up"] for row in parsed(done.stdout)] == ["10.0", "", ""]
    assert "1 wait state" in done.stderr


def test_a_filtered_table_keeps_its_speed_ups(files):
    done = nttbench(
        "table", *files, "--format=csv", "--kernel=*/fast", "--op=ntt", "--core=sm*", "--metric=microseconds"
    )
    assert parsed(done.stdout) == [{"kernel": "s/fast", "op": "ntt", "small µs": "5.0", "small speed-up": "4.0"}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--baseline", "fsat"], "did you mean fast"),
        (["--core", "smal"], "did you mean small"),
        (["--kernel", "t", "--op", "ntt"], "no measurement matches"),
        (["--metric", "microseconds", "--mhz", "nan"], "from 0.001 to"),
        (["--metric", "microseconds", "--mhz", "1e-320"], "from 0.001 to"),
        (["--mhz", "50"], "--mhz goes with"),
        (["--metric", "area", "--fpga", "xc7"], "unknown FPGA family"),
        (["--metric", "accel-cycles"], "no measurement has a figure"),
    ],
)
def test_wrong_usage_of_table_is_explained(files, options, message):
    done = nttbench("table", *files, *options, status=2)
    assert message in done.stderr
    assert not done.stdout


def test_compare_gates_on_its_exit_status(tmp_path):
    old, new = saved(tmp_path / "old.json", measured()), saved(tmp_path / "new.json", measured(cycles=1010))
    assert "FAILED: 1 regression" in nttbench("compare", old, new, status=1).stdout
    assert "1 faster" in nttbench("compare", new, old).stdout
    assert "within the threshold" in nttbench("compare", old, new, "--threshold", "1%").stdout
    assert "no measurement" in nttbench("compare", old, saved(tmp_path / "empty.json"), status=2).stderr


def test_compare_does_not_pass_what_it_could_not_compare(tmp_path):
    old, new = saved(tmp_path / "old.json", measured()), saved(tmp_path / "new.json", measured(core="renamed"))
    assert "nothing was compared" in nttbench("compare", old, new, status=2).stdout


def test_report_does_not_write_over_a_results_file(files):
    before = files[0].read_bytes()
    assert ".html" in nttbench("report", *files, "--out", files[0], status=2).stderr
    assert files[0].read_bytes() == before
