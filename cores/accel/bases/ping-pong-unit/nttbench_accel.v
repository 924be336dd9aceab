// One NTT module by itself. Each coefficient passes butterfly 0 on its way in and out, which weighs the input of
// the forward transform and the output of the inverse.
`default_nettype none
`include "latency.vh"
`include "factors.vh"

module nttbench_accel #(
    parameter integer             N     = 512,
    parameter integer             UNITS = 2,
    parameter integer             WIDTH = 14,
    parameter         [WIDTH-1:0] Q     = 12289,
    parameter integer             WORD  = 10
) (
    input wire i_clk,
    input wire i_rst,

    /* verilator lint_off UNUSED */
    input  wire [7:0] i_mode,   // bit 0: inverse; bit 1: leave out the weights
    /* verilator lint_on UNUSED */
    output wire       o_ready,
    input  wire       i_start,
    output reg        o_done,

    input  wire                 i_write,
    input  wire                 i_read,
    input  wire [$clog2(N)-1:0] i_index,
    input  wire [    WIDTH-1:0] i_data,
    output wire                 o_valid,
    output wire [    WIDTH-1:0] o_data
);
  localparam integer LogN = $clog2(N), AddressBits = $clog2(N / UNITS);
  localparam integer Weight = `WEIGHT_LATENCY(WIDTH, WORD), Butterfly = `BUTTERFLY_LATENCY(WIDTH, WORD);

  wire inverse = i_mode[0], weighing = !i_mode[1] && (inverse ? i_read : i_write);
  wire stepping, stage_end, ending, butterfly, flip, ended;
  wire [LogN-2:0] next_mask, mask, exponent;
  wire [AddressBits-2:0] next_step, step;
  wire [LogN-1:0] fetch_index, store_index;
  wire [WIDTH-1:0] loaded, weight;
  wire [UNITS*WIDTH-1:0] twiddles;
  /* verilator lint_off UNUSED */
  wire [UNITS*WIDTH-1:0] products;
  wire [2*UNITS*WIDTH-1:0] words;
  /* verilator lint_on UNUSED */

  // A bit for each coefficient that is on its way. It reaches the butterfly after Weight cycles.
  reg [Weight+Butterfly-1:0] writing, reading;
  reg [2:0] upper;  // of the last three fetches
  always @(posedge i_clk) begin
    writing <= i_rst ? 0 : {writing[Weight+Butterfly-2:0], i_write};
    reading <= i_rst ? 0 : {reading[Weight+Butterfly-2:0], i_read};
    upper   <= {upper[1:0], fetch_index[LogN-1]};
    o_done  <= ended;
  end
  assign o_ready = writing == 0;
  assign o_valid = reading[Weight+Butterfly-1];
  assign o_data  = products[0+:WIDTH];

  wire [WIDTH-1:0] fetched = upper[2] ? words[2*(UNITS-1)*WIDTH+:WIDTH] : words[0+:WIDTH];
  wire moving = writing[Weight-1] || reading[Weight-1];

  // An input lies at its bit-reversed position.
  reg [LogN-1:0] position;
  reg [2*UNITS-1:0] store;
  integer k;
  always @* begin
    for (k = 0; k < LogN; k = k + 1) position[k] = store_index[LogN-1-k];
    for (k = 0; k < 2 * UNITS; k = k + 1) begin
      store[k] = writing[Weight+Butterfly-1] && !k[0] && (UNITS == 1 || position[LogN-1] == k[1]);
    end
  end

  stage_sequencer #(
      .N    (N),
      .UNITS(UNITS),
      .WIDTH(WIDTH),
      .WORD (WORD)
  ) sequencer (
      .i_clk      (i_clk),
      .i_rst      (i_rst),
      .i_start    (i_start),
      .o_stage_end(stage_end),
      .o_end      (ending),
      .o_butterfly(stepping),
      .o_mask     (next_mask),
      .o_step     (next_step),
      .o_exponent (exponent)
  );
  factors #(
      .N    (N),
      .WIDTH(WIDTH),
      .Q    (Q),
      .WORD (WORD)
  ) source (
      .i_clk     (i_clk),
      .i_inverse (inverse),
      .i_weighing(weighing),
      .i_crossing(stepping && &next_mask),
      .i_power   (stepping ? {exponent, 1'b0} : weighing ? i_index : {LogN{1'b0}}),
      .o_twiddles(twiddles),
      .o_weight  (weight)
  );

  // The module wants a factor three cycles after the step or fetch that it belongs to.
  delay_line #(
      .WIDTH (LogN + AddressBits + 1),
      .CYCLES(`TWIDDLE_LATENCY(WIDTH, WORD) - 3)
  ) beside_twiddles (
      .i_clk (i_clk),
      .i_data({ending, i_start || stage_end, stepping, next_mask, next_step}),
      .o_data({ended, flip, butterfly, mask, step})
  );
  delay_line #(
      .WIDTH (LogN),
      .CYCLES(Weight - 3)
  ) before_fetch (
      .i_clk (i_clk),
      .i_data(i_index),
      .o_data(fetch_index)
  );
  delay_line #(
      .WIDTH (LogN),
      .CYCLES(3 + Butterfly)
  ) before_store (
      .i_clk (i_clk),
      .i_data(fetch_index),
      .o_data(store_index)
  );
  delay_line #(
      .WIDTH (WIDTH),
      .CYCLES(Weight)
  ) beside_weight (
      .i_clk (i_clk),
      .i_data(i_data),
      .o_data(loaded)
  );

  ntt_module #(
      .N    (N),
      .UNITS(UNITS),
      .WIDTH(WIDTH),
      .Q    (Q),
      .WORD (WORD)
  ) core (
      .i_clk            (i_clk),
      .i_rst            (i_rst),
      .i_flip           (flip),
      .i_butterfly      (butterfly),
      .i_mask           (mask),
      .i_step           (step),
      .i_fetch          ({2{fetch_index[AddressBits-1:0]}}),
      .o_words          (words),
      .i_operands       ({UNITS{writing[Weight-1] ? loaded : fetched}}),
      .i_twiddles       (moving ? {UNITS{weight}} : twiddles),
      .o_products       (products),
      .i_store          (store),
      .i_store_addresses({2{position[AddressBits-1:0]}}),
      .i_store_words    ({2 * UNITS{products[0+:WIDTH]}})
  );
endmodule

`default_nettype wire
