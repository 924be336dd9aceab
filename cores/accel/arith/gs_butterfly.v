// Gentleman-Sande butterfly: (u + v, (u - v) w / R) mod Q, all in [0, Q), `BUTTERFLY_LATENCY cycles later.
`default_nettype none
`include "latency.vh"

module gs_butterfly #(
    parameter integer             WIDTH = 14,
    parameter         [WIDTH-1:0] Q     = 12289,
    parameter integer             WORD  = 10
) (
    input  wire             i_clk,
    input  wire [WIDTH-1:0] i_u,
    input  wire [WIDTH-1:0] i_v,
    input  wire [WIDTH-1:0] i_w,
    output wire [WIDTH-1:0] o_even,
    output wire [WIDTH-1:0] o_odd
);
  reg [WIDTH-1:0] u, v, w;
  wire [WIDTH-1:0] sum, difference;

  always @(posedge i_clk) begin
    u <= i_u;
    v <= i_v;
    w <= i_w;
  end

  mod_add #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) adder (
      .i_a  (u),
      .i_b  (v),
      .o_sum(sum)
  );
  mod_sub #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) subtractor (
      .i_a         (u),
      .i_b         (v),
      .o_difference(difference)
  );
  montgomery_multiplier #(
      .WIDTH(WIDTH),
      .Q    (Q),
      .WORD (WORD)
  ) multiplier (
      .i_clk    (i_clk),
      .i_a      (difference),
      .i_b      (w),
      .o_product(o_odd)
  );
  delay_line #(
      .WIDTH (WIDTH),
      .CYCLES(`MONTGOMERY_LATENCY(WIDTH, WORD))
  ) beside (
      .i_clk (i_clk),
      .i_data(sum),
      .o_data(o_even)
  );
endmodule

`default_nettype wire
