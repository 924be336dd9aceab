// Counters for cores that have none, and the end of a run.
//
//   word 0  write: halt
//   word 1  read: cycles, low word
//   word 2  read: retired instructions, low word
`default_nettype none

module monitor (
    input wire i_clk,
    input wire i_rst,

    input wire [1:0] i_retire,  // a bit for each slot; the second is set only with the first

    input  wire        i_write,
    input  wire [ 1:0] i_word,
    output wire [31:0] o_rdata,

    output reg o_halted
);
  // The counters start just below 2^32, so that most runs cross the wrap and none can depend on it.
  localparam [31:0] Start = 32'hffff_f000;

  reg [31:0] cycles, retired;

  always @(posedge i_clk) begin
    cycles <= cycles + 1;
    if (i_retire[0]) retired <= retired + (i_retire[1] ? 2 : 1);
    if (i_write && i_word == 0) o_halted <= 1;
    if (i_rst) begin
      cycles   <= Start;
      retired  <= Start;
      o_halted <= 0;
    end
  end

  assign o_rdata = i_word[1] ? retired : cycles;
endmodule

`default_nettype wire
