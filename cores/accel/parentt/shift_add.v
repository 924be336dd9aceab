// The shift and add unit: (beta x + y) mod 2^BITS, where beta = 2^48 - Q. It has one adder for each signed power
// of two in beta, no multiplier and no register.
`default_nettype none

module shift_add #(
    parameter integer        BITS = 96,
    parameter         [47:0] Q    = 48'hffff_ffff_c001
) (
    input  wire [BITS-1:0] i_x,
    input  wire [BITS-1:0] i_y,
    output reg  [BITS-1:0] o_sum
);
  // The digits of beta's non-adjacent form are the bits of 3 beta less those of beta, one place down.
  localparam [47:0] Beta = -Q, Triple = 3 * Beta;
  localparam [47:0] Plus = (Triple & ~Beta) >> 1, Minus = (Beta & ~Triple) >> 1;

  integer k;
  always @* begin
    o_sum = i_y;
    for (k = 0; k < 24; k = k + 1) begin
      if (Plus[k]) o_sum = o_sum + (i_x << k);
      if (Minus[k]) o_sum = o_sum - (i_x << k);
    end
  end
endmodule

`default_nettype wire
