// a b mod Q in [0, Q), for a and b in [0, Q), `BARRETT_LATENCY cycles later. Q is odd and has WIDTH bits.
`default_nettype none
`include "latency.vh"

module barrett_multiplier #(
    parameter integer             WIDTH = 14,
    parameter         [WIDTH-1:0] Q     = 12289
) (
    input  wire             i_clk,
    input  wire [WIDTH-1:0] i_a,
    input  wire [WIDTH-1:0] i_b,
    output wire [WIDTH-1:0] o_product
);
  localparam [2*WIDTH:0] Reciprocal = {1'b1, {(2 * WIDTH) {1'b0}}} / {{(WIDTH + 1) {1'b0}}, Q};

  wire [2*WIDTH-1:0] product;
  wire [  WIDTH+1:0] low;
  /* verilator lint_off UNUSED */
  wire [2*WIDTH+1:0] scaled;
  wire [2*WIDTH-1:0] multiple;
  /* verilator lint_on UNUSED */

  tiled_multiplier #(
      .A_BITS(WIDTH),
      .B_BITS(WIDTH)
  ) multiplier (
      .i_clk    (i_clk),
      .i_a      (i_a),
      .i_b      (i_b),
      .o_product(product)
  );
  tiled_multiplier #(
      .A_BITS(WIDTH + 1),
      .B_BITS(WIDTH + 1)
  ) estimator (
      .i_clk    (i_clk),
      .i_a      (product[2*WIDTH-1:WIDTH-1]),
      .i_b      (Reciprocal[WIDTH:0]),
      .o_product(scaled)
  );
  tiled_multiplier #(
      .A_BITS(WIDTH),
      .B_BITS(WIDTH)
  ) restorer (
      .i_clk    (i_clk),
      .i_a      (scaled[2*WIDTH:WIDTH+1]),
      .i_b      (Q),
      .o_product(multiple)
  );
  delay_line #(
      .WIDTH (WIDTH + 2),
      .CYCLES(`TILED_LATENCY(WIDTH + 1, WIDTH + 1) + `TILED_LATENCY(WIDTH, WIDTH))
  ) beside (
      .i_clk (i_clk),
      .i_data(product[WIDTH+1:0]),
      .o_data(low)
  );

  // The estimate is at most 2 short of the quotient, so the remainder is in [0, 3Q).
  reg [WIDTH+1:0] remainder;
  always @(posedge i_clk) remainder <= low - multiple[WIDTH+1:0];

  mod_fold #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) fold (
      .i_a      (remainder - {2'b0, Q}),
      .o_residue(o_product)
  );
endmodule

`default_nettype wire
