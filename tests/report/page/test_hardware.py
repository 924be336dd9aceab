from figures import measured, parsed, saved, study, synthesised
from nttbench.report.page.hardware import area_against_latency, gains
from nttbench.report.papers.mert_table3 import hardware_table, published_units
from nttbench.report.study.area_time import Fpga
from nttbench.report.text.formats import write
from support import nttbench

UNIT = {"accel": "parametric:pe=8", "accel_rtl": "for falcon"}
RECORDS = [
    measured("falcon-512/ref", 400_000),
    measured("falcon-512/fast", 90_000),
    measured("falcon-512/fast", 9_000, core="large"),
    measured("falcon-512/accel", 1_500, accel_cycles=300, butterflies=2304, ring={"n": 512, "q": 12289}, **UNIT),
    measured("ml-kem/accel", 700, accel_cycles=120, accel=UNIT["accel"], accel_rtl="for ml-kem"),
    synthesised(family="xc7"),
    synthesised(family="xc7", luts=4000, scheme="falcon-512", **UNIT),
    synthesised("", family="xc7", luts=2900, dsps=27, block_rams=21, scheme="falcon-512", **UNIT),
]


def test_the_gain_is_end_to_end_over_the_fastest_software_on_a_core_with_hardware():
    kem, falcon = ([cell.text for cell in row] for row in gains(study(*RECORDS), "ntt").rows)
    assert falcon[3:] == ["300", "1,500", "fast on small", "90,000", "60.0\N{MULTIPLICATION SIGN}"]
    assert kem[5:] == ["-", "-", "-"]


def test_the_area_of_a_unit_for_one_ring_is_not_lent_to_another():
    found = study(*RECORDS)
    fpga = Fpga(found.syntheses)
    assert [e.row.scheme for e in found.entries if e.row.accel and fpga.area(e)] == ["falcon-512"]


def test_the_figure_has_the_unit_both_bare_and_end_to_end():
    panels = area_against_latency(study(*RECORDS), "ntt")
    (plot,) = panels.plots
    assert [*panels.legend] == ["reference C", "tuned software", "parametric, end to end", "parametric, bare"]
    assert sorted(shape.tip.rpartition(": ")[2] for shape in plot.shapes if shape.tip) == [
        "1,500 cycles, 4,150 LUTeq",
        "300 cycles, 8,750 LUTeq",
        "400,000 cycles, 1,150 LUTeq",
        "90,000 cycles, 1,150 LUTeq",
    ]


def test_a_unit_that_was_synthesised_only_with_its_core_has_the_area_that_it_adds():
    (row,) = parsed(write([hardware_table(study(*RECORDS[:-1]))], "csv"))
    assert row["ours LUTs"] == "3000"


def test_the_papers_table_takes_no_figure_from_another_memory():
    on_flash = {"memory_ports": "separate", "fetch_wait_states": 2}
    assert hardware_table(study(measured("falcon-512/accel", 2_000, accel_cycles=300, **on_flash, **UNIT))) is None


def test_a_custom_instruction_has_no_bare_point():
    custom = RECORDS[3].model_copy(update={"instret": 12_000})
    assert "parametric, bare" not in area_against_latency(study(custom, *RECORDS[5:]), "ntt").legend


def test_the_port_says_which_accelerator_has_a_bare_point_whatever_the_counts():
    for port, instret, drawn in (("dma", 12_000, True), ("pcpi", 10, False)):
        record = RECORDS[3].model_copy(update={"accel_port": port, "instret": instret})
        assert ("parametric, bare" in area_against_latency(study(record, *RECORDS[5:]), "ntt").legend) == drawn


def test_published_cells_stand_apart_from_ours():
    (row,) = parsed(write([hardware_table(study(*RECORDS))], "csv"))
    cells = {name: row[name] for name in ("published cycles", "bare cycles", "published BRAMs", "ours BRAMs")}
    assert cells == {"published cycles": "324", "bare cycles": "300", "published BRAMs": "12", "ours BRAMs": "10.5"}
    assert len(published_units()) == 21


def test_the_report_and_the_paper_command_show_hardware_only_if_there_is_some(tmp_path):
    hardware, software = saved(tmp_path / "a.json", *RECORDS), saved(tmp_path / "b.json", *RECORDS[:2])
    assert "Figure 1 of Mert" in nttbench("report", hardware).stdout
    assert "Table 3 of Mert" in nttbench("paper", hardware).stdout
    assert "Hardware beside" not in nttbench("report", software).stdout
