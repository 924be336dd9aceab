// Arty A7, at half of its 100 MHz oscillator. LD4: the loader has started. LD5: a kernel runs.
`default_nettype none

module board_top (
    input  wire       i_clk,
    input  wire       i_rx,
    output wire       o_tx,
    output wire [1:0] o_led
);
  // Synthesis puts a clock buffer after it. pins.xdc knows it by its name.
  reg half = 0;
  always @(posedge i_clk) half <= !half;

  board_system system (
      .i_clk    (half),
      .i_rx     (i_rx),
      .o_tx     (o_tx),
      .o_ready  (o_led[0]),
      .o_running(o_led[1])
  );
endmodule

`default_nettype wire
