// RAM with one port, whose read data comes one cycle later. A write leaves the read data alone, which is
// the form that maps to the UP5K's SPRAM as well as to block RAM.
// BOARD_FETCH_PORT adds a second port, which only reads. Block RAM has one, and SPRAM has none.
`default_nettype none

module board_ram #(
    parameter integer WORDS = 32768
) (
    input  wire                     i_clk,
`ifdef BOARD_FETCH_PORT
    input  wire [$clog2(WORDS)-1:0] i_code_word,
    output reg  [             31:0] o_code_rdata,
`endif
    input  wire [$clog2(WORDS)-1:0] i_word,
    input  wire [             31:0] i_wdata,
    input  wire [              3:0] i_wstrb,
    output reg  [             31:0] o_rdata
);
`ifdef BOARD_FETCH_PORT
  // No core executes a word that it fetched while writing it, so Yosys need not define that word.
  (* no_rw_check *)
`endif
  reg [31:0] words[0:WORDS-1];
  integer lane;

  always @(posedge i_clk) begin
    for (lane = 0; lane < 4; lane = lane + 1) begin
      if (i_wstrb[lane]) words[i_word][8*lane+:8] <= i_wdata[8*lane+:8];
    end
    if (i_wstrb == 0) o_rdata <= words[i_word];
  end

`ifdef BOARD_FETCH_PORT
  always @(posedge i_clk) o_code_rdata <= words[i_code_word];
`endif
endmodule

`default_nettype wire
