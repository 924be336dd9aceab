// The loader's end of the serial line: marks the start of each request, and shows that the board is alive.
//
// 7e starts a request, wherever it comes. Inside one, 7e is sent as 7d 5e, and 7d as 7d 5d.
// Every 2^16 cycles a dot goes out if the loader is working or a byte has come in. So the host can
// tell a long run from a dead line, however slow the clock is.
`default_nettype none

module serial_link #(
    parameter integer BIT_CYCLES = 12
) (
    input  wire i_clk,
    input  wire i_rst,
    input  wire i_rx,
    output wire o_tx,

    // One cycle each.
    output reg       o_start,
    output reg       o_valid,
    output reg [7:0] o_byte,

    // i_byte is taken in a cycle with both i_valid and o_ready. No dot goes out during i_replying.
    input  wire       i_working,
    input  wire       i_replying,
    input  wire       i_valid,
    input  wire [7:0] i_byte,
    output wire       o_ready
);
  localparam [7:0] Start = 8'h7e, Escape = 8'h7d, Dot = ".";

  wire arrived;
  wire [7:0] raw;
  reg escaped, heard;
  reg [15:0] beat;

  uart_rx #(
      .BIT_CYCLES(BIT_CYCLES)
  ) receiver (
      .i_clk  (i_clk),
      .i_rst  (i_rst),
      .i_line (i_rx),
      .o_valid(arrived),
      .o_byte (raw)
  );

  uart_tx #(
      .BIT_CYCLES(BIT_CYCLES)
  ) transmitter (
      .i_clk  (i_clk),
      .i_rst  (i_rst),
      .i_valid(i_replying ? i_valid : beat == 0 && (i_working || heard)),
      .i_byte (i_replying ? i_byte : Dot),
      .o_ready(o_ready),
      .o_line (o_tx)
  );

  always @(posedge i_clk) begin
    o_start <= arrived && raw == Start;
    o_valid <= arrived && raw != Start && raw != Escape;
    o_byte <= escaped ? raw ^ 8'h20 : raw;
    if (arrived) escaped <= raw == Escape;

    beat  <= beat + 1;
    heard <= arrived || heard && beat != 0 && !i_replying;
    if (i_rst) {beat, heard} <= 0;
  end
endmodule

`default_nettype wire
