// ULX3S, straight from its 25 MHz oscillator. LED 0: the loader has started. LED 1: a kernel runs.
`default_nettype none

module board_top (
    input  wire       i_clk,
    input  wire       i_rx,
    output wire       o_tx,
    output wire [1:0] o_led,
    output wire       o_esp32_gpio0
);
  board_system system (
      .i_clk    (i_clk),
      .i_rx     (i_rx),
      .o_tx     (o_tx),
      .o_ready  (o_led[0]),
      .o_running(o_led[1])
  );

  // While this is low, the board's ESP32 may configure the FPGA anew.
  assign o_esp32_gpio0 = 1;
endmodule

`default_nettype wire
