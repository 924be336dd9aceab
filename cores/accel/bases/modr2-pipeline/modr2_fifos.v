// The two FIFOs in front of a Modr2 butterfly: the k-th word of the first meets the k-th word of the second.
//
// The stage before gives a sum and a difference in each cycle, in blocks of 2H pairs, where H = 2^LOG_DISTANCE.
// The first H pairs of a block go to the first FIFO, and the others to the second. Each FIFO gives out a
// block's H sums and then its H differences, from the moment that the second has a word. The output is H + 3
// cycles behind, and a FIFO holds two blocks, so that storing never waits for the butterfly.
`default_nettype none

module modr2_fifos #(
    parameter integer WIDTH        = 14,
    parameter integer LOG_DISTANCE = 7,
    parameter integer TIME_BITS    = 11
) (
    input  wire                 i_clk,
    input  wire [TIME_BITS-1:0] i_time,
    input  wire [  2*WIDTH-1:0] i_data,  // the sum is lowest
    output wire [TIME_BITS-1:0] o_read_time,  // of the pair that is due in two cycles
    output wire [  2*WIDTH-1:0] o_data   // the first FIFO's word is lowest
);
  // A time is a block, a half, and a place in that half. An address leaves out the half.
  wire [LOG_DISTANCE:0] tail, head;
  reg [1:0] differences;

  always @(posedge i_clk) differences <= {differences[0], o_read_time[LOG_DISTANCE]};

  time_lag #(
      .BITS  (TIME_BITS),
      .CYCLES((1 << LOG_DISTANCE) + 1)
  ) lag (
      .i_clk (i_clk),
      .i_time(i_time),
      .o_time(o_read_time)
  );

  genvar k;
  generate
    for (k = 0; k <= LOG_DISTANCE; k = k + 1) begin : g_address_bit
      assign tail[k] = i_time[k<LOG_DISTANCE?k : k+1];
      assign head[k] = o_read_time[k<LOG_DISTANCE?k : k+1];
    end

    for (k = 0; k < 2; k = k + 1) begin : g_fifo
      wire [2*WIDTH-1:0] pair;

      stream_ram #(
          .WIDTH       (2 * WIDTH),
          .ADDRESS_BITS(LOG_DISTANCE + 1)
      ) ram (
          .i_clk          (i_clk),
          .i_write        (i_time[LOG_DISTANCE] == k),
          .i_write_address(tail),
          .i_write_data   (i_data),
          .i_read_address (head),
          .o_read_data    (pair)
      );
      assign o_data[WIDTH*k+:WIDTH] = differences[1] ? pair[WIDTH+:WIDTH] : pair[0+:WIDTH];
    end
  endgenerate
endmodule

`default_nettype wire
