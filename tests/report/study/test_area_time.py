import pytest

from figures import measured, rows, synthesised, text
from nttbench.errors import UsageError
from nttbench.report.study.area_time import DSP_NOTE
from nttbench.report.tables.syntheses import synthesis_tables
from nttbench.results import Measurement, Spread


def test_time_is_cycles_at_the_cores_fmax():
    assert rows(measured(), synthesised(), metric="microseconds")[0]["small µs"] == "20.0"


def test_a_boards_own_clock_counts_before_fmax_and_an_assumed_one_before_both():
    records = measured(board="b", clock_mhz=25), synthesised()
    assert rows(*records, metric="microseconds")[0]["small on b µs"] == "40.0"
    assert rows(*records, metric="microseconds", mhz=100)[0]["small on b µs"] == "10.0"
    assert "assumed" in text(*records, metric="microseconds", mhz=100)


@pytest.mark.parametrize(("array_bytes", "blocks"), [(2048 - 166, 1), (2048 - 165, 2)])
def test_area_is_the_core_and_the_footprint_in_whole_blocks(array_bytes, blocks):
    records = measured(array_bytes=array_bytes), synthesised(dsps=4, block_rams=3)
    area = 1000 + 4 * 100 + (3 + blocks) * 150
    assert int(rows(*records, metric="area")[0]["small LUTeq"]) == area
    assert float([*rows(*records, metric="area-time")[0].values()][-1]) == pytest.approx(area * 0.020)


@pytest.mark.parametrize(
    ("metric", "unknown"), [("variables", "static_bytes"), ("memory", "array_bytes"), ("area", "static_bytes")]
)
def test_an_unknown_size_gives_no_figure(metric, unknown):
    least = Measurement(**measured().model_dump(exclude={unknown}))
    records = least, measured("s/fast"), synthesised()
    (row,) = rows(*records, metric=metric)
    assert (row["kernel"], len(row)) == ("s/fast", 3)
    assert "No figure for s/ref on small: its file leaves out" in text(*records, metric=metric)


def test_an_estimate_is_labelled_and_has_no_time_of_its_own():
    records = measured(), synthesised(), synthesised(family="xc7", estimate=True, fmax_mhz=None)
    assert "estimate" not in text(*records, metric="area")
    assert "1,150~" in text(*records, metric="area", family="xc7")
    assert "estimate" in rows(*records, metric="area-time", family="xc7", mhz=100)[0]["remarks"]
    with pytest.raises(UsageError, match="no clock rate on xc7"):
        text(*records, metric="area-time", family="xc7")


@pytest.mark.parametrize(
    ("syntheses", "reason"),
    [
        ([{"rtl": "v0"}], "other RTL"),
        ([{"parameters": {"MUL": 0}}], "other RTL"),
        ([{"parameters": {}}], "other RTL"),
        ([{"parameters": {"MUL": 1, "DIV": 1}}], "other RTL"),
        ([{"fits": False, "device": "UP5K"}], "too large for the UP5K"),
        ([{"accel": "pe=8"}], "not synthesised"),
        ([{"seed": 1}, {"seed": 2}], "several syntheses"),
    ],
)
def test_only_the_synthesis_of_the_measured_hardware_gives_a_figure(syntheses, reason):
    records = [measured(parameters={"MUL": 1}), measured(core="big"), synthesised("big")]
    records += [synthesised(**{"parameters": {"MUL": 1}} | fields) for fields in syntheses]
    assert list(rows(*records, metric="area")[0]) == ["kernel", "op", "big LUTeq"]
    assert reason in text(*records, metric="area")


def test_an_accelerated_row_needs_the_synthesis_with_its_accelerator():
    records = [measured(), measured("s/accel", accel="pe=8"), synthesised()]
    assert len(rows(*records, metric="area")) == 1
    assert rows(*records, synthesised(accel="pe=8", luts=5000), metric="area")[1]["small LUTeq"] == "5150"


def test_instructions_never_become_microseconds():
    assert list(rows(measured(), measured(cycles=None, core="spike"), metric="microseconds", mhz=1)[0])[2:] == [
        "small µs"
    ]


def test_a_core_without_a_figure_stays_out_of_the_table_of_spreads():
    spike = measured(cycles=None, core="spike", spread=Spread(min=777, max=888))
    assert "777" not in text(measured(), spike, metric="microseconds", mhz=1)


def test_a_file_of_syntheses_alone_gives_the_area_table():
    (row,) = rows(synthesised(family="xc7", estimate=True, fmax_mhz=None))
    assert (row["LUTs"], row["Fmax, MHz"], row["remarks"]) == ("1000", "", "LUTs: estimate")


@pytest.mark.parametrize(("board", "advice"), [("virtual icebreaker", "give --fpga ice40"), ("mine", "give --mhz")])
def test_a_boards_clock_is_not_joined_to_another_familys_area(board, advice):
    records = measured(), measured(board=board, clock_mhz=12), synthesised()
    table = text(*records, metric="area-time")
    assert f"No figure for small on {board}" in table
    assert advice in " ".join(table.split())
    assert "No figure" not in text(*records, metric="area-time", mhz=12)


def test_the_family_that_a_result_records_counts_whatever_the_boards_name():
    for board in ("mine", "icebreaker"):
        record = measured(board=board, board_family="ecp5", clock_mhz=25)
        assert "No figure" not in text(record, synthesised(), metric="area-time")


def test_a_boards_clock_is_joined_to_its_own_familys_area_and_is_not_called_fmax():
    table = text(measured(board="ulx3s", clock_mhz=25), synthesised(), metric="area-time")
    assert "Time is cycles at the board's clock: small on ulx3s 25 MHz." in table
    assert "Fmax" not in table
    assert "No figure" not in table


@pytest.mark.parametrize(("family", "dsps", "warns"), [("ice40", 4, True), ("ice40", 0, False), ("ecp5", 4, False)])
def test_the_fmax_of_an_ice40_with_dsps_is_called_an_upper_bound(family, dsps, warns):
    synthesis = synthesised(family=family, dsps=dsps)
    assert ("upper bound" in text(measured(), synthesis, metric="microseconds")) == warns
    assert (DSP_NOTE in synthesis_tables([synthesis])[0].notes) == warns
    assert DSP_NOTE not in text(measured(), synthesis, metric="microseconds", mhz=10)


@pytest.mark.parametrize(("stored", "is_found"), [("sources 1", True), ("sources 2", False)])
def test_an_area_is_matched_by_its_hash_whether_or_not_it_says_built_in(stored, is_found):
    measurement = measured(accel="parametric:pe=1", accel_rtl="built-in sources 1")
    area = synthesised(accel="parametric:pe=1", accel_rtl=stored, scheme="s")
    table = text(measurement, measured("s/fast"), area, synthesised(luts=5000), metric="area")
    assert ("1,150" in table) == is_found
