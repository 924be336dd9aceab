// Cooley-Tukey, (u + t w, u - t w), or with i_inverse Gentleman-Sande, (u + t, (t - u) w), mod Q. No register.
//
// The two share the multiplier and the adder. One subtractor for both would stand before the multiplier and
// after it, which is a loop of logic that nextpnr cannot time. So there are two.
`default_nettype none

module butterfly #(
    parameter integer             WIDTH = 12,
    parameter         [WIDTH-1:0] Q     = 3329
) (
    input  wire             i_inverse,
    input  wire [WIDTH-1:0] i_u,
    input  wire [WIDTH-1:0] i_t,
    input  wire [WIDTH-1:0] i_w,
    output wire [WIDTH-1:0] o_x,
    output wire [WIDTH-1:0] o_y
);
  wire [WIDTH-1:0] difference, product, rest;

  assign o_y = i_inverse ? product : rest;

  mod_sub #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) first_subtractor (
      .i_a         (i_t),
      .i_b         (i_u),
      .o_difference(difference)
  );
  barrett_product #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) multiplier (
      .i_a      (i_inverse ? difference : i_t),
      .i_b      (i_w),
      .o_product(product)
  );
  mod_add #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) adder (
      .i_a  (i_u),
      .i_b  (i_inverse ? i_t : product),
      .o_sum(o_x)
  );
  mod_sub #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) last_subtractor (
      .i_a         (i_u),
      .i_b         (product),
      .o_difference(rest)
  );
endmodule

`default_nettype wire
