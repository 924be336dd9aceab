import pytest

from nttbench.errors import NttbenchError, UsageError
from nttbench.fpga.area import area
from nttbench.fpga.cell_library import load_library
from nttbench.results import load_results
from nttbench.rtl.bundle import bundle
from nttbench.rtl.design import RtlDesign
from nttbench.toolchain.fpga_programs import CELL_LIBRARY
from support import nttbench, write

FLIP_FLOP, LATCH = 96 / 24, 56 / 24
RAM = """
module ram #(parameter WORDS = 1, WIDTH = 1) (
    input clk, input [15:0] at, to, input [WIDTH-1:0] data, output reg [WIDTH-1:0] word);
  %s reg [WIDTH-1:0] words[0:WORDS-1];
  always @(posedge clk) words[to] <= data;
  always @(%s) word <= words[at];
endmodule
"""


def estimated(folder, text, name="top.v"):
    return area("mine", bundle(RtlDesign("top", (write(folder, {name: text}) / name,))), "asic", print)


def with_ram(words, width, read_on="posedge clk", attribute=""):
    top = f"""module top (input i_clk, input [15:0] i_at, i_to, input [{width - 1}:0] i_data, output [{width - 1}:0] o);
      ram #({words}, {width}) ram (i_clk, i_at, i_to, i_data, o);
    endmodule"""
    return RAM % (attribute, read_on) + top


def test_gates_flip_flops_and_latches_count_by_their_size_and_the_retirement_port_not_at_all(tmp_path):
    core = """
    (* keep_hierarchy *) module cpu (input clk, input [5:0] a, b, output reg [5:0] q, output reg [31:0] rvfi_order);
      always @(posedge clk) begin
        q <= ~(a & b);
        rvfi_order <= rvfi_order + a;
        $display(rvfi_order);
      end
    endmodule
    module nttbench_core (input i_clk, i_open, input [5:0] i_a, i_b, output [5:0] o_q, output reg [5:0] o_held,
                          output [31:0] o_retire_pc);
      cpu cpu (i_clk, i_a, i_b, o_q, o_retire_pc);
      always @* if (i_open) o_held = i_a;
    endmodule"""
    folder = write(tmp_path / "my core", {"core.v": core, "core.toml": 'isa = "rv32i"\nsources = ["core.v"]\n'})
    printed = nttbench("synth", "--core", folder, "--family", "asic", "--out", tmp_path / "area.json").stdout
    (found,) = load_results(tmp_path / "area.json").syntheses
    assert (found.gate_equivalents, found.flip_flops) == (round(6 * (1 + FLIP_FLOP + LATCH)), 12)
    assert (found.family, found.estimate, found.fmax_mhz, found.sram_bits) == ("asic", True, None, 0)
    assert "osu018" in found.tools
    assert "estimated gate equivalents" in printed
    assert "LUT" not in printed


@pytest.mark.parametrize("name", ["top.v", "top.sv"])
def test_a_large_ram_with_a_clocked_read_is_sram_and_no_gates(name, tmp_path):
    found = estimated(tmp_path, with_ram(1024, 32), name)
    assert (found.sram_bits, found.flip_flops) == (1024 * 32, 0)
    assert found.gate_equivalents < 20


def test_a_register_file_is_flip_flops(tmp_path):
    found = estimated(tmp_path, with_ram(8, 4))
    assert (found.sram_bits, found.flip_flops) == (0, 8 * 4 + 4)
    assert found.gate_equivalents > found.flip_flops * FLIP_FLOP


@pytest.mark.parametrize("kind", [{"read_on": "*"}, {"attribute": '(* ram_style = "registers" *)'}])
def test_a_ram_that_no_sram_can_be_is_flip_flops_and_refused_if_too_large(kind, tmp_path):
    with pytest.raises(UsageError, match="262,144 bits of memory that would be flip-flops"):
        estimated(tmp_path, with_ram(8192, 32, **kind))


def test_a_rom_is_logic(tmp_path):
    top = """module top (input i_clk, input [7:0] i_at, output reg [8:0] o);
      reg [8:0] rom[0:255];
      integer k;
      initial for (k = 0; k < 256; k = k + 1) rom[k] = k * k * k % 509;
      always @(posedge i_clk) o <= rom[i_at];
    endmodule"""
    found = estimated(tmp_path, top)
    assert (found.sram_bits, found.flip_flops) == (0, 9)
    assert found.gate_equivalents > 300


@pytest.mark.parametrize("name", ["top.v", "top.sv"])
def test_a_black_box_is_refused(name, tmp_path):
    top = "module macro (input a, output y); endmodule\nmodule top (input i_a, output o); macro m (i_a, o); endmodule"
    with pytest.raises(NttbenchError, match="does not know: 1 macro"):
        estimated(tmp_path, top, name)


def test_each_cell_has_the_area_of_its_outline():
    library = load_library(CELL_LIBRARY.path())
    assert [library.areas[cell] for cell in ("NAND2X1", "LATCH", "OAI21X1", "NAND3X1")] == [24, 56, 32, 32]
    assert "area : 23;" not in library.liberty


def test_a_library_without_a_cells_outline_is_refused(tmp_path):
    write(tmp_path, {"osu018_stdcells.lib": "cell (NAND2X1) { area : 24; }", "osu018_stdcells.lef": ""})
    with pytest.raises(NttbenchError, match="is damaged"):
        load_library(tmp_path)
