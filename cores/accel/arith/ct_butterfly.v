// Cooley-Tukey butterfly: (u + v w / R, u - v w / R) mod Q, all in [0, Q), `BUTTERFLY_LATENCY cycles later.
`default_nettype none
`include "latency.vh"

module ct_butterfly #(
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
  wire [WIDTH-1:0] u, product;
  reg  [WIDTH-1:0] t;

  always @(posedge i_clk) t <= product;

  montgomery_multiplier #(
      .WIDTH(WIDTH),
      .Q    (Q),
      .WORD (WORD)
  ) multiplier (
      .i_clk    (i_clk),
      .i_a      (i_v),
      .i_b      (i_w),
      .o_product(product)
  );
  delay_line #(
      .WIDTH (WIDTH),
      .CYCLES(`BUTTERFLY_LATENCY(WIDTH, WORD))
  ) beside (
      .i_clk (i_clk),
      .i_data(i_u),
      .o_data(u)
  );
  mod_add #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) adder (
      .i_a  (u),
      .i_b  (t),
      .o_sum(o_even)
  );
  mod_sub #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) subtractor (
      .i_a         (u),
      .i_b         (t),
      .o_difference(o_odd)
  );
endmodule

`default_nettype wire
