from figures import in_gates, measured, parsed, saved, study
from nttbench.report.page.which_core import WhichCore
from nttbench.report.text.formats import write
from support import nttbench


def core(name, kem, dsa):
    return [
        measured("ml-kem/ref", 3 * kem, core=name),
        measured("ml-kem/fast", kem, core=name),
        measured("ml-dsa/fast", dsa, core=name),
    ]


RECORDS = [
    *core("tiny", 90_000, 200_000),
    *core("wasteful", 95_000, 100_000),
    *core("quick", 6_000, 9_000),
    *core("cached", 5_000, 8_000),
    *core("huge", 4_000, 5_000),
    in_gates("tiny", 10_000),
    in_gates("wasteful", 20_000),
    in_gates("quick", 40_000),
    in_gates("cached", 30_000, sram_bits=65_536),
]


def table(*records):
    return {row["core"]: row for row in parsed(write([WhichCore(study(*records), "ntt").table()], "csv"))}


def test_the_cores_stand_from_the_smallest_to_the_largest_each_with_its_fastest_kernel():
    rows = table(*RECORDS)
    assert [(name, row["ML-KEM cycles"], row["ML-DSA cycles"]) for name, row in rows.items()] == [
        ("tiny", "90000", "200000"),
        ("wasteful", "95000", "100000"),
        ("cached", "5000", "8000"),
        ("quick", "6000", "9000"),
        ("huge", "4000", "5000"),
    ]


def test_each_scheme_has_its_own_front_and_uncounted_sram_pushes_no_core_off_it():
    assert {name: row["on the front of"] for name, row in table(*RECORDS).items()} == {
        "tiny": "ML-KEM, ML-DSA",
        "wasteful": "ML-DSA",
        "cached": "not weighed",
        "quick": "ML-KEM, ML-DSA",
        "huge": "not weighed",
    }


def test_one_plot_draws_both_schemes_and_both_fronts():
    (plot,) = WhichCore(study(*RECORDS), "ntt").plot().plots
    assert sum(shape.attributes.get("class") == "front" for shape in plot.shapes) == 2
    assert sum(shape.tag == "circle" for shape in plot.shapes) == 8
    assert {"tiny", "wasteful", "quick", "cached + SRAM"} <= {shape.text for shape in plot.shapes}


def test_the_area_of_other_rtl_is_not_lent_to_a_core():
    found = WhichCore(
        study(*core("tiny", 9, 9), *core("quick", 1, 1), in_gates("tiny", 9), in_gates("quick", 1, rtl="v0")), "ntt"
    )
    assert "no gate equivalents for the measured RTL of quick." in " ".join(found.table().notes)


def test_of_two_estimates_neither_is_taken_and_a_note_says_so():
    found = WhichCore(study(*RECORDS, in_gates("tiny", 9_000, tools="Yosys 0.2")), "ntt").table()
    assert found.notes[-2:] == [
        "These files hold no gate equivalents for the measured RTL of huge.",
        "These files hold several estimates of the area of tiny; give only one.",
    ]


def test_a_kernel_that_buys_its_speed_with_tables_shows_their_size():
    found = WhichCore(study(measured("ml-kem/fast", table_bytes=67_000), in_gates()), "ntt").table()
    assert [cell.text for cell in found.rows[0][3:6]] == ["1,000", "fast", "67,100"]


def test_instructions_accelerators_and_other_transforms_do_not_compete():
    others = [
        measured("ml-kem/fast", None, core="spike"),
        measured("ml-kem/accel", 700, core="tiny", accel="parametric:pe=8"),
        measured("ml-kem/mine", 10, core="tiny", contract={"wrap": "cyclic"}),
        measured("ml-kem/ref", 900_000, core="slow", contract={"wrap": "negacyclic"}),
    ]
    rows = table(*RECORDS[1:3], in_gates("tiny", 10_000), *others)
    assert (rows["tiny"]["ML-KEM cycles"], "spike" in rows) == ("90000", False)


def test_the_report_asks_which_core_only_if_it_has_gate_equivalents(tmp_path):
    for records, asked in ((RECORDS, True), (RECORDS[:-4], False)):
        page = nttbench("report", saved(tmp_path / "a.json", *records)).stdout
        assert ("Which core?" in page) == asked
