// The time at the head of a pipeline: FIRST in the cycle of i_start, then counting until i_stop.
//
// A stream's time is the number of the sample that it carries in this cycle. It is negative before the first
// sample, and has enough bits that it never comes round to a sample's number again.
`default_nettype none

module stream_clock #(
    parameter integer BITS  = 11,
    parameter integer FIRST = -1
) (
    input  wire            i_clk,
    input  wire            i_rst,
    input  wire            i_start,
    input  wire            i_stop,
    output reg             o_running,
    output reg  [BITS-1:0] o_time
);
  always @(posedge i_clk) begin
    o_running <= !i_rst && (o_running ? !i_stop : i_start);
    o_time    <= i_rst || o_running && i_stop || !o_running && !i_start ? FIRST[BITS-1:0] : o_time + 1;
  end
endmodule

`default_nettype wire
