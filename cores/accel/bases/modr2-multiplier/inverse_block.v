// Takes a bit-reversed transform as a stream, and leaves its inverse, weighed and scaled, in a buffer.
// Modr2 wants natural order, so it starts only when the whole stream lies in its first two FIFOs.
`default_nettype none

module inverse_block #(
    parameter integer             N         = 512,
    parameter integer             WIDTH     = 14,
    parameter         [WIDTH-1:0] Q         = 12289,
    parameter integer             WORD      = 10,
    parameter integer             TIME_BITS = 11
) (
    input wire i_clk,

    input  wire                 i_running,
    input  wire [TIME_BITS-1:0] i_time,
    input  wire [  2*WIDTH-1:0] i_data,
    output wire                 o_done,

    input  wire [$clog2(N)-2:0] i_read_address,
    output wire [  2*WIDTH-1:0] o_row            // that coefficient and the one N/2 above, a cycle later
);
  localparam integer RowBits = $clog2(N) - 1;

  wire [TIME_BITS-1:0] sorted_time, inverse_time, weighed_time;
  wire [2*WIDTH-1:0] sorted, inverse, factors, weighed;
  reg [2*WIDTH-1:0] held;
  /* verilator lint_off UNUSED */
  wire [TIME_BITS-1:0] read_time;
  /* verilator lint_on UNUSED */

  wire arriving = i_running && i_time[TIME_BITS-1:RowBits] == 0;
  wire emerging = i_running && weighed_time[TIME_BITS-1:RowBits] == 0;
  assign o_done = emerging && &weighed_time[RowBits-1:0];

  always @(posedge i_clk) held <= sorted;

  // Positions 2t and 2t + 1 of a bit-reversed stream are the entries reversed(t) and reversed(t) + N/2.
  function automatic [RowBits-1:0] reversed(input [RowBits-1:0] t);
    integer k;
    for (k = 0; k < RowBits; k = k + 1) reversed[k] = t[RowBits-1-k];
  endfunction

  lane_buffer #(
      .WIDTH       (WIDTH),
      .ADDRESS_BITS(RowBits)
  ) fifos (
      .i_clk          (i_clk),
      .i_write        ({2{arriving}}),
      .i_write_address(reversed(i_time[RowBits-1:0])),
      .i_row          (i_data),
      .i_read_address (read_time[RowBits-1:0]),
      .o_row          (sorted)
  );
  time_lag #(
      .BITS  (TIME_BITS),
      .CYCLES(N / 2)
  ) while_filling (
      .i_clk (i_clk),
      .i_time(i_time),
      .o_time(read_time)
  );
  time_lag #(
      .BITS  (TIME_BITS),
      .CYCLES(2)
  ) beside_fifos (
      .i_clk (i_clk),
      .i_time(read_time),
      .o_time(sorted_time)
  );
  pipeline #(
      .N        (N),
      .WIDTH    (WIDTH),
      .Q        (Q),
      .WORD     (WORD),
      .TIME_BITS(TIME_BITS),
      .INVERSE  (1)
  ) transform (
      .i_clk (i_clk),
      .i_time(sorted_time),
      .i_data(held),
      .o_time(inverse_time),
      .o_data(inverse)
  );
  weights #(
      .PART(1)
  ) rom (
      .i_clk    (i_clk),
      .i_address(inverse_time[RowBits-1:0] + 1'b1),
      .o_data   (factors)
  );
  pair_multiplier #(
      .WIDTH    (WIDTH),
      .Q        (Q),
      .WORD     (WORD),
      .TIME_BITS(TIME_BITS)
  ) weigher (
      .i_clk    (i_clk),
      .i_time   (inverse_time),
      .i_data   (inverse),
      .i_factors(factors),
      .o_time   (weighed_time),
      .o_data   (weighed)
  );
  lane_buffer #(
      .WIDTH       (WIDTH),
      .ADDRESS_BITS(RowBits)
  ) result (
      .i_clk          (i_clk),
      .i_write        ({2{emerging}}),
      .i_write_address(reversed(weighed_time[RowBits-1:0])),
      .i_row          (weighed),
      .i_read_address (i_read_address),
      .o_row          (o_row)
  );
endmodule

`default_nettype wire
