// A memory with a write port and a read port, in LUTs or block RAM as its size suggests. o_read_data is due
// two cycles after i_read_address, and is undefined if that word was being written.
`default_nettype none

module stream_ram #(
    parameter integer WIDTH        = 14,
    parameter integer ADDRESS_BITS = 8
) (
    input wire i_clk,

    input wire                    i_write,
    input wire [ADDRESS_BITS-1:0] i_write_address,
    input wire [       WIDTH-1:0] i_write_data,

    input  wire [ADDRESS_BITS-1:0] i_read_address,
    output reg  [       WIDTH-1:0] o_read_data
);
  (* no_rw_check *) reg [WIDTH-1:0] words[0:(1<<ADDRESS_BITS)-1];
  reg [WIDTH-1:0] word;

  always @(posedge i_clk) begin
    if (i_write) words[i_write_address] <= i_write_data;
    word        <= words[i_read_address];
    o_read_data <= word;
  end
endmodule

`default_nettype wire
