// Word-level Montgomery reduction: t / R mod Q in [0, Q), for t < Q 2^WIDTH, `REDUCER_LATENCY cycles later.
//
// Q must be 1 mod 2^WORD. Then t - Q low(t) is a multiple of 2^WORD, with no multiplication by 1/Q, and one
// step is t <- high(t) - (Q >> WORD) low(t). All steps together subtract less than Q R from t before they
// divide it by R, so they end in (-Q, Q).
`default_nettype none
`include "latency.vh"

module montgomery_reducer #(
    parameter integer             WIDTH = 14,
    parameter         [WIDTH-1:0] Q     = 12289,
    parameter integer             WORD  = 10
) (
    input  wire               i_clk,
    input  wire [2*WIDTH-1:0] i_t,
    output wire [  WIDTH-1:0] o_residue
);
  localparam integer Steps = `MONTGOMERY_STEPS(WIDTH, WORD);

  genvar k;
  generate
    for (k = 0; k < Steps; k = k + 1) begin : g_step
      // Widths of t before and after the step, with its sign.
      localparam integer Before = 2 * WIDTH - WORD * k + 1;
      localparam integer After = k == Steps - 1 ? WIDTH + 1 : Before - WORD;
      wire [Before-1:0] t;
      wire [After-1:0] high, next;
      wire [WIDTH-1:0] product;

      if (k == 0) begin : g_first
        assign t = {1'b0, i_t};
      end else begin : g_next
        assign t = g_step[k-1].next;
      end

      tiled_multiplier #(
          .A_BITS(WORD),
          .B_BITS(WIDTH - WORD)
      ) multiplier (
          .i_clk    (i_clk),
          .i_a      (t[WORD-1:0]),
          .i_b      (Q[WIDTH-1:WORD]),
          .o_product(product)
      );
      delay_line #(
          .WIDTH (After),
          .CYCLES(`TILED_LATENCY(WORD, WIDTH - WORD))
      ) beside (
          .i_clk (i_clk),
          .i_data({{(After + WORD - Before + 1) {t[Before-1]}}, t[Before-2:WORD]}),
          .o_data(high)
      );
      assign next = high - {{(After - WIDTH) {1'b0}}, product};
    end
  endgenerate

  reg [WIDTH:0] centred;
  always @(posedge i_clk) centred <= g_step[Steps-1].next;

  assign o_residue = centred[WIDTH-1:0] + (Q & {WIDTH{centred[WIDTH]}});
endmodule

`default_nettype wire
