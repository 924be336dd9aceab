// Receives 8 data bits, no parity, one stop bit. A byte without its stop bit is dropped.
`default_nettype none

module uart_rx #(
    parameter integer BIT_CYCLES = 12
) (
    input wire i_clk,
    input wire i_rst,
    input wire i_line,

    // o_byte is valid in the one cycle of o_valid.
    output reg       o_valid,
    output reg [7:0] o_byte
);
  localparam integer Width = $clog2(BIT_CYCLES);
  localparam integer WholeBit = BIT_CYCLES - 1, HalfBit = BIT_CYCLES / 2 - 1;
  localparam [3:0] Idle = 0, StopBit = 1, StartBit = 10;

  reg sampled, line;  // two stages, since i_line has no clock
  reg [3:0] bits_left;
  reg [Width-1:0] timer;

  always @(posedge i_clk) begin
    {line, sampled} <= {sampled, i_line};
    o_valid <= 0;
    if (bits_left == Idle) begin
      timer <= HalfBit[Width-1:0];
      if (!line) bits_left <= StartBit;
    end else if (timer != 0) begin
      timer <= timer - 1;
    end else begin
      timer <= WholeBit[Width-1:0];
      bits_left <= bits_left == StartBit && line ? Idle : bits_left - 1;
      if (bits_left == StopBit) o_valid <= line;
      else o_byte <= {line, o_byte[7:1]};
    end
    if (i_rst) bits_left <= Idle;
  end
endmodule

`default_nettype wire
