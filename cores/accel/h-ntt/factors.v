// Twiddles are stored, and they are also the even powers of psi. The spare multiplier makes a weight from one:
// times psi if the power is odd, and times the scale for the inverse.
`default_nettype none

module factors #(
    parameter integer             N     = 512,
    parameter integer             WIDTH = 14,
    parameter         [WIDTH-1:0] Q     = 12289,
    parameter integer             WORD  = 10
) (
    input wire i_clk,

    input wire                 i_inverse,
    input wire                 i_weighing,
    input wire                 i_crossing,
    input wire [$clog2(N)-1:0] i_power,

    output wire [2*WIDTH-1:0] o_twiddles,
    output wire [  WIDTH-1:0] o_weight
);
  reg [1:0] asked, kind;
  wire [WIDTH-1:0] scale;

  always @(posedge i_clk) {kind, asked} <= {asked, i_inverse && i_weighing, i_power[0]};

  twiddle_store #(
      .N    (N),
      .WIDTH(WIDTH)
  ) store (
      .i_clk     (i_clk),
      .i_inverse (i_inverse),
      .i_crossing(i_crossing),
      .i_exponent(i_power[$clog2(N)-1:1]),
      .o_twiddles(o_twiddles)
  );
  scales rom (
      .i_clk    (i_clk),
      .i_address(kind),
      .o_data   (scale)
  );
  montgomery_multiplier #(
      .WIDTH(WIDTH),
      .Q    (Q),
      .WORD (WORD)
  ) multiplier (
      .i_clk    (i_clk),
      .i_a      (o_twiddles[0+:WIDTH]),
      .i_b      (scale),
      .o_product(o_weight)
  );
endmodule

`default_nettype wire
