// a b mod Q, `PRODUCT_LATENCY cycles later. A design has up to 160, so Yosys is told to map one for each prime.
`default_nettype none

(* keep_hierarchy *)
module special_multiplier #(
    parameter [47:0] Q = 48'hffff_ffff_c001
) (
    input  wire        i_clk,
    input  wire [47:0] i_a,
    input  wire [47:0] i_b,
    output wire [47:0] o_product
);
  /* verilator no_inline_module */
  wire [95:0] product;

  tiled_multiplier #(
      .A_BITS(48),
      .B_BITS(48)
  ) multiplier (
      .i_clk    (i_clk),
      .i_a      (i_a),
      .i_b      (i_b),
      .o_product(product)
  );
  special_reducer #(
      .Q(Q)
  ) reducer (
      .i_clk    (i_clk),
      .i_x      (product),
      .o_residue(o_product)
  );
endmodule

`default_nettype wire
