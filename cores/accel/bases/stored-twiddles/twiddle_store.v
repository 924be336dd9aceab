// The twiddles of H-NTT's two units, three cycles later: omega^i_exponent or its inverse for unit 0, which is
// lowest. Unit 1 takes the same, or in the last stage, which is crossing, the power N/4 above.
`default_nettype none

module twiddle_store #(
    parameter integer N     = 512,
    parameter integer WIDTH = 14
) (
    input  wire                 i_clk,
    input  wire                 i_inverse,
    input  wire                 i_crossing,
    input  wire [$clog2(N)-2:0] i_exponent,
    output reg  [  2*WIDTH-1:0] o_twiddles
);
  localparam integer RowBits = $clog2(N) - 2;

  reg [RowBits:0] address;
  reg [1:0] asked, lanes;
  wire [WIDTH-1:0] high, low;

  always @(posedge i_clk) begin
    address    <= {i_inverse, i_exponent[RowBits-1:0]};
    asked      <= {i_exponent[RowBits] || i_crossing, i_exponent[RowBits]};
    lanes      <= asked;
    o_twiddles <= {lanes[1] ? high : low, lanes[0] ? high : low};
  end

  twiddles rom (
      .i_clk    (i_clk),
      .i_address(address),
      .o_data   ({high, low})
  );
endmodule

`default_nettype wire
