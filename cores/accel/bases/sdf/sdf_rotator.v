// Multiplies each sample of a stream by its twiddle, which is due one cycle after the sample.
`default_nettype none
`include "latency.vh"

module sdf_rotator #(
    parameter integer             WIDTH     = 14,
    parameter         [WIDTH-1:0] Q         = 12289,
    parameter integer             WORD      = 10,
    parameter integer             TIME_BITS = 11
) (
    input  wire                 i_clk,
    input  wire [TIME_BITS-1:0] i_time,
    input  wire [    WIDTH-1:0] i_data,
    input  wire [    WIDTH-1:0] i_twiddle,
    output wire [TIME_BITS-1:0] o_time,
    output reg  [    WIDTH-1:0] o_data
);
  reg  [WIDTH-1:0] sample;
  wire [WIDTH-1:0] product;

  always @(posedge i_clk) begin
    sample <= i_data;
    o_data <= product;
  end

  montgomery_multiplier #(
      .WIDTH(WIDTH),
      .Q    (Q),
      .WORD (WORD)
  ) multiplier (
      .i_clk    (i_clk),
      .i_a      (sample),
      .i_b      (i_twiddle),
      .o_product(product)
  );
  time_lag #(
      .BITS  (TIME_BITS),
      .CYCLES(`MONTGOMERY_LATENCY(WIDTH, WORD) + 2)
  ) lag (
      .i_clk (i_clk),
      .i_time(i_time),
      .o_time(o_time)
  );
endmodule

`default_nettype wire
