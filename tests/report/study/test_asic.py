import pytest

from figures import in_gates, measured, parsed, saved, study, synthesised, text
from nttbench.errors import UsageError
from nttbench.report.study.area_time import Fpga
from nttbench.report.study.asic import Asic
from support import nttbench


def found(*syntheses):
    whole = study(measured(), *syntheses)
    return Asic(whole.syntheses).synthesis(whole.entries[0])


def test_a_measurement_gets_the_gates_of_its_own_core():
    assert found(synthesised(), in_gates("other", 1), in_gates(gates=2)).gate_equivalents == 2


@pytest.mark.parametrize("other", [{"rtl": "v2"}, {"parameters": {"MUL": 0}}, {"accel": "unit"}])
def test_gates_of_another_design_are_not_taken(other):
    assert found(in_gates(**other)) is None


def test_of_two_estimates_for_one_core_neither_is_taken():
    assert found(in_gates(gates=1), in_gates(gates=2, tools="Yosys 0.2")) is None


def test_an_asic_is_never_the_fpga_of_a_table():
    estimate = synthesised(family="xc7", fmax_mhz=None)
    assert Fpga([in_gates(), estimate]).family == "xc7"
    with pytest.raises(UsageError, match="asic is no FPGA"):
        Fpga([in_gates(), estimate], "asic")


@pytest.mark.parametrize("style", ["terminal", "md", "csv", "latex", "html"])
def test_every_format_calls_the_gates_an_estimate_and_shows_the_sram(style):
    shown = text(in_gates(gates=123, sram_bits=456), style=style)
    for words in ("estimated gate equivalents", "123", "SRAM bits", "456"):
        assert words in shown


def test_csv_of_both_kinds_of_area_is_one_table():
    rows = parsed(text(synthesised(), in_gates(), style="csv"))
    assert [(row["family"], row["LUTs"], row["estimated gate equivalents"]) for row in rows] == [
        ("asic", "", "30000"),
        ("ecp5", "1000", ""),
    ]


def test_gates_alone_give_no_area_time_but_a_report(tmp_path):
    file = saved(tmp_path / "a.json", measured(), in_gates())
    assert "not synthesised for any FPGA" in nttbench("table", file, "--metric", "area-time", status=2).stderr
    assert "estimated gate equivalents" in nttbench("report", file).stdout
