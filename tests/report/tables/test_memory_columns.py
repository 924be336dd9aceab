"""Figures of different memories stay apart, in files, tables and comparisons."""

from figures import measured, results, rows, saved, study
from nttbench.report.study.baseline import find_baseline
from nttbench.report.tables.pairing import pair_up
from nttbench.results import load_results
from nttbench.sweep import saving

MEMORIES = {
    "0 wait states on each port": (0, "separate", 0),
    "2 wait states for data and none for fetches": (2, "separate", 0),
    "0 wait states and flash with 1 wait state": (0, "separate", 1),
    "0 wait states and flash with 2 wait states": (0, "separate", 2),
    "0 wait states on one shared port": (0, "shared", None),
}


def on_each_memory(base=100, **fields):
    return [
        measured(cycles=base + index, wait_states=waits, memory_ports=ports, fetch_wait_states=fetch, **fields)
        for index, (waits, ports, fetch) in enumerate(MEMORIES.values())
    ]


def test_each_memory_has_a_column_that_names_it():
    (row,) = rows(*on_each_memory())
    assert [row[f"small {words} cycles"] for words in MEMORIES] == ["100", "101", "102", "103", "104"]


def test_cores_on_their_usual_memories_need_no_word_in_their_headings():
    (row,) = rows(measured(), on_each_memory(core="obi")[0])
    assert {"small cycles", "obi cycles"} <= set(row)


def test_a_flash_shows_in_the_heading_even_if_it_is_the_only_one():
    (row,) = rows(measured(), on_each_memory(core="obi")[3])
    assert {"small cycles", "obi 0 wait states and flash with 2 wait states cycles"} <= set(row)


def test_merging_keeps_each_memory_and_replaces_only_its_own(tmp_path):
    out = saved(tmp_path / "out.json", *on_each_memory())
    saving.merge([results(on_each_memory(200)[2])], out)
    assert [m.cycles for m in load_results(out).measurements] == [100, 101, 202, 103, 104]


def test_a_comparison_pairs_equal_memories_across_a_change_of_rtl():
    old, new = study(*on_each_memory()).entries, study(*on_each_memory(200, rtl="v2")[1:]).entries
    pairs = {(before.measurement.cycles, after.measurement.cycles) for before, after in pair_up(old, new)}
    assert pairs == {(101, 201), (102, 202), (103, 203), (104, 204)}


def test_a_core_as_baseline_is_matched_in_its_memory():
    found = study(*on_each_memory(), *on_each_memory(200, core="big"))
    baseline = find_baseline(found, "small")
    big = [entry for entry in found.entries if entry.host.core == "big"]
    assert [entry.measurement.cycles - baseline.of(entry).measurement.cycles for entry in big] == [100] * len(MEMORIES)
