"""Tables of whole schemes, on invented figures: `ref` takes 1,000,000 cycles, of which its transform takes 200,000."""

import pytest

from figures import made, measured, results, rows, saved, study, text, whole
from nttbench.errors import UsageError
from nttbench.report.study.area_time import footprint
from nttbench.report.study.metrics import CYCLES
from nttbench.report.tables.changes import describe
from nttbench.report.tables.compare import compare
from nttbench.report.tables.terminal import measurement_tables
from nttbench.report.text.formats import write
from nttbench.results import Failure, load_results
from nttbench.sweep import saving

REF, SWAPPED, HARDWARE = whole(), whole(ntt="r/fast", ntt_cycles=50_000), whole(ntt="unit:pe=8", ntt_cycles=2_000)
FAST = whole("kem/fast", "r/compact", 100_000, own="r/compact")
ON_SPIKE = {"cycles": None, "clock": "counters", "facts": {"breakdown": None}}
KECCAK = measured("keccak/ref", op="permute", checked={"small": ("random-1",)})
RING = measured(checked={"small": ("random-1",)}, butterflies=10)


def lines(table):
    return [" ".join(line.replace("\N{MULTIPLICATION SIGN}", "x").split()) for line in table.splitlines()]


@pytest.mark.parametrize("written", [measurement_tables, lambda records: text(*records)])
def test_each_row_has_its_gains_and_its_shares(written):
    table = lines(written([HARDWARE, FAST, SWAPPED, REF]))
    assert table[2] == "kernel op transform cycles speed-up saves Keccak NTT prod. sampl. rest stack code"
    assert table[4:8] == [
        "kem/ref encaps r/ref 1,000,000 own 60% 20% 10% 6% 4% 16 100",
        "kem/ref encaps r/fast 850,000 1.18x 15.0% 71% 6% 12% 7% 5% 16 100",
        "kem/ref encaps unit:pe=8 802,000 1.25x 19.8% 75% <1% 12% 7% 5% 16 100",
        "kem/fast encaps r/compact 900,000 1.11x own 67% 11% 11% 7% 4% 16 100",
    ]
    assert not any(noise in " ".join(table) for noise in ("proved", "bfly", "FLINT"))


def test_the_widest_usual_table_fits_120_columns():
    job = {"kernel": "ml-dsa-44/fast", "op": "keygen", "stack_bytes": 50_000, "code_bytes": 20_000}
    slow = whole(ntt="parametric:pe=8", ntt_cycles=30_000_000, facts={"adapted": ["scale"]}, **job)
    own = whole(ntt_cycles=20_000_000, **job)
    table = measurement_tables([whole(**job | {"kernel": "ml-dsa-44/ref"}), own, slow])
    assert max(map(len, table.splitlines()[2:])) <= 120


def test_csv_has_the_shares_in_cycles():
    row = rows(REF, SWAPPED)[1]
    spent = [int(row[f"{name} cycles"]) for name in ("Keccak", "NTT", "products", "sampling", "rest")]
    assert (spent, row["cycles"], row["saves"]) == ([600_000, 50_000, 100_000, 60_000, 40_000], "850000", "15.0")


@pytest.mark.parametrize("other", [{"level": "-Os"}, {"kernel": "kem/other"}, {"op": "keygen"}, {"core": "big"}])
def test_a_swap_is_held_only_against_the_same_job_and_setting(other):
    table = measurement_tables([whole(**other), SWAPPED])
    assert "15.0%" not in table
    assert "also measure the kernel's own transform, r/ref" in " ".join(table.split())


def test_a_swapped_reference_is_no_baseline():
    assert "speed-up" not in text(SWAPPED, FAST)


def test_several_cores_give_a_pivot_and_what_each_swap_saves():
    slower = whole("kem/fast", "r/ref", own="r/compact")
    pivot, swaps = made(study(REF, SWAPPED, HARDWARE, FAST, slower, whole(core="big")))
    assert [column.title for column in pivot.columns] == ["kernel", "op", "transform", "big", "small"]
    assert lines(write([swaps], "terminal"))[2:6] == [
        "kernel op own transform cycles ref fast unit:pe=8 bound",
        "-------- ------ ------------- --------- ------ ----- --------- -----",
        "kem/ref encaps ref 1,000,000 own 15.0% 19.8% 20.0%",
        "kem/fast encaps compact 900,000 -11.1% - - 11.1%",
    ]


def test_without_a_trace_the_lack_of_a_breakdown_is_said_once():
    table = measurement_tables([whole(core=core, op=op, **ON_SPIKE) for core in "ab" for op in ("keygen", "encaps")])
    assert table.count("no breakdown") == 1
    assert "no breakdown" not in measurement_tables([REF, KECCAK])


def test_a_kernel_whose_names_miss_a_share_is_named_with_that_reason():
    table = " ".join(lines(measurement_tables([REF, whole("kem/mine", facts={"breakdown": None, "by_name": True})])))
    assert "For kem/mine, there is no breakdown where the functions' names miss a share" in table
    assert "retire trace" not in table


@pytest.mark.parametrize(
    ("facts", "cell", "note"),
    [
        ({"checks_inputs": False}, "1,000,000u", "accepts invalid keys"),
        ({"adapted": ["order", "scale"]}, "1,000,000a", "Adapted for r/ref: order, scale."),
        ({"supplied": ["randombytes", "SHAKE"]}, "1,000,000s", "runs on nttbench's"),
        ({"ntt_flags": ["-DWIDE", "-O3"]}, "1,000,000 ", "Further flags for r/ref: -DWIDE -O3."),
        ({"ntt_proved": False}, "1,000,000 ", "Tested, and not proved: r/ref."),
        ({"by_name": True}, "1,000,000 ", "names decide the shares, and inlined code counts for its caller"),
        ({"rounds": 4}, "1,000,000 ", "takes 4 rounds in kem"),
        ({"heap_bytes": 832}, "16 832 100", "stack heap code"),
        ({"over_messages": {"count": 50, "mean": 7, "min": 3, "max": 9}}, "cycles 50 7 3 9", "mean least most"),
    ],
)
def test_what_qualifies_a_figure_is_shown(facts, cell, note):
    for table in (measurement_tables([whole(facts=facts)]), text(whole(facts=facts))):
        assert cell in " ".join(table.split())
        assert note in " ".join(table.split())
    assert note not in " ".join(text(REF).split())


@pytest.mark.parametrize("style", ["terminal", "md", "latex"])
def test_the_table_of_ring_kernels_stays_as_it_was(style):
    both = text(RING, REF, SWAPPED, KECCAK, style=style)
    assert both.startswith(text(RING, style=style))
    assert "Whole schemes: cycles" in both
    assert "Keccak: cycles" in both
    assert measurement_tables([RING, REF, KECCAK]).startswith(measurement_tables([RING]))


def test_csv_keeps_every_row_of_mixed_files():
    assert [row["op"] for row in rows(RING, REF, KECCAK)] == ["permute", "encaps", "ntt"]


def test_a_failure_is_named_even_if_its_kind_has_no_table():
    failure = Failure(kernel="kem/ref", op="encaps", core="small", ntt="r/mine", cause="trap", message="")
    assert "kem/ref encaps on small, NTT r/mine, trap" in text(RING, failure)


def test_the_best_setting_is_found_for_each_transform():
    found = rows(REF, SWAPPED, whole(ntt_cycles=100_000, level="-Os"), best=True)
    assert [(row["transform"], row["best"]) for row in found] == [("r/ref", "900000"), ("r/fast", "850000")]


def test_the_heap_is_part_of_the_footprint():
    assert footprint(whole(facts={"heap_bytes": 832})) == footprint(REF) + 832


def test_compare_pairs_equal_transforms_and_says_where_the_cycles_changed():
    assert compare(study(REF), study(SWAPPED)).pairs == []
    comparison = compare(study(REF, SWAPPED), study(REF, whole(ntt="r/fast", ntt_cycles=51_000)))
    assert comparison.status == 1
    assert "kem/ref encaps small r/fast 0 +1,000 0 0 0" in lines(write(describe(comparison, [CYCLES]), "terminal"))


@pytest.mark.parametrize("facts", [{"checks_inputs": False, "rounds": 4}, {"checks_inputs": True, "rounds": 1}])
def test_compare_takes_less_work_for_no_gain(facts):
    old = whole(facts={"checks_inputs": True, "rounds": 4})
    assert compare(study(old), study(whole(ntt_cycles=1, facts=facts))).status == 2


def test_only_a_failure_of_the_same_transform_is_a_regression():
    def status(ntt):
        failure = Failure(kernel="kem/ref", op="encaps", core="small", ntt=ntt, cause="trap", message="")
        return compare(study(REF, SWAPPED), study(REF, failure)).status

    assert (status("r/fast"), status("r/new")) == (1, 0)


def test_merging_keeps_each_transform(tmp_path):
    saving.merge([results(REF), results(SWAPPED)], tmp_path / "r.json")
    assert load_results(tmp_path / "r.json").measurements == (REF, SWAPPED)


def test_a_breakdown_that_does_not_add_up_is_refused(tmp_path):
    path = saved(tmp_path / "r.json", REF)
    path.write_text(path.read_text().replace('"rest":40000', '"rest":40001'))
    with pytest.raises(UsageError, match=r"damaged: record 1 .* does not add up"):
        load_results(path)
