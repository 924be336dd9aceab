// Multiplies both lanes of a stream by those of i_factors, and divides by R.
`default_nettype none
`include "latency.vh"

module pair_multiplier #(
    parameter integer             WIDTH     = 14,
    parameter         [WIDTH-1:0] Q         = 12289,
    parameter integer             WORD      = 10,
    parameter integer             TIME_BITS = 11
) (
    input  wire                 i_clk,
    input  wire [TIME_BITS-1:0] i_time,
    input  wire [  2*WIDTH-1:0] i_data,
    input  wire [  2*WIDTH-1:0] i_factors,
    output wire [TIME_BITS-1:0] o_time,
    output reg  [  2*WIDTH-1:0] o_data
);
  wire [2*WIDTH-1:0] products;

  always @(posedge i_clk) o_data <= products;

  montgomery_multiplier #(
      .WIDTH(WIDTH),
      .Q    (Q),
      .WORD (WORD)
  ) multiplier[1:0] (
      .i_clk    (i_clk),
      .i_a      (i_data),
      .i_b      (i_factors),
      .o_product(products)
  );
  time_lag #(
      .BITS  (TIME_BITS),
      .CYCLES(`MONTGOMERY_LATENCY(WIDTH, WORD) + 1)
  ) lag (
      .i_clk (i_clk),
      .i_time(i_time),
      .o_time(o_time)
  );
endmodule

`default_nettype wire
