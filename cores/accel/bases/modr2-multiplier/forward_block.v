// Holds OPERANDS polynomials, 1 or 2, and streams one after the other through the weights and a Modr2 pipeline.
`default_nettype none

module forward_block #(
    parameter integer             N         = 512,
    parameter integer             WIDTH     = 14,
    parameter         [WIDTH-1:0] Q         = 12289,
    parameter integer             WORD      = 10,
    parameter integer             TIME_BITS = 11,
    parameter integer             OPERANDS  = 1
) (
    input wire i_clk,

    input wire                 i_write,
    input wire                 i_operand,
    input wire [$clog2(N)-1:0] i_index,
    input wire [    WIDTH-1:0] i_data,

    input  wire [TIME_BITS-1:0] i_time,
    output wire [TIME_BITS-1:0] o_time,
    output wire [  2*WIDTH-1:0] o_data
);
  localparam integer RowBits = $clog2(N) - 1, AddressBits = RowBits + OPERANDS - 1;

  /* verilator lint_off UNUSED */
  wire [RowBits:0] address = {i_operand, i_index[RowBits-1:0]};
  /* verilator lint_on UNUSED */
  wire [TIME_BITS-1:0] read_time, weighed_time;
  wire [2*WIDTH-1:0] coefficients, factors, weighed;

  lane_buffer #(
      .WIDTH       (WIDTH),
      .ADDRESS_BITS(AddressBits)
  ) buffer (
      .i_clk          (i_clk),
      .i_write        ({2{i_write}} & {i_index[RowBits], !i_index[RowBits]}),
      .i_write_address(address[AddressBits-1:0]),
      .i_row          ({2{i_data}}),
      .i_read_address (i_time[AddressBits-1:0]),
      .o_row          (coefficients)
  );
  weights #(
      .PART(0)
  ) rom (
      .i_clk    (i_clk),
      .i_address(i_time[RowBits-1:0]),
      .o_data   (factors)
  );
  time_lag #(
      .BITS(TIME_BITS)
  ) beside_buffer (
      .i_clk (i_clk),
      .i_time(i_time),
      .o_time(read_time)
  );
  pair_multiplier #(
      .WIDTH    (WIDTH),
      .Q        (Q),
      .WORD     (WORD),
      .TIME_BITS(TIME_BITS)
  ) weigher (
      .i_clk    (i_clk),
      .i_time   (read_time),
      .i_data   (coefficients),
      .i_factors(factors),
      .o_time   (weighed_time),
      .o_data   (weighed)
  );
  pipeline #(
      .N        (N),
      .WIDTH    (WIDTH),
      .Q        (Q),
      .WORD     (WORD),
      .TIME_BITS(TIME_BITS)
  ) transform (
      .i_clk (i_clk),
      .i_time(weighed_time),
      .i_data(weighed),
      .o_time(o_time),
      .o_data(o_data)
  );
endmodule

`default_nettype wire
