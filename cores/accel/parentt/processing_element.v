// A butterfly mod Q, `ELEMENT_LATENCY cycles later: (u + v w, u - v w), or with INVERSE ((u + v) / 2, (u - v) w).
`default_nettype none
`include "parentt.vh"

(* keep_hierarchy *)
module processing_element #(
    parameter         [47:0] Q       = 48'hffff_ffff_c001,
    parameter integer        INVERSE = 0
) (
    input  wire        i_clk,
    input  wire [47:0] i_u,
    input  wire [47:0] i_v,
    input  wire [47:0] i_w,
    output wire [47:0] o_even,
    output wire [47:0] o_odd
);
  // The adder and the subtractor work on u and v, which are after the multiplier or before it.
  reg [47:0] u, v;
  wire [47:0] sum, difference, multiplicand, twiddle, product, bypassing, bypassed;

  generate
    if (INVERSE == 0) begin : g_forward
      always @(posedge i_clk) {u, v} <= {bypassed, product};
      assign {bypassing, multiplicand, twiddle} = {i_u, i_v, i_w};
      assign {o_even, o_odd} = {sum, difference};
    end else begin : g_inverse
      reg [47:0] w;
      always @(posedge i_clk) {u, v, w} <= {i_u, i_v, i_w};
      assign {bypassing, multiplicand, twiddle} = {sum, difference, w};
      // Half of an odd residue is half of the even one below it, plus (Q + 1) / 2.
      assign o_even = (bypassed >> 1) + (bypassed[0] ? (Q >> 1) + 48'd1 : 48'd0);
      assign o_odd = product;
    end
  endgenerate

  special_multiplier #(
      .Q(Q)
  ) multiplier (
      .i_clk    (i_clk),
      .i_a      (multiplicand),
      .i_b      (twiddle),
      .o_product(product)
  );
  delay_line #(
      .WIDTH (48),
      .CYCLES(`PRODUCT_LATENCY)
  ) beside (
      .i_clk (i_clk),
      .i_data(bypassing),
      .o_data(bypassed)
  );
  mod_add #(
      .WIDTH(48),
      .Q    (Q)
  ) adder (
      .i_a  (u),
      .i_b  (v),
      .o_sum(sum)
  );
  mod_sub #(
      .WIDTH(48),
      .Q    (Q)
  ) subtractor (
      .i_a         (u),
      .i_b         (v),
      .o_difference(difference)
  );
endmodule

`default_nettype wire
