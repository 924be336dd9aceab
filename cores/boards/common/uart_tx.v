// Sends 8 data bits, no parity, one stop bit. Each bit lasts exactly BIT_CYCLES.
`default_nettype none

module uart_tx #(
    parameter integer BIT_CYCLES = 12
) (
    input wire i_clk,
    input wire i_rst,

    // i_byte is taken in a cycle with both i_valid and o_ready.
    input  wire       i_valid,
    input  wire [7:0] i_byte,
    output wire       o_ready,

    output wire o_line
);
  localparam integer Width = $clog2(BIT_CYCLES);
  localparam integer WholeBit = BIT_CYCLES - 1;

  // Inverted, so that the line is idle from the moment the FPGA is configured.
  reg [8:0] low = 0;
  reg [3:0] bits_left;
  reg [Width-1:0] timer;

  assign o_ready = bits_left == 0;
  assign o_line  = !low[0];

  always @(posedge i_clk) begin
    timer <= o_ready || timer == 0 ? WholeBit[Width-1:0] : timer - 1;
    if (o_ready) begin
      if (i_valid) {low, bits_left} <= {~i_byte, 1'b1, 4'd10};
    end else if (timer == 0) begin
      {low, bits_left} <= {1'b0, low[8:1], bits_left - 4'd1};
    end
    if (i_rst) {low, bits_left} <= 0;
  end
endmodule

`default_nettype wire
