// a b / R mod Q in [0, Q), for b in [0, Q), `MONTGOMERY_LATENCY cycles later. Q must be 1 mod 2^WORD.
`default_nettype none

module montgomery_multiplier #(
    parameter integer             WIDTH = 14,
    parameter         [WIDTH-1:0] Q     = 12289,
    parameter integer             WORD  = 10
) (
    input  wire             i_clk,
    input  wire [WIDTH-1:0] i_a,
    input  wire [WIDTH-1:0] i_b,
    output wire [WIDTH-1:0] o_product
);
  wire [2*WIDTH-1:0] product;

  tiled_multiplier #(
      .A_BITS(WIDTH),
      .B_BITS(WIDTH)
  ) multiplier (
      .i_clk    (i_clk),
      .i_a      (i_a),
      .i_b      (i_b),
      .o_product(product)
  );
  montgomery_reducer #(
      .WIDTH(WIDTH),
      .Q    (Q),
      .WORD (WORD)
  ) reducer (
      .i_clk    (i_clk),
      .i_t      (product),
      .o_residue(o_product)
  );
endmodule

`default_nettype wire
