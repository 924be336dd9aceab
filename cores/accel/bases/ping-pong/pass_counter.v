// One pass over the RAMs: 2^STEP_BITS steps from the cycle after i_start, and o_end GAP cycles after the last.
// The gap lets the results land, since the next pass reads through the ports that write them.
`default_nettype none

module pass_counter #(
    parameter integer STEP_BITS = 7,
    parameter integer GAP       = 7
) (
    input  wire                 i_clk,
    input  wire                 i_rst,
    input  wire                 i_start,
    output reg                  o_stepping,
    output reg  [STEP_BITS-1:0] o_step,
    output wire                 o_end
);
  reg [$clog2(GAP+1)-1:0] left;

  wire last = o_stepping && &o_step;
  assign o_end = left == 1;

  always @(posedge i_clk) begin
    o_stepping <= i_start || o_stepping && !last;
    if (o_stepping) o_step <= o_step + 1;
    if (left != 0) left <= left - 1;
    if (last) left <= GAP[$clog2(GAP+1)-1:0];
    if (i_rst) {o_stepping, o_step, left} <= 0;
  end
endmodule

`default_nettype wire
