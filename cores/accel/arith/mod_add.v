// (a + b) mod Q, for a and b in [0, Q). No register.
`default_nettype none

module mod_add #(
    parameter integer             WIDTH = 14,
    parameter         [WIDTH-1:0] Q     = 12289
) (
    input  wire [WIDTH-1:0] i_a,
    input  wire [WIDTH-1:0] i_b,
    output wire [WIDTH-1:0] o_sum
);
  wire [WIDTH:0] sum = {1'b0, i_a} + {1'b0, i_b};
  wire [WIDTH:0] less = sum - {1'b0, Q};  // in [-Q, Q), so its top bit is its sign

  assign o_sum = less[WIDTH] ? sum[WIDTH-1:0] : less[WIDTH-1:0];
endmodule

`default_nettype wire
