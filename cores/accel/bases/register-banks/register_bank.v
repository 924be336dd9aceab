// Flip-flops with a write port, and a read port that answers in the same cycle.
`default_nettype none

module register_bank #(
    parameter integer WIDTH        = 12,
    parameter integer ADDRESS_BITS = 7
) (
    input wire i_clk,

    input wire                    i_write,
    input wire [ADDRESS_BITS-1:0] i_write_address,
    input wire [       WIDTH-1:0] i_write_data,

    input  wire [ADDRESS_BITS-1:0] i_read_address,
    output wire [       WIDTH-1:0] o_read_data
);
  (* ram_style = "registers" *) reg [WIDTH-1:0] words[0:(1<<ADDRESS_BITS)-1];

  always @(posedge i_clk) if (i_write) words[i_write_address] <= i_write_data;
  assign o_read_data = words[i_read_address];
endmodule

`default_nettype wire
