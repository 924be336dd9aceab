// Feeds a pipeline of PE lanes from a buffer, and catches its output in the same buffer. PE is 1 or 2.
//
// At time t, lane l takes coefficient l N / PE + t, and gives position PE t + l of the bit-reversed result.
`default_nettype none

module ntt_engine #(
    parameter integer             N      = 512,
    parameter integer             LAYERS = 9,
    parameter integer             PE     = 1,
    parameter integer             WIDTH  = 14,
    parameter         [WIDTH-1:0] Q      = 12289,
    parameter integer             WORD   = 10
) (
    input  wire i_clk,
    input  wire i_rst,
    input  wire i_start,
    output wire o_done,

    input wire                 i_write,
    input wire [$clog2(N)-1:0] i_write_index,
    input wire [    WIDTH-1:0] i_write_data,

    // The data comes three cycles after the index.
    input  wire [$clog2(N)-1:0] i_read_index,
    output reg  [    WIDTH-1:0] o_read_data
);
  localparam integer RowBits = LAYERS - $clog2(PE), TimeBits = (LAYERS > 8 ? LAYERS : 8) + 2;

  wire running;
  wire [TimeBits-1:0] now, time_in, time_out;
  wire [PE*WIDTH-1:0] row, result;
  reg [PE*WIDTH-1:0] held;
  reg [1:0] odd;  // of the last two reads

  wire emerging = running && time_out[TimeBits-1:RowBits] == 0;
  wire [PE-1:0] loading;
  assign o_done = emerging && &time_out[RowBits-1:0];

  genvar k;
  generate
    for (k = 0; k < PE; k = k + 1) begin : g_lane
      assign loading[k] = i_write && (PE == 1 || i_write_index[LAYERS-1] == k);
    end
  endgenerate

  stream_clock #(
      .BITS(TimeBits)
  ) clock (
      .i_clk    (i_clk),
      .i_rst    (i_rst),
      .i_start  (i_start),
      .i_stop   (o_done),
      .o_running(running),
      .o_time   (now)
  );
  time_lag #(
      .BITS  (TimeBits),
      .CYCLES(2)
  ) beside_buffer (
      .i_clk (i_clk),
      .i_time(now),
      .o_time(time_in)
  );
  lane_buffer #(
      .WIDTH       (WIDTH),
      .LANES       (PE),
      .ADDRESS_BITS(RowBits)
  ) buffer (
      .i_clk          (i_clk),
      .i_write        (loading | {PE{emerging}}),
      .i_write_address(running ? time_out[RowBits-1:0] : i_write_index[RowBits-1:0]),
      .i_row          (running ? result : {PE{i_write_data}}),
      .i_read_address (running ? now[RowBits-1:0] : i_read_index[LAYERS-1-:RowBits]),
      .o_row          (row)
  );
  pipeline #(
      .N        (N),
      .WIDTH    (WIDTH),
      .Q        (Q),
      .WORD     (WORD),
      .TIME_BITS(TimeBits)
  ) stages (
      .i_clk (i_clk),
      .i_time(time_in),
      .i_data(held),
      .o_time(time_out),
      .o_data(result)
  );

  always @(posedge i_clk) begin
    held        <= row;
    odd         <= {odd[0], i_read_index[0]};
    o_read_data <= odd[1] ? held[WIDTH*(PE-1)+:WIDTH] : held[0+:WIDTH];
  end
endmodule

`default_nettype wire
