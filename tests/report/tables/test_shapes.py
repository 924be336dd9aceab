"""Matrix products of different shapes are different tasks."""

from figures import measured, results, study, text
from nttbench.report.study.entries import select
from nttbench.report.tables.pairing import pair_up
from nttbench.results import load_results
from nttbench.sweep.saving import merge

SMALL, LARGE = (measured("s/ref", cycles, op="matvec", shape=shape) for cycles, shape in ((400, "2x2"), (900, "3x3")))


def test_a_baseline_of_another_shape_gives_no_ratio():
    def table(shape):
        return text(LARGE, measured("s/fast", 300, op="matvec", shape=shape), baseline="ref")

    assert "3.00" in table("3x3")
    assert "3.00" not in table("2x2")


def test_compare_pairs_only_equal_shapes():
    assert pair_up(study(SMALL).entries, study(LARGE).entries) == []
    assert len(pair_up(study(SMALL, LARGE).entries, study(LARGE).entries)) == 1


def test_merge_keeps_each_shape(tmp_path):
    merge([results(SMALL), results(LARGE), results(SMALL)], tmp_path / "all.json")
    assert [m.shape for m in load_results(tmp_path / "all.json").measurements] == ["2x2", "3x3"]


def test_an_op_is_selected_with_its_shape_or_without():
    assert select(study(SMALL, LARGE), ops=["matvec"]).ops == ["matvec 2x2", "matvec 3x3"]
    assert select(study(SMALL, LARGE), ops=["matvec 3x3"]).ops == ["matvec 3x3"]
