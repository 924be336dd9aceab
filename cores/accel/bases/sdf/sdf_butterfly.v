// The butterfly of a delay feedback stage, at a distance D = 2^LOG_DISTANCE. Its output is D + 1 cycles behind.
//
// Of each 2D samples, the first D wait in the FIFO. While the others arrive, the sums leave and the differences
// take their place in the same FIFO. They leave while it fills again.
`default_nettype none

module sdf_butterfly #(
    parameter integer             WIDTH        = 14,
    parameter         [WIDTH-1:0] Q            = 12289,
    parameter integer             LOG_DISTANCE = 8,
    parameter integer             TIME_BITS    = 11
) (
    input  wire                 i_clk,
    input  wire [TIME_BITS-1:0] i_time,
    input  wire [    WIDTH-1:0] i_data,
    output wire [TIME_BITS-1:0] o_time,
    output reg  [    WIDTH-1:0] o_data
);
  wire second_half = i_time[LOG_DISTANCE];
  wire [WIDTH-1:0] oldest, sum, difference;

  always @(posedge i_clk) o_data <= second_half ? sum : oldest;

  long_delay #(
      .WIDTH     (WIDTH),
      .LOG_CYCLES(LOG_DISTANCE),
      .TIME_BITS (TIME_BITS)
  ) fifo (
      .i_clk (i_clk),
      .i_time(i_time),
      .i_data(second_half ? difference : i_data),
      .o_data(oldest)
  );
  mod_add #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) adder (
      .i_a  (oldest),
      .i_b  (i_data),
      .o_sum(sum)
  );
  mod_sub #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) subtractor (
      .i_a         (oldest),
      .i_b         (i_data),
      .o_difference(difference)
  );
  time_lag #(
      .BITS  (TIME_BITS),
      .CYCLES((1 << LOG_DISTANCE) + 1)
  ) lag (
      .i_clk (i_clk),
      .i_time(i_time),
      .o_time(o_time)
  );
endmodule

`default_nettype wire
