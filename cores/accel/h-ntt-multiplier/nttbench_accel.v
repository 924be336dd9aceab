// Two H-NTT modules in step, one for each operand. Module 0 alone does the inverse.
//
// There is no other multiplier: a butterfly whose first input is 0 weighs, or multiplies pointwise, and the
// modules' two spare multipliers make the weights from the twiddles. Those passes read natural order and
// write bit-reversed order, which is what the transform after them wants.
`default_nettype none
`include "latency.vh"

module nttbench_accel #(
    parameter integer             N     = 512,
    parameter integer             WIDTH = 14,
    parameter         [WIDTH-1:0] Q     = 12289,
    parameter integer             WORD  = 10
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
    output wire                 o_valid,
    output wire [    WIDTH-1:0] o_data
);
  localparam integer Bits = $clog2(N) - 1;  // of an address

  function automatic [Bits-1:0] reversed(input [Bits-1:0] address);
    integer k;
    for (k = 0; k < Bits; k = k + 1) reversed[k] = address[Bits-1-k];
  endfunction

  wire flip, inverse, butterfly, scaling, pointwise;
  wire [Bits-1:0] mask, exponent, scaling_step;
  wire [Bits-2:0] step, pointwise_step;
  wire [2*WIDTH-1:0] twiddles, scale, weights;

  // A step of the scaling or pointwise pass: when it fetches, when it multiplies, and when it stores.
  // Its `pair` is coefficients 2 pair and 2 pair + 1. Pointwise, those N/2 above come too.
  wire scale_fetch, scale_now, scale_store, point_now, point_store, reading, upper;
  wire [Bits-1:0] weighed_pair, pair_now, pair_store;
  wire [Bits-1:0] pair = scale_fetch ? weighed_pair : {1'b0, pointwise_step};
  wire [Bits-1:0] target = reversed(pair_store);

  product_sequencer #(
      .N    (N),
      .WIDTH(WIDTH),
      .WORD (WORD)
  ) sequencer (
      .i_clk           (i_clk),
      .i_rst           (i_rst),
      .i_start         (i_start),
      .o_done          (o_done),
      .o_flip          (flip),
      .o_inverse       (inverse),
      .o_butterfly     (butterfly),
      .o_mask          (mask),
      .o_step          (step),
      .o_exponent      (exponent),
      .o_scaling       (scaling),
      .o_scaling_step  (scaling_step),
      .o_pointwise     (pointwise),
      .o_pointwise_step(pointwise_step)
  );
  twiddle_store #(
      .N    (N),
      .WIDTH(WIDTH)
  ) store (
      .i_clk     (i_clk),
      .i_inverse (inverse),
      .i_crossing(butterfly && &mask),
      .i_exponent(scaling ? scaling_step : exponent),
      .o_twiddles(twiddles)
  );
  scales rom (
      .i_clk    (i_clk),
      .i_address(inverse),
      .o_data   (scale)
  );
  montgomery_multiplier #(
      .WIDTH(WIDTH),
      .Q    (Q),
      .WORD (WORD)
  ) spare[1:0] (
      .i_clk    (i_clk),
      .i_a      (twiddles[0+:WIDTH]),
      .i_b      (scale),
      .o_product(weights)
  );

  delay_line #(
      .WIDTH (Bits + 1),
      .CYCLES(`MONTGOMERY_LATENCY(WIDTH, WORD))
  ) beside_weights (
      .i_clk (i_clk),
      .i_data({scaling, scaling_step}),
      .o_data({scale_fetch, weighed_pair})
  );
  delay_line #(
      .WIDTH (Bits + 4),
      .CYCLES(3)
  ) beside_fetch (
      .i_clk (i_clk),
      .i_data({scale_fetch, pointwise, pair, i_read, i_index[0]}),
      .o_data({scale_now, point_now, pair_now, reading, upper})
  );
  delay_line #(
      .WIDTH (Bits + 2),
      .CYCLES(`BUTTERFLY_LATENCY(WIDTH, WORD))
  ) beside_butterfly (
      .i_clk (i_clk),
      .i_data({scale_now, point_now, pair_now}),
      .o_data({scale_store, point_store, pair_store})
  );

  wire [2*Bits-1:0] fetch = i_read ? {2{reversed(i_index[Bits:1])}}
                                   : {pair[Bits-2:0], 1'b1, pair[Bits-2:0], 1'b0};
  wire [2*Bits-1:0] store_addresses = {target[Bits-1:1], 1'b1, i_write ? i_index[Bits-1:0] : target};

  genvar m;
  generate
    for (m = 0; m < 2; m = m + 1) begin : g_module
      wire [4*WIDTH-1:0] words;
      wire [2*WIDTH-1:0] products;

      // Pointwise, module m multiplies coefficients 2 pair + m, and all four products go to module 0.
      wire [2*WIDTH-1:0] first = {g_module[0].words[WIDTH*(2+m)+:WIDTH], g_module[0].words[WIDTH*m+:WIDTH]};
      wire [2*WIDTH-1:0] second = {g_module[1].words[WIDTH*(2+m)+:WIDTH], g_module[1].words[WIDTH*m+:WIDTH]};
      wire [2*WIDTH-1:0] own = pair_now[Bits-1] ? words[2*WIDTH+:2*WIDTH] : words[0+:2*WIDTH];
      wire gathering = m == 0 && point_store;
      wire [1:0] loading = {2{i_write && i_mode[0] == m}} & {i_index[Bits], !i_index[Bits]};
      wire [1:0] port_0 = loading | {2{scale_store || gathering}};
      wire [WIDTH-1:0] odd = gathering ? g_module[1].products[0+:WIDTH] : products[WIDTH+:WIDTH];

      ntt_module #(
          .N    (N),
          .WIDTH(WIDTH),
          .Q    (Q),
          .WORD (WORD)
      ) core (
          .i_clk(i_clk),
          .i_rst(i_rst),
          .i_flip(flip),
          .i_butterfly(butterfly && (m == 0 || !inverse)),
          .i_mask(mask),
          .i_step(step),
          .i_fetch(fetch),
          .o_words(words),
          .i_operands(point_now ? first : own),
          .i_twiddles(point_now ? second : scale_now ? weights : twiddles),
          .o_products(products),
          .i_store({gathering, port_0[1], gathering, port_0[0]}),
          .i_store_addresses(store_addresses),
          .i_store_words({
            g_module[1].products[WIDTH+:WIDTH],
            i_write ? i_data : odd,
            products[WIDTH+:WIDTH],
            i_write ? i_data : products[0+:WIDTH]
          })
      );
    end
  endgenerate

  assign o_ready = 1;
  assign o_valid = reading;
  assign o_data  = upper ? g_module[0].words[2*WIDTH+:WIDTH] : g_module[0].words[0+:WIDTH];
endmodule

`default_nettype wire
