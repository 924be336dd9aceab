// A butterfly and the two banks, side 0 and side 1, that hold its operands.
`default_nettype none

module processing_element #(
    parameter integer             WIDTH        = 14,
    parameter         [WIDTH-1:0] Q            = 12289,
    parameter integer             WORD         = 10,
    parameter integer             ADDRESS_BITS = 5
) (
    input wire i_clk,

    // Wherever there are two of something, side 0 or the even result is in the low half.
    input  wire [ADDRESS_BITS-1:0] i_read_row,
    input  wire [       WIDTH-1:0] i_twiddle,   // a cycle after i_read_row
    output reg  [     2*WIDTH-1:0] o_operands,  // two cycles after i_read_row
    output wire [     2*WIDTH-1:0] o_results,   // the butterfly's latency after i_twiddle

    // A bank takes this PE's even result, its odd result of the cycle before, or a word from outside.
    input wire [2*ADDRESS_BITS-1:0] i_write_rows,
    input wire [               1:0] i_write_even,
    input wire [               1:0] i_write_odd,
    input wire [               1:0] i_write_outside,
    input wire [       2*WIDTH-1:0] i_outside
);
  wire [2*WIDTH-1:0] operands;
  wire [WIDTH-1:0] even, odd;
  reg [WIDTH-1:0] late_odd;

  always @(posedge i_clk) begin
    late_odd   <= odd;
    o_operands <= operands;  // synthesis merges this with the butterfly's first register
  end

  gs_butterfly #(
      .WIDTH(WIDTH),
      .Q    (Q),
      .WORD (WORD)
  ) butterfly (
      .i_clk (i_clk),
      .i_u   (operands[0+:WIDTH]),
      .i_v   (operands[WIDTH+:WIDTH]),
      .i_w   (i_twiddle),
      .o_even(even),
      .o_odd (odd)
  );
  assign o_results = {odd, even};

  genvar side;
  generate
    for (side = 0; side < 2; side = side + 1) begin : g_side
      wire [WIDTH-1:0] outside = i_outside[WIDTH*side+:WIDTH];

      block_ram #(
          .WIDTH       (WIDTH),
          .ADDRESS_BITS(ADDRESS_BITS)
      ) bank (
          .i_clk          (i_clk),
          .i_write        (i_write_even[side] || i_write_odd[side] || i_write_outside[side]),
          .i_write_address(i_write_rows[ADDRESS_BITS*side+:ADDRESS_BITS]),
          .i_write_data   (i_write_even[side] ? even : i_write_odd[side] ? late_odd : outside),
          .i_read_address (i_read_row),
          .o_read_data    (operands[WIDTH*side+:WIDTH])
      );
    end
  endgenerate
endmodule

`default_nettype wire
