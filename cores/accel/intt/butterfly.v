// Gentleman-Sande: (u + t, (t - u) w) mod Q. No register.
`default_nettype none

module butterfly #(
    parameter integer             WIDTH = 12,
    parameter         [WIDTH-1:0] Q     = 3329
) (
    /* verilator lint_off UNUSED */
    input  wire             i_inverse,
    /* verilator lint_on UNUSED */
    input  wire [WIDTH-1:0] i_u,
    input  wire [WIDTH-1:0] i_t,
    input  wire [WIDTH-1:0] i_w,
    output wire [WIDTH-1:0] o_x,
    output wire [WIDTH-1:0] o_y
);
  wire [WIDTH-1:0] difference;

  mod_add #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) adder (
      .i_a  (i_u),
      .i_b  (i_t),
      .o_sum(o_x)
  );
  mod_sub #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) subtractor (
      .i_a         (i_t),
      .i_b         (i_u),
      .o_difference(difference)
  );
  barrett_product #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) multiplier (
      .i_a      (difference),
      .i_b      (i_w),
      .o_product(o_y)
  );
endmodule

`default_nettype wire
