// Puts a design's ntt_engine on the socket of docs/accelerators.md. PE is that engine's own measure of width.
//
// The engine knows only the cyclic forward transform, F, and leaves it in bit-reversed order. One more
// multiplier, which every coefficient passes on its way in and out, makes the others from it:
//
//   forward  A[k] = F(a[j] psi^j)[k]
//   inverse  a[j] = F(A[-k])[j] psi^-j / n
`default_nettype none
`include "latency.vh"

module nttbench_accel #(
    parameter integer             N      = 512,
    parameter integer             LAYERS = 9,
    parameter integer             PE     = 8,
    parameter integer             WIDTH  = 14,
    parameter         [WIDTH-1:0] Q      = 12289,
    parameter integer             WORD   = 10,
    parameter         [WIDTH-1:0] ONE    = 4011    // R mod Q
) (
    input wire i_clk,
    input wire i_rst,

    /* verilator lint_off UNUSED */
    input  wire [7:0] i_mode,   // bit 0: inverse; bit 1: leave out the weights
    /* verilator lint_on UNUSED */
    output wire       o_ready,
    input  wire       i_start,
    output wire       o_done,

    input  wire                 i_write,
    input  wire                 i_read,
    input  wire [$clog2(N)-1:0] i_index,
    input  wire [    WIDTH-1:0] i_data,
    output wire                 o_valid,
    output reg  [    WIDTH-1:0] o_data
);
  localparam integer LogN = $clog2(N), Fetch = 3, Weigh = `MONTGOMERY_LATENCY(WIDTH, WORD) + 2;

  wire inverse = i_mode[0], weighted = !i_mode[1];

  // The top LAYERS bits of an index are its slot. Any others number the coefficients within the slot.
  wire [LAYERS-1:0] slot = i_index[LogN-1-:LAYERS];
  reg [LogN-1:0] write_index, read_index;
  integer k;
  always @* begin
    write_index = i_index;
    read_index  = i_index;
    if (inverse) write_index[LogN-1-:LAYERS] = -slot;
    for (k = 0; k < LAYERS; k = k + 1) read_index[LogN-1-k] = slot[k];
  end

  // A bit for each coefficient that is on its way.
  reg [Weigh-1:0] writing;
  reg [Fetch+Weigh-1:0] reading;
  always @(posedge i_clk) begin
    writing <= i_rst ? 0 : {writing[Weigh-2:0], i_write};
    reading <= i_rst ? 0 : {reading[Fetch+Weigh-2:0], i_read};
  end
  assign o_ready = writing == 0;
  assign o_valid = reading[Fetch+Weigh-1];

  wire [LAYERS-1:0] fetched_slot;
  wire [LogN-1:0] weighed_index;
  wire [WIDTH-1:0] fetched, weight, product;
  reg [WIDTH-1:0] coefficient;

  delay_line #(
      .WIDTH (LAYERS),
      .CYCLES(Fetch)
  ) beside_fetch (
      .i_clk (i_clk),
      .i_data(slot),
      .o_data(fetched_slot)
  );
  delay_line #(
      .WIDTH (LogN),
      .CYCLES(Weigh)
  ) beside_weighing (
      .i_clk (i_clk),
      .i_data(write_index),
      .o_data(weighed_index)
  );

  weights weights (
      .i_clk    (i_clk),
      .i_address({inverse, inverse ? fetched_slot : slot}),
      .o_data   (weight)
  );

  always @(posedge i_clk) begin
    coefficient <= i_write ? i_data : fetched;
    o_data      <= product;
  end

  montgomery_multiplier #(
      .WIDTH(WIDTH),
      .Q    (Q),
      .WORD (WORD)
  ) weigher (
      .i_clk    (i_clk),
      .i_a      (coefficient),
      .i_b      (weighted && writing[0] != inverse ? weight : ONE),
      .o_product(product)
  );

  ntt_engine #(
      .N     (N),
      .LAYERS(LAYERS),
      .PE    (PE),
      .WIDTH (WIDTH),
      .Q     (Q),
      .WORD  (WORD)
  ) engine (
      .i_clk        (i_clk),
      .i_rst        (i_rst),
      .i_start      (i_start),
      .o_done       (o_done),
      .i_write      (writing[Weigh-1]),
      .i_write_index(weighed_index),
      .i_write_data (o_data),
      .i_read_index (read_index),
      .o_read_data  (fetched)
  );
endmodule

`default_nettype wire
