// A block RAM for each lane of a stream, between it and the socket. Lane 0 is lowest in a row.
// o_row is due one cycle after i_read_address.
`default_nettype none

module lane_buffer #(
    parameter integer WIDTH        = 14,
    parameter integer LANES        = 2,
    parameter integer ADDRESS_BITS = 8
) (
    input wire i_clk,

    input wire [       LANES-1:0] i_write,
    input wire [ADDRESS_BITS-1:0] i_write_address,
    input wire [ LANES*WIDTH-1:0] i_row,

    input  wire [ADDRESS_BITS-1:0] i_read_address,
    output wire [ LANES*WIDTH-1:0] o_row
);
  genvar k;
  generate
    for (k = 0; k < LANES; k = k + 1) begin : g_lane
      block_ram #(
          .WIDTH       (WIDTH),
          .ADDRESS_BITS(ADDRESS_BITS)
      ) ram (
          .i_clk          (i_clk),
          .i_write        (i_write[k]),
          .i_write_address(i_write_address),
          .i_write_data   (i_row[WIDTH*k+:WIDTH]),
          .i_read_address (i_read_address),
          .o_read_data    (o_row[WIDTH*k+:WIDTH])
      );
    end
  endgenerate
endmodule

`default_nettype wire
