// x mod Q for any x below 2^96, one cycle later, by Barrett's reduction with shifts and adds.
//
// Barrett's constant 2^96 / Q is 2^48 + beta, so the estimate of the quotient is e = (x + beta (x >> 48)) >> 48.
// It is short by less than 1 + beta (beta + 1) / Q < 2. So x - e Q = x + beta e - 2^48 e is in [0, 2Q).
`default_nettype none

module special_reducer #(
    parameter [47:0] Q = 48'hffff_ffff_c001
) (
    input  wire        i_clk,
    input  wire [95:0] i_x,
    output wire [47:0] o_residue
);
  /* verilator lint_off UNUSED */
  wire [96:0] scaled;
  /* verilator lint_on UNUSED */
  wire [48:0] remainder;
  reg [48:0] low, estimate;

  always @(posedge i_clk) {estimate, low} <= {scaled[96:48], i_x[48:0]};

  shift_add #(
      .BITS(97),
      .Q   (Q)
  ) estimator (
      .i_x  ({49'b0, i_x[95:48]}),
      .i_y  ({1'b0, i_x}),
      .o_sum(scaled)
  );
  shift_add #(
      .BITS(49),
      .Q   (Q)
  ) restorer (
      .i_x  (estimate),
      .i_y  ({low[48] ^ estimate[0], low[47:0]}),
      .o_sum(remainder)
  );
  mod_fold #(
      .WIDTH(48),
      .Q    (Q)
  ) fold (
      .i_a      ({1'b0, remainder}),
      .o_residue(o_residue)
  );
endmodule

`default_nettype wire
