// a mod Q, for a in [-Q, 2Q), in two's complement. No register.
`default_nettype none

module mod_fold #(
    parameter integer             WIDTH = 14,
    parameter         [WIDTH-1:0] Q     = 12289
) (
    input  wire [WIDTH+1:0] i_a,
    output wire [WIDTH-1:0] o_residue
);
  wire [WIDTH:0] less = i_a[WIDTH:0] - {1'b0, Q};  // in [-Q, Q) unless a is negative

  assign o_residue = i_a[WIDTH+1] ? i_a[WIDTH-1:0] + Q : less[WIDTH] ? i_a[WIDTH-1:0] : less[WIDTH-1:0];
endmodule

`default_nettype wire
