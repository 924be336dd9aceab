// iCEBreaker, straight from its 12 MHz oscillator. Green: the loader has started. Red: a kernel runs.
`default_nettype none

module board_top (
    input  wire i_clk,
    input  wire i_rx,
    output wire o_tx,
    output wire o_green_n,
    output wire o_red_n
);
  wire ready, running;

  board_system system (
      .i_clk    (i_clk),
      .i_rx     (i_rx),
      .o_tx     (o_tx),
      .o_ready  (ready),
      .o_running(running)
  );

  assign o_green_n = !ready;
  assign o_red_n   = !running;
endmodule

`default_nettype wire
