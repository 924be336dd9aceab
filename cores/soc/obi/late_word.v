// The word that a pipelined port has read, one cycle after it took the request. The RAM's comes then by itself.
`default_nettype none

module late_word (
    input wire i_clk,

    // With the request.
    input wire        i_in_ram,
    input wire [31:0] i_other_rdata,

    // One cycle later.
    input  wire [31:0] i_ram_rdata,
    output wire [31:0] o_rdata
);
  reg in_ram;
  reg [31:0] other_rdata;

  always @(posedge i_clk) {in_ram, other_rdata} <= {i_in_ram, i_other_rdata};

  assign o_rdata = in_ram ? i_ram_rdata : other_rdata;
endmodule

`default_nettype wire
