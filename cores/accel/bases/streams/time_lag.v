// The time of a stream that is CYCLES behind. It is right from the cycle after i_time starts to count.
`default_nettype none

module time_lag #(
    parameter integer BITS   = 11,
    parameter integer CYCLES = 1
) (
    input  wire            i_clk,
    input  wire [BITS-1:0] i_time,
    output reg  [BITS-1:0] o_time
);
  localparam integer Step = 1 - CYCLES;

  always @(posedge i_clk) o_time <= i_time + Step[BITS-1:0];
endmodule

`default_nettype wire
