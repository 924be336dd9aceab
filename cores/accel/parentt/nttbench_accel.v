// PaReNTT between buffers. The socket moves limbs of 48 bits, a polynomial's in order, so this counts them itself.
`default_nettype none

module nttbench_accel #(
    parameter integer                 N      = 1024,
    parameter integer                 PRIMES = 1,
    parameter         [48*PRIMES-1:0] MODULI = 48'hffff_ffff_c001,
    parameter         [48*PRIMES-1:0] Q      = 48'hffff_ffff_c001
) (
    input wire i_clk,
    input wire i_rst,

    /* verilator lint_off UNUSED */
    input  wire [          7:0] i_mode,   // bit 0: a write is to the second operand; bit 1: queued
    input  wire [$clog2(N)-1:0] i_index,
    /* verilator lint_on UNUSED */
    output wire                 o_ready,
    input  wire                 i_start,
    output wire                 o_done,

    input  wire        i_write,
    input  wire        i_read,
    input  wire [47:0] i_data,
    output reg         o_valid,
    output reg  [47:0] o_data
);
  localparam integer RowBits = $clog2(N) - 1, TimeBits = (RowBits > 7 ? RowBits : 7) + 3;
  localparam integer Lane = 48 * PRIMES, LastLimb = PRIMES - 1;

  wire running;
  wire [TimeBits-1:0] now, time_in, time_out;
  wire [4*Lane-1:0] operands;
  wire [2*Lane-1:0] product, row;

  // The limb and coefficient of this cycle's transfer, and of the cycle before.
  reg [1:0] limb, limb_then;
  reg [RowBits:0] index, index_then;
  reg [Lane-1:0] gathered;
  reg [1:0] whole;  // `gathered` is a coefficient of this operand
  reg reading;
  integer k;

  wire last_limb = limb == LastLimb[1:0];
  wire [Lane-1:0] coefficient = index_then[RowBits] ? row[Lane+:Lane] : row[0+:Lane];
  // The time of the last run must have left the pipeline, or its tail would count as a queued block.
  assign o_ready = whole == 0 && time_out[TimeBits-1];

  always @(posedge i_clk) begin
    if (i_write || i_read) {index, limb} <= last_limb ? {index + 1'b1, 2'b0} : {index, limb + 1'b1};
    whole <= {2{i_write && last_limb}} & {i_mode[0], !i_mode[0]};
    {index_then, limb_then, reading, o_valid} <= {index, limb, i_read, reading};
    for (k = 0; k < PRIMES; k = k + 1) begin
      if (i_write && limb == k[1:0]) gathered[48*k+:48] <= i_data;
      if (limb_then == k[1:0]) o_data <= coefficient[48*k+:48];
    end
    if (i_rst) {index, limb, reading, o_valid} <= 0;
  end

  // Queued, the product is the second block. The first is another product: that of the rows in reverse order.
  wire queued = i_mode[1];
  wire [RowBits-1:0] next_row = now[RowBits-1:0] ^ {RowBits{queued && !now[RowBits]}};
  wire emerging = running && time_out[TimeBits-1:RowBits+1] == 0 && time_out[RowBits] == queued;
  assign o_done = emerging && &time_out[RowBits-1:0];

  stream_clock #(
      .BITS (TimeBits),
      .FIRST(0)
  ) clock (
      .i_clk    (i_clk),
      .i_rst    (i_rst),
      .i_start  (i_start),
      .i_stop   (o_done),
      .o_running(running),
      .o_time   (now)
  );
  time_lag #(
      .BITS(TimeBits)
  ) beside_operands (
      .i_clk (i_clk),
      .i_time(now),
      .o_time(time_in)
  );
  lane_buffer #(
      .WIDTH       (Lane),
      .LANES       (4),
      .ADDRESS_BITS(RowBits)
  ) operand_buffer (
      .i_clk          (i_clk),
      .i_write        ({{2{whole[1]}}, {2{whole[0]}}} & {2{index_then[RowBits], !index_then[RowBits]}}),
      .i_write_address(index_then[RowBits-1:0]),
      .i_row          ({4{gathered}}),
      .i_read_address (next_row),
      .o_row          (operands)
  );
  rns_multiplier #(
      .N        (N),
      .PRIMES   (PRIMES),
      .MODULI   (MODULI),
      .Q        (Q),
      .TIME_BITS(TimeBits)
  ) multiplier (
      .i_clk     (i_clk),
      .i_time    (time_in),
      .i_operands(operands),
      .o_time    (time_out),
      .o_product (product)
  );
  lane_buffer #(
      .WIDTH       (Lane),
      .ADDRESS_BITS(RowBits)
  ) product_buffer (
      .i_clk          (i_clk),
      .i_write        ({2{emerging}}),
      .i_write_address(time_out[RowBits-1:0]),
      .i_row          (product),
      .i_read_address (index[RowBits-1:0]),
      .o_row          (row)
  );
endmodule

`default_nettype wire
