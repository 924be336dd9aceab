// a b mod Q by Barrett's reduction, for a and b in [0, Q). It is barrett_multiplier.v with no register.
`default_nettype none

module barrett_product #(
    parameter integer             WIDTH = 12,
    parameter         [WIDTH-1:0] Q     = 3329
) (
    input  wire [WIDTH-1:0] i_a,
    input  wire [WIDTH-1:0] i_b,
    output wire [WIDTH-1:0] o_product
);
  localparam [2*WIDTH:0] Reciprocal = {1'b1, {(2 * WIDTH) {1'b0}}} / {{(WIDTH + 1) {1'b0}}, Q};

  wire [2*WIDTH-1:0] product = i_a * i_b;
  /* verilator lint_off UNUSED */
  wire [2*WIDTH+1:0] scaled = product[2*WIDTH-1:WIDTH-1] * Reciprocal[WIDTH:0];
  /* verilator lint_on UNUSED */
  wire [  WIDTH+1:0] multiple = scaled[2*WIDTH:WIDTH+1] * Q;

  // The estimate is at most 2 short of the quotient, so the remainder less Q is in [-Q, 2Q).
  mod_fold #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) fold (
      .i_a      (product[WIDTH+1:0] - multiple - {2'b0, Q}),
      .o_residue(o_product)
  );
endmodule

`default_nettype wire
