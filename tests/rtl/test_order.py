"""Sources are read as listed, unless one needs a package or a macro of a later one."""

import pytest

from nttbench.rtl.design import RtlDesign
from nttbench.rtl.order import in_reading_order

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
        {"a.v": "`DEPTH", "b.v": "`define DEPTH 3"},
        {"a.sv": "package one; import two::*; endpackage", "b.sv": "package two; import one::*; endpackage"},
    ],
)
def test_other_sources_stay_as_listed(tmp_path, sources):
    assert order(tmp_path, sources, DEPTH=1) == "ab"
