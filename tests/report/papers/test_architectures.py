import pytest

from figures import in_gates, measured, parsed, saved, study, synthesised
from nttbench.report.papers.architectures import NO_POWER, architecture_tables
from nttbench.report.text.formats import write
from support import nttbench

RINGS = {
    "ring-64-7681": (64, 7681, 6),
    "falcon-512": (512, 12289, 9),
    "ring-512-12289-8layers": (512, 12289, 8),
    "ml-kem": (256, 3329, 7),
    "rns-1024-1": (1024, (1 << 48) - (1 << 14) + 1, 10),
}


def design(accel, bare, mhz=100, scheme="falcon-512", op="ntt", rtl="built-in sources 1", **area):
    n, q, layers = RINGS[scheme]
    unit = {"accel": accel, "accel_rtl": rtl}
    counts = {"accel_cycles": bare, "instret": 8, "butterflies": n, "ring": {"n": n, "q": q, "layers": layers}}
    placed = {"scheme": scheme, "device": "85k", "seed": 1, "fmax_mhz": mhz}
    return [measured(f"{scheme}/accel", bare + 1000, op=op, **counts, **unit), synthesised("", **placed | unit | area)]


def tables(*designs, family="ecp5"):
    found = architecture_tables(study(*(record for records in designs for record in records)), family)
    return [parsed(write([table], "csv")) for table in found]


def column(rows, start):
    return [next(value for name, value in row.items() if name.startswith(start)) for row in rows]


def test_a_row_has_both_counts_the_area_and_their_product_beside_the_published_cycles():
    rows, _, _ = tables(design("modr2", 500, 125, dsps=10, block_rams=4), design("mine", 2000))
    assert column(rows, "design") == ["mine", "modr2"]
    assert column(rows, "published") == ["", "1381"]
    assert column(rows, "end to end") == ["3000", "1500"]
    assert [*map(float, column(rows, "area"))] == pytest.approx([1000 * 0.02, (1000 + 1000 + 600) * 0.004])


@pytest.mark.parametrize("other", [{"device": "25k"}, {"tools": "Yosys 0.2"}, {"seed": 2}, {"accel_rtl": "older"}])
def test_area_from_another_device_tool_seed_or_rtl_is_left_out(other):
    rows, _, _ = tables(design("r2sdf", 1100), design("r22sdf", 1050), design("modr2", 550, **other))
    assert column(rows, "LUTs") == ["1000", "1000", ""]


@pytest.mark.parametrize(
    ("mhz", "verdict"),
    [(95, "reproduced"), (70, "ahead, by less than published"), (52, "not reproduced"), (None, "open: no Fmax")],
)
def test_the_verdict_on_modr2_follows_time_and_not_cycles_alone(mhz, verdict):
    _, claims, _ = tables(design("r2sdf", 1100), design("modr2", 550, mhz))
    assert (column(claims, "verdict"), column(claims, "ours in bare")) == ([verdict], ["2.0"])


def test_a_claim_is_held_against_what_the_paper_prints_for_that_ring_and_then_on_average():
    small = [design("r2sdf", 160, scheme="ring-64-7681"), design("modr2", 100, scheme="ring-64-7681")]
    _, claims, _ = tables(*small, design("r2sdf", 1100), design("modr2", 1000))
    assert column(claims, "scheme") == ["falcon-512", "ring-64-7681", "mean of 2"]
    assert [*map(float, column(claims, "published"))] == pytest.approx([2.047, 1.643, 1.845], abs=1e-3)
    ahead = "ahead, by less than published"
    assert column(claims, "verdict") == [ahead, "reproduced", ahead]


@pytest.mark.parametrize("other", [{"rtl": "sources 1"}, {"scheme": "ring-512-12289-8layers"}])
def test_a_users_design_of_the_same_name_or_another_transform_has_no_published_figure(other):
    rows, claims, figures = tables(design("r2sdf", 1100), design("modr2", 550, **other))
    assert (column(rows, "published"), claims, column(figures, "design")) == (["2603", ""], [], ["r2sdf"])


def test_two_versions_of_a_design_are_told_apart_and_decide_no_claim():
    rows, claims, _ = tables(
        design("r2sdf", 1100), design("modr2", 550), design("modr2", 500, rtl="built-in sources 2")
    )
    assert column(rows, "design") == ["r2sdf", "modr2 (built-in sources 1)", "modr2 (built-in sources 2)"]
    assert column(claims, "verdict") == ["open: several versions"]


@pytest.mark.parametrize(("family", "luts"), [("ecp5", "1000"), ("xc7", "700"), ("ice40", "1000")])
def test_area_is_of_the_chosen_family_or_else_of_the_one_with_clock_rates(family, luts):
    estimated = {"family": "xc7", "device": None, "seed": None, "estimate": True, "luts": 700}
    estimates = [design(accel, 1, None, **estimated)[1:] for accel in ("r2sdf", "modr2")]
    rows, _, _ = tables(*estimates, design("r2sdf", 1100), design("modr2", 550), family=family)
    assert column(rows, "LUTs") == [luts] * 2


def test_separate_units_count_by_their_mean_with_load_and_store():
    units = [design("fntt", 898, 60, "ml-kem"), design("intt", 898, 40, "ml-kem", "intt")]
    _, (claim,), figures = tables(*units, design("untt", 898, 25, "ml-kem", luts=2000))
    assert float(claim["ours in its figure of merit"]) == pytest.approx(4)
    assert float(figures[0]["ours"]) == pytest.approx(60e6 / 1410 / 250, rel=1e-3)


def test_prr_of_the_papers_own_figures_is_the_published_one():
    low = design("l-ntt", 2412, 248, luts=4 * 145, dsps=6, block_rams=4)
    _, (claim,), figures = tables(low, design("h-ntt", 1224, 246, luts=4 * 241, dsps=9, block_rams=5))
    assert [round(float(row["ours"]), 1) for row in figures] == [float(row["published"]) for row in figures]
    assert round(float(claim["ours in its figure of merit"]), 2) == 1.31


def test_a_design_that_does_not_fit_has_counts_and_a_period_but_no_time(tmp_path):
    large = design("parentt", 1638, None, "rns-1024-1", "polymul", fits=False, estimate=True)
    queued = design("parentt", 2150, None, "rns-1024-1", "polymul_queued")[:1]
    rows, _, figures = tables(design("h-ntt", 1216), large, queued)
    assert [column(rows, name)[1] for name in ("bare cycles", "Fmax", "area")] == ["1638", "", ""]
    assert [(row["figure"], row["ours"]) for row in figures[1:]] == [("block period", "512"), ("ABP", "")]
    page = nttbench("report", saved(tmp_path / "a.json", *design("h-ntt", 1216), *large)).stdout
    assert "does not fit" in page
    assert NO_POWER in page


def test_one_design_alone_is_no_comparison():
    assert tables(design("modr2", 500)) == []


def register_banks(gates):
    """The three designs of Imran et al., each placed on an FPGA and, if it is in `gates`, estimated for an ASIC."""
    units = {
        name: design(name, 898, scheme="ml-kem", rtl=f"built-in sources {name}") for name in ("fntt", "intt", "untt")
    }
    for name, count in gates.items():
        units[name].append(in_gates("", count, accel=name, accel_rtl=f"built-in sources {name}", scheme="ml-kem"))
    return units.values()


def test_the_claim_for_an_asic_is_split_into_area_and_clock_and_held_against_our_gates():
    rows, _, on_asic, _ = tables(*register_banks({"fntt": 70_000, "intt": 90_000, "untt": 88_000}))
    _, *factors = on_asic[-1].values()
    assert [round(float(factor), 2) for factor in factors[:4]] == [1.03, 1.22, 1.25, 1.10]
    assert column(rows, "LUTs") == ["1000"] * 3


def test_the_claim_for_an_asic_needs_all_three_designs():
    assert len(tables(*register_banks({"fntt": 70_000, "untt": 88_000}))) == 3


def test_gate_equivalents_never_stand_in_for_luts():
    units = [records[::2] for records in register_banks({"fntt": 1, "intt": 1, "untt": 1})]
    assert column(tables(*units)[0], "LUTs") == [""] * 3
