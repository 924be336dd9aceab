// The polynomial multiplier of Thanawala et al., Algorithm 2, as a pipeline of tasks. With BLOCKS = 2 both
// operands are transformed at once (their Figure 13). With 1, the second follows the first through the same
// block, while the first one's transform waits in a FIFO (Figure 14).
`default_nettype none

module nttbench_accel #(
    parameter integer             N      = 512,
    parameter integer             WIDTH  = 14,
    parameter         [WIDTH-1:0] Q      = 12289,
    parameter integer             WORD   = 10,
    parameter integer             BLOCKS = 2
) (
    input wire i_clk,
    input wire i_rst,

    /* verilator lint_off UNUSED */
    input  wire [7:0] i_mode,   // bit 0: a write is to the second operand
    /* verilator lint_on UNUSED */
    output wire       o_ready,
    input  wire       i_start,
    output wire       o_done,

    input  wire                 i_write,
    input  wire                 i_read,
    input  wire [$clog2(N)-1:0] i_index,
    input  wire [    WIDTH-1:0] i_data,
    output reg                  o_valid,
    output reg  [    WIDTH-1:0] o_data
);
  localparam integer RowBits = $clog2(N) - 1, TimeBits = (RowBits > 7 ? RowBits : 7) + 4;

  wire running;
  wire [TimeBits-1:0] now, spectrum_time, product_time;
  wire [2*WIDTH-1:0] first, product, row;
  reg reading, upper;

  assign o_ready = 1;
  always @(posedge i_clk) begin
    {o_valid, reading} <= i_rst ? 0 : {reading, i_read};
    upper <= i_index[RowBits];
    o_data <= upper ? row[WIDTH+:WIDTH] : row[0+:WIDTH];
  end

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

  genvar k;
  generate
    for (k = 0; k < BLOCKS; k = k + 1) begin : g_block
      /* verilator lint_off UNUSED */
      wire [TimeBits-1:0] time_out;
      /* verilator lint_on UNUSED */
      wire [ 2*WIDTH-1:0] spectrum;

      forward_block #(
          .N        (N),
          .WIDTH    (WIDTH),
          .Q        (Q),
          .WORD     (WORD),
          .TIME_BITS(TimeBits),
          .OPERANDS (2 / BLOCKS)
      ) forward (
          .i_clk    (i_clk),
          .i_write  (i_write && (BLOCKS == 1 || i_mode[0] == k)),
          .i_operand(i_mode[0]),
          .i_index  (i_index),
          .i_data   (i_data),
          .i_time   (now),
          .o_time   (time_out),
          .o_data   (spectrum)
      );
    end

    if (BLOCKS == 2) begin : g_parallel
      assign {spectrum_time, first} = {g_block[0].time_out, g_block[0].spectrum};
    end else begin : g_serial
      long_delay #(
          .WIDTH     (2 * WIDTH),
          .LOG_CYCLES(RowBits),
          .TIME_BITS (TimeBits)
      ) fifo (
          .i_clk (i_clk),
          .i_time(g_block[0].time_out),
          .i_data(g_block[0].spectrum),
          .o_data(first)
      );
      time_lag #(
          .BITS  (TimeBits),
          .CYCLES(N / 2)
      ) beside_fifo (
          .i_clk (i_clk),
          .i_time(g_block[0].time_out),
          .o_time(spectrum_time)
      );
    end
  endgenerate

  pair_multiplier #(
      .WIDTH    (WIDTH),
      .Q        (Q),
      .WORD     (WORD),
      .TIME_BITS(TimeBits)
  ) pointwise (
      .i_clk    (i_clk),
      .i_time   (spectrum_time),
      .i_data   (first),
      .i_factors(g_block[BLOCKS-1].spectrum),
      .o_time   (product_time),
      .o_data   (product)
  );
  inverse_block #(
      .N        (N),
      .WIDTH    (WIDTH),
      .Q        (Q),
      .WORD     (WORD),
      .TIME_BITS(TimeBits)
  ) backward (
      .i_clk         (i_clk),
      .i_running     (running),
      .i_time        (product_time),
      .i_data        (product),
      .o_done        (o_done),
      .i_read_address(i_index[RowBits-1:0]),
      .o_row         (row)
  );
endmodule

`default_nettype wire
