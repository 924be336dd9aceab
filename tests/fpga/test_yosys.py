"""Which front end reads a design. Each design here has 5 flip-flops, if it is read rightly."""

import json
import os

import pytest

from nttbench.errors import NttbenchError
from nttbench.fpga.families import FAMILIES
from nttbench.fpga.netlists import count_cells
from nttbench.fpga.synthesis import synthesise as for_fpga
from nttbench.fpga.yosys import Flow, synthesise
from nttbench.rtl.bundle import bundle
from nttbench.rtl.design import RtlDesign
from nttbench.toolchain.fpga_programs import RECENT_YOSYS, YOSYS
from support import write

SYSTEMVERILOG = """
package kinds;
  typedef struct packed { logic valid; logic [3:0] tag; } entry_t;
endpackage
module stage #(parameter type T = logic) (input logic clk, input T d, output T q);
  always_ff @(posedge clk) q <= #1 d;
  assert property (@(posedge clk) d |=> q);
endmodule
module top import kinds::*; (input logic i_clk, input entry_t i_d, output entry_t o_q);
  logic unused_tag = |i_d.tag;
  wire [7:0] past_the_end = i_d.tag[7:0];
  // logic unused_once = i_d.valid
  stage #(.T(entry_t)) last (i_clk, i_d, o_q);
endmodule
"""
HIERARCHICAL = """
module cpu (input clk, input [4:0] d);
  reg [4:0] q;
  always @(posedge clk) q <= d;
endmodule
module top (input i_clk, input [4:0] i_d, output [4:0] o_q);
  cpu cpu (i_clk, i_d);
  assign o_q = cpu.q;
endmodule
"""
# Only read_verilog takes a procedural assignment to a wire.
LAX = "module top (input i_clk, input [4:0] i_d, output [4:0] o_q); always @(posedge i_clk) o_q <= i_d; endmodule"


def sources(folder, name, text, **parameters):
    return bundle(RtlDesign("top", (write(folder, {name: text}) / name,), parameters=parameters))


def flip_flops(design, *prune):
    netlist = synthesise("mine", design, Flow(prune, ["proc", "flatten", "opt_clean", "simplemap"]), print)
    return count_cells(netlist.file, "top")["$_DFF_P_"]


@pytest.mark.parametrize(
    ("name", "text"),
    [("top.sv", SYSTEMVERILOG), ("top.v", SYSTEMVERILOG), ("top.v", HIERARCHICAL), ("top.sv", LAX)],
    ids=["SystemVerilog", "SystemVerilog in a .v file", "a hierarchical name", "what only read_verilog takes"],
)
def test_a_design_is_read_whole_whatever_its_suffix(name, text, tmp_path):
    assert flip_flops(sources(tmp_path, name, text)) == 5


def test_a_hierarchical_name_that_feeds_only_an_observer_needs_no_other_front_end(tmp_path):
    text = LAX.replace("o_q);", "o_q, output o_seen); assign o_seen = cpu.a && cpu.b;")
    assert flip_flops(sources(tmp_path, "top.v", text), "delete -output w:o_seen") == 5


def test_a_parameter_keeps_its_bits_beyond_32(tmp_path):
    text = """module top #(parameter Q = 0) (input i_clk, input [Q / 2**56:1] i_d, output logic [Q / 2**56:1] o_q);
      always_ff @(posedge i_clk) o_q <= i_d;
    endmodule""".replace("2**56", "64'h100000000000000")
    assert flip_flops(sources(tmp_path, "top.sv", text, Q=5 << 56)) == 5


def test_an_initial_value_that_is_read_is_not_dropped(tmp_path):
    text = SYSTEMVERILOG.replace("i_d, o_q);", "{unused_tag, i_d.tag}, o_q);")
    with pytest.raises(NttbenchError, match=r"(?s)with read_slang:.*top\.sv:10.*with read_verilog:"):
        flip_flops(sources(tmp_path, "top.sv", text))


@pytest.mark.parametrize("family", ["ice40", *(pytest.param(f, marks=pytest.mark.slow) for f in ("ecp5", "xc7"))])
def test_systemverilog_may_instantiate_the_familys_own_cells(family, tmp_path):
    cell, number, text, output = {
        "ice40": ("SB_PLL40_CORE", "DIVF", "FEEDBACK_PATH", "PLLOUTCORE"),
        "ecp5": ("EHXPLLL", "CLKI_DIV", "FEEDBK_PATH", "CLKOP"),
        "xc7": ("PLLE2_BASE", "CLKOUT0_DIVIDE", "BANDWIDTH", "CLKOUT0"),
    }[family]
    instance = f'{cell} #(.{number}(5), .{text}("ANY WORDS")) pll (.{output}(o_clk));'
    design = SYSTEMVERILOG.replace("entry_t o_q);", f"entry_t o_q, output o_clk);\n{instance}")
    netlist = for_fpga("mine", sources(tmp_path, "top.sv", design), FAMILIES[family], print)
    pll = json.loads(netlist.file.read_bytes())["modules"]["top"]["cells"]["pll"]
    assert (pll["type"], int(pll["parameters"][number], 2), pll["parameters"][text]) == (cell, 5, "ANY WORDS")


@pytest.mark.parametrize(("version", "is_taken"), [("0.23", False), ("0.67", True), ("0.100", True)])
def test_a_yosys_on_the_path_gives_way_only_if_it_has_no_slang(version, is_taken, tmp_path, monkeypatch):
    own = write(tmp_path, {"yosys": f"#!/bin/sh\necho Yosys {version}\n"}) / "yosys"
    own.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert YOSYS.path() == own
    assert (RECENT_YOSYS.path() == own) == is_taken
