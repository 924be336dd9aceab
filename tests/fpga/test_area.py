from collections import Counter

import pytest

from nttbench.catalog.cores import builtin_cores
from nttbench.catalog.system import System
from nttbench.errors import NttbenchError
from nttbench.fpga.area import area, core_area
from nttbench.fpga.families import FAMILIES
from nttbench.fpga.netlists import check_cells
from nttbench.results import load_results
from nttbench.rtl.bundle import bundle
from nttbench.rtl.core import describe_rtl
from nttbench.rtl.design import RtlDesign
from support import ROOT, nttbench, write

# WIDTH flip-flops count, and a multiplier and a RAM follow. What only the retirement port uses must not count.
CORE = """
module nttbench_core #(parameter WIDTH = 1) (
    input i_clk, input [15:0] i_a, i_b, input [7:0] i_at,
    output reg [WIDTH-1:0] o_count, output [31:0] o_product, output reg [15:0] o_word, output reg [31:0] o_retire_pc
);
  (* ram_style = "block", no_rw_check *) reg [15:0] words[0:255];
  always @(posedge i_clk) begin
    o_count <= o_count + 1;
    o_retire_pc <= o_retire_pc + i_a;
    words[i_b[7:0]] <= i_a;
    o_word <= words[i_at];
  end
  assign o_product = i_a * i_b;
endmodule
"""


@pytest.mark.parametrize("family", ["ice40", *(pytest.param(f, marks=pytest.mark.slow) for f in ("ecp5", "xc7"))])
def test_synth_counts_what_a_known_design_holds(family, tmp_path):
    folder = tmp_path / "my core"
    folder.mkdir()
    (folder / "core.v").write_text(CORE, encoding="utf-8-sig", newline="\r\n")
    (folder / "core.toml").write_text('isa = "rv32i"\nsources = ["core.v"]\nparameters = { WIDTH = 11 }\n')
    arguments = ["synth", "--core", folder, "--family", family, "--seed", 7, "--out", tmp_path / "area.json"]
    printed = nttbench(*arguments).stdout
    (area,) = load_results(tmp_path / "area.json").syntheses
    assert (area.flip_flops, area.dsps, area.block_rams) == (11, 1, 1)
    assert area.luts < 32
    assert "yosys" in area.tools.lower()
    if family == "xc7":
        assert (area.estimate, area.fmax_mhz, area.seed, "estimate" in printed) == (True, None, None, True)
    else:
        assert (area.estimate, area.seed, "estimate" in printed) == (False, 7, False)
        assert 20 < area.fmax_mhz < 1000
    again = nttbench(*arguments)
    assert (again.stdout, again.stderr) == (printed, "")


@pytest.mark.slow
def test_an_inverter_takes_a_lut_on_xc7_and_data_outside_the_folder_is_read(tmp_path):
    top = """module top (input i_clk, input [4:0] i_a, output reg [4:0] o_a);
      reg [4:0] mask[0:0];
      `include "load.vh"
      always @(posedge i_clk) o_a <= i_a ^ mask[0];
    endmodule"""
    write(tmp_path, {"a/b/top.v": top, "a/b/load.vh": 'initial $readmemb("../../mask", mask);', "mask": "10110"})
    assert area("inverters", bundle(RtlDesign("top", (tmp_path / "a/b/top.v",))), "xc7", print).luts == 3


@pytest.mark.parametrize("family", FAMILIES)
def test_a_cell_of_unknown_area_is_never_dropped(family):
    with pytest.raises(NttbenchError, match="does not know: 2 my_black_box"):
        check_cells("mine", Counter({"my_black_box": 2, "$scopeinfo": 1}), FAMILIES[family].cells)


def test_an_unknown_family_is_refused():
    assert "did you mean ecp5" in nttbench("synth", "--core", "picorv32-i", "--family", "ecp", status=2).stderr


def test_the_stored_areas_are_of_todays_rtl():
    stored = load_results(ROOT / "results" / "synthesis.json").syntheses
    assert {area.core: area.rtl for area in stored} == {a.core: describe_rtl(builtin_cores()[a.core]) for a in stored}


def test_every_core_that_can_be_synthesised_has_stored_gate_equivalents():
    stored = {area.core for area in load_results(ROOT / "results" / "synthesis.json").syntheses if area.is_asic}
    assert {name for name, core in builtin_cores().items() if core.has_rtl} - stored == {"cva6", "rocket"}


@pytest.mark.slow
@pytest.mark.parametrize(("core", "family"), [("picorv32-i", "xc7"), ("picorv32-i", "asic"), ("ibex-small", "asic")])
def test_a_stored_area_can_be_made_again(core, family):
    made = core_area(System(builtin_cores()[core]), family, print)
    stored = load_results(ROOT / "results" / "synthesis.json").syntheses
    if made.tools not in (area.tools for area in stored):
        pytest.skip("another version of Yosys")
    assert made in stored
