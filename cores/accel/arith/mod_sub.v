// (a - b) mod Q, for a and b in [0, Q). No register.
`default_nettype none

module mod_sub #(
    parameter integer             WIDTH = 14,
    parameter         [WIDTH-1:0] Q     = 12289
) (
    input  wire [WIDTH-1:0] i_a,
    input  wire [WIDTH-1:0] i_b,
    output wire [WIDTH-1:0] o_difference
);
  wire [WIDTH:0] difference = {1'b0, i_a} - {1'b0, i_b};

  assign o_difference = difference[WIDTH-1:0] + (Q & {WIDTH{difference[WIDTH]}});
endmodule

`default_nettype wire
