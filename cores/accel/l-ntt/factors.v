// psi^i_power or its inverse, computed as it is needed: the spare multiplier joins one entry for the high bits
// of the power with one for the low bits. An inverse weight takes the transform's scale too.
`default_nettype none

module factors #(
    parameter integer             N     = 512,
    parameter integer             WIDTH = 14,
    parameter         [WIDTH-1:0] Q     = 12289,
    parameter integer             WORD  = 10
) (
    input wire i_clk,

    input wire                 i_inverse,
    input wire                 i_weighing,
    /* verilator lint_off UNUSED */
    input wire                 i_crossing,
    /* verilator lint_on UNUSED */
    input wire [$clog2(N)-1:0] i_power,

    output wire [WIDTH-1:0] o_twiddles,
    output wire [WIDTH-1:0] o_weight
);
  localparam integer LogN = $clog2(N), LowBits = LogN / 2;

  wire [WIDTH-1:0] high, low;

  coarse coarse_rom (
      .i_clk    (i_clk),
      .i_address({i_inverse, i_power[LogN-1:LowBits]}),
      .o_data   (high)
  );
  fine fine_rom (
      .i_clk    (i_clk),
      .i_address({i_inverse && i_weighing, i_inverse && !i_weighing, i_power[LowBits-1:0]}),
      .o_data   (low)
  );
  montgomery_multiplier #(
      .WIDTH(WIDTH),
      .Q    (Q),
      .WORD (WORD)
  ) multiplier (
      .i_clk    (i_clk),
      .i_a      (high),
      .i_b      (low),
      .o_product(o_twiddles)
  );
  assign o_weight = o_twiddles;
endmodule

`default_nettype wire
