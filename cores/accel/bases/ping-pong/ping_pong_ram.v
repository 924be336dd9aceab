// Two dual-port RAMs. Both ports of one read while both ports of the other write, and i_flip swaps their roles.
// Port 0 is lowest in each vector. o_words is due two cycles after i_read_addresses.
`default_nettype none

module ping_pong_ram #(
    parameter integer WIDTH        = 14,
    parameter integer ADDRESS_BITS = 8
) (
    input wire i_clk,
    input wire i_rst,
    input wire i_flip,  // at the earliest with the last write, and while no read is under way

    input  wire [2*ADDRESS_BITS-1:0] i_read_addresses,
    output reg  [       2*WIDTH-1:0] o_words,

    input wire [               1:0] i_write,
    input wire [2*ADDRESS_BITS-1:0] i_write_addresses,
    input wire [       2*WIDTH-1:0] i_words
);
  reg source;

  genvar k, p;
  generate
    for (k = 0; k < 2; k = k + 1) begin : g_ram
      (* no_rw_check *) reg [WIDTH-1:0] memory[0:(1<<ADDRESS_BITS)-1];
      wire [2*ADDRESS_BITS-1:0] addresses = source == k ? i_read_addresses : i_write_addresses;

      for (p = 0; p < 2; p = p + 1) begin : g_port
        wire [ADDRESS_BITS-1:0] address = addresses[ADDRESS_BITS*p+:ADDRESS_BITS];
        reg  [       WIDTH-1:0] word;
        always @(posedge i_clk) begin
          if (i_write[p] && source != k) memory[address] <= i_words[WIDTH*p+:WIDTH];
          word <= memory[address];
        end
      end
      wire [2*WIDTH-1:0] words = {g_port[1].word, g_port[0].word};
    end
  endgenerate

  always @(posedge i_clk) begin
    source  <= !i_rst && source != i_flip;
    o_words <= source ? g_ram[1].words : g_ram[0].words;
  end
endmodule

`default_nettype wire
