"""Sources are read as listed, unless one needs a package or a macro of a later one."""

import pytest

from nttbench.rtl.accel import accel_design
from nttbench.rtl.design import RtlDesign
from nttbench.rtl.order import in_reading_order
from nttbench.sweep.select_accels import fitted_accels
from support import write

PACKAGE = "package types; endpackage"


def order(folder, sources, **defines):
    for name, text in sources.items():
        (folder / name).write_text(text)
    listed = tuple(folder / name for name in sources if not name.endswith(".svh"))
    return "".join(source.stem for source in in_reading_order(RtlDesign("top", listed, defines=defines)).sources)


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        ({"a.sv": "import types::*;", "b.sv": "", "c.sv": PACKAGE, "d.sv": ""}, "bcad"),
        ({"a.sv": "wire [`WIDTH:0] w;", "b.v": "`define WIDTH 3"}, "ba"),
        ({"a.sv": '`include "h.svh"', "h.svh": '`include "h.svh"\ntypes :: word w;', "b.sv": PACKAGE}, "ba"),
        ({"a.sv": "more::word w;", "b.sv": "package more; import types::*; endpackage", "c.sv": PACKAGE}, "cba"),
        ({"a.sv": "", "b.vlt": "`verilator_config"}, "ba"),
    ],
)
def test_a_source_waits_for_what_it_needs(tmp_path, sources, expected):
    assert order(tmp_path, sources) == expected


@pytest.mark.parametrize(
    "sources",
    [
        {"a.v": "`define FAST", "b.v": "`ifdef FAST `endif"},
        {"a.v": "`ifdef WIDTH wire [`WIDTH:0] w; `endif", "b.v": "`define WIDTH 3"},
        {"a.sv": '// types::word\ninitial $display("types::word");', "b.sv": PACKAGE},
        {"a.v": "`define FAST\n`define SHOW(x) `print(x)", "b.v": "`define print(x)\n`ifdef FAST `endif"},
        {"a.v": "`define LAST (`SIZE - 1)", "b.v": "`define SIZE 4"},
        {"a.v": "`DEPTH", "b.v": "`define DEPTH 3"},
        {"a.sv": "package one; import two::*; endpackage", "b.sv": "package two; import one::*; endpackage"},
    ],
)
def test_other_sources_stay_as_listed(tmp_path, sources):
    assert order(tmp_path, sources, DEPTH=1) == "ab"


def test_a_source_that_is_put_off_still_switches_those_listed_after_it(tmp_path):
    sources = {"a.sv": "`define FAST\nimport types::*;", "b.sv": "`ifdef FAST `endif", "c.sv": "", "d.sv": PACKAGE}
    assert order(tmp_path, sources) == "cdab"


def test_the_guard_of_a_shared_header_holds_no_source_back(tmp_path):
    guarded, include = "`ifndef H\n`define H\n`endif", '`include "h.svh"\n'
    assert order(tmp_path, {"h.svh": guarded, "a.sv": include + "types::word w;", "b.sv": include + PACKAGE}) == "ba"


def test_an_accelerators_package_is_read_first_too(tmp_path):
    files = {"accel.toml": 'sources = ["*.sv"]', "nttbench_accel.sv": "import types::*;", "types.sv": PACKAGE}
    (accel,) = fitted_accels([str(write(tmp_path / "mine", files))], ["ml-kem"])
    assert [source.stem for source in accel_design(accel).sources[:2]] == ["types", "nttbench_accel"]
